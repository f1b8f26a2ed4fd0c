// Package format is the seam between serde and the schema languages.
//
// A format supplies a [Writer] and a [Reader], which turn a registered schema
// into functions over bare payloads. Framing, subjects, caching, rules and
// classification are serde's. A format also supplies a [Language], which is
// how tools handle schemas without knowing their format.
package format

import "github.com/magicbyte/magicbyte/registryclient"

// A Source is a schema's text with everything that it refers to.
type Source struct {
	*registryclient.Schema
	// Deps holds the transitive references, each name once and after those it uses.
	Deps []registryclient.Dependency
}

// A Local is a schema that the program holds, as it is sent to the registry.
type Local struct {
	// Name is the record's name for the schema being written, empty if it has
	// none. For an import it is the reference's name, and also its subject.
	Name string
	Text string
	// Imports are looked up first, or registered under AutoRegister, and sent
	// as references. One that WithReferences names is taken from there.
	Imports []*Local
}

// A Writer is a format's half of a serializer.
type Writer[T any] struct {
	Type  registryclient.Type
	Local *Local // nil goes with UseLatest or UseID
	// Bind returns the encoder for the schema whose id the records will carry.
	// Under [Config.Pinned] that may differ from Local, and Bind refuses it if
	// a value would lose data or meaning.
	Bind func(registered Source) (Encoder[T], error)
}

// An Encoder writes payloads of one registered schema.
type Encoder[T any] struct {
	Indexes []int // Protobuf only
	// Append is safe for concurrent use. v is never nil.
	Append func(dst []byte, v *T) ([]byte, error)
}

// A Reader is a format's half of a deserializer.
type Reader[T any] struct {
	Type registryclient.Type
	Name string // of the record it reads; empty if it has none or reads any
	// Bind is called once for each writer schema of this Type. Its error is
	// for a schema that cannot be parsed; see [Variant.Err] for the rest.
	Bind func(writer Source) (Binding[T], error)
	// Unframed, if set, reads the records that have no framing.
	Unframed func(data []byte, dst *T) error
}

// A Binding reads payloads of one writer schema.
type Binding[T any] struct {
	// Variants are the record types that the writer schema can hold: the
	// branches of a top-level union, the messages of a file, or just one. Their
	// number, names and order depend on the writer schema alone.
	Variants []Variant[T]
	// Pick returns which variant a record holds. Nil means the first.
	// Indexes are set for Protobuf only, and alias the record.
	Pick func(indexes Indexes, payload []byte) (int, error)
	// Sparse means that variants may be mere parts of others, as the messages
	// of a file are, so Preflight asks only that one of them be readable.
	Sparse bool
}

// Indexes are Protobuf message indexes, well formed but still encoded, so that
// they can key a map. wire.ParseIndexes decodes them.
type Indexes []byte

// A Variant reads one record type of a writer schema.
type Variant[T any] struct {
	Name string
	// Decode is safe for concurrent use. It overwrites all of *dst that the
	// schema maps, never writes to memory that the old *dst points to, keeps no
	// part of payload, and leaves no half-read record in *dst on failure.
	Decode func(payload []byte, dst *T) error
	// Err is set, in place of Decode, if no such record can be read. It wraps
	// [ErrStranger] for another type, and [ErrUnreadable] for the reader's own.
	Err error
	// Doubt, if set, means that the reader takes this type only for its likeness
	// to its own. Where there are several readers to choose from, it is the Err.
	Doubt error
	// Gaps, if set, tells Preflight why some such records would be refused.
	Gaps func() error
}
