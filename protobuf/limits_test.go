package protobuf_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
	"github.com/magicbyte/magicbyte/serde"
)

func TestDepthIsTheSameBothWays(t *testing.T) {
	checkDepth(t, 3, &testpb.Kinds{ManyKinds: []*testpb.Kinds{{Choice: &testpb.Kinds_ChosenKinds{ChosenKinds: &testpb.Kinds{}}}}})
	checkDepth(t, 4, &testpb.Kinds{ByNumber: map[int32]*testpb.Kinds{1: {Inner: &testpb.Kinds{}}}})
	checkDepth(t, 3, reading())
	checkDepth(t, 2, &testpb.OrderKey{Scope: map[string]string{"a": "b"}})
	checkDepth(t, 2, order())
}

func checkDepth[T any, P codec.Pointer[T]](t *testing.T, depth int, v P) {
	r := newRegistry(t)
	enough, short := serde.WithLimits(serde.Limits{MaxDepth: depth}), serde.WithLimits(serde.Limits{MaxDepth: depth - 1})
	data, err := write[T, P](r, v, serde.AutoRegister(), enough)
	require.NoError(t, err)
	_, err = write[T, P](r, v, short)
	require.ErrorContains(t, err, "MaxDepth")
	for _, decode := range []readFunc{read[T, P], readDynamic} {
		_, err = decode(r, data, enough)
		require.NoError(t, err)
		_, err = decode(r, data, short)
		require.ErrorIs(t, err, serde.ErrInvalid)
		assert.ErrorContains(t, err, "MaxDepth")
	}
}

func TestVeryDeepRecord(t *testing.T) {
	const levels = 20_000
	sizes := make([]int, levels)
	for i := 1; i < levels; i++ {
		sizes[i] = 1 + protowire.SizeBytes(sizes[i-1])
	}
	r := newRegistry(t)
	data := record(r.add("message Sample { repeated Sample parts = 3; }"), "00")
	for i := levels - 1; i >= 0; i-- {
		data = protowire.AppendVarint(append(data, 0x1a), uint64(sizes[i]))
	}
	for _, decode := range []readFunc{read[testpb.Sample], readDynamic} {
		_, err := decode(r, data)
		require.ErrorContains(t, err, "MaxDepth")
		_, err = decode(r, data, serde.WithLimits(serde.Limits{MaxDepth: levels + 1}))
		assert.NoError(t, err)
	}
}

func TestAValueThatHoldsItself(t *testing.T) {
	r := newRegistry(t)
	kinds, sample, ticket := &testpb.Kinds{}, &testpb.Sample{}, &testpb.Ticket{Id: proto.Int64(1)}
	object := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	kinds.Inner, sample.Parts, object.Fields["self"] = kinds, []*testpb.Sample{sample, sample}, structpb.NewStructValue(object)
	proto.SetExtension(ticket, testpb.E_Parent, ticket)
	errOf := func(_ []byte, err error) error { return err }
	for _, err := range []error{errOf(write(r, kinds)), errOf(write(r, sample)), errOf(write(r, ticket)), errOf(write(r, object))} {
		assert.ErrorContains(t, err, "MaxDepth")
	}
}

func TestMaxBytesCountsWhatARecordExpandsTo(t *testing.T) {
	r := newRegistry(t)
	kinds, fast := r.register("kinds", testpb.Source("test_kinds.proto")), r.register("fast", testpb.Source("test_fast.proto"))
	readers := map[int32]readFunc{kinds: read[testpb.Kinds], fast: read[testpb.Reading]}
	small := serde.WithLimits(serde.Limits{MaxBytes: 8000})
	for _, tt := range []struct {
		name    string
		id      int32
		payload string
	}{
		{"empty messages", kinds, strings.Repeat("d20100", 200)},
		{"empty strings", kinds, strings.Repeat("c20100", 1000)},
		{"packed numbers", kinds, "ba01d00f" + strings.Repeat("00", 2000)},
		{"long bytes", kinds, "7a904e" + strings.Repeat("00", 10_000)},
		{"vt, empty messages", fast, strings.Repeat("1a00", 200)},
	} {
		for _, decode := range []readFunc{readers[tt.id], readDynamic} {
			_, err := decode(r, record(tt.id, "00"+tt.payload))
			require.NoError(t, err, tt.name)
			_, err = decode(r, record(tt.id, "00"+tt.payload), small)
			require.ErrorContains(t, err, "MaxBytes", tt.name)
		}
	}
	_, err := write(r, &testpb.Kinds{OneBytes: make([]byte, 10_000)}, serde.UseID(kinds), small)
	assert.ErrorContains(t, err, "MaxBytes")
}

func TestAListInPartsIsJoinedUpToALimit(t *testing.T) {
	r := newRegistry(t)
	id := r.register("kinds", testpb.Source("test_kinds.proto"))
	for name, part := range map[string]string{
		"varints":                "ba010102",
		"fixed":                  "da01080100000000000000",
		"between unpacked items": "b80102 ba010102",
		"in a merged message":    "ea0104 ba010102",
		"merged twice over":      "ea0107 ea0104 ba010102",
		"in a oneof":             "820204 ba010102",
		"at a far number":        "c23e04 ba010102 1801",
	} {
		for _, decode := range []readFunc{read[testpb.Kinds], readDynamic} {
			data, want := record(id, "00"+strings.Repeat(part, 100)), &testpb.Kinds{}
			require.NoError(t, proto.Unmarshal(data[6:], want))
			got, err := decode(r, data)
			require.NoError(t, err, name)
			assert.Equal(t, proto.Size(want), proto.Size(got), name)
			_, err = decode(r, record(id, "00"+strings.Repeat(part, 100_000)))
			require.ErrorIs(t, err, serde.ErrInvalid, name)
			require.ErrorContains(t, err, "split into so many parts", name)
		}
	}
	for name, item := range map[string]string{"a list's items": "d20104 ba010102", "a map's values": "e20106 1204 ba010102"} {
		_, err := readDynamic(r, record(id, "00"+strings.Repeat(item, 20_000)))
		require.NoError(t, err, "%s are not parts", name)
	}
}
