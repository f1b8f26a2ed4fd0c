package protobuf_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
	"github.com/magicbyte/magicbyte/serde"
)

func write[T any, P codec.Pointer[T]](r *registry, v P, opts ...serde.Option) ([]byte, error) {
	if len(opts) == 0 {
		opts = append(opts, serde.AutoRegister(), serde.WithSubject(serde.RecordName))
	}
	return must(protobuf.NewSerializer[T, P](r.client, opts...)).Serialize(r.t.Context(), "t", v)
}

func TestWrittenIndexes(t *testing.T) {
	r := newRegistry(t)
	assert.Equal(t, []byte{0}, must(write(r, &testpb.OrderKey{}))[5:])
	assert.Equal(t, []byte{2, 2}, must(write(r, &testpb.Order{}))[5:])
	assert.Equal(t, []byte{4, 2, 0}, must(write(r, &testpb.Order_Line{}))[5:])
}

func TestPinnedSchema(t *testing.T) {
	for _, tt := range []struct{ name, registered, indexes, path string }{
		{"in another place", "message A {} message B {} message Money { string currency = 1; int64 minor_units = 2; }", "0204", ""},
		{"with more fields", "message Money { string currency = 1; int64 minor_units = 2; bool exact = 3; }", "00", ""},
		{"with a field renamed", "message Money { bytes code = 1; int64 minor_units = 2; }", "00", ""},
		{"without the message", "message Debt { string currency = 1; int64 minor_units = 2; }", "", ""},
		{"without a field", "message Money { string currency = 1; }", "", "Money.minor_units"},
		{"with another type", "message Money { string currency = 1; sint64 minor_units = 2; }", "", "Money.minor_units"},
		{"with a narrower type", "message Money { string currency = 1; int32 minor_units = 2; }", "", "Money.minor_units"},
		{"with a name moved", "message Money { string currency = 1; int64 tax = 2; int64 minor_units = 3; }", "", "Money.minor_units"},
		{"with both in a oneof", "message Money { oneof o { string currency = 1; int64 minor_units = 2; } }", "", "Money.o"},
		{"with a required field", proto2("message Money { optional string currency = 1; optional int64 minor_units = 2; required bool b = 3; }"), "", "Money.b"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRegistry(t)
			id := r.register("t-value", file(tt.registered))
			for _, pin := range []serde.Option{serde.UseLatest(), serde.UseID(id)} {
				data, err := write(r, &testpb.Money{MinorUnits: 1}, pin)
				if tt.indexes == "" {
					assertRefused(t, err, serde.Halt, tt.path)
					continue
				}
				require.NoError(t, err)
				assert.Equal(t, record(id, tt.indexes+"1001"), data)
			}
		})
	}
}

func TestPinnedSchemaIsCheckedAtEveryDepth(t *testing.T) {
	for _, tt := range []struct{ old, now, path string }{
		{"double weight = 3;", "", "Order.Line.weight"},
		{"STATUS_PAID = 1;", "", "Status.STATUS_PAID"},
		{"STATUS_PAID = 1;", "STATUS_LOST = 1; STATUS_PAID = 2;", "Status.STATUS_PAID"},
		{"map<string, string> labels", "map<string, int32> labels", "Order.labels"},
	} {
		r := newRegistry(t)
		r.register("t-value", strings.Replace(testpb.Source("test_order.proto"), tt.old, tt.now, 1), r.money("m"))
		_, err := write(r, order(), serde.UseLatest())
		assertRefused(t, err, serde.Halt, tt.path)
	}
}

func TestInvalidValues(t *testing.T) {
	r := newRegistry(t)
	const bad = "secret\xff"
	errOf := func(_ []byte, err error) error { return err }
	for path, err := range map[string]error{
		"Order.Line.sku": errOf(write(r, &testpb.Order{Lines: []*testpb.Order_Line{{Sku: bad}}})),
		"Order.labels":   errOf(write(r, &testpb.Order{Labels: map[string]string{bad: ""}})),
		"Flat.tags":      errOf(write(r, &testpb.Flat{Tags: []string{bad}})),
		"Sample.channel": errOf(write(r, &testpb.Reading{Peaks: map[string]*testpb.Sample{"": {Channel: bad}}})),
		"Ticket":         errOf(write(r, &testpb.Ticket{Queue: proto.String("secret")})),
	} {
		assertRefused(t, err, serde.Quarantine, path)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestEqualKeysAreEqualBytes(t *testing.T) {
	key := &testpb.OrderKey{Scope: map[string]string{}}
	for i := range 20 {
		key.Scope[fmt.Sprint(i)] = "x"
	}
	s := must(protobuf.NewSerializer[testpb.OrderKey](newRegistry(t).client, serde.ForKey(), serde.AutoRegister()))
	first := must(s.Serialize(t.Context(), "t", key))
	for range 10 {
		assert.Equal(t, first, must(s.Serialize(t.Context(), "t", key)))
	}
}

func TestAChangedValueIsSizedAgain(t *testing.T) {
	v := order()
	s, d, _ := warm(t, v)
	for _, buf := range [][]byte{nil, make([]byte, 0, 70), make([]byte, 0, 4096)} {
		v.Lines[0].Sku += strings.Repeat("x", 100)
		var got testpb.Order
		require.NoError(t, d.Deserialize(t.Context(), "t", must(s.Append(t.Context(), buf, "t", v)), &got))
		assertSame(t, v, &got)
	}
}

// counted is a message that counts the calls of its vtprotobuf methods.
type counted struct{ testpb.Flat }

var vtCalls int

func (c *counted) UnmarshalVT(b []byte) error { vtCalls++; return c.Flat.UnmarshalVT(b) }

func (c *counted) SizeVT() int { vtCalls++; return c.Flat.SizeVT() }

func TestVTMethodsAreUsed(t *testing.T) {
	vtCalls = 0
	warm(t, &counted{})
	assert.Equal(t, 2, vtCalls)
}
