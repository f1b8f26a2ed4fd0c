//go:build !race

package protobuf_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
)

func TestWarmAllocations(t *testing.T) {
	checkAllocations(t, &testpb.Money{MinorUnits: 1}, 0)
	checkAllocations(t, &testpb.Order_Line{Sku: "nested"}, 1)
	checkAllocations(t, flat(), 6)
	v := order()
	v.Labels = nil // the runtime allocates for each entry of a map
	checkAllocations(t, v, 9)
}

func checkAllocations[T any, P codec.Pointer[T]](t *testing.T, v P, toRead int) {
	s, d, data := warm[T, P](t, v)
	ctx, buf, dst := t.Context(), make([]byte, 0, 1024), new(T)
	var err error
	count := func(f func()) int {
		n := testing.AllocsPerRun(100, f)
		require.NoError(t, err)
		return int(n)
	}
	assert.Zero(t, count(func() { _, err = s.Append(ctx, buf, "t", v) }), "Append of %T", v)
	assert.Equal(t, 1, count(func() { _, err = s.Serialize(ctx, "t", v) }), "Serialize of %T", v)
	assert.Equal(t, toRead, count(func() { err = d.Deserialize(ctx, "t", data, dst) }), "Deserialize of %T", v)
}

func TestBadIndexesCostOnlyTheError(t *testing.T) {
	_, d, data := warm(t, money())
	ctx, dst := t.Context(), money()
	for _, indexes := range [][]byte{{2, 4}, {6, 0, 0, 0}, {0xfe, 0xff, 0xff, 0xff, 0x0f, 0}} {
		bad := slices.Concat(data[:5], indexes)
		var err error
		assert.LessOrEqual(t, testing.AllocsPerRun(100, func() { err = d.Deserialize(ctx, "t", bad, dst) }), 4.0)
		require.Error(t, err)
	}
}
