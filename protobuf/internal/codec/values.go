package codec

import (
	"iter"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// A nesting checks a value's depth before it is marshalled, since marshalling
// a message that holds itself would overflow the stack.
type nesting struct {
	height int // of the deepest value of this type; unbounded if it recurs
	fields []nestedField
	open   bool // whether it has extensions, which can hold anything
}

type nestedField struct {
	protoreflect.FieldDescriptor
	inner *nesting
}

const unbounded = math.MaxInt32 - 2

// nestingOf returns nil if no value of m can be deeper than limit.
func nestingOf(m protoreflect.MessageDescriptor, limit int) *nesting {
	if n := measure(m, map[protoreflect.MessageDescriptor]*nesting{}); n.height > limit {
		return n
	}
	return nil
}

func measure(m protoreflect.MessageDescriptor, known map[protoreflect.MessageDescriptor]*nesting) *nesting {
	if n := known[m]; n != nil {
		return n
	}
	n := &nesting{height: unbounded, open: m.ExtensionRanges().Len() > 0}
	known[m] = n
	height := 1
	for f := range schema.All(m.Fields()) {
		if f.Message() == nil {
			continue
		}
		below := measure(f.Message(), known)
		height = max(height, below.height+1)
		if f.IsMap() && len(below.fields) > 0 {
			below = below.fields[0].inner
		}
		n.fields = append(n.fields, nestedField{f, below})
	}
	if !n.open {
		n.height = min(height, unbounded)
	}
	return n
}

// within counts a map's entry as a level, as it is on the wire.
func (n *nesting) within(m protoreflect.Message, depth int) bool {
	if n.height <= depth || depth <= 0 {
		return depth > 0
	}
	for _, f := range n.fields {
		if f.inner.height+1 >= depth && m.Has(f.FieldDescriptor) && !f.within(m.Get(f.FieldDescriptor), depth-1) {
			return false
		}
	}
	if n.open {
		return extensionsWithin(m, depth)
	}
	return true
}

func extensionsWithin(m protoreflect.Message, depth int) bool {
	for f, v := range m.Range {
		if f.IsExtension() && f.Message() != nil {
			inner := measure(f.Message(), map[protoreflect.MessageDescriptor]*nesting{})
			if !(nestedField{f, inner}).within(v, depth-1) {
				return false
			}
		}
	}
	return true
}

func (f nestedField) within(v protoreflect.Value, depth int) bool {
	switch {
	case f.IsList():
		list := v.List()
		for i := range list.Len() {
			if !f.inner.within(list.Get(i).Message(), depth) {
				return false
			}
		}
		return true
	case !f.IsMap():
		return f.inner.within(v.Message(), depth)
	case f.MapValue().Message() == nil:
		return depth > 0
	}
	return f.inner.valuesWithin(v.Map(), depth-1)
}

func (n *nesting) valuesWithin(m protoreflect.Map, depth int) bool {
	for _, v := range m.Range {
		if !n.within(v.Message(), depth) {
			return false
		}
	}
	return true
}

// invalidText names a field of m, at any depth, whose string is not UTF-8.
func invalidText(m protoreflect.Message) string {
	for f, value := range m.Range {
		for v := range elements(f, value) {
			switch v := v.Interface().(type) {
			case string:
				if !utf8.ValidString(v) {
					return string(f.FullName())
				}
			case protoreflect.Message:
				if path := invalidText(v); path != "" {
					return path
				}
			}
		}
	}
	return ""
}

// elements yields a list's items, a map's keys and values, or a single value.
func elements(f protoreflect.FieldDescriptor, v protoreflect.Value) iter.Seq[protoreflect.Value] {
	if f.IsList() {
		return schema.All(v.List())
	}
	return func(yield func(protoreflect.Value) bool) {
		if !f.IsMap() {
			yield(v)
			return
		}
		v.Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
			return yield(key.Value()) && yield(value)
		})
	}
}
