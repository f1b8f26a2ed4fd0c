// Package transcode turns a record's bytes under one schema into its bytes
// under another, by a plan, without making Go values.
package transcode

import (
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// Append checks data as a value of s's writer, and appends it to dst as a value of s's reader.
func Append(dst []byte, s *plan.Step, data []byte, limits *format.Limits) ([]byte, error) {
	t := transcoder{Cursor: raw.Cursor{Data: data, Limits: limits}, out: dst}
	if err := t.Finish(s.Reader, t.value(s, 0)); err != nil {
		return dst, err
	}
	return t.out, nil
}

type transcoder struct {
	raw.Cursor
	out []byte
}

func (t *transcoder) value(s *plan.Step, pos int) int {
	switch {
	case s.Same:
		return t.keep(pos, t.Skip(s.Writer, pos))
	case s.Refuses():
		return t.Fail(s.Refusal(false))
	}
	switch s.Op {
	case plan.Leaf:
		return t.leaf(s, pos)
	case plan.Enum:
		return t.enum(s, pos)
	case plan.IntoUnion:
		t.out = raw.AppendLong(t.out, int64(s.Branch))
		return t.value(s.Elem, pos)
	case plan.FromUnion:
		return t.branch(s, pos)
	}
	const levelCost = 8 // so that records of no bytes cannot nest for free
	if !t.Enter() || !t.Spend(1, levelCost) {
		return raw.Failed
	}
	defer t.Leave()
	if s.Op == plan.Record {
		return t.record(s, pos)
	}
	return t.container(s, pos)
}

// keep copies checked bytes as they are.
func (t *transcoder) keep(start, end int) int {
	if end >= 0 {
		t.out = append(t.out, t.Data[start:end]...)
	}
	return end
}

func (t *transcoder) branch(s *plan.Step, pos int) int {
	i, pos := t.Index(len(s.Branches), pos)
	switch {
	case pos < 0:
		return pos
	case s.Branches[i].Refuses():
		return t.Fail(s.Branches[i].Refusal(true))
	}
	return t.value(s.Branches[i], pos)
}

func (t *transcoder) enum(s *plan.Step, pos int) int {
	i, pos := t.Index(len(s.Symbols), pos)
	switch {
	case pos < 0:
		return pos
	case s.Symbols[i] < 0:
		return t.Fail(s.MissingSymbol())
	}
	t.out = raw.AppendLong(t.out, int64(s.Symbols[i]))
	return pos
}

func (t *transcoder) leaf(s *plan.Step, pos int) int {
	var promoted float64
	var err error
	if s.Reader.Kind == schema.String {
		return t.text(s, pos)
	}
	switch s.Writer.Kind {
	case schema.Bytes, schema.Fixed:
		var content []byte
		if content, pos = t.Content(s.Writer, pos); pos >= 0 {
			t.out, err = s.AppendRescaled(t.out, content)
		}
	case schema.Float:
		promoted, pos = t.Real(s.Writer, pos)
	default:
		var v int64
		v, pos = t.Integer(s.Writer, pos)
		if promoted = s.Promote(v); s.Converts && pos >= 0 {
			v, err = s.Ticks(v)
			t.out = raw.AppendLong(t.out, v)
		} else {
			err = s.CheckNumber(v)
		}
	}
	switch {
	case err != nil:
		return t.Fail(err)
	case s.Reader.Kind == schema.Float:
		t.out = raw.AppendFloat(t.out, float32(promoted))
	case s.Reader.Kind == schema.Double:
		t.out = raw.AppendDouble(t.out, promoted)
	}
	return pos
}

func (t *transcoder) text(s *plan.Step, pos int) int {
	content, end := t.Content(s.Writer, pos)
	if err := s.CheckText(content); err != nil && end >= 0 {
		return t.Fail(err)
	}
	return t.keep(pos, end)
}

func (t *transcoder) container(s *plan.Step, pos int) int {
	for done := 0; ; {
		var count int
		count, pos = t.Block(s.Writer, pos)
		if t.out = raw.AppendLong(t.out, int64(count)); count == 0 {
			return pos
		}
		for end := done + count; done < end; done++ {
			if s.Writer.Kind == schema.Map {
				_, after := t.Span(pos)
				if pos = t.keep(pos, after); pos < 0 {
					return pos
				}
			}
			if pos = t.value(s.Elem, pos); pos < 0 {
				t.Failure.WithinElem(s.Writer, done)
				return pos
			}
		}
	}
}

// record writes the fields as they come, and then the defaults. If that is not
// the reader's order, it sorts the pieces.
func (t *transcoder) record(s *plan.Step, pos int) int {
	var room [32][2]int
	pieces := slices.Grow(room[:0], len(s.Reader.Fields))[:len(s.Reader.Fields)]
	start := len(t.out)
	for i, f := range s.Fields {
		if f.Step == nil {
			pos = t.SkipFields(s.Writer.Fields[i:i+1], pos)
		} else {
			from := len(t.out)
			if pos = t.value(f.Step, pos); pos < 0 {
				t.Failure.Within("." + s.Reader.Fields[f.Reader].Name)
			}
			pieces[f.Reader] = [2]int{from, len(t.out)}
		}
		if pos < 0 {
			return pos
		}
	}
	for _, d := range s.Defaults {
		if !t.Spend(1, len(d.Data)) {
			return raw.Failed
		}
		pieces[d.Reader] = [2]int{len(t.out), len(t.out) + len(d.Data)}
		t.out = append(t.out, d.Data...)
	}
	if slices.IsSortedFunc(pieces, func(a, b [2]int) int { return a[0] - b[0] }) {
		return pos
	}
	end := len(t.out)
	if !t.Spend(1, end-start) {
		return raw.Failed
	}
	for _, piece := range pieces {
		t.out = append(t.out, t.out[piece[0]:piece[1]]...)
	}
	t.out = append(t.out[:start], t.out[end:]...)
	return pos
}
