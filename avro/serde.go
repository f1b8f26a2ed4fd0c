package avro

import (
	"reflect"

	"github.com/magicbyte/magicbyte/avro/internal/bind"
	"github.com/magicbyte/magicbyte/avro/internal/codec"
	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// NewSerializer returns a serializer of T by the writer schema. It does no I/O,
// and fails if T does not match the schema.
//
// The schema's own text is looked up. If it uses another's types, pass
// [serde.WithReferences] as it was registered; otherwise they are sent inlined.
//
// A nil writer goes with [serde.UseLatest] or [serde.UseID]: T is then matched
// to the registered schema, whose defaults fill the fields that T lacks.
func NewSerializer[T any](c *registryclient.Client, writer *Schema, opts ...serde.Option) (*serde.Serializer[T], error) {
	cfg, err := format.Configure(registryclient.Avro, format.Writing, opts)
	if err != nil {
		return nil, err
	}
	var local *schema.Node
	var text string
	if writer != nil {
		if local, text = writer.root, writer.text; writer.external && len(cfg.References) == 0 {
			text = local.JSON(false)
		}
	}
	w, err := bind.Writer[T](local, text, codec.EncoderOptions{}, cfg)
	if err != nil {
		return nil, err
	}
	return serde.NewSerializer(c, cfg, w)
}

// NewDeserializer returns a deserializer that resolves each record to the reader
// schema. It does no I/O, and fails if T does not match the schema.
//
// A nil reader reads each record by its writer schema. A struct is then the
// projection: writer fields that it lacks are skipped, and a field of its own
// that the writer lacks is a [serde.Halt].
func NewDeserializer[T any](c *registryclient.Client, reader *Schema, opts ...serde.Option) (*serde.Deserializer[T], error) {
	cfg, err := format.Configure(registryclient.Avro, format.Reading, opts)
	if err != nil {
		return nil, err
	}
	t := reflect.TypeFor[T]()
	var root *schema.Node
	if reader != nil {
		root = reader.root
		if err := checkTarget(root, t); err != nil {
			return nil, err
		}
	}
	var units codec.Units
	return serde.NewDeserializer(c, cfg, bind.Reader(root, cfg, func(s *plan.Step) (bind.Decode[T], error) {
		decoder, err := codec.NewDecoder(s, t, reader == nil, &cfg.Limits)
		if err == nil {
			err = units.Admit(decoder)
		}
		return func(data []byte, dst *T) error { return codec.Decode(decoder, data, dst) }, err
	}))
}
