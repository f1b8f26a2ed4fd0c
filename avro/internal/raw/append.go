// Package raw reads and writes Avro's binary primitives, and enforces the
// limits on what one record may cost.
package raw

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// AppendLong appends an int, a long, an index or a count.
func AppendLong(dst []byte, v int64) []byte {
	u := uint64(v<<1) ^ uint64(v>>63)
	for u >= 0x80 {
		dst = append(dst, byte(u)|0x80)
		u >>= 7
	}
	return append(dst, byte(u))
}

// AppendLongs appends an array's items.
func AppendLongs(dst []byte, items []int64) []byte {
	for _, v := range items {
		dst = AppendLong(dst, v)
	}
	return dst
}

// AppendDoubles appends an array's items.
func AppendDoubles(dst []byte, items []float64) []byte {
	dst = slices.Grow(dst, 8*len(items))
	room := dst[len(dst) : len(dst)+8*len(items)]
	for i, v := range items {
		binary.LittleEndian.PutUint64(room[8*i:8*i+8], math.Float64bits(v))
	}
	return dst[:len(dst)+len(room)]
}

// AppendSpan appends a string or bytes, after its length.
func AppendSpan[S ~string | ~[]byte](dst []byte, s S) []byte {
	return append(AppendLong(dst, int64(len(s))), s...)
}

// AppendContent appends bytes or a fixed, as n says.
func AppendContent[S ~string | ~[]byte](dst []byte, n *schema.Node, content S) ([]byte, error) {
	switch {
	case n.Kind != schema.Fixed:
		return AppendSpan(dst, content), nil
	case len(content) != n.Size:
		return dst, fmt.Errorf("the schema wants %d bytes, and the value has %d", n.Size, len(content))
	}
	return append(dst, content...), nil
}

// AppendBool appends a boolean.
func AppendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendFloat appends a float.
func AppendFloat(dst []byte, v float32) []byte {
	return binary.LittleEndian.AppendUint32(dst, math.Float32bits(v))
}

// AppendDouble appends a double.
func AppendDouble(dst []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}

// FitsInt reports whether v is in the range of an Avro int.
func FitsInt(v int64) bool { return v == int64(int32(v)) }
