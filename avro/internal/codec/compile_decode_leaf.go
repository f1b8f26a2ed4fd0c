package codec

import (
	"bytes"
	"encoding"
	"math"
	"math/big"
	"reflect"
	"time"

	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// leaf picks the op for a primitive, fixed or enum: a direct one where the Go
// type is laid out like the data, and else one with a converting function.
func (c *decodeCompiler) leaf(s *plan.Step, t reflect.Type) (code opcode, x operands, err error) {
	x.node = s.Writer
	switch s.Writer.Kind {
	case schema.Boolean:
		if t.Kind() == reflect.Bool {
			code = opBool
		}
	case schema.Int, schema.Long:
		code, x.integer = c.integer(s, t)
	case schema.Float, schema.Double:
		code, x.real = realOp(s, t)
	case schema.Enum:
		code = c.enum(s, t, &x)
	default:
		code, x.content = c.content(s, t)
	}
	if code == opNothing {
		err = wrongType(s.Reader, t)
	}
	return code, x, err
}

func (c *decodeCompiler) integer(s *plan.Step, t reflect.Type) (opcode, func(int64, address) error) {
	meaning, reader := s.Meaning().Measure, s.Reader.Kind
	switch {
	case meaning.IsTime() && isLike(t, timeType):
		return timeOp(meaning)
	case meaning.Unit() != 0 && t == timeOfDayType:
		if meaning.IsTime() {
			return opNothing, nil
		}
		return opInteger, func(v int64, p address) (err error) {
			*at[time.Duration](p), err = logical.TimeOfDay(meaning, v)
			return err
		}
	case isFloat(t) && reader == schema.Float, t.Kind() == reflect.Float64 && reader != schema.Long && s.Reader.Measure == schema.None:
		if t.Kind() == reflect.Float32 {
			return opInteger, func(v int64, p address) error { *at[float32](p) = float32(v); return nil }
		}
		return opInteger, func(v int64, p address) error { *at[float64](p) = s.Promote(v); return nil }
	case !isSigned(t) || reader > schema.Long:
		return opNothing, nil
	case t.Size() == 8 && !s.Converts && s.Writer.Kind == schema.Long:
		return opLong, nil
	case t.Size() == 8 && !s.Converts:
		return opWideInt, nil
	case t.Size() == 4 && reader == schema.Int:
		return opInt, nil
	case t.Size() < 8 && t.Kind() != reflect.Int:
		return opNothing, nil
	}
	return opInteger, func(v int64, p address) (err error) {
		switch v, err = s.Ticks(v); {
		case t.Size() == 8:
			*at[int64](p) = v
		case v < math.MinInt32 || v > math.MaxInt32:
			return misfit("the long does not fit an int on this platform; use int64")
		default:
			*at[int32](p) = int32(v)
		}
		return err
	}
}

func timeOp(l schema.Logical) (opcode, func(int64, address) error) {
	switch l.Unit() {
	case time.Millisecond:
		return opMillis, nil
	case time.Microsecond:
		return opMicros, nil
	}
	return opInteger, func(v int64, p address) error { *at[time.Time](p) = logical.Time(l, v); return nil }
}

func realOp(s *plan.Step, t reflect.Type) (opcode, func(float64, address) error) {
	switch {
	case t.Kind() == reflect.Float32 && s.Reader.Kind == schema.Float:
		return opFloat, nil
	case t.Kind() != reflect.Float64:
		return opNothing, nil
	case s.Writer.Kind == schema.Double:
		return opDouble, nil
	}
	return opReal, func(v float64, p address) error { *at[float64](p) = v; return nil }
}

func (c *decodeCompiler) enum(s *plan.Step, t reflect.Type, x *operands) opcode {
	pair := [2]*schema.Node{s.Writer, s.Reader}
	if x.symbols = c.symbols[pair]; x.symbols == nil {
		x.symbols = make([]string, len(s.Symbols))
		for i, symbol := range s.Symbols {
			if symbol >= 0 {
				x.symbols[i] = s.Reader.Symbols[symbol]
			}
		}
		c.symbols[pair] = x.symbols
	}
	x.err = s.MissingSymbol()
	if has(t, unmarshalerType) {
		x.content = c.textSetter(t)
		return opSymbol
	}
	if t.Kind() == reflect.String {
		return opEnum
	}
	return opNothing
}

// textSetter returns the function that stores text, which it may keep, in a t;
// nil if a t holds no text.
func (c *decodeCompiler) textSetter(t reflect.Type) func([]byte, address) error {
	if has(t, unmarshalerType) {
		g := c.describe(t)
		return func(text []byte, p address) error {
			g.value(p).SetZero() // or the method might write into an earlier result
			if err := g.addr(p).(encoding.TextUnmarshaler).UnmarshalText(text); err != nil {
				return textError(t, "UnmarshalText", err)
			}
			return nil
		}
	}
	if t.Kind() == reflect.String {
		return func(text []byte, p address) error { *at[string](p) = string(text); return nil }
	}
	return nil
}

func (c *decodeCompiler) content(s *plan.Step, t reflect.Type) (opcode, func([]byte, address) error) {
	reader := s.Reader
	var setText func([]byte, address) error
	if usesText(reader) {
		setText = c.textSetter(t)
	}
	switch {
	case reader.Logical.IsDecimal() && (setText != nil || isLike(t, ratType)):
		return opContent, decimalSetter(s.Meaning(), isLike(t, ratType), setText)
	case s.Converts:
		return rescaledSetter(s, t)
	case reader.Kind == schema.Fixed && isByteArray(t, reader.Size):
		return opFixed, nil
	case reader.Logical == schema.UUID && isByteArray(t, 16):
		return opContent, func(text []byte, p address) (err error) {
			*at[[16]byte](p), err = logical.ParseUUID(text)
			return err
		}
	case reader.Logical == schema.Duration && isLike(t, durationType):
		return opContent, func(data []byte, p address) error {
			*at[logical.Duration](p) = logical.ReadDuration(data)
			return nil
		}
	case setText != nil && reader.Kind == schema.Fixed:
		return opContent, func(data []byte, p address) error { return setText(logical.AppendUUID(nil, (*[16]byte)(data)), p) }
	case setText != nil && has(t, unmarshalerType):
		return opContent, func(text []byte, p address) error { return setText(bytes.Clone(text), p) }
	case t.Kind() == reflect.String && reader.Kind != schema.Fixed:
		return opString, nil
	case isBytes(t):
		return opBytes, nil
	}
	return opNothing, nil
}

// decimalSetter reads a decimal at the scale that it was written with.
func decimalSetter(n *schema.Node, isRat bool, setText func([]byte, address) error) func([]byte, address) error {
	return func(content []byte, p address) error {
		d, err := logical.ReadDecimal(n, content)
		switch {
		case err != nil:
			return err
		case isRat:
			d.SetRat(at[big.Rat](p))
			return nil
		}
		return setText(d.AppendText(make([]byte, 0, 24)), p)
	}
}

// rescaledSetter stores a decimal's bytes as the reader's scale has them.
func rescaledSetter(s *plan.Step, t reflect.Type) (opcode, func([]byte, address) error) {
	inArray := s.Reader.Kind == schema.Fixed && isByteArray(t, s.Reader.Size)
	if !inArray && !isBytes(t) {
		return opNothing, nil
	}
	return opContent, func(content []byte, p address) error {
		encoded, err := s.AppendRescaled(nil, content)
		if err != nil {
			return err
		}
		if content, _ = (&raw.Cursor{Data: encoded}).Content(s.Reader, 0); inArray {
			copy(bytesAt(p, len(content)), content)
		} else {
			*at[[]byte](p) = content
		}
		return nil
	}
}
