package schema

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// usualSpelling is how people write a file: map<K, V>, types of its own package
// by their shortest name, and others by their full name.
func usualSpelling(file protoreflect.FileDescriptor) spelling {
	s := spelling{typeNames: map[protoreflect.FullName]string{}, implied: map[protoreflect.FullName]bool{}}
	known := symbolsOf(file)
	for _, scope := range scopes(file) {
		fields := slices.Collect(All(scope.Extensions()))
		if m, ok := scope.(protoreflect.MessageDescriptor); ok {
			fields = slices.AppendSeq(fields, All(m.Fields()))
		}
		for _, field := range fields {
			if field.IsMap() {
				s.implied[field.Message().FullName()] = true
				field = field.MapValue()
			}
			if target := namedType(field); target != nil {
				s.typeNames[field.FullName()] = known.shortest(target, field)
			}
		}
	}
	return s
}

// symbols are the names that can capture the first part of a relative type name.
type symbols map[protoreflect.FullName]bool

func symbolsOf(root protoreflect.FileDescriptor) symbols {
	known := symbols{}
	for file := range withImports(root) {
		for name := file.Package(); name != ""; name = name.Parent() {
			known[name] = true
		}
		for s := range All(file.Services()) {
			known[s.FullName()] = true
		}
		for _, scope := range scopes(file) {
			for m := range All(scope.Messages()) {
				known[m.FullName()] = true
			}
			for e := range All(scope.Enums()) {
				known[e.FullName()] = true
			}
		}
	}
	return known
}

// keywords would not be read as the start of a type's name.
var keywords = strings.Fields(`double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64
	bool string bytes map group message enum oneof option optional required repeated reserved extend extensions`)

func (known symbols) shortest(target protoreflect.Descriptor, from protoreflect.FieldDescriptor) string {
	parts := strings.Split(string(target.FullName()), ".")
	start := 0
	if target.ParentFile() != nil && target.ParentFile().Package() == from.ParentFile().Package() {
		start = len(parts) - 1
	}
	for i := start; i >= 0; i-- {
		outer := protoreflect.FullName(strings.Join(parts[:i], "."))
		if found, ok := known.scopeOf(parts[i], from.FullName().Parent()); ok && found == outer && !slices.Contains(keywords, parts[i]) {
			return strings.Join(parts[i:], ".")
		}
	}
	return "." + string(target.FullName())
}

// scopeOf returns the innermost scope, from scope outwards, that declares name.
func (known symbols) scopeOf(name string, scope protoreflect.FullName) (protoreflect.FullName, bool) {
	for !known[scope.Append(protoreflect.Name(name))] {
		if scope == "" {
			return "", false
		}
		scope = scope.Parent()
	}
	return scope, true
}
