package kgoserde

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

const (
	// maxWarming bounds the work that records with made-up ids can cause.
	maxWarming  = 16
	warmTimeout = 30 * time.Second
	warmRest    = time.Second // after a failure, before that schema is tried again
)

// WarmHook returns a hook for [kgo.WithHooks] that starts fetching the schemas
// of these topics' records as they arrive, before they are polled. It never
// blocks and reports nothing: a failure shows when the record is decoded. With
// no topics, it serves them all. Give each client its own.
func WarmHook[K, V any](codec *Codec[K, V], topics ...string) kgo.Hook {
	w := &warmer{topics: slices.Clone(topics), busy: map[warming]bool{}}
	w.ctx, w.stop = context.WithCancel(context.Background())
	if codec.key.de != nil {
		w.readers = append(w.readers, codec.key.de)
	}
	if codec.value.de != nil {
		w.readers = append(w.readers, codec.value.de)
	}
	return w
}

// A prefetcher is a [serde.Deserializer] of any type.
type prefetcher interface {
	ForKey() bool
	Warm(serde.Message) bool
	Prefetch(context.Context, serde.Message) error
}

type warming struct {
	ref wire.Ref
	key bool
}

type warmer struct {
	topics  topicSet
	readers []prefetcher
	ctx     context.Context
	stop    context.CancelFunc

	mu   sync.Mutex
	busy map[warming]bool
}

func (w *warmer) OnClientClosed(*kgo.Client) { w.stop() }

func (w *warmer) OnFetchRecordBuffered(r *kgo.Record) {
	if !w.topics.has(r.Topic) || r.Attrs.IsControl() {
		return
	}
	for _, reader := range w.readers {
		key := reader.ForKey()
		m := messageOf(r, key)
		if m.Data == nil || reader.Warm(m) {
			continue
		}
		if ref, err := refOf(m, key); err == nil && w.claim(warming{ref, key}) {
			go w.fetch(reader, m.Topic, warming{ref, key})
		}
	}
}

func (w *warmer) claim(schema warming) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.busy[schema] || len(w.busy) >= maxWarming {
		return false
	}
	w.busy[schema] = true
	return true
}

// fetch uses none of the record's memory, which the program may by now have recycled.
func (w *warmer) fetch(reader prefetcher, topic string, schema warming) {
	prefix := wire.Append(nil, schema.ref.ID)
	if schema.ref.ByGUID {
		prefix = wire.AppendGUID(nil, schema.ref.GUID)
	}
	ctx, cancel := context.WithTimeout(w.ctx, warmTimeout)
	defer cancel()
	if reader.Prefetch(ctx, serde.Message{Topic: topic, Data: prefix}) != nil {
		select {
		case <-time.After(warmRest):
		case <-w.ctx.Done():
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.busy, schema)
}
