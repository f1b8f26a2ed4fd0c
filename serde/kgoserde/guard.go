package kgoserde

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/serde"
)

// ErrGuarded is wrapped, with [wire.ErrFraming], when a guard stops a record.
var ErrGuarded = errors.New("the topic takes only framed records")

// Guard returns a hook for [kgo.WithHooks] that stops any record for these
// topics whose value is neither framed nor a tombstone. Such a record fails
// alone; [Promise] and [Results] give its error. The guard looks only at the
// framing, and never calls the registry. With no topics, it guards them all.
func Guard(topics ...string) kgo.Hook { return guard(topics, false) }

// GuardKeys is [Guard] for keys. A record with no key passes.
func GuardKeys(topics ...string) kgo.Hook { return guard(topics, true) }

// A topicSet that is empty has every topic.
type topicSet []string

func (s topicSet) has(topic string) bool { return len(s) == 0 || slices.Contains(s, topic) }

func guard(topics topicSet, key bool) *gate {
	topics = slices.Clone(topics)
	return &gate{check: func(r *kgo.Record) error {
		m := messageOf(r, key)
		if m.Data == nil || !topics.has(r.Topic) {
			return nil
		}
		if _, err := refOf(m, key); err != nil {
			return &serde.Error{Topic: r.Topic, Key: key, Err: fmt.Errorf("%w: %w", ErrGuarded, err)}
		}
		return nil
	}}
}
