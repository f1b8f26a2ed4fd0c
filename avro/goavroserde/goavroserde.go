// Package goavroserde gives programs that hold a *goavro.Codec the Schema
// Registry, and the writer-to-reader resolution that goavro lacks. Values keep
// goavro's native shapes, so only the calls that encode and decode change.
//
// goavro builds the values that are read, but only from bytes that have been
// checked, resolved to its schema and copied. It never sees a registry's schema
// text. Values are written by magicbyte's own encoder, which refuses what
// goavro would change or drop in silence: a decimal that does not fit its scale
// or precision, a map key that is no field, and a string that is not UTF-8.
package goavroserde

import (
	"errors"
	"fmt"

	"github.com/linkedin/goavro/v2"

	_ "github.com/magicbyte/magicbyte/avro" // registers the language, which explains a failed look-up
	"github.com/magicbyte/magicbyte/avro/internal/bind"
	"github.com/magicbyte/magicbyte/avro/internal/codec"
	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/avro/internal/transcode"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// NewSerializer returns a serializer of goavro's native values, by the codec's
// schema. A nil writer goes with [serde.UseLatest] or [serde.UseID].
func NewSerializer(c *registryclient.Client, writer *goavro.Codec, opts ...serde.Option) (*serde.Serializer[any], error) {
	cfg, err := format.Configure(registryclient.Avro, format.Writing, opts)
	if err != nil {
		return nil, err
	}
	var local *schema.Node
	var text string
	if writer != nil {
		if local, err = parse(writer); err != nil {
			return nil, err
		}
		text = writer.Schema()
	}
	w, err := bind.Writer[any](local, text, codec.EncoderOptions{Goavro: true}, cfg)
	if err != nil {
		return nil, err
	}
	return serde.NewSerializer(c, cfg, w)
}

// NewDeserializer returns a deserializer that resolves each record to the
// codec's schema, and gives the value that the codec's NativeFromBinary would.
func NewDeserializer(c *registryclient.Client, reader *goavro.Codec, opts ...serde.Option) (*serde.Deserializer[any], error) {
	cfg, err := format.Configure(registryclient.Avro, format.Reading, opts)
	if err != nil {
		return nil, err
	}
	if reader == nil {
		return nil, errors.New("goavroserde: the reader codec is nil; to read by each writer's schema, use avro.NewDeserializer[any]")
	}
	root, err := parse(reader)
	if err != nil {
		return nil, err
	}
	check := vetter(root, &cfg.Limits)
	return serde.NewDeserializer(c, cfg, bind.Reader(root, cfg, func(s *plan.Step) (bind.Decode[any], error) {
		return func(data []byte, dst *any) error {
			// goavro's bytes alias its input, so this copy is theirs to keep.
			checked, err := transcode.Append(make([]byte, 0, len(data)+16), s, data, &cfg.Limits)
			if err == nil {
				err = check(checked)
			}
			if err != nil {
				return err
			}
			native, _, err := reader.NativeFromBinary(checked)
			if err != nil {
				return &format.Fault{Class: format.ErrInvalid, Path: root.ShortName(), Cause: err,
					Text: "goavro refused the record, as it does a map with a repeated key; errors.Unwrap reaches its error"}
			}
			*dst = native
			return nil
		}, nil
	}))
}

func parse(c *goavro.Codec) (*schema.Node, error) {
	text := c.Schema()
	root, _, err := schema.Parse(text, nil)
	if err != nil {
		return nil, fmt.Errorf("goavroserde: the codec's schema: %w", err)
	}
	return root, nil
}
