package kgoserde

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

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
	codec *Codec[K, V]

	mu           sync.RWMutex
	installed    bool
	defaultTopic string // empty unless every client that has the hook names the same
}

// NewEncodeHook returns a hook that encodes with codec. A client may have several.
func NewEncodeHook[K, V any](codec *Codec[K, V]) *EncodeHook[K, V] {
	return &EncodeHook[K, V]{codec: codec}
}

// OnNewClient implements [kgo.HookNewClient].
func (h *EncodeHook[K, V]) OnNewClient(cl *kgo.Client) {
	topic, _ := cl.OptValue(kgo.DefaultProduceTopic).(string)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.installed && topic != h.defaultTopic {
		topic = ""
	}
	h.installed, h.defaultTopic = true, topic
}

// Attach makes key and value the contents of r, and ctx its Context. They are
// encoded once, when r is produced on a client that has the hook, and must not
// change until that call returns. A nil value is a tombstone.
//
// Set r.Topic first, unless the client has a default. Until r is encoded, its
// Topic has a suffix that no topic can have, so that on a client with no hook
// r fails. Attach itself fails only if no client has the hook, or r has no topic.
func (h *EncodeHook[K, V]) Attach(ctx context.Context, r *kgo.Record, key *K, value *V) error {
	h.mu.RLock()
	installed, topic := h.installed, cmp.Or(strings.TrimSuffix(r.Topic, unencoded), h.defaultTopic)
	h.mu.RUnlock()
	switch {
	case !installed:
		return errors.New("kgoserde: no client has this hook, so the record would not be encoded; pass it to kgo.WithHooks")
	case topic == "":
		return errNoTopic
	}
	r.Topic, r.Value = topic+unencoded, placeholder
	r.Context = context.WithValue(ctx, attachmentKey{}, attachment(func(r *kgo.Record) error {
		return h.codec.Encode(r.Context, r, key, value)
	}))
	return nil
}

type (
	attachmentKey struct{}
	attachment    func(*kgo.Record) error
)

// unencoded ends a record's topic for as long as its value is the placeholder.
// Kafka allows no space in a topic's name.
const unencoded = " (not encoded by kgoserde.EncodeHook)"

// placeholder is a record's value from Attach until it is encoded, and is known
// by its address. Encoding replaces it, and so happens once. It is not nil,
// which would be a tombstone.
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
	marked := r.Topic
	r.Topic = strings.TrimSuffix(marked, unencoded)
	err := encode(r)
	if err != nil {
		r.Topic = marked
	}
	return err
}
