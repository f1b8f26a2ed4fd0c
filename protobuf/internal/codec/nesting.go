package codec

import (
	"math"
	"reflect"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

const unbounded = math.MaxInt32 - 1

// height returns the depth of the deepest value of m. It is unbounded if m
// recurs or can have extensions.
func height(m protoreflect.MessageDescriptor, known map[protoreflect.MessageDescriptor]int) int {
	if h, ok := known[m]; ok {
		return h
	}
	known[m] = unbounded
	if m.ExtensionRanges().Len() > 0 {
		return unbounded
	}
	below := 0
	for f := range schema.All(m.Fields()) {
		if f.Message() != nil {
			below = max(below, height(f.Message(), known))
		}
	}
	known[m] = min(below+1, unbounded)
	return known[m]
}

// withinDepth checks a value before it is marshalled, since marshalling a
// message that holds itself would overflow the stack. It walks the Go structs,
// which is several times faster than protoreflect.
func withinDepth(m protoreflect.Message, depth int) bool {
	return (*nesting)(nil).holds(reflect.ValueOf(m.Interface()), depth)
}

// A nesting lists the fields of a generated struct that may hold messages.
type nesting struct {
	typ      reflect.Type
	fields   []int
	extended bool
}

var nestings sync.Map // by reflect.Type

func nestingOf(t reflect.Type) *nesting {
	if n, ok := nestings.Load(t); ok {
		return n.(*nesting)
	}
	n := &nesting{typ: t}
	for f := range t.Fields() {
		if f.Tag.Get("protobuf_oneof") != "" || numberOf(f) != 0 && mayNest(f.Type) {
			n.fields = append(n.fields, f.Index[0])
		}
	}
	if m, ok := reflect.New(t).Interface().(proto.Message); ok {
		n.extended = m.ProtoReflect().Descriptor().ExtensionRanges().Len() > 0
	}
	nestings.Store(t, n)
	return n
}

func mayNest(t reflect.Type) bool {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Map
}

// holds reports whether v, a field's value, nests no deeper than depth. n is
// the nesting of the struct that has the field, if any, and so often v's own.
func (n *nesting) holds(v reflect.Value, depth int) bool {
	switch v.Kind() {
	case reflect.Pointer:
		return v.IsNil() || n.holds(v.Elem(), depth)
	case reflect.Interface: // a oneof, whose wrapper is no level
		return v.IsNil() || v.Elem().IsNil() || !mayNest(v.Elem().Elem().Field(0).Type()) || n.holds(v.Elem().Elem().Field(0), depth)
	case reflect.Slice:
		for i := range v.Len() {
			if !n.holds(v.Index(i), depth) {
				return false
			}
		}
	case reflect.Map:
		return v.Len() == 0 || depth > 0 && n.values(v, depth-1) // an entry is a level
	case reflect.Struct:
		if n == nil || n.typ != v.Type() {
			n = nestingOf(v.Type())
		}
		return depth > 0 && n.message(v, depth-1)
	}
	return true
}

func (n *nesting) values(m reflect.Value, depth int) bool {
	if !mayNest(m.Type().Elem()) {
		return true
	}
	for entries := m.MapRange(); entries.Next(); {
		if !n.holds(entries.Value(), depth) {
			return false
		}
	}
	return true
}

func (n *nesting) message(v reflect.Value, below int) bool {
	for _, i := range n.fields {
		if !n.holds(v.Field(i), below) {
			return false
		}
	}
	return !n.extended || extensionsWithin(reflect.NewAt(n.typ, v.Addr().UnsafePointer()).Interface().(proto.Message), below)
}

func extensionsWithin(m proto.Message, depth int) bool {
	for f, value := range m.ProtoReflect().Range {
		if !f.IsExtension() || f.Message() == nil {
			continue
		}
		for v := range elements(f, value) {
			if !withinDepth(v.Message(), depth) {
				return false
			}
		}
	}
	return true
}
