package serde

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/wire"
)

// Info describes the schema that a record was written with.
type Info struct {
	// ID is 0 where the record names a GUID and the registry gives no id for it.
	// GUID is empty where the registry has none. Name is the record's, the
	// top-level union branch's or the message's full name, or the JSON title.
	ID         int32
	GUID, Name string
}

// A Deserializer reads framed records into values of T. It is safe for concurrent use.
type Deserializer[T any] struct {
	base
	binders  map[registryclient.Type]func(format.Source) (format.Binding[T], error)
	names    []string // of the records it reads, for Preflight's subjects
	unframed func(data []byte, dst *T) error

	decoders table[schemaKey, decoder[T]]
}

// A decoder reads the records of one writer schema.
type decoder[T any] struct {
	// only is the decoding function when there is nothing to pick or refuse.
	only func(payload []byte, dst *T) error
	lease
	format.Binding[T]
	id      int32
	guid    string
	indexed bool // whether message indexes follow the prefix
}

// NewDeserializer is for this module's formats. Programs call the function of
// the same name in avro, jsonschema or protobuf. others read further formats.
func NewDeserializer[T any](c *registryclient.Client, cfg *format.Config, r format.Reader[T], others ...format.Reader[T]) (*Deserializer[T], error) {
	if c == nil {
		return nil, errNoClient
	}
	d := &Deserializer[T]{
		base:     base{c, cfg},
		binders:  map[registryclient.Type]func(format.Source) (format.Binding[T], error){r.Type: r.Bind},
		names:    []string{r.Name},
		unframed: r.Unframed,
	}
	for _, other := range others {
		d.binders[other.Type] = other.Bind
	}
	return d, nil
}

// ForKey reports whether d was made with the option [ForKey].
func (d *Deserializer[T]) ForKey() bool { return d.cfg.Key }

// Deserialize reads a record that carries its own prefix. It overwrites all of
// *dst that the schema maps, never writes to memory that an earlier result
// points to, and keeps no part of data. Nil data gives [ErrTombstone]. Any
// other failure is an [*Error]; pass it to [ActionFor].
func (d *Deserializer[T]) Deserialize(ctx context.Context, topic string, data []byte, dst *T) error {
	if id, payload, err := wire.Parse(data); err == nil && dst != nil {
		if dec := d.cached(idKey(id)); dec != nil && dec.only != nil && !dec.expired.Load() {
			if err := dec.only(payload, dst); err != nil {
				return d.fail(topic, id, err)
			}
			return nil
		}
	}
	_, err := d.Decode(ctx, Message{Topic: topic, Data: data}, dst)
	return err
}

func (d *Deserializer[T]) cached(key schemaKey) *decoder[T] { return d.decoders.get(key.hash(), key) }

// Decode is [Deserializer.Deserialize] for a record with its headers, so it
// reads the header form too. Info holds what is known, also on failure.
func (d *Deserializer[T]) Decode(ctx context.Context, m Message, dst *T) (info Info, err error) {
	if m.Data == nil {
		return info, ErrTombstone
	}
	if err = d.decode(ctx, &m, dst, &info); err != nil {
		return info, d.fail(m.Topic, info.ID, err)
	}
	return info, nil
}

var errNilTarget = errors.New("the target is nil; pass a pointer to the value to fill")

func (d *Deserializer[T]) decode(ctx context.Context, m *Message, dst *T, info *Info) error {
	if dst == nil {
		return errNilTarget
	}
	prefix, inHeader := d.prefixOf(m)
	if d.unframed != nil && !inHeader && len(prefix) > 0 && prefix[0] > 1 {
		return d.unframed(m.Data, dst)
	}
	ref, rest, err := wire.ParseRef(prefix)
	if err != nil {
		return d.placed(inHeader, err)
	}
	dec := d.cached(keyOf(&ref))
	if dec == nil || dec.expired.Load() {
		if dec, err = d.load(ctx, ref); err != nil {
			if info.ID = ref.ID; ref.ByGUID {
				info.GUID = ref.GUID.String()
			}
			return err
		}
	}
	info.ID, info.GUID = dec.id, dec.guid
	var indexes format.Indexes
	if dec.indexed {
		var room [8]int
		_, after, err := wire.ParseIndexes(room[:0], rest)
		if err != nil {
			return d.placed(inHeader, err)
		}
		indexes, rest = rest[:len(rest)-len(after)], after
	}
	if inHeader {
		rest = m.Data
	}
	picked := 0
	if dec.Pick != nil {
		if picked, err = dec.Pick(indexes, rest); err != nil {
			return err
		}
	}
	variant := &dec.Variants[picked]
	if info.Name = variant.Name; variant.Err != nil {
		return variant.Err
	}
	return variant.Decode(rest, dst)
}

// prefixOf returns the bytes that start with m's prefix. A header wins.
func (d *Deserializer[T]) prefixOf(m *Message) (prefix []byte, inHeader bool) {
	if header := wire.FindHeader(m.Headers, headerName(d.cfg.Key)); header != nil {
		return header, true
	}
	return m.Data, false
}

func (d *Deserializer[T]) placed(inHeader bool, err error) error {
	if inHeader {
		return fmt.Errorf("header %s: %w", headerName(d.cfg.Key), err)
	}
	return err
}

// Warm reports whether decoding m needs nothing from the registry. It never blocks.
func (d *Deserializer[T]) Warm(m Message) bool {
	prefix, _ := d.prefixOf(&m)
	if len(prefix) == 0 || prefix[0] > 1 {
		return true
	}
	ref, _, err := wire.ParseRef(prefix)
	return err != nil || d.cached(keyOf(&ref)) != nil
}

// Prefetch fetches and compiles m's schema, so that decoding m will not wait.
// Its errors are those that decoding m would give for the same step.
func (d *Deserializer[T]) Prefetch(ctx context.Context, m Message) error {
	if d.Warm(m) {
		return nil
	}
	prefix, _ := d.prefixOf(&m)
	ref, _, err := wire.ParseRef(prefix)
	if err == nil {
		_, err = d.load(ctx, ref)
	}
	if err != nil {
		return d.fail(m.Topic, ref.ID, err)
	}
	return nil
}

// load fetches a writer schema, or confirms it, and returns its decoder.
func (d *Deserializer[T]) load(ctx context.Context, ref wire.Ref) (dec *decoder[T], err error) {
	var schema *registryclient.Schema
	if ref.ByGUID {
		schema, err = d.client.SchemaByGUID(ctx, ref.GUID.String())
	} else {
		schema, err = d.client.SchemaByID(ctx, ref.ID)
	}
	if ref == (wire.Ref{}) && errors.Is(err, registryclient.ErrUnknownID) {
		err = fmt.Errorf("%w; id 0 often means a producer that writes 8-byte ids, as Apicurio's can: set it to 4-byte ids", err)
	}
	if err != nil {
		return nil, err
	}
	return d.compile(ctx, ref, schema)
}

func (d *Deserializer[T]) compile(ctx context.Context, ref wire.Ref, schema *registryclient.Schema) (*decoder[T], error) {
	if dec := d.cached(keyOf(&ref)); dec != nil {
		dec.renew(!schema.Provisional)
		return dec, nil
	}
	src := format.Source{Schema: schema}
	if d.binders[schema.Type] != nil {
		var err error
		if src, err = d.source(ctx, schema); err != nil {
			return nil, err
		}
	}
	key := keyOf(&ref)
	return d.decoders.fill(key.hash(), key, func() (*decoder[T], error) {
		dec := &decoder[T]{id: ref.ID, guid: schema.GUID}
		if ref.ByGUID {
			dec.id, dec.guid = schema.ID, ref.GUID.String()
		}
		var err error
		if dec.Binding, err = d.bind(src); err != nil {
			dec.Binding = format.Binding[T]{Variants: []format.Variant[T]{{Err: err}}}
		} else if dec.indexed = schema.Type == registryclient.Protobuf; dec.Pick == nil && !dec.indexed && dec.Variants[0].Err == nil {
			dec.only = dec.Variants[0].Decode
		}
		dec.start(!schema.Provisional)
		return dec, nil
	})
}

// bind's error holds for every record of the schema.
func (d *Deserializer[T]) bind(src format.Source) (format.Binding[T], error) {
	bind := d.binders[src.Type]
	if bind == nil {
		return format.Binding[T]{}, format.Faultf(ErrStranger, "", "the record is %s and the deserializer reads %v; look for a stray producer, or read both with serde.Dispatch",
			src.Type, slices.Sorted(maps.Keys(d.binders)))
	}
	if err := d.checkRules(src.Schema, "READ"); err != nil {
		return format.Binding[T]{}, err
	}
	binding, err := bind(src)
	if err != nil {
		err = fmt.Errorf("%w: the writer's schema cannot be used: %w", ErrUnreadable, err)
	}
	return binding, err
}
