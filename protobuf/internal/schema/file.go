// Package schema turns registered Protobuf schemas into descriptors, and
// descriptors back into text.
package schema

import (
	"iter"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
)

// A File is one schema: a .proto file, linked to its imports.
type File struct {
	Desc protoreflect.FileDescriptor
	// Types holds the messages and extensions of the file and its imports.
	Types *dynamicpb.Types
	spelling
	generated bool
}

// A spelling is what a file's text says that its descriptor does not.
type spelling struct {
	// typeNames holds fields' types as written. A field that it lacks has its full name.
	typeNames map[protoreflect.FullName]string
	// implied holds the entry messages that map<K, V> stands for.
	implied map[protoreflect.FullName]bool
}

// Generated returns the file of generated code, spelled as people write one.
func Generated(desc protoreflect.FileDescriptor) *File {
	var files protoregistry.Files
	for imported := range withImports(desc) {
		_ = files.RegisterFile(imported) // the program has already accepted any clash
	}
	return &File{Desc: desc, Types: dynamicpb.NewTypes(&files), spelling: usualSpelling(desc), generated: true}
}

// withImports yields a file and all that it imports, at any remove, once each.
func withImports(root protoreflect.FileDescriptor) iter.Seq[protoreflect.FileDescriptor] {
	return func(yield func(protoreflect.FileDescriptor) bool) {
		seen := map[string]bool{root.Path(): true}
		for queue := []protoreflect.FileDescriptor{root}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for imported := range All(queue[0].Imports()) {
				if !seen[imported.Path()] && !imported.IsPlaceholder() {
					seen[imported.Path()] = true
					queue = append(queue, imported.FileDescriptor)
				}
			}
		}
	}
}

// A List is any of protoreflect's lists.
type List[T any] interface {
	Len() int
	Get(i int) T
}

// All yields the items of a list.
func All[T any](list List[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range list.Len() {
			if !yield(list.Get(i)) {
				return
			}
		}
	}
}

// A Scope is a file or a message.
type Scope interface {
	protoreflect.Descriptor
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

// Messages lists the messages in a scope at every depth, each before those
// nested in it. Map entries are left out.
func Messages(scope Scope) []protoreflect.MessageDescriptor {
	var all []protoreflect.MessageDescriptor
	for m := range All(scope.Messages()) {
		if !m.IsMapEntry() {
			all = append(append(all, m), Messages(m)...)
		}
	}
	return all
}

func scopes(file protoreflect.FileDescriptor) []Scope {
	all := []Scope{file}
	for _, m := range Messages(file) {
		all = append(all, m)
	}
	return all
}

// Message returns the file's message of this full name, or nil.
func (f *File) Message(name protoreflect.FullName) protoreflect.MessageDescriptor {
	t, err := f.Types.FindMessageByName(name)
	if err != nil || t.Descriptor().ParentFile() != f.Desc || t.Descriptor().IsMapEntry() {
		return nil
	}
	return t.Descriptor()
}

// LocalName is a type's name without its package.
func LocalName(d protoreflect.Descriptor) string {
	if d.ParentFile() == nil {
		return string(d.FullName())
	}
	return strings.TrimPrefix(string(d.FullName()), string(d.ParentFile().Package())+".")
}

// Oneof returns the oneof that a field was declared in, or nil.
func Oneof(field protoreflect.FieldDescriptor) protoreflect.OneofDescriptor {
	if o := field.ContainingOneof(); o != nil && !o.IsSynthetic() {
		return o
	}
	return nil
}

// IsGroup reports whether a field was declared with proto2's group keyword.
func IsGroup(field protoreflect.FieldDescriptor) bool {
	return field.Kind() == protoreflect.GroupKind && field.Syntax() == protoreflect.Proto2
}

// Label returns the label that a field's declaration spells out, if any.
func Label(field protoreflect.FieldDescriptor) string {
	switch {
	case field.IsList():
		return "repeated"
	case field.Syntax() == protoreflect.Editions:
		return ""
	case field.Cardinality() == protoreflect.Required:
		return "required"
	case field.HasOptionalKeyword():
		return "optional"
	}
	return ""
}

// TypeOf describes a field's type for people, such as "repeated shop.Line".
func TypeOf(field protoreflect.FieldDescriptor) string {
	switch {
	case field.IsMap():
		return "map<" + TypeOf(field.MapKey()) + ", " + TypeOf(field.MapValue()) + ">"
	case field.IsList():
		return "repeated " + elementType(field)
	}
	return elementType(field)
}

func elementType(field protoreflect.FieldDescriptor) string {
	if named := namedType(field); named != nil {
		return string(named.FullName())
	}
	return field.Kind().String()
}

// namedType returns a field's message or enum, or nil for a scalar.
func namedType(field protoreflect.FieldDescriptor) protoreflect.Descriptor {
	if m := field.Message(); m != nil {
		return m
	}
	if e := field.Enum(); e != nil {
		return e
	}
	return nil
}
