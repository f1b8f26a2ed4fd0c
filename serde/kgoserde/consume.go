package kgoserde

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Consume polls cl and gives each record to handle, at least once and in order
// within its partition. handle runs on the caller's goroutine. A record that
// does not decode meets its [serde.Action]:
//
//   - Retry pauses that partition alone, and resumes it at the same record;
//   - Quarantine writes a dead letter, and goes on once that is acknowledged;
//   - Halt returns a [*RecordError], as an error from handle does.
//
// When ctx ends, Consume returns nil. However it returns, it first commits what
// was handled and rewinds cl to what was not, so it may be called again.
//
// A client in a group must have [kgo.AutoCommitMarks] and
// [kgo.BlockRebalanceOnPoll]; one in no group commits nothing. While Consume
// runs, nothing else may poll cl, set its offsets or commit unmarked ones.
func Consume[K, V any](ctx context.Context, cl *kgo.Client, codec *Codec[K, V],
	handle func(context.Context, Record[K, V]) error, opts ...ConsumeOption,
) error {
	return consume(ctx, cl, codec, opts, slabSize, func(records []Record[K, V], done *int) error {
		for _, r := range records {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := handle(ctx, r); err != nil {
				return err
			}
			*done++
		}
		return nil
	})
}

// ConsumeBatches is [Consume] for a handler that takes many records at a time.
// A batch is never empty, holds consecutive records of one partition, and is
// the handler's to keep. It is committed whole, or on an error not at all.
func ConsumeBatches[K, V any](ctx context.Context, cl *kgo.Client, codec *Codec[K, V],
	handle func(context.Context, []Record[K, V]) error, opts ...ConsumeOption,
) error {
	return consume(ctx, cl, codec, opts, math.MaxInt, func(records []Record[K, V], done *int) error {
		if err := handle(ctx, slices.Clone(records)); err != nil {
			return err
		}
		*done += len(records)
		return nil
	})
}

// consuming holds the clients that a loop is polling.
var consuming sync.Map

func consume[K, V any](ctx context.Context, cl *kgo.Client, codec *Codec[K, V], opts []ConsumeOption,
	groupSize int, deliver func([]Record[K, V], *int) error,
) (err error) {
	cfg, err := newConsumeConfig(cl, opts)
	if err != nil {
		return fmt.Errorf("kgoserde: cannot consume: %w", err)
	}
	if !codec.key.canRead() || !codec.value.canRead() {
		return errors.New("kgoserde: cannot consume: the codec only writes; give kgoserde.Schema a deserializer")
	}
	if _, taken := consuming.LoadOrStore(cl, nil); taken {
		return errors.New("kgoserde: cannot consume: another loop is polling this client; give each loop its own")
	}
	defer consuming.Delete(cl)

	l := newLoop(ctx, cfg, codec, groupSize, deliver)
	defer func() { // also when the handler panics, or closing cl would hang
		if closeErr := l.close(); closeErr != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	if err := l.run(); err != nil && !l.interrupted(err) {
		return err
	}
	return nil
}
