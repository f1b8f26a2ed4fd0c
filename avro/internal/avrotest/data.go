package avrotest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// Data returns a random value of type n in the binary encoding, with arrays and
// maps split into blocks of both forms. It shares no code with the encoder.
func (g *Gen) Data(n *schema.Node) []byte { return g.value([]byte{}, n, 6) }

func span(dst []byte, content string) []byte {
	return append(binary.AppendVarint(dst, int64(len(content))), content...)
}

func (g *Gen) bytes(n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(g.Uint32())
	}
	return string(b)
}

func (g *Gen) value(dst []byte, n *schema.Node, depth int) []byte {
	switch n.Kind {
	case schema.Boolean:
		return append(dst, byte(g.IntN(2)))
	case schema.Int:
		return binary.AppendVarint(dst, int64(int32(g.Uint32())>>g.IntN(32)))
	case schema.Long:
		if n.Logical != schema.None { // within a time.Duration, in every unit
			return binary.AppendVarint(dst, int64(g.Uint64())>>(21+g.IntN(43)))
		}
		return binary.AppendVarint(dst, int64(g.Uint64())>>g.IntN(64))
	case schema.Float:
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(g.NormFloat64())))
	case schema.Double:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(pick(g, g.NormFloat64()*1e9, 0, 3, math.Inf(-1))))
	case schema.Enum:
		return binary.AppendVarint(dst, g.Int64N(int64(len(n.Symbols))))
	case schema.String, schema.Bytes, schema.Fixed:
		if n.Kind == schema.Fixed {
			return append(dst, g.content(n)...)
		}
		return span(dst, g.content(n))
	case schema.Union:
		i := g.IntN(len(n.Branches))
		if depth <= 0 && n.NullBranch() >= 0 {
			i = n.NullBranch()
		}
		return g.value(binary.AppendVarint(dst, int64(i)), n.Branches[i], depth-1)
	case schema.Array, schema.Map:
		return g.blocks(dst, n, depth-1)
	}
	for _, f := range n.Fields {
		dst = g.value(dst, f.Type, depth-1)
	}
	return dst
}

func (g *Gen) content(n *schema.Node) string {
	switch {
	case n.Logical == schema.Decimal:
		v := new(big.Int).SetBytes([]byte(g.bytes(g.IntN(12))))
		size := max(n.Size, v.BitLen()/8+1)
		if g.IntN(2) == 0 && v.Sign() != 0 {
			v.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*size)), v)
		}
		return string(v.FillBytes(make([]byte, size)))
	case n.Kind == schema.Fixed:
		return g.bytes(n.Size)
	case n.Logical == schema.UUID:
		return fmt.Sprintf("%x-%x-%x-%x-%x", g.bytes(4), g.bytes(2), g.bytes(2), g.bytes(2), g.bytes(6))
	}
	// Bytes are text too, so that they can be read as a string and written back.
	return strings.Repeat(pick(g, "a", "a", "é", "x\"y", "日本"), pick(g, 0, 1, 3, 5, 9, 20, 70, 70, 1500)) + fmt.Sprint(g.IntN(9))[:g.IntN(2)]
}

func (g *Gen) blocks(dst []byte, n *schema.Node, depth int) []byte {
	for blocks := g.IntN(3); blocks > 0 && depth > 0; blocks-- {
		var items []byte
		count := pick[int64](g, 1, 1, 2, 3, 5)
		for range count {
			if n.Kind == schema.Map {
				items = span(items, g.name("k"))
			}
			items = g.value(items, n.Elem, depth)
		}
		if g.IntN(2) == 0 {
			dst = span(binary.AppendVarint(dst, -count), string(items))
		} else {
			dst = append(binary.AppendVarint(dst, count), items...)
		}
	}
	return append(dst, 0)
}
