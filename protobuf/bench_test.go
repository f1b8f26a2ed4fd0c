package protobuf_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
	"github.com/magicbyte/magicbyte/serde"
)

func order() *testpb.Order {
	return &testpb.Order{
		Id: "0b9c7a52-6f1e-4c1d-9d55-3f0e8a7c2b11", Customer: 90210417, Status: testpb.Status_STATUS_PAID,
		Lines: []*testpb.Order_Line{
			{Sku: "BEANS-1KG", Quantity: 2, Weight: 2.04}, {Sku: "FILTER-V60", Quantity: 1, Weight: 0.12}, {Sku: "MUG-WHITE", Quantity: 4, Weight: 1.4},
		},
		Labels:   map[string]string{"channel": "web"},
		PlacedAt: &timestamppb.Timestamp{Seconds: 1767225600, Nanos: 250_000_000},
		Total:    &testpb.Money{Currency: "EUR", MinorUnits: 8450},
		Receipt:  []byte{1, 2, 3, 4, 5, 6, 7, 8},
		Payment:  &testpb.Order_Voucher{Voucher: 7},
	}
}

func money() *testpb.Money { return &testpb.Money{Currency: "EUR", MinorUnits: 8450} }

func flat() *testpb.Flat {
	return &testpb.Flat{Device: "0b9c7a52-6f1e-4c1d-9d55-3f0e8a7c2b11", Site: "north-hall", At: 1767225600123, Value: 21.5, Tags: []string{"indoor", "calibrated"}}
}

func reading() *testpb.Reading {
	return &testpb.Reading{
		Device: "probe-7", At: 1767225600123, Deltas: []int32{-1, 0, 300}, Raw: []byte{0xff, 0}, Flags: proto.Uint32(5),
		Samples: []*testpb.Sample{{Channel: "a", Count: 1, Parts: []*testpb.Sample{{Channel: "a1"}}}, {Channel: "b", Count: 2}},
		Peaks:   map[string]*testpb.Sample{"max": {Channel: "b"}},
	}
}

// warm returns a serializer and a deserializer that have both met v.
func warm[T any, P codec.Pointer[T]](t testing.TB, v *T) (*serde.Serializer[T], *serde.Deserializer[T], []byte) {
	r := newRegistry(t)
	s, d := must(protobuf.NewSerializer[T, P](r.client, serde.AutoRegister())), must(protobuf.NewDeserializer[T, P](r.client))
	data, err := s.Serialize(t.Context(), "t", v)
	require.NoError(t, err)
	require.NoError(t, d.Deserialize(t.Context(), "t", data, new(T)))
	return s, d, data
}

// BenchmarkOrder is the typical message. Each of its cases stands beside the
// bare runtime call that it is measured against.
func BenchmarkOrder(b *testing.B) { benchmark(b, order()) }

// BenchmarkTiny shows the fixed cost of a record.
func BenchmarkTiny(b *testing.B) { benchmark(b, money()) }

// BenchmarkVT has vtprotobuf's methods, which the bare calls do not use.
func BenchmarkVT(b *testing.B) { benchmark(b, flat()) }

// BenchmarkVTRecursive pays for a check of depth before it is written.
func BenchmarkVTRecursive(b *testing.B) { benchmark(b, reading()) }

func benchmark[T any, P codec.Pointer[T]](b *testing.B, v P) {
	s, d, data := warm[T, P](b, v)
	ctx, payload, buf, dst := b.Context(), must(proto.Marshal(v)), make([]byte, 0, 1024), new(T)
	for _, c := range []struct {
		name string
		run  func() error
	}{
		{"Marshal", func() error { _, err := proto.Marshal(v); return err }},
		{"Serialize", func() error { _, err := s.Serialize(ctx, "t", v); return err }},
		{"MarshalAppend", func() error { _, err := proto.MarshalOptions{}.MarshalAppend(buf, v); return err }},
		{"Append", func() error { _, err := s.Append(ctx, buf, "t", v); return err }},
		{"Unmarshal", func() error { return proto.Unmarshal(payload, P(dst)) }},
		{"Deserialize", func() error { return d.Deserialize(ctx, "t", data, dst) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := c.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
