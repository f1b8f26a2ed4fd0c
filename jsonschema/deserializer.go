package jsonschema

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/bind"
	"github.com/magicbyte/magicbyte/jsonschema/internal/check"
	"github.com/magicbyte/magicbyte/jsonschema/internal/compat"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// NewDeserializer returns a deserializer that validates each record against
// the schema that it was written with. Given a reader, it then drops what the
// reader's closed objects do not declare, fills in the reader's defaults, and
// validates against the reader. A nil reader delivers records as they are, but
// refuses those of a closed schema that lacks a field which T cannot leave unset.
//
// A record that breaks its own schema is a serde.ErrInvalid. An enum value, a
// oneOf branch or a record type that the reader lacks is a serde.ErrStranger.
// Any other valid record that the reader or T cannot take is a serde.ErrUnreadable,
// but for a number past 64 bits or a value that a type's own parser refuses,
// which are serde.ErrInvalid.
func NewDeserializer[T any](c *registryclient.Client, reader *Schema, opts ...serde.Option) (*serde.Deserializer[T], error) {
	cfg, err := format.Configure(registryclient.JSON, format.Reading, opts)
	if err != nil {
		return nil, err
	}
	if err := fit[T](reader, format.Reading); err != nil {
		return nil, err
	}
	r, err := newReader(reader, cfg, bind.NewDecoder[T](cfg.Limits).Decode)
	if err != nil {
		return nil, err
	}
	return serde.NewDeserializer(c, cfg, r)
}

// A reading is one reader schema, which may be nil, with the way to deliver its documents.
type reading[T any] struct {
	cfg     *format.Config
	reader  *check.Reader
	deliver func(*tape.Doc, *T) error
}

func newReader[T any](reader *Schema, cfg *format.Config, deliver func(*tape.Doc, *T) error) (format.Reader[T], error) {
	r := &reading[T]{cfg: cfg, deliver: deliver}
	out := format.Reader[T]{Type: registryclient.JSON, Name: reader.Title(), Bind: r.bind}
	if reader != nil {
		r.reader = check.NewReader(reader.graph, cfg.IgnoreFormats)
	}
	if cfg.Unframed {
		if reader == nil {
			return out, errors.New("jsonschema: AcceptUnframed needs a reader schema, since bare JSON names none")
		}
		out.Unframed = r.decoder(reader.graph)
	}
	return out, nil
}

func (r *reading[T]) decoder(writer *schema.Schema) func([]byte, *T) error {
	plan := check.NewPlan(writer, r.reader, !r.cfg.SkipValidation)
	return func(payload []byte, dst *T) error {
		job := check.Begin(r.cfg)
		defer job.End()
		doc, err := job.Read(plan, payload)
		if err != nil {
			return err
		}
		if err = r.deliver(doc, dst); err != nil && r.cfg.SkipValidation {
			return cmp.Or(job.Validate(writer), err) // a bad record is no reason to halt
		}
		return err
	}
}

func (r *reading[T]) bind(src format.Source) (format.Binding[T], error) {
	parsed, err := parseSource(src)
	if err != nil {
		return format.Binding[T]{}, err
	}
	writer := parsed.graph
	types, decode := writer.Types, r.decoder(writer)
	var lacking error
	if r.reader == nil {
		lacking = bind.Supplies(writer, reflect.TypeFor[T]())
	}
	var binding format.Binding[T]
	for _, n := range types {
		v := format.Variant[T]{Name: cmp.Or(n.Title(), writer.Root.Title()), Decode: decode, Err: lacking, Gaps: func() error { return r.gaps(writer, n) }}
		if r.reader != nil {
			recognize(&v, n, writer, r.reader.Schema)
		}
		binding.Variants = append(binding.Variants, v)
	}
	if len(types) > 1 {
		binding.Pick = func(_ format.Indexes, payload []byte) (int, error) { return pick(writer, types, payload, r.cfg) }
	}
	return binding, nil
}

// gaps says why some valid records of n, one of writer's types, would be refused.
func (r *reading[T]) gaps(writer *schema.Schema, n *schema.Node) error {
	if r.reader == nil {
		return bind.HoldsNulls(reflect.TypeFor[T](), n)
	}
	var breaks []format.Break
	if !writer.Same(r.reader.Schema) {
		breaks = slices.DeleteFunc(compat.Gaps(n, r.reader.Root), func(b format.Break) bool { return r.cfg.IgnoreFormats && b.Kind == compat.FormatChanged })
	}
	return errors.Join(format.Incompatible(breaks), bind.HoldsNulls(reflect.TypeFor[T](), r.reader.Root))
}

func pick(writer *schema.Schema, types []*schema.Node, payload []byte, cfg *format.Config) (int, error) {
	job := check.Begin(cfg)
	defer job.End()
	if err := job.Scan(payload); err != nil {
		return 0, err
	}
	if i := job.Choose(writer, types); i >= 0 {
		return i, nil
	}
	return 0, job.Validate(writer)
}
