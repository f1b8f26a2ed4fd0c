package avro

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/magicbyte/magicbyte/avro/internal/codec"
	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A Union is a value of a union other than null with one other branch. Its
// field Branch is the branch's full name or else its type, such as "long" or
// "array", and its field Value is the value.
type Union = codec.Union

// A Duration is Avro's duration, with the uint32 fields Months, Days and Milliseconds.
type Duration = logical.Duration

// A Schema is a parsed Avro schema. It is safe for concurrent use.
type Schema struct {
	root     *schema.Node
	text     string
	names    schema.Names // that text defines
	deps     []*Schema
	external bool // whether text uses a dependency's type

	encoder  func() (*codec.Encoder, error)
	identity func() *Resolution
}

var errNilSchema = errors.New("avro: a schema is nil")

// Parse parses a schema's JSON. deps supply the named types that it uses
// without defining. It is as lenient as Java: comments and odd namespaces are
// accepted, and a default is checked only when it is needed.
func Parse(text string, deps ...*Schema) (*Schema, error) {
	if slices.Contains(deps, nil) {
		return nil, errNilSchema
	}
	s := &Schema{text: schema.Clean(text), deps: slices.Clone(deps)}
	known := dependencies{next: s.deps}
	var err error
	s.root, s.names, err = schema.Parse(text, func(name string) *schema.Node {
		n := known.find(name)
		s.external = s.external || n != nil
		return n
	})
	if err != nil {
		return nil, fmt.Errorf("avro: %w", err)
	}
	s.encoder = sync.OnceValues(func() (*codec.Encoder, error) {
		return codec.NewEncoder(s.root, anyType, codec.EncoderOptions{SortMaps: true}, &format.DefaultLimits)
	})
	s.identity = sync.OnceValue(func() *Resolution { return newResolution(s, s) })
	return s, nil
}

// MustParse is [Parse] for a schema that is part of the program. It panics on an error.
func MustParse(text string, deps ...*Schema) *Schema {
	s, err := Parse(text, deps...)
	if err != nil {
		panic(err)
	}
	return s
}

// String returns the text that was parsed, less any comments and byte order mark.
func (s *Schema) String() string { return s.text }

// Name returns the full name of a record, enum or fixed; otherwise it is empty.
func (s *Schema) Name() string { return s.root.Name }

// Canonical returns the Parsing Canonical Form. It is not what a registry
// identifies schemas by: that also counts defaults, docs and logical types.
func (s *Schema) Canonical() string { return s.root.Canonical() }

// Fingerprint returns the 64-bit Rabin fingerprint (CRC-64-AVRO) of the
// canonical form. Avro stores it little-endian.
func (s *Schema) Fingerprint() uint64 { return schema.Rabin(s.Canonical()) }

// Marshal returns v in Avro's binary encoding, with no framing. Maps are
// written in key order, so equal values give equal bytes.
func (s *Schema) Marshal(v any) ([]byte, error) {
	encoder, err := s.encoder()
	if err != nil {
		return nil, prefixed(err)
	}
	if s.root.Nullable() != nil && pointsToNil(v) {
		v = nil
	}
	data, err := codec.Encode(encoder, make([]byte, 0, 64), &v)
	if err != nil {
		return nil, prefixed(err)
	}
	return data, nil
}

// pointsToNil reports whether v points to a nil slice or map, as the target of
// [Schema.Unmarshal] does after a null.
func pointsToNil(v any) bool {
	held := reflect.ValueOf(v)
	if held.Kind() != reflect.Pointer {
		return false
	}
	held = held.Elem()
	return (held.Kind() == reflect.Slice || held.Kind() == reflect.Map) && held.IsNil()
}

// Unmarshal reads data, which was written with s, into the value that dst
// points to. For data of another schema, see [Resolve].
func (s *Schema) Unmarshal(data []byte, dst any) error { return s.identity().Unmarshal(data, dst) }

func prefixed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("avro: %w", err)
}
