package jsonschema

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/bind"
	"github.com/magicbyte/magicbyte/jsonschema/internal/check"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// NewSerializer returns a serializer that validates each value's JSON before it
// frames it. A nil writer goes with serde.UseLatest or serde.UseID; under those
// a record must satisfy the registered schema as well as any writer given.
// It does no I/O: call Preflight to learn whether the schema is registered.
func NewSerializer[T any](c *registryclient.Client, writer *Schema, opts ...serde.Option) (*serde.Serializer[T], error) {
	cfg, err := format.Configure(registryclient.JSON, format.Writing, opts)
	if err != nil {
		return nil, err
	}
	if err := fit[T](writer, format.Writing); err != nil {
		return nil, err
	}
	encode, isRaw := any(appendRaw).(encodeFunc[T])
	if !isRaw {
		encode = appendValue[T]
	}
	return serde.NewSerializer(c, cfg, newWriter(writer, cfg, encode))
}

// fit refuses a T with a field that s, which may be nil, can never hold.
func fit[T any](s *Schema, side format.Side) error {
	if s == nil {
		return nil
	}
	if s.unparsed() {
		return errUnparsed
	}
	if err := bind.Fit(reflect.TypeFor[T](), s.graph, side); err != nil {
		return fmt.Errorf("jsonschema: %w", err)
	}
	return nil
}

// An encodeFunc appends v as JSON, and leaves the job holding that document.
type encodeFunc[T any] = func(job *check.Job, dst []byte, v *T) ([]byte, error)

func appendValue[T any](job *check.Job, dst []byte, v *T) ([]byte, error) {
	out, err := bind.Append(dst, v)
	if err == nil {
		err = job.Scan(out[len(dst):])
	}
	if err == nil {
		err = bind.Altered(job.Doc(), v)
	}
	return out, err
}

func appendRaw(job *check.Job, dst []byte, v *json.RawMessage) ([]byte, error) {
	if *v == nil {
		return appendValue(job, dst, v)
	}
	return appendText(job, dst, (*[]byte)(v))
}

func appendText(job *check.Job, dst []byte, text *[]byte) ([]byte, error) {
	if err := job.Scan(*text); err != nil {
		return dst, err
	}
	return job.Doc().Append(dst, 0, tape.Verbatim), nil
}

func newWriter[T any](local *Schema, cfg *format.Config, encode encodeFunc[T]) format.Writer[T] {
	w := format.Writer[T]{Type: registryclient.JSON}
	if local != nil {
		w.Local = localOf(local.graph.Source, map[*schema.Document]*format.Local{})
		w.Local.Name = local.Title()
	}
	w.Bind = func(src format.Source) (format.Encoder[T], error) {
		rules, err := rulesFor[T](local, cfg, src)
		return format.Encoder[T]{Append: func(dst []byte, v *T) ([]byte, error) {
			job := check.Begin(cfg)
			defer job.End()
			out, err := encode(job, dst, v)
			for i := 0; err == nil && i < len(rules); i++ {
				err = job.ValidateWritten(rules[i])
			}
			return out, err
		}}, err
	}
	return w
}

// rulesFor returns the schemas that a record written under src must satisfy.
func rulesFor[T any](local *Schema, cfg *format.Config, src format.Source) (rules []*schema.Schema, err error) {
	registered := local
	if cfg.Pinned() || len(src.Deps) > 0 { // otherwise the registry has just matched the local text
		if registered, err = parseSource(src); err != nil {
			return nil, err
		}
		if err := fit[T](registered, format.Writing); err != nil {
			return nil, err
		}
	}
	switch {
	case cfg.SkipValidation:
		return nil, nil
	case local == nil || local.graph.Same(registered.graph):
		return []*schema.Schema{registered.graph}, nil
	}
	return []*schema.Schema{local.graph, registered.graph}, nil
}

func localOf(d *schema.Document, made map[*schema.Document]*format.Local) *format.Local {
	if made[d] == nil {
		made[d] = &format.Local{Name: d.Name, Text: d.Text}
		for _, imported := range d.Imports {
			made[d].Imports = append(made[d].Imports, localOf(imported, made))
		}
	}
	return made[d]
}
