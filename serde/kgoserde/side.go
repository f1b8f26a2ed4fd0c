package kgoserde

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

// A Side says how one side of a record, its key or its value, is written and
// read. [Schema], [String] and [Bytes] make one.
type Side[T any] struct {
	ser *serde.Serializer[T]
	de  *serde.Deserializer[T]

	// A plain side has these in place of a schema.
	toBytes   func(*T) []byte
	fromBytes func([]byte, *T)

	key bool // set by NewCodec
}

// Schema returns a side that is framed for the registry. A program that only
// consumes passes a nil ser, and one that only produces a nil de. For a key,
// both must have been made with [serde.ForKey].
func Schema[T any](ser *serde.Serializer[T], de *serde.Deserializer[T]) Side[T] {
	return Side[T]{ser: ser, de: de}
}

// String returns a side that holds plain text, with no schema.
func String() Side[string] {
	return Side[string]{
		toBytes:   func(s *string) []byte { return []byte(*s) },
		fromBytes: func(data []byte, dst *string) { *dst = string(data) },
	}
}

// Bytes returns a side that holds plain bytes, with no schema. They are not
// copied, and a nil slice means no key or a tombstone, as it does in kgo.
func Bytes() Side[[]byte] {
	return Side[[]byte]{
		toBytes:   func(b *[]byte) []byte { return *b },
		fromBytes: func(data []byte, dst *[]byte) { *dst = data },
	}
}

var (
	errNoSerializer   = errors.New("the codec cannot write it; give kgoserde.Schema a serializer")
	errNoDeserializer = errors.New("the codec cannot read it; give kgoserde.Schema a deserializer")
)

func (s *Side[T]) canWrite() bool { return s.ser != nil || s.toBytes != nil }
func (s *Side[T]) canRead() bool  { return s.de != nil || s.fromBytes != nil }

func (s *Side[T]) check() error {
	switch {
	case !s.canWrite() && !s.canRead():
		return errors.New("is empty; use String, Bytes, or Schema with a serializer or a deserializer")
	case s.ser != nil && s.ser.ForKey() != s.key, s.de != nil && s.de.ForKey() != s.key:
		return errors.New("would use the other side's subject; pass serde.ForKey to the key's serializer and deserializer, and only to those")
	}
	return nil
}

func (s *Side[T]) fail(topic string, err error) error {
	return &serde.Error{Topic: topic, Key: s.key, Err: err}
}

// encode returns v's bytes and the value of their schema header, if they have
// one. It does not change r.
func (s *Side[T]) encode(ctx context.Context, r *kgo.Record, v *T) (data, header []byte, err error) {
	switch {
	case v == nil:
		return nil, nil, nil
	case s.toBytes != nil:
		data = s.toBytes(v)
		// Bytes that pass through unchanged still need the header they came with.
		if old := messageOf(r, s.key); data != nil && bytes.Equal(data, old.Data) {
			header = wire.FindHeader(old.Headers, schemaHeader(s.key))
		}
		return data, header, nil
	case s.ser == nil:
		return nil, nil, s.fail(r.Topic, errNoSerializer)
	}
	m := serde.Message{Topic: r.Topic}
	err = s.ser.Encode(ctx, &m, v)
	return m.Data, wire.FindHeader(m.Headers, schemaHeader(s.key)), err
}

// decode reads data, which is this side of r and not nil.
func (s *Side[T]) decode(ctx context.Context, r *kgo.Record, data []byte, dst *T) error {
	switch {
	case s.fromBytes != nil:
		s.fromBytes(data, dst)
		return nil
	case s.de == nil:
		return s.fail(r.Topic, errNoDeserializer)
	case len(r.Headers) == 0:
		return s.de.Deserialize(ctx, r.Topic, data, dst)
	}
	_, err := s.de.Decode(ctx, messageOf(r, s.key), dst)
	return err
}

func schemaHeader(key bool) string {
	if key {
		return wire.KeyHeader
	}
	return wire.ValueHeader
}

// messageOf returns one side of r with the only header that bears on it.
func messageOf(r *kgo.Record, key bool) serde.Message {
	m := serde.Message{Topic: r.Topic, Data: r.Value}
	if key {
		m.Data = r.Key
	}
	for _, h := range slices.Backward(r.Headers) {
		if h.Key == schemaHeader(key) {
			m.Headers = []wire.Header{wire.Header(h)}
			break
		}
	}
	return m
}

// refOf returns the schema that m names, in a header or in its own prefix.
func refOf(m serde.Message, key bool) (wire.Ref, error) {
	prefix := wire.FindHeader(m.Headers, schemaHeader(key))
	if prefix == nil {
		prefix = m.Data
	}
	ref, _, err := wire.ParseRef(prefix)
	return ref, err
}

// setSchemaHeader is [wire.SetHeader] for kgo's headers. It never writes to
// their array, which a consumed record shares with its neighbours.
func setSchemaHeader(headers []kgo.RecordHeader, key bool, value []byte) []kgo.RecordHeader {
	stale := func(h kgo.RecordHeader) bool { return h.Key == schemaHeader(key) }
	if slices.ContainsFunc(headers, stale) {
		headers = slices.DeleteFunc(slices.Clone(headers), stale)
	}
	if value == nil {
		return headers
	}
	return append(slices.Clip(headers), kgo.RecordHeader{Key: schemaHeader(key), Value: value})
}
