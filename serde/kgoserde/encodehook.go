package kgoserde

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
)

// An EncodeHook is a hook for [kgo.WithHooks] that encodes a record's attached
// key and value as the record is produced. A record that cannot be
// encoded fails alone and is not written; [Promise] and [Results] give its error.
//
// Encoding runs inside Produce and TryProduce, and a topic's first record waits
// there for the registry unless [serde.Serializer.Preflight] has run.
type EncodeHook[K, V any] struct {
	gate
	codec     *Codec[K, V]
	installed atomic.Bool
}

// NewEncodeHook returns a hook that encodes with codec. A client may have several.
func NewEncodeHook[K, V any](codec *Codec[K, V]) *EncodeHook[K, V] {
	return &EncodeHook[K, V]{codec: codec}
}

// OnNewClient implements [kgo.HookNewClient].
func (h *EncodeHook[K, V]) OnNewClient(*kgo.Client) { h.installed.Store(true) }

// Attach makes key and value the contents of r, and ctx its Context. They are
// encoded once, when r is produced on a client that has the hook, and must not
// change until that call returns. A nil value is a tombstone. Attach fails only
// if no client has the hook.
func (h *EncodeHook[K, V]) Attach(ctx context.Context, r *kgo.Record, key *K, value *V) error {
	if !h.installed.Load() {
		return errors.New("kgoserde: no client has this hook, so the record would not be encoded; pass it to kgo.WithHooks")
	}
	r.Value = placeholder
	r.Context = context.WithValue(ctx, attachmentKey{}, attachment(func(r *kgo.Record) error {
		return h.codec.Encode(r.Context, r, key, value)
	}))
	return nil
}

type (
	attachmentKey struct{}
	attachment    func(*kgo.Record) error
)

// placeholder is a record's value from Attach until it is encoded, and is known
// by its address. Encoding replaces it, and so happens once. It is not nil,
// which on a client with no hook would delete the key.
var placeholder = []byte("kgoserde: attached but not encoded")

var errDetached = errors.New("kgoserde: the record's Context was replaced after Attach, and its value with it; derive the new one from r.Context")

func encodeAttached(r *kgo.Record) error {
	if len(r.Value) == 0 || &r.Value[0] != &placeholder[0] {
		return nil
	}
	encode, ok := r.Context.Value(attachmentKey{}).(attachment)
	if !ok {
		return errDetached
	}
	return encode(r)
}
