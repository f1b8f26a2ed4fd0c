package plan

import (
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// The attributes by which a reader's type accepts a writer's other unit.
const (
	// AssumeUnit vouches that where only one side has a unit, the stored value means the same on both.
	AssumeUnit = "magicbyte.assumeUnit"
	// ConvertUnit says that a change of unit, scale or precision is expected, and so is not reported.
	ConvertUnit = "magicbyte.convertUnit"
)

func (s *Step) leaf(exact bool) {
	w, r := s.Writer, s.Reader
	from, to := w.Unit() != "", r.Unit() != ""
	s.Op = Leaf
	switch {
	case w.Size != r.Size:
		s.sizeMismatch()
	case !from && !to:
	case from && to && !schema.Commensurable(w, r):
		s.meaningMismatch()
	case from && to:
		s.Converts = w.Measure.Unit() != r.Measure.Unit() || w.Scale != r.Scale || w.Precision > r.Precision
		if s.Converts && r.Prop(ConvertUnit).Kind != jsontree.True {
			s.unitChanged()
		}
	case w.Kind == schema.String || r.Kind == schema.String:
		s.textMismatch()
	case w.DebeziumUnit() != "" && !exact: // to Avro it is the plain type, so such a reader asks for the stored number
	case r.Prop(AssumeUnit).Kind != jsontree.True:
		s.unitUnstated()
	}
}

// mayNotFit reports whether resolution could round a writer's value, or pass on
// as text what is not.
func mayNotFit(w, r *schema.Node) bool {
	switch r.Kind {
	case schema.Float, schema.Double:
		return w.Kind == schema.Int || w.Kind == schema.Long
	case schema.String:
		return w.Kind == schema.Bytes || r.Logical == schema.UUID && w.Logical != schema.UUID
	}
	return false
}

// CheckNumber refuses an int or long that a Checked step would round.
func (s *Step) CheckNumber(v int64) error {
	if f := s.Promote(v); s.Checked && (f >= math.MaxInt64 || int64(f) != v) {
		return s.unfit()
	}
	return nil
}

// CheckText refuses content that is not a value of the reader's string.
func (s *Step) CheckText(content []byte) error {
	if _, err := logical.ParseUUID(content); !utf8.Valid(content) || err != nil && s.Reader.Logical == schema.UUID {
		return s.unfit()
	}
	return nil
}

func (s *Step) unfit() error {
	return format.Faultf(format.ErrInvalid, "", "the registered schema's %s cannot hold this %s as it is; give the local schema that type", s.Reader, s.Writer)
}

// Meaning returns the side whose Measure says what a Leaf's stored value means.
func (s *Step) Meaning() *schema.Node {
	if s.Converts || s.Reader.Measure == schema.None {
		return s.Writer
	}
	return s.Reader
}

// Promote returns an int or long as the reader's float or double would hold it.
func (s *Step) Promote(v int64) float64 {
	if s.Reader.Kind == schema.Float {
		return float64(float32(v))
	}
	return float64(v)
}

// Ticks returns a time in the reader's unit, or refuses if that is not exact.
func (s *Step) Ticks(v int64) (int64, error) {
	if !s.Converts {
		return v, nil
	}
	ticks, ok := logical.Convert(s.Writer.Measure, s.Reader.Measure, v)
	if !ok {
		return 0, s.inexact()
	}
	return ticks, nil
}

// AppendRescaled appends a decimal at the reader's scale, or refuses if that is not exact.
func (s *Step) AppendRescaled(dst, content []byte) ([]byte, error) {
	d, err := logical.ReadDecimal(s.Writer, content)
	if err != nil {
		return dst, err
	}
	var r big.Rat
	d.SetRat(&r)
	if dst, err = logical.AppendDecimal(dst, s.Reader, &r); err != nil {
		return dst, s.inexact()
	}
	return dst, nil
}

func (s *Step) inexact() error {
	return format.Faultf(format.ErrUnreadable, "", "the writer's %s does not fit the reader's %s exactly; give both the same logical type", s.Writer, s.Reader)
}
