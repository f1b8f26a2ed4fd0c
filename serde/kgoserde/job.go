package kgoserde

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/serde"
)

// A job does all the waiting that a partition's next records need: it asks the
// registry until that answers, and writes dead letters until they are stored.
type job[K, V any] struct {
	progress
	*consumeConfig
	codec    *Codec[K, V]
	verdicts map[int64]verdict[K, V] // by offset; the loop's once done is closed
}

// A verdict is what becomes of a record. With neither record nor halt, the
// record has been dealt with and may be committed.
type verdict[K, V any] struct {
	record      *Record[K, V]
	halt        error
	quarantined bool
}

// startJob judges records up to the first that decodes to a value. run is how
// many were quarantined just before them.
func (l *loop[K, V]) startJob(records []*kgo.Record, run int) *job[K, V] {
	j := &job[K, V]{consumeConfig: l.consumeConfig, codec: l.codec, verdicts: map[int64]verdict[K, V]{}}
	ctx, cancel := context.WithCancel(l.ctx)
	j.init(cancel)
	l.background.Go(func() {
		defer close(j.done)
		defer cancel()
		j.quarantine(ctx, j.judge(ctx, records, run))
	})
	return j
}

// poison is a record to quarantine.
type poison struct {
	record *kgo.Record
	cause  error
}

// judge looks to the end of a run before any of it is written. A run that is
// too long thus halts at its start, and a restart does not eat further into it.
func (j *job[K, V]) judge(ctx context.Context, records []*kgo.Record, run int) (found []poison) {
	for _, r := range records {
		decoded, action, err := j.decode(ctx, r)
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			j.verdicts[r.Offset] = verdict[K, V]{record: &decoded}
			if decoded.Value != nil || len(found) == 0 {
				return found
			}
		case action == serde.Proceed:
			j.verdicts[r.Offset] = verdict[K, V]{}
		case action != serde.Quarantine:
			j.verdicts[r.Offset] = verdict[K, V]{halt: err}
			return found
		default:
			found = append(found, poison{r, err})
			if refusal := j.refusal(r, run+len(found)); refusal != nil {
				j.verdicts[found[0].record.Offset] = verdict[K, V]{halt: fmt.Errorf("%w: %w", refusal, found[0].cause)}
				return nil
			}
		}
	}
	return found
}

// refusal says why r, which makes a run this long, may not be quarantined.
func (j *job[K, V]) refusal(r *kgo.Record, run int) error {
	switch {
	case j.sink == nil:
		return ErrNoDeadLetters
	case r.Topic == j.letterTopic:
		return errOwnLetters
	case run > j.maxRun:
		return ErrQuarantineRun
	}
	return nil
}

// decode tries r until its action is not Retry.
func (j *job[K, V]) decode(ctx context.Context, r *kgo.Record) (decoded Record[K, V], action serde.Action, err error) {
	j.persist(ctx, errAwaitingRegistry, func() error {
		if decoded, err = j.codec.Decode(ctx, r); err == nil || ctx.Err() != nil {
			return nil
		}
		j.callbacks.Lock()
		defer j.callbacks.Unlock()
		if action = j.policy(r, err); action == serde.Retry {
			return err
		}
		return nil
	})
	return decoded, action, err
}

// quarantine stores a letter for each record, in order.
func (j *job[K, V]) quarantine(ctx context.Context, found []poison) {
	for _, p := range found {
		letter := newDeadLetter(p.record, p.cause)
		var err error
		j.persist(ctx, errAwaitingLetter, func() error {
			if err = j.sink(ctx, letter); err == nil || letterMend(err) != "" {
				return nil
			}
			return fmt.Errorf("cannot write the dead letter: %w", err)
		})
		if err != nil {
			if ctx.Err() == nil {
				j.verdicts[letter.Offset] = verdict[K, V]{halt: fmt.Errorf("cannot write the dead letter; %s: %w; the record's fault: %w", letterMend(err), err, p.cause)}
			}
			return
		}
		j.verdicts[letter.Offset] = verdict[K, V]{quarantined: true}
		j.logger.Warn("kgoserde: record quarantined", "topic", letter.Topic, "partition", letter.Partition, "offset", letter.Offset, "reason", letter.Reason)
	}
}

// persist calls try until it returns nil or ctx ends. Until the first failure,
// a stall's cause is waiting.
func (j *job[K, V]) persist(ctx context.Context, waiting error, try func() error) {
	j.setCause(waiting)
	_, _ = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, try() },
		backoff.WithBackOff(newBackOff()), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { j.setCause(err) }))
}

func newBackOff() backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 3 * time.Second}
}
