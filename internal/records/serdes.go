// Package records turns streams of JSON lines into framed records of any
// format, and back.
package records

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	_ "github.com/magicbyte/magicbyte/internal/formats" // links every language
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// A Target names the registered schema to write with.
type Target struct {
	Subject string
	Version int    // 0 is the latest
	ID      int32  // if set, stands in place of Subject and Version
	Message string // the Protobuf message; empty is the file's first
}

// ErrTarget is wrapped when a target names a schema or a message that cannot serve.
var ErrTarget = errors.New("name another")

// Find fetches the target's schema.
func (t Target) Find(ctx context.Context, c *registryclient.Client) (*registryclient.Schema, error) {
	if t.ID != 0 {
		return c.SchemaByID(ctx, t.ID)
	}
	if t.Version == 0 {
		t.Version = -1
	}
	version, err := c.Version(ctx, t.Subject, t.Version)
	if err != nil {
		return nil, err
	}
	return &version.Schema, nil
}

// NewSerializer returns a serializer of JSON documents. It keeps to the schema
// that the target names now, so that one run never mixes two.
func NewSerializer(ctx context.Context, c *registryclient.Client, t Target, opts ...serde.Option) (*serde.Serializer[[]byte], error) {
	schema, err := t.Find(ctx, c)
	if err != nil {
		return nil, err
	}
	if t.Message != "" && schema.Type != registryclient.Protobuf {
		return nil, fmt.Errorf("a message is named, but schema id %d is %s and not Protobuf; leave the message out, or %w schema", schema.ID, schema.Type, ErrTarget)
	}
	language, err := format.LanguageOf(schema.Type)
	if err != nil {
		return nil, err
	}
	cfg, err := format.Configure(schema.Type, format.Writing, append(opts, serde.UseID(schema.ID)))
	if err != nil {
		return nil, err
	}
	s, err := serde.NewSerializer(c, cfg, language.JSONWriter(t.Message, cfg))
	if err != nil {
		return nil, err
	}
	if err = Plain(s.Preflight(ctx, "")); t.Message != "" && errors.Is(err, serde.ErrUnreadable) {
		err = fmt.Errorf("%w; %w message", err, ErrTarget)
	}
	return s, err
}

// A Reader is a schema to read records by. The zero Reader reads each record by
// its own schema, of whichever format.
type Reader struct {
	Type   registryclient.Type
	Schema format.Schema
}

// NewDeserializer returns a deserializer to JSON documents.
func NewDeserializer(c *registryclient.Client, r Reader, opts ...serde.Option) (*serde.Deserializer[[]byte], error) {
	types := []registryclient.Type{registryclient.Avro, registryclient.JSON, registryclient.Protobuf}
	if r.Schema != nil {
		types = []registryclient.Type{r.Type}
	}
	cfg, err := format.Configure("", format.Reading, opts)
	if err != nil {
		return nil, err
	}
	readers := make([]format.Reader[[]byte], len(types))
	for i, t := range types {
		language, err := format.LanguageOf(t)
		if err != nil {
			return nil, err
		}
		if readers[i], err = language.JSONReader(r.Schema, cfg); err != nil {
			return nil, err
		}
	}
	return serde.NewDeserializer(c, cfg, readers[0], readers[1:]...)
}

// Plain words one of serde's errors without the topic, which the caller knows or lacks.
func Plain(err error) error {
	e, ok := errors.AsType[*serde.Error](err)
	if !ok {
		return err
	}
	err = e.Err
	if text := err.Error(); errors.Is(err, serde.ErrStranger) && strings.Contains(text, "serde.Dispatch") { // advice for programs
		problem, _, _ := strings.Cut(text, "; ")
		err = format.Faultf(serde.ErrStranger, "", "%s; give another --reader, or none to read each record by its own schema", problem)
	}
	if e.ID != 0 && !errors.Is(err, registryclient.ErrUnknownID) { // which names it
		err = fmt.Errorf("schema id %d: %w", e.ID, err)
	}
	if errors.Is(err, serde.ErrRule) {
		err = fmt.Errorf("%w; on the command line that is --ignore-rule", err)
	}
	if strings.Contains(err.Error(), "jsonschema.IgnoreFormats") {
		err = fmt.Errorf("%w; for decode and consume that is --ignore-formats", err)
	}
	if e.Key {
		err = fmt.Errorf("key: %w", err)
	}
	return err
}
