package kgoserde

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/serde"
)

// ErrNilKey is wrapped when a record has no key and the codec was made without
// [AllowNilKey]. Its action is [serde.Quarantine].
var ErrNilKey = fmt.Errorf("%w: it has no key; give it one, or pass kgoserde.AllowNilKey to NewCodec", serde.ErrInvalid)

// A Record is a decoded record. A program may keep it and all it points to,
// unless it asked for [ReuseValues].
type Record[K, V any] struct {
	Key   *K          // nil only under [AllowNilKey]
	Value *V          // nil for a tombstone
	Raw   *kgo.Record // as it was fetched: its position, headers, timestamp and bytes
}

// A Codec turns a typed key and value into a [kgo.Record] and back. It is safe
// for concurrent use.
type Codec[K, V any] struct {
	key   Side[K]
	value Side[V]
	codecConfig
}

type codecConfig struct{ allowNilKey bool }

// A CodecOption configures a [Codec].
type CodecOption func(*codecConfig)

// AllowNilKey lets a codec write and read records that have no key. Without it
// they are refused, since they are neither ordered by key nor compacted.
func AllowNilKey() CodecOption {
	return func(c *codecConfig) { c.allowNilKey = true }
}

// NewCodec returns a codec for records with these two sides. It does no I/O.
func NewCodec[K, V any](key Side[K], value Side[V], opts ...CodecOption) (*Codec[K, V], error) {
	key.key = true
	if err := key.check(); err != nil {
		return nil, fmt.Errorf("kgoserde: the key's side %w", err)
	}
	if err := value.check(); err != nil {
		return nil, fmt.Errorf("kgoserde: the value's side %w", err)
	}
	c := &Codec[K, V]{key: key, value: value}
	for _, opt := range opts {
		opt(&c.codecConfig)
	}
	return c, nil
}

var errNoTopic = errors.New("kgoserde: the record has no topic; set its Topic")

// Encode sets r's key and value, for r.Topic; a nil value is a tombstone. It
// replaces any schema header that r carries, so a consumed record can be
// produced again, and keeps the other headers. On failure r is untouched.
func (c *Codec[K, V]) Encode(ctx context.Context, r *kgo.Record, key *K, value *V) error {
	if r.Topic == "" {
		return errNoTopic
	}
	keyData, keyHeader, err := c.key.encode(ctx, r, key)
	if err != nil {
		return err
	}
	if keyData == nil && !c.allowNilKey {
		return c.key.fail(r.Topic, ErrNilKey)
	}
	valueData, valueHeader, err := c.value.encode(ctx, r, value)
	if err != nil {
		return err
	}
	r.Key, r.Value = keyData, valueData
	r.Headers = setSchemaHeader(setSchemaHeader(r.Headers, true, keyHeader), false, valueHeader)
	return nil
}

// Decode reads r's key and value. A tombstone is no error: its Value is nil.
// On failure only Raw is set; pass the error to [serde.ActionFor].
func (c *Codec[K, V]) Decode(ctx context.Context, r *kgo.Record) (Record[K, V], error) {
	var out Record[K, V]
	if err := c.decode(ctx, r, new(fields[K, V]), &out); err != nil {
		return Record[K, V]{Raw: r}, err
	}
	return out, nil
}

// fields is the memory that a [Record] points to.
type fields[K, V any] struct {
	key   K
	value V
}

func (c *Codec[K, V]) decode(ctx context.Context, r *kgo.Record, room *fields[K, V], out *Record[K, V]) error {
	var key *K
	var value *V
	if r.Key != nil {
		key = &room.key
		if err := c.key.decode(ctx, r, r.Key, key); err != nil {
			return err
		}
	} else if !c.allowNilKey {
		return c.key.fail(r.Topic, ErrNilKey)
	}
	if r.Value != nil {
		value = &room.value
		if err := c.value.decode(ctx, r, r.Value, value); err != nil {
			return err
		}
	}
	out.Key, out.Value, out.Raw = key, value, r
	return nil
}
