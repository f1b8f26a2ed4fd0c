package goavroserde

import (
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// About what goavro allocates for any value, and for a map: a record, or a union's wrapper.
const (
	valueCost = 32
	mapCost   = 384
)

// vetter returns the check for well-formed bytes of type root that goavro would
// still misread, or build too much from. Most records need no look.
func vetter(root *schema.Node, limits *format.Limits) func(data []byte) error {
	always := hasRiskyLeaf(root, map[*schema.Node]bool{})
	return func(data []byte) error {
		if !always && len(data) < limits.MaxBytes/(4*mapCost) {
			return nil
		}
		c := raw.Cursor{Data: data, Limits: limits}
		return c.Finish(root, vet(&c, root, 0))
	}
}

func hasRiskyLeaf(n *schema.Node, seen map[*schema.Node]bool) bool {
	if n == nil || seen[n] {
		return false
	}
	seen[n] = true
	return n.Logical == schema.Decimal || n.Logical == schema.TimeMicros || hasRiskyLeaf(n.Elem, seen) ||
		slices.ContainsFunc(n.Branches, func(b *schema.Node) bool { return hasRiskyLeaf(b, seen) }) ||
		slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return hasRiskyLeaf(f.Type, seen) })
}

func vet(c *raw.Cursor, n *schema.Node, pos int) int {
	if !c.Spend(1, valueCost) {
		return raw.Failed
	}
	switch n.Kind {
	case schema.Union:
		i, pos := c.Index(len(n.Branches), pos)
		if pos < 0 || n.Branches[i].Kind != schema.Null && !c.Spend(1, mapCost) {
			return raw.Failed
		}
		return vet(c, n.Branches[i], pos)
	case schema.Record, schema.Array, schema.Map:
		if n.Kind != schema.Array && !c.Spend(1, mapCost) || !c.Enter() {
			return raw.Failed
		}
		defer c.Leave()
		if n.Kind != schema.Record {
			return vetItems(c, n, pos)
		}
		for i := range n.Fields {
			if pos = vet(c, n.Fields[i].Type, pos); pos < 0 {
				c.Failure.Within("." + n.Fields[i].Name)
				break
			}
		}
		return pos
	}
	return vetLeaf(c, n, pos)
}

func vetItems(c *raw.Cursor, n *schema.Node, pos int) int {
	for i, left := 0, 0; ; i, left = i+1, left-1 {
		if left == 0 {
			if left, pos = c.Block(n, pos); left == 0 {
				return pos
			}
		}
		if n.Kind == schema.Map {
			_, pos = c.Span(pos) // well formed
		}
		if pos = vet(c, n.Elem, pos); pos < 0 {
			c.Failure.WithinElem(n, i)
			return pos
		}
	}
}

// vetLeaf refuses a decimal of no bytes, which goavro reads as 0; one so long
// that goavro would take minutes; and a time that it would let overflow.
func vetLeaf(c *raw.Cursor, n *schema.Node, pos int) int {
	var err error
	size := 0
	switch n.Logical {
	case schema.Decimal:
		var content []byte
		content, pos = c.Content(n, pos)
		size = logical.Footprint(n, content)
		_, err = logical.ReadDecimal(n, content)
	case schema.TimeMicros:
		var ticks int64
		ticks, pos = c.Long(pos)
		_, err = logical.TimeOfDay(n.Logical, ticks)
	default:
		start := pos
		pos = c.Skip(n, pos)
		size = pos - start
	}
	switch {
	case err != nil:
		return c.Fail(err)
	case !c.Spend(1, size):
		return raw.Failed
	}
	return pos
}
