package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Meaning is equal for two files that declare the same messages and enums, and
// use the same ones from their imports. Order, spelling, services, reservations
// and the options that change no value, such as go_package, play no part.
func (f *File) Meaning() string {
	m := meanings{}
	for _, scope := range scopes(f.Desc) {
		m.add(scope)
		for e := range All(scope.Enums()) {
			m.add(e)
		}
	}
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(m)) {
		fmt.Fprintln(&b, name, m[name])
	}
	return b.String()
}

type meanings map[protoreflect.FullName][]string

func (m meanings) add(d protoreflect.Descriptor) {
	if _, seen := m[d.FullName()]; seen {
		return
	}
	var parts []string
	switch d := d.(type) {
	case protoreflect.EnumDescriptor:
		for v := range All(d.Values()) {
			parts = append(parts, fmt.Sprint(v.Name(), "=", v.Number()))
		}
	case protoreflect.MessageDescriptor:
		m[d.FullName()] = nil // ends recursion
		for field := range All(d.Fields()) {
			parts = append(parts, fieldMeaning(field))
			if named := namedType(field); named != nil {
				m.add(named)
			}
		}
	default:
		return
	}
	slices.Sort(parts)
	m[d.FullName()] = parts
}

func fieldMeaning(field protoreflect.FieldDescriptor) string {
	var oneof protoreflect.Name
	if o := Oneof(field); o != nil {
		oneof = o.Name()
	}
	return fmt.Sprintf("(%d %s %q %v %v %s %t %q %s)", field.Number(), field.Name(), field.JSONName(),
		field.Cardinality(), field.Kind(), TypeOf(field), field.HasPresence(), oneof, Default(field))
}

// Default spells what a field reads as when it is absent. It is empty for a
// list, a map or a message.
func Default(field protoreflect.FieldDescriptor) string {
	if !field.Default().IsValid() {
		return ""
	}
	return literal(field, field.Default())
}
