package format

import (
	"fmt"

	"github.com/magicbyte/magicbyte/registryclient"
)

// A Language is a format as tools see it.
type Language interface {
	Parse(Source) (Schema, error)
	// JSONWriter encodes plain JSON documents under UseLatest or UseID. name
	// picks the Protobuf message; empty means the file's first.
	JSONWriter(name string, cfg *Config) Writer[[]byte]
	// JSONReader decodes records to plain JSON on one line. A nil reader reads
	// each by its writer schema.
	JSONReader(reader Schema, cfg *Config) (Reader[[]byte], error)
}

// A Schema is a parsed schema of any language. Methods that take another
// Schema need one of the same language.
type Schema interface {
	// Name is what the record-name strategies call it; empty if nothing.
	// For Protobuf it is the file's first message.
	Name() string
	// Identity is equal for two schemas that a registry would give one id,
	// references aside. It is valid schema text.
	Identity(normalize bool) string
	// Breaks is the registry's verdict on reading writer's records with this schema.
	Breaks(writer Schema) []Break
	// Hazards are what the registry accepts but may still refuse records or
	// change their meaning, such as a changed time unit.
	Hazards(writer Schema) []Break
	// Fields lists the fields at every depth, in schema order, stopping where a
	// type recurs. It fails rather than list more than [MaxFields].
	Fields() ([]Field, error)
}

// An Inlinable is a [Schema] of a language in which a look-up may spell out the
// types that the registered version refers to.
type Inlinable interface {
	// Inlined is Identity with every reference spelled out.
	Inlined(normalize bool) string
}

// A Serializable is a [Schema] that a registry can also serve in a binary form.
type Serializable interface {
	// Serialized is that form, in base64.
	Serialized() (string, error)
}

// A Respelled is a [Schema] of a language whose programs hold generated code,
// and so cannot send the text that was registered.
type Respelled interface {
	// Meaning is equal for two schemas that describe the same records, their
	// imports included, however they are spelled.
	Meaning() string
}

var languages = map[registryclient.Type]Language{}

// Register is called by each format's init, so that a program links only the
// languages it imports. Package formats imports them all.
func Register(t registryclient.Type, l Language) { languages[t] = l }

// LanguageOf returns a registered language.
func LanguageOf(t registryclient.Type) (Language, error) {
	l, ok := languages[t]
	if !ok {
		return nil, fmt.Errorf("schema type %q is not one of AVRO, JSON and PROTOBUF", t)
	}
	return l, nil
}

// Parse parses src in the registered language of its type.
func Parse(src Source) (Schema, error) {
	l, err := LanguageOf(src.Type)
	if err != nil {
		return nil, err
	}
	return l.Parse(src)
}
