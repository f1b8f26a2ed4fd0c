package kgoserde

import (
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A Producer encodes typed records and produces them with the program's client,
// inside its transaction if it has one. It is safe for concurrent use.
type Producer[K, V any] struct {
	client *kgo.Client
	codec  *Codec[K, V]

	defaultTopic  string
	alwaysDefault bool

	// promises keeps kgo's guarantee that promises run one at a time, though
	// those of encoding errors run on their callers' goroutines.
	promises sync.Mutex
}

// NewProducer returns a producer on cl. The program still flushes and closes cl.
func NewProducer[K, V any](cl *kgo.Client, codec *Codec[K, V]) *Producer[K, V] {
	p := &Producer[K, V]{client: cl, codec: codec, alwaysDefault: enabled(cl, kgo.DefaultProduceTopicAlways)}
	p.defaultTopic, _ = cl.OptValue(kgo.DefaultProduceTopic).(string)
	return p
}

// ProduceSync encodes key and value into r, produces it, and waits for the
// broker. r gives the topic, unless the client has a default, and any headers
// and timestamp; on success it holds its partition and offset. A nil value is a
// tombstone. A record that cannot be encoded is not written.
func (p *Producer[K, V]) ProduceSync(ctx context.Context, r *kgo.Record, key *K, value *V) error {
	if err := p.encode(ctx, r, key, value); err != nil {
		return err
	}
	return Results(p.client.ProduceSync(ctx, r)).FirstErr()
}

// Produce is [Producer.ProduceSync] without the wait for the broker. It encodes
// before it returns, so key and value may be reused, plain [Bytes] aside.
//
// promise, if not nil, is called exactly once, as in [kgo.Client.Produce]; it
// must not itself produce. An encoding error goes to the promise before Produce
// returns, and is returned too. In a transaction, abort on either.
func (p *Producer[K, V]) Produce(ctx context.Context, r *kgo.Record, key *K, value *V, promise func(*kgo.Record, error)) error {
	var serial func(*kgo.Record, error)
	if promise != nil {
		serial = func(r *kgo.Record, err error) {
			p.promises.Lock()
			defer p.promises.Unlock()
			promise(r, err)
		}
	}
	err := p.encode(ctx, r, key, value)
	switch {
	case err == nil:
		p.client.Produce(ctx, r, Promise(serial))
	case serial != nil:
		serial(r, err)
	}
	return err
}

// encode picks the topic as kgo will, since the subject depends on it.
func (p *Producer[K, V]) encode(ctx context.Context, r *kgo.Record, key *K, value *V) error {
	if r.Topic == "" || p.alwaysDefault {
		r.Topic = p.defaultTopic
	}
	return p.codec.Encode(ctx, r, key, value)
}
