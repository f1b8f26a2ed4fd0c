package jsonschema

import (
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// SkipValidation writes and delivers records that break their schema. Malformed
// JSON is still refused, and a reader schema still drops properties and fills in defaults.
func SkipValidation() serde.Option {
	return format.Setting{Name: "SkipValidation", Sides: format.Writing | format.Reading, Only: registryclient.JSON, Apply: func(c *format.Config) error {
		c.SkipValidation = true
		return nil
	}}
}

// IgnoreFormats treats every format keyword as an annotation, as Confluent's
// Python client does. All other keywords are still checked.
func IgnoreFormats() serde.Option {
	return format.Setting{Name: "IgnoreFormats", Sides: format.Writing | format.Reading, Only: registryclient.JSON, Apply: func(c *format.Config) error {
		c.IgnoreFormats = true
		return nil
	}}
}

// AcceptUnframed lets a deserializer read bare JSON too, for a topic whose
// producers do not all use the registry yet. Such a record names no schema, so
// it is validated against the reader's, which must be given.
func AcceptUnframed() serde.Option {
	return format.Setting{Name: "AcceptUnframed", Sides: format.Reading, Only: registryclient.JSON, Apply: func(c *format.Config) error {
		c.Unframed = true
		return nil
	}}
}
