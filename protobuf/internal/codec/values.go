package codec

import (
	"iter"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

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
