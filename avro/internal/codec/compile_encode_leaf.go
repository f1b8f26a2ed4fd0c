package codec

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// An appender writes the value at an address.
type appender = func(dst []byte, p address) ([]byte, error)

var errNotUTF8 = errors.New("the string is not valid UTF-8; mend it, or make the field bytes")

func notSymbol(n *schema.Node) error {
	return fmt.Errorf("the value is not a symbol of %s, which has %s", n, n.SomeSymbols())
}

// leaf picks the op for a primitive, fixed or enum; opNothing if t cannot be
// one. Some direct ops fall back on the appender for unusual values.
func (c *encodeCompiler) leaf(n *schema.Node, t reflect.Type) (opcode, appender) {
	switch n.Kind {
	case schema.Boolean:
		if t.Kind() == reflect.Bool {
			return opBool, nil
		}
	case schema.Int, schema.Long:
		return c.integer(n, t)
	case schema.Float, schema.Double:
		return c.real(n, t)
	case schema.String, schema.Bytes, schema.Fixed, schema.Enum:
		return c.content(n, t)
	}
	return opNothing, nil
}

func (c *encodeCompiler) integer(n *schema.Node, t reflect.Type) (opcode, appender) {
	code := opCustom
	var get func(address) (int64, error)
	switch l := n.Measure; {
	case l.IsTime() && isLike(t, timeType):
		get = func(p address) (int64, error) { return logical.FromTime(l, *at[time.Time](p)) }
		switch l {
		case schema.TimestampMillis:
			code = opMillis
		case schema.TimestampMicros:
			code = opMicros
		}
	case l.IsTime() && t == timeOfDayType:
		return opNothing, nil
	case l != schema.None && t == timeOfDayType:
		get = func(p address) (int64, error) { return logical.FromTimeOfDay(l, *at[time.Duration](p)) }
	case isSigned(t) && t.Size() == 4:
		return opInt, nil
	case isSigned(t) && t.Size() == 8 && n.Kind == schema.Long:
		return opLong, nil
	case isSigned(t) || isUnsigned(t) || isFloat(t):
		if isSigned(t) && t.Size() == 8 {
			code = opWideInt
		}
		g := c.describe(t)
		get = func(p address) (int64, error) { return wholeNumber(g.value(p), n.Kind) }
	default:
		return opNothing, nil
	}
	return code, func(dst []byte, p address) ([]byte, error) {
		v, err := get(p)
		return raw.AppendLong(dst, v), err
	}
}

func wholeNumber(v reflect.Value, kind schema.Kind) (whole int64, err error) {
	exact := true
	switch {
	case v.CanInt():
		whole = v.Int()
	case v.CanUint():
		whole, exact = int64(v.Uint()), v.Uint() <= math.MaxInt64
	default:
		f := v.Float()
		whole, exact = int64(f), f == math.Trunc(f) && f >= math.MinInt64 && f < math.MaxInt64
	}
	if !exact || kind == schema.Int && !raw.FitsInt(whole) {
		return 0, fmt.Errorf("the number is not whole, or is outside the range of %s", kind)
	}
	return whole, nil
}

func (c *encodeCompiler) real(n *schema.Node, t reflect.Type) (opcode, appender) {
	switch {
	case t.Kind() == reflect.Float32 && n.Kind == schema.Float:
		return opFloat, nil
	case t.Kind() == reflect.Float64 && n.Kind == schema.Double:
		return opDouble, nil
	case !isSigned(t) && !isUnsigned(t) && !isFloat(t):
		return opNothing, nil
	}
	g, rounds := c.describe(t), c.Goavro && isFloat(t) // as goavro's programs expect
	return opCustom, func(dst []byte, p address) ([]byte, error) {
		f, exact := realNumber(g.value(p))
		switch narrow := float32(f); {
		case exact && n.Kind == schema.Double:
			return raw.AppendDouble(dst, f), nil
		case exact && (float64(narrow) == f || math.IsNaN(f) || rounds && math.Abs(f) <= math.MaxFloat32):
			return raw.AppendFloat(dst, narrow), nil
		}
		return dst, fmt.Errorf("a %s cannot hold the number exactly; convert it to %v first", n.Kind, natural(n))
	}
}

func realNumber(v reflect.Value) (f float64, exact bool) {
	switch {
	case v.CanInt():
		f = float64(v.Int())
		return f, f < math.MaxInt64 && int64(f) == v.Int()
	case v.CanUint():
		f = float64(v.Uint())
		return f, f < math.MaxUint64 && uint64(f) == v.Uint()
	}
	return v.Float(), true
}

func (c *encodeCompiler) content(n *schema.Node, t reflect.Type) (opcode, appender) {
	isString := t.Kind() == reflect.String
	switch {
	case n.Logical.IsDecimal() && isLike(t, ratType):
		return opCustom, func(dst []byte, p address) ([]byte, error) { return logical.AppendDecimal(dst, n, at[big.Rat](p)) }
	case n.Logical == schema.Duration && isLike(t, durationType):
		return opCustom, func(dst []byte, p address) ([]byte, error) {
			return logical.AppendDuration(dst, *at[logical.Duration](p)), nil
		}
	case n.Kind == schema.Fixed && isByteArray(t, n.Size):
		return opFixed, nil
	case n.Logical == schema.UUID && isByteArray(t, 16):
		return opCustom, func(dst []byte, p address) ([]byte, error) {
			return logical.AppendUUID(raw.AppendLong(dst, 36), at[[16]byte](p)), nil
		}
	case usesText(n) && has(t, marshalerType):
		return opCustom, c.marshaled(n, t)
	case isString && n.Kind == schema.Enum:
		return opEnum, nil
	case isString && n.Kind == schema.String && n.Logical == schema.None:
		return opString, nil
	case isString && usesText(n):
		return opCustom, func(dst []byte, p address) ([]byte, error) { return appendText(dst, n, *at[string](p)) }
	case isString && (n.Kind == schema.Bytes || c.Goavro):
		return opCustom, func(dst []byte, p address) ([]byte, error) { return raw.AppendContent(dst, n, *at[string](p)) }
	case !isBytes(t) || n.Kind == schema.Enum:
		return opNothing, nil
	case n.Kind == schema.Bytes:
		return opBytes, nil
	case n.Kind == schema.String:
		return opCustom, func(dst []byte, p address) ([]byte, error) { return appendText(dst, n, string(*at[[]byte](p))) }
	}
	return opCustom, func(dst []byte, p address) ([]byte, error) { return raw.AppendContent(dst, n, *at[[]byte](p)) }
}

func (c *encodeCompiler) marshaled(n *schema.Node, t reflect.Type) appender {
	g := c.describe(t)
	return func(dst []byte, p address) ([]byte, error) {
		text, err := g.addr(p).(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return dst, textError(t, "MarshalText", err)
		}
		return appendText(dst, n, string(text))
	}
}

// appendText writes the value that text spells, for a type that [usesText].
func appendText(dst []byte, n *schema.Node, text string) ([]byte, error) {
	switch {
	case n.Kind == schema.Enum:
		i := n.Index(text)
		if i < 0 {
			return dst, notSymbol(n)
		}
		return raw.AppendLong(dst, int64(i)), nil
	case n.Logical != schema.None:
		return logical.AppendParsed(dst, n, text)
	case !utf8.ValidString(text):
		return dst, errNotUTF8
	}
	return raw.AppendSpan(dst, text), nil
}
