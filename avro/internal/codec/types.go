package codec

import (
	"encoding"
	"fmt"
	"math/big"
	"reflect"
	"time"

	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A Union is a value of a union that is not simply null or one other type.
type Union struct {
	Branch string
	Value  any
}

var (
	anyType         = reflect.TypeFor[any]()
	unionType       = reflect.TypeFor[Union]()
	timeType        = reflect.TypeFor[time.Time]()
	timeOfDayType   = reflect.TypeFor[time.Duration]()
	ratType         = reflect.TypeFor[big.Rat]()
	durationType    = reflect.TypeFor[logical.Duration]()
	stringType      = reflect.TypeFor[string]()
	int64Type       = reflect.TypeFor[int64]()
	float64Type     = reflect.TypeFor[float64]()
	objectType      = reflect.TypeFor[map[string]any]()
	marshalerType   = reflect.TypeFor[encoding.TextMarshaler]()
	unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// builtinValues are the value types of maps that are read and written without reflection.
var builtinValues = []reflect.Type{anyType, stringType, int64Type, float64Type}

var naturalTypes = [...]reflect.Type{
	schema.Boolean: reflect.TypeFor[bool](),
	schema.Int:     reflect.TypeFor[int32](),
	schema.Long:    int64Type,
	schema.Float:   reflect.TypeFor[float32](),
	schema.Double:  float64Type,
	schema.Bytes:   reflect.TypeFor[[]byte](),
	schema.Fixed:   reflect.TypeFor[[]byte](),
	schema.String:  stringType,
	schema.Enum:    stringType,
	schema.Record:  objectType,
	schema.Map:     objectType,
	schema.Array:   reflect.TypeFor[[]any](),
	schema.Union:   unionType,
}

// natural returns the type that stands for n in an any; nil for null.
func natural(n *schema.Node) reflect.Type {
	switch {
	case n.Logical == schema.None:
		return naturalTypes[n.Kind]
	case n.Logical.IsTime():
		return timeType
	case n.Logical.IsDecimal():
		return reflect.PointerTo(ratType)
	case n.Logical == schema.UUID:
		return stringType
	case n.Logical == schema.Duration:
		return durationType
	}
	return timeOfDayType
}

func isAny(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

func isSigned(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 }

func isUnsigned(t reflect.Type) bool { return t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uint64 }

func isFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func isByteArray(t reflect.Type, size int) bool {
	return t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8 && t.Len() == size
}

func isStringMap(t reflect.Type) bool {
	return t.Kind() == reflect.Map && t.Key().Kind() == reflect.String
}

// isObject reports whether t is laid out as a map[string]any.
func isObject(t reflect.Type) bool { return isStringMap(t) && isAny(t.Elem()) }

// isNilable reports whether t's nil can stand for null.
func isNilable(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map || isAny(t)
}

// isLike reports whether t is the struct type like, or is defined from it.
func isLike(t, like reflect.Type) bool {
	return t == like || t.Kind() == reflect.Struct && t.ConvertibleTo(like)
}

// has reports whether *t implements iface.
func has(t, iface reflect.Type) bool {
	return (t.PkgPath() != "" || t.Kind() == reflect.Struct) && reflect.PointerTo(t).Implements(iface)
}

// usesText reports whether values of n pass through a type's text methods.
func usesText(n *schema.Node) bool {
	return n.Kind == schema.String || n.Kind == schema.Enum || n.Logical.IsDecimal() || n.Logical == schema.UUID
}

// misfit is the error for a Go type that does not suit its schema.
func misfit(text string, args ...any) error {
	return format.Faultf(format.ErrUnreadable, "", text, args...)
}

func wrongType(n *schema.Node, t reflect.Type) error {
	want := fmt.Sprint(natural(n))
	switch {
	case n.Kind == schema.Null:
		want = "any, a pointer or struct{}"
	case n.Kind == schema.Record:
		want = "a struct or map[string]any"
	case n.Kind == schema.Array:
		want = "a slice"
	case n.Kind == schema.Map:
		want = "a map with string keys"
	case n.Nullable() != nil:
		want = "a pointer, so that null is not taken for a zero value"
	case n.Kind == schema.Union:
		want = "any, or a struct with a pointer for each branch"
	}
	return misfit("Go type %v cannot hold %s; use %s", t, n, want)
}

// within prefixes the path of a compile error.
func within(segment string, err error) error {
	if fault, ok := err.(*format.Fault); ok && len(fault.Path) < 200 { //nolint:errorlint // ours, never wrapped
		fault.Path = segment + fault.Path
	}
	return err
}

// textError reports a failed text method without its message, which may quote the value.
func textError(t reflect.Type, method string, err error) error {
	return &format.Fault{Class: format.ErrInvalid, Text: fmt.Sprintf("%v.%s refused the value; errors.Is and errors.As reach its error", t, method), Cause: err}
}

// types describes each Go type once for a compiler.
type types struct{ known map[reflect.Type]*goType }

func (ts *types) describe(t reflect.Type) *goType {
	g := ts.known[t]
	if g == nil {
		if g = describe(t); ts.known == nil {
			ts.known = map[reflect.Type]*goType{}
		}
		ts.known[t] = g
	}
	return g
}
