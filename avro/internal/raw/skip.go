package raw

import "github.com/magicbyte/magicbyte/avro/internal/schema"

// Skip checks a value of type n, and passes over it.
func (c *Cursor) Skip(n *schema.Node, pos int) int {
	return c.SkipFields([]schema.Field{{Type: n}}, pos)
}

// SkipFields checks a run of fields, and passes over it.
func (c *Cursor) SkipFields(fields []schema.Field, pos int) int {
	data := c.Data
	for i := range fields {
		n := fields[i].Type
	again:
		small, ok := Small(data, pos)
		switch n.Kind {
		case schema.Null:
		case schema.Union:
			var branch int
			if ok && uint64(small) < uint64(len(n.Branches)) {
				branch, pos = int(small), pos+1
			} else if branch, pos = c.Index(len(n.Branches), pos); pos < 0 {
				break
			}
			n = n.Branches[branch]
			goto again
		case schema.String, schema.Bytes:
			if ok && uint64(small) < uint64(len(data)-pos) {
				pos += 1 + int(small)
			} else {
				_, pos = c.Span(pos)
			}
		case schema.Int, schema.Long:
			if ok {
				pos++
			} else if _, end := Varint(data, pos); end != pos && end-pos < 5 { // too short to overflow an int
				pos = end
			} else {
				_, pos = c.Integer(n, pos)
			}
		case schema.Boolean:
			_, pos = c.Bool(pos)
		case schema.Float:
			pos = c.Fixed(4, pos)
		case schema.Double:
			pos = c.Fixed(8, pos)
		case schema.Fixed:
			pos = c.Fixed(n.Size, pos)
		case schema.Enum:
			_, pos = c.Index(len(n.Symbols), pos)
		default:
			pos = c.skipNested(n, pos)
		}
		if pos < 0 {
			if fields[i].Name != "" {
				c.Failure.Within("." + fields[i].Name)
			}
			return pos
		}
	}
	return pos
}

func (c *Cursor) skipNested(n *schema.Node, pos int) int {
	if n.ZeroWidth {
		return pos
	}
	if !c.Enter() {
		return Failed
	}
	defer c.Leave()
	if n.Kind == schema.Record {
		return c.SkipFields(n.Fields, pos)
	}
	item := []schema.Field{{Type: n.Elem}}
	for {
		var count int
		if count, pos = c.Block(n, pos); count == 0 {
			return pos
		}
		for range count {
			if n.Kind == schema.Map {
				if _, pos = c.Span(pos); pos < 0 {
					return pos
				}
			}
			if pos = c.SkipFields(item, pos); pos < 0 {
				return pos
			}
		}
	}
}
