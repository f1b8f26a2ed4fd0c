package jsonschema

import (
	"errors"
	"fmt"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/check"
	"github.com/magicbyte/magicbyte/jsonschema/internal/compat"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
)

// A Ref is a schema that another refers to. Name is the URL in the $ref, without
// its fragment. A serializer looks it up under a subject of the same name,
// unless serde.WithReferences says where it is.
type Ref struct{ Name, Text string }

// A Schema is a parsed JSON Schema. It is safe for concurrent use.
type Schema struct {
	graph *schema.Schema
}

// Parse checks a schema against its draft and compiles it. refs must hold all
// that it refers to, directly or not, in any order.
func Parse(text string, refs ...Ref) (*Schema, error) {
	given := make([]schema.Ref, len(refs))
	for i, ref := range refs {
		given[i] = schema.Ref(ref)
	}
	graph, err := schema.Parse(text, given)
	if err != nil {
		return nil, fmt.Errorf("jsonschema: %w", err)
	}
	return &Schema{graph}, nil
}

// MustParse is [Parse] for schemas that are part of the program. It panics on an error.
func MustParse(text string, refs ...Ref) *Schema {
	s, err := Parse(text, refs...)
	if err != nil {
		panic(err)
	}
	return s
}

func parseSource(src format.Source) (*Schema, error) {
	refs := make([]Ref, len(src.Deps))
	for i, dep := range src.Deps {
		refs[i] = Ref{dep.Name, dep.Schema.Text}
	}
	return Parse(src.Text, refs...)
}

var errUnparsed = errors.New("jsonschema: the schema is nil or empty; make it with Parse")

func (s *Schema) unparsed() bool { return s == nil || s.graph == nil }

// String returns the text that was parsed.
func (s *Schema) String() string {
	if s.unparsed() {
		return ""
	}
	return s.graph.Source.Text
}

// Title returns the schema's title, which is the name of its records, or "".
func (s *Schema) Title() string {
	if s.unparsed() {
		return ""
	}
	return s.graph.Root.Title()
}

// Validate returns nil if doc is one JSON value that satisfies the schema.
// Otherwise the error wraps serde.ErrInvalid, and gives the JSON pointer and
// the rule of the first violation.
func (s *Schema) Validate(doc []byte) error {
	if s.unparsed() {
		return errUnparsed
	}
	job := check.Begin(&format.Config{Limits: format.DefaultLimits})
	defer job.End()
	err := job.Scan(doc)
	if err == nil {
		err = job.Validate(s.graph)
	}
	if err != nil {
		return fmt.Errorf("jsonschema: %w", err)
	}
	return nil
}

// CheckCompatible returns nil where a registry would accept reader as a backward
// compatible successor of writer. Otherwise the error is a
// *serde.IncompatibleError that lists every break by its JSON pointer.
//
// It is stricter than a deserializer, which drops what a closed reader does not
// declare and judges each record by what it really holds.
func CheckCompatible(writer, reader *Schema) error {
	if writer.unparsed() || reader.unparsed() {
		return errUnparsed
	}
	return format.Incompatible(compat.Breaks(writer.graph.Root, reader.graph.Root))
}
