// Package compat compares two versions of a Protobuf schema: as the registry
// does, and by what would really become of their records.
package compat

import (
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

type (
	message = protoreflect.MessageDescriptor
	field   = protoreflect.FieldDescriptor
)

// A pair is a writer's message and the reader's that takes its place.
type pair struct{ writer, reader message }

const newNumber = "keep the old field, or reserve its number, and give the new one a new number"

// family returns the same kind for scalars that share an encoding.
func family(k protoreflect.Kind) protoreflect.Kind {
	switch k {
	case protoreflect.Int32Kind, protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.BoolKind, protoreflect.EnumKind:
		return protoreflect.Int64Kind
	case protoreflect.Sint32Kind:
		return protoreflect.Sint64Kind
	case protoreflect.StringKind:
		return protoreflect.BytesKind
	case protoreflect.Sfixed32Kind:
		return protoreflect.Fixed32Kind
	case protoreflect.Sfixed64Kind:
		return protoreflect.Fixed64Kind
	}
	return k
}

// typeChange returns the registry's name for a change of type that makes a
// field unreadable, or nothing. It looks into neither messages nor maps.
func typeChange(w, r field) string {
	switch {
	case w.IsMap() != r.IsMap() || (w.Message() == nil) != (r.Message() == nil):
		return "FIELD_KIND_CHANGED"
	case w.Message() == nil && family(w.Kind()) != family(r.Kind()):
		return "FIELD_SCALAR_KIND_CHANGED"
	case w.Message() != nil && !w.IsMap() && schema.LocalName(w.Message()) != schema.LocalName(r.Message()):
		return "FIELD_NAMED_TYPE_CHANGED"
	}
	return ""
}

// Path names a field in errors. A map's key and value go by the map's name.
func Path(f field) string {
	if entry := f.ContainingMessage(); entry.IsMapEntry() {
		if owner, ok := entry.Parent().(message); ok {
			for candidate := range schema.All(owner.Fields()) {
				if candidate.Message() == entry {
					return string(candidate.FullName())
				}
			}
		}
	}
	return string(f.FullName())
}

// fieldBreak describes a difference between two fields, either of which may be nil.
func fieldBreak(kind string, w, r field, problem, mend string) format.Break {
	b := format.Break{Kind: kind, Writer: declaration(w), Reader: declaration(r), Problem: problem, Mend: mend}
	if r != nil {
		b.Path = Path(r)
	} else {
		b.Path = Path(w)
	}
	return b
}

func typeBreak(kind string, w, r field) format.Break {
	return fieldBreak(kind, w, r, "the type changed to one with another encoding or meaning", newNumber)
}

func declaration(f field) string {
	if f == nil {
		return "no such field"
	}
	text := fmt.Sprintf("%s %s = %d", schema.TypeOf(f), f.Name(), f.Number())
	if label := schema.Label(f); label != "" && !f.IsList() {
		return label + " " + text
	}
	return text
}

func required(f field) bool { return f != nil && f.Cardinality() == protoreflect.Required }
