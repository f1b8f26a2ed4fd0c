package serde

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/wire"
)

// A Serializer writes values of T as framed records. It is safe for concurrent use.
type Serializer[T any] struct {
	base
	writer format.Writer[T]
	checks []func(*T) error

	first    atomic.Pointer[route[T]] // spares most programs, which have one topic, the hash
	routes   table[string, route[T]]  // by topic
	encoders table[schemaKey, encoder[T]]
}

// A route is how one topic's records are written.
type route[T any] struct {
	encoder[T]
	lease
	topic string
}

// An encoder writes under one registered schema.
type encoder[T any] struct {
	id     int32
	prefix []byte // all that precedes the payload, or in the header form the header's value
	append func(dst []byte, v *T) ([]byte, error)
}

// NewSerializer is for this module's formats. Programs call the function of the
// same name in avro, jsonschema or protobuf.
func NewSerializer[T any](c *registryclient.Client, cfg *format.Config, w format.Writer[T]) (*Serializer[T], error) {
	if c == nil {
		return nil, errNoClient
	}
	if w.Local == nil && !cfg.Pinned() {
		return nil, errors.New("serde: the writer schema is nil; give one, or pass UseLatest or UseID")
	}
	s := &Serializer[T]{base: base{c, cfg}, writer: w}
	for _, check := range cfg.Checks {
		typed, ok := check.(func(*T) error)
		if !ok {
			return nil, fmt.Errorf("serde: WithCheck was given a %T, but the serializer writes %v", check, reflect.TypeFor[T]())
		}
		s.checks = append(s.checks, typed)
	}
	if _, err := s.subject("topic", s.name()); errors.Is(err, errNoName) && cfg.UseID == 0 {
		return nil, fmt.Errorf("serde: %w", err)
	}
	return s, nil
}

// ForKey reports whether s was made with the option [ForKey].
func (s *Serializer[T]) ForKey() bool { return s.cfg.Key }

// Preflight reports whether s can write to topic: that its schema is registered
// there, and has no rule that we cannot run. Under [AutoRegister] it registers.
func (s *Serializer[T]) Preflight(ctx context.Context, topic string) error {
	_, err := s.route(ctx, topic)
	return err
}

// Serialize returns v as a new framed record. A nil v gives nil, a tombstone.
func (s *Serializer[T]) Serialize(ctx context.Context, topic string, v *T) ([]byte, error) {
	if v == nil {
		return nil, nil
	}
	if s.cfg.GUIDHeader {
		return nil, s.fail(topic, 0, errNeedsHeaders)
	}
	r, err := s.route(ctx, topic)
	if err != nil {
		return nil, err
	}
	return s.allocate(r, v)
}

// Append appends v to dst as a framed record. It refuses a nil v, since a
// tombstone has no bytes. On failure it returns dst at its old length.
func (s *Serializer[T]) Append(ctx context.Context, dst []byte, topic string, v *T) ([]byte, error) {
	if v == nil {
		return dst, s.fail(topic, 0, errAppendNil)
	}
	if s.cfg.GUIDHeader {
		return dst, s.fail(topic, 0, errNeedsHeaders)
	}
	r := s.first.Load()
	if r == nil || r.topic != topic || r.expired.Load() {
		var err error
		if r, err = s.route(ctx, topic); err != nil {
			return dst, err
		}
	}
	return s.write(r, dst, v)
}

// Encode sets m.Data to v, for m.Topic; a nil v is a tombstone. It removes any
// schema header that m carries for this side, which would corrupt reading, and
// under [GUIDHeader] adds its own. On failure m is untouched.
func (s *Serializer[T]) Encode(ctx context.Context, m *Message, v *T) error {
	var data, header []byte
	if v != nil {
		r, err := s.route(ctx, m.Topic)
		if err != nil {
			return err
		}
		if data, err = s.allocate(r, v); err != nil {
			return err
		}
		if n := len(r.prefix); s.cfg.GUIDHeader {
			header, data = data[:n:n], data[n:]
		}
	}
	m.Data, m.Headers = data, wire.SetHeader(m.Headers, headerName(s.cfg.Key), header)
	return nil
}

var (
	errAppendNil    = errors.New("a tombstone has no bytes to append; use Serialize, or produce a nil value")
	errNeedsHeaders = errors.New("under GUIDHeader the schema is named in a header; call Encode")
)

func (s *Serializer[T]) write(r *route[T], dst []byte, v *T) ([]byte, error) {
	for _, check := range s.checks {
		if err := check(v); err != nil {
			return dst, s.fail(r.topic, r.id, fmt.Errorf("%w: %w", ErrInvalid, err))
		}
	}
	out, prefix := dst, r.prefix
	if len(prefix) == 5 { // the usual case, which needs no call to memmove
		out = append(out, prefix[0], prefix[1], prefix[2], prefix[3], prefix[4])
	} else {
		out = append(out, prefix...)
	}
	out, err := r.append(out, v)
	if err != nil {
		return dst, s.fail(r.topic, r.id, err)
	}
	return out, nil
}

// maxScratch keeps a rare huge record from holding its buffer in the pool.
const maxScratch = 8 << 20

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// allocate writes to a reused buffer and copies out, so that a record costs one
// allocation of its exact size.
func (s *Serializer[T]) allocate(r *route[T], v *T) ([]byte, error) {
	buf := scratch.Get().(*[]byte)
	written, err := s.write(r, (*buf)[:0], v)
	var out []byte
	if err == nil {
		out = make([]byte, len(written))
		copy(out, written)
	}
	if cap(written) > cap(*buf) && cap(written) <= maxScratch {
		*buf = written
	}
	scratch.Put(buf)
	return out, err
}

var topicSeed = maphash.MakeSeed()

func (s *Serializer[T]) route(ctx context.Context, topic string) (*route[T], error) {
	first := s.first.Load()
	if first != nil && first.topic == topic && !first.expired.Load() {
		return first, nil
	}
	hash := uint32(maphash.String(topicSeed, topic))
	if r := s.routes.get(hash, topic); r != nil && !r.expired.Load() {
		return r, nil
	}
	e, final, err := s.encoderFor(ctx, topic)
	if err != nil {
		return nil, s.fail(topic, s.cfg.UseID, err)
	}
	r := &route[T]{encoder: *e, topic: topic}
	r.start(final)
	s.routes.put(hash, topic, r)
	if first == nil || first.topic == topic {
		s.first.Store(r)
	}
	return r, nil
}

// encoderFor finds the schema that topic's records carry. Its encoder is final
// unless the answer can change.
func (s *Serializer[T]) encoderFor(ctx context.Context, topic string) (e *encoder[T], final bool, err error) {
	schema, err := s.registered(ctx, topic)
	if err != nil {
		return nil, false, err
	}
	final = !s.cfg.UseLatest && !schema.Provisional
	key := idKey(schema.ID)
	if e := s.encoders.get(key.hash(), key); e != nil {
		return e, final, nil
	}
	if schema.Type != s.writer.Type {
		return nil, false, fmt.Errorf("%w: id %d is a %s schema, and this serializer writes %s", ErrUnreadable, schema.ID, schema.Type, s.writer.Type)
	}
	if err := s.checkRules(schema, "WRITE"); err != nil {
		return nil, false, err
	}
	src, err := s.source(ctx, schema)
	if err != nil {
		return nil, false, err
	}
	e, err = s.encoders.fill(key.hash(), key, func() (*encoder[T], error) { return s.bind(src) })
	return e, final, err
}

func (s *Serializer[T]) bind(src format.Source) (*encoder[T], error) {
	bound, err := s.writer.Bind(src)
	if err != nil {
		return nil, fmt.Errorf("%w: cannot write with schema id %d: %w", ErrUnreadable, src.ID, err)
	}
	prefix := wire.Append(nil, src.ID)
	if s.cfg.GUIDHeader {
		guid, err := wire.ParseGUID(src.GUID)
		if err != nil {
			return nil, fmt.Errorf("%w: it gave no GUID for schema id %d; remove serde.GUIDHeader", registryclient.ErrUnsupported, src.ID)
		}
		prefix = wire.AppendGUID(nil, guid)
	}
	if bound.Indexes != nil {
		prefix = wire.AppendIndexes(prefix, bound.Indexes)
	}
	return &encoder[T]{id: src.ID, prefix: prefix, append: bound.Append}, nil
}
