// Package bind joins the Avro engine to serde: it turns registered schemas into
// decoders and encoders of bare payloads.
package bind

import (
	"fmt"
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

// Parse parses a registered schema, against the versions that it references.
func Parse(src format.Source) (*schema.Node, error) {
	return ParseWith(src, schema.Names{})
}

// ParseWith is [Parse] that also adds the referenced types to known.
func ParseWith(src format.Source, known schema.Names) (*schema.Node, error) {
	find := func(name string) *schema.Node { return known[name] }
	for _, dep := range src.Deps {
		_, names, err := schema.Parse(dep.Schema.Text, find)
		if err != nil {
			return nil, fmt.Errorf("avro: reference %q (subject %q, version %d): %w", dep.Name, dep.Subject, dep.Version, err)
		}
		for name, n := range names {
			if known[name] == nil || name == dep.Name { // a type's own reference outranks a copy inside another
				known[name] = n
			}
		}
	}
	root, _, err := schema.Parse(src.Text, find)
	if err != nil {
		return nil, fmt.Errorf("avro: %w", err)
	}
	return root, nil
}

// RecordName is what the record-name strategies call n; empty unless it is a record.
func RecordName(n *schema.Node) string {
	if n == nil || n.Kind != schema.Record {
		return ""
	}
	return n.Name
}

// A Decode function reads one value in the binary encoding.
type Decode[T any] = func(data []byte, dst *T) error

// Reader reads records by reader, or by their own schema if that is nil.
// compile is called for each writer schema that some record can be read from.
func Reader[T any](reader *schema.Node, cfg *format.Config, compile func(*plan.Step) (Decode[T], error)) format.Reader[T] {
	return format.Reader[T]{Type: registryclient.Avro, Name: RecordName(reader), Bind: func(src format.Source) (b format.Binding[T], err error) {
		writer, err := Parse(src)
		if err != nil {
			return b, err
		}
		target := reader
		if target == nil {
			target = writer
		}
		root := plan.New(writer, target)
		var decode Decode[T]
		var compileErr error
		if root.Err() == nil {
			if decode, compileErr = compile(root); writer.Kind == schema.Bytes {
				decode = withLength(decode)
			}
		}
		steps := []*plan.Step{root}
		if len(root.Branches) > 0 {
			steps, b.Pick = root.Branches, picker(writer)
		}
		for _, s := range steps {
			v := format.Variant[T]{Name: s.Writer.Name, Decode: decode, Err: s.Err(), Gaps: func() error { return format.Incompatible(s.Gaps()) }}
			if s != root && s.Op == plan.Mismatch {
				v.Err = raw.Fail(s.Refusal(true)).Err(target)
			} else if v.Err == nil {
				v.Err = compileErr
			}
			if v.Err == nil && cfg.Key { // a wrong key would update or delete another row
				v.Err = format.Incompatible(s.Replaced())
			}
			v.Doubt = namesake(s)
			b.Variants = append(b.Variants, v)
		}
		return b, nil
	}}
}

// namesake returns an error if s joins two records by their short name alone,
// as it would the envelopes of any two Debezium tables.
func namesake(s *plan.Step) error {
	if s.Op != plan.Record || s.Writer.Name == s.Reader.Name || slices.Contains(s.Reader.Aliases, s.Writer.Name) {
		return nil
	}
	return format.Faultf(format.ErrStranger, "", "the record is a %q, not a %q; if it has moved, add an alias", s.Writer.Name, s.Reader.Name)
}

// withLength reads a top-level bytes, which the wire format writes with no length.
func withLength[T any](decode Decode[T]) Decode[T] {
	return func(data []byte, dst *T) error {
		return decode(raw.AppendSpan(make([]byte, 0, len(data)+5), data), dst)
	}
}

func picker(union *schema.Node) func(format.Indexes, []byte) (int, error) {
	return func(_ format.Indexes, payload []byte) (int, error) {
		c := raw.Cursor{Data: payload}
		i, pos := c.Index(len(union.Branches), 0)
		if pos < 0 {
			return 0, c.Finish(union, pos)
		}
		return i, nil
	}
}
