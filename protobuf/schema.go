package protobuf

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/compat"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// A Schema is one .proto file, linked to its imports. It is safe for concurrent use.
type Schema struct{ file *schema.File }

// A Ref is a file that a schema imports, directly or not.
type Ref struct {
	Name string // the import path
	Text string
}

// Parse reads .proto text, or one FileDescriptorProto in base64. Imports come
// from refs and from the registry's built-in google and confluent files, never
// from disk.
func Parse(text string, refs ...Ref) (*Schema, error) {
	imports := map[string]string{}
	for _, ref := range refs {
		if earlier, ok := imports[ref.Name]; ok && earlier != ref.Text {
			return nil, fmt.Errorf("protobuf: two different refs are named %q", ref.Name)
		}
		imports[ref.Name] = ref.Text
	}
	file, err := parse(text, imports)
	if err != nil {
		return nil, err
	}
	return &Schema{file}, nil
}

func parse(text string, imports map[string]string) (*schema.File, error) {
	file, err := schema.Parse(text, imports)
	if err != nil {
		return nil, fmt.Errorf("protobuf: %w", err)
	}
	return file, nil
}

// MustParse is [Parse] for schemas that are part of the program. It panics on an error.
func MustParse(text string, refs ...Ref) *Schema {
	s, err := Parse(text, refs...)
	if err != nil {
		panic(err)
	}
	return s
}

// SchemaOf returns the file that declares m's type.
func SchemaOf(m proto.Message) (*Schema, error) {
	if m == nil || m.ProtoReflect().Descriptor() == nil {
		return nil, errors.New("protobuf: the message has no type")
	}
	return &Schema{schema.Generated(m.ProtoReflect().Descriptor().ParentFile())}, nil
}

// String returns the schema as .proto text, without comments. For the result of
// [SchemaOf] that is what a serializer sends to the registry.
func (s *Schema) String() string { return s.file.Text(false) }

// CheckCompatible gives the registry's verdict on reading writer's records with
// reader: nil, or a [*serde.IncompatibleError] with every break. BACKWARD
// compatibility is CheckCompatible(old, new).
func CheckCompatible(writer, reader *Schema) error {
	if writer == nil || reader == nil {
		return errors.New("protobuf: a schema is nil")
	}
	return format.Incompatible(compat.Breaks(writer.file.Desc, reader.file.Desc))
}
