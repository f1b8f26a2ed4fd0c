package kgoserde_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

var toLetters = kgoserde.DeadLetterTopic(letters)

func (k *kafka) failLetters(err *kerr.Error, count int) *kfake.FaultHandle {
	return k.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: letters, Err: err, Count: count})
}

func TestQuarantineKeepsTheRecordWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2)
	poison := &kgo.Record{
		Topic: topic, Partition: 1, Key: []byte("secret"), Value: append(framed(w.v1, 1), "secret"...),
		Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte("secret")}}, Timestamp: time.UnixMilli(1_700_000_000_000),
	}
	w.write(good(1, w.v1, 0), poison, bad(1, "json"), good(1, w.v1, 3))
	var logged bytes.Buffer
	c := w.consume(w.member(), w.codec(), toLetters, kgoserde.WithLogger(slog.New(slog.NewTextHandler(&logged, nil))))
	c.expect(0, 3)
	c.stop()

	written := w.read(letters)
	require.Len(t, written, 2)
	got := must(kgoserde.ParseDeadLetter(written[0]))
	assert.Equal(t, kgoserde.DeadLetter{
		Key: poison.Key, Value: poison.Value, Headers: poison.Headers, Timestamp: poison.Timestamp,
		Topic: topic, Partition: 1, Offset: 1, SchemaID: w.v1, Reason: got.Reason,
	}, got)
	assert.True(t, written[0].Timestamp.After(poison.Timestamp), "retention counts from the quarantine")
	reason := must(kgoserde.ParseDeadLetter(written[1])).Reason
	assert.Contains(t, reason, "plain JSON")
	assert.Contains(t, logged.String(), "record quarantined")
	assert.NotContains(t, logged.String()+got.Reason+reason, "secret")
}

func TestNothingIsCommittedBeforeTheLetterIsAcknowledged(t *testing.T) {
	t.Parallel()
	for _, failure := range []*kerr.Error{kerr.NotEnoughReplicas, kerr.UnknownServerError} { // kgo retries only the first
		t.Run(failure.Message, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, 2)
			w.write(good(0, w.v1, 0), bad(0, "poison"), good(0, w.v1, 2))
			fault := w.failLetters(failure, -1)
			stopped := w.member()
			c := w.consume(stopped, w.codec(), toLetters)
			c.expectStall(0, 1)
			w.writeEvents(1, 10)
			c.expect(0, 10)
			c.stop()
			stopped.Close()
			assert.EqualValues(t, 1, w.committed(0))

			c = w.consume(w.member(), w.codec(), toLetters)
			c.expectStall(0, 1)
			fault.Remove()
			c.expect(2)
			assert.Equal(t, []string{"poison"}, keysOf(w.read(letters)))
		})
	}
}

func TestPoisonHaltsWhereItCannotBeKept(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name   string
		client kgo.Opt
		option kgoserde.ConsumeOption
		want   error
		hint   string
	}{
		{"no sink", onlyLastCommit, kgoserde.MaxBatch(9), kgoserde.ErrNoDeadLetters, "DeadLetterTopic"},
		{"too large for the client", kgo.ProducerBatchMaxBytes(1024), toLetters, kerr.MessageTooLarge, "ProducerBatchMaxBytes"},
		{"too large for the topic", kgo.ProducerBatchCompression(kgo.NoCompression()), kgoserde.DeadLetterTopic("small"), kerr.MessageTooLarge, "max.message.bytes"},
		{"no such topic", onlyLastCommit, kgoserde.DeadLetterTopic("misspelt"), kerr.UnknownTopicOrPartition, "create the dead-letter topic"},
		{"guarded", kgo.WithHooks(kgoserde.Guard()), toLetters, kgoserde.ErrGuarded, "out of kgoserde.Guard"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, 1)
			require.NoError(t, w.CreateTopic("small", 1, map[string]string{"max.message.bytes": "1024"}))
			poison := bad(0, "poison")
			poison.Value = bytes.Repeat([]byte("secret"), 150)
			w.write(good(0, w.v1, 0), poison, good(0, w.v1, 2))
			c := w.consume(w.member(tt.client), w.codec(), tt.option)
			err := c.wait()
			requireStoppedAt(t, err, 0, 1)
			require.ErrorIs(t, err, tt.want)
			require.ErrorIs(t, err, wire.ErrFraming)
			require.ErrorContains(t, err, tt.hint)
			assert.NotContains(t, err.Error(), "secret")
			c.expect(0)
			assert.EqualValues(t, 1, w.committed(0))
		})
	}
}

func TestARunHaltsAtItsStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	records := []*kgo.Record{good(0, w.v1, 0)}
	for n := range int64(100) {
		records = append(records, good(0, 999, n)) // as if from another registry
	}
	w.write(records...)
	cl := w.member()
	for range 2 { // a restart drains none of it
		err := w.consume(cl, w.codec(), toLetters).wait()
		require.ErrorIs(t, err, kgoserde.ErrQuarantineRun)
		assert.Equal(t, serde.Halt, serde.ActionFor(err))
		require.ErrorIs(t, err, registryclient.ErrUnknownID)
		requireStoppedAt(t, err, 0, 1)
	}
	assert.Empty(t, w.read(letters))
}

func TestARunIsCountedAcrossPolls(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2)
	tombstone := &kgo.Record{Topic: topic, Partition: 1, Key: []byte("gone")}
	c := w.consume(w.member(), w.codec(), toLetters, kgoserde.MaxQuarantineRun(2))
	for i, r := range []*kgo.Record{bad(1, "a"), bad(1, "b"), good(1, w.v1, 2), bad(1, "c"), tombstone, bad(1, "d")} {
		w.write(r)
		w.eventually("passing the record", func() bool { return w.committed(1) == int64(i+1) })
	}
	w.write(bad(1, "e"))
	require.ErrorIs(t, c.wait(), kgoserde.ErrQuarantineRun)
	requireStoppedAt(t, c.wait(), 1, 6)
	c.expect(2, -1)
	assert.Equal(t, []string{"a", "b", "c", "d"}, keysOf(w.read(letters)))
}

func TestPolicyAndSinkCanBeReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	w.write(bad(0, "drop"), bad(0, "keep"), good(0, w.v1, 2), bad(0, "halt"))
	asked := 0
	policy := kgoserde.WithPolicy(func(r *kgo.Record, _ error) serde.Action {
		if asked++; asked < 3 {
			return serde.Retry
		}
		return map[string]serde.Action{"drop": serde.Proceed, "keep": serde.Quarantine, "halt": serde.Halt}[string(r.Key)]
	})
	var offers atomic.Int32
	var kept log[string]
	sink := kgoserde.DeadLetterFunc(func(_ context.Context, d kgoserde.DeadLetter) error {
		if offers.Add(1) == 1 {
			return errors.New("disk full")
		}
		kept.add(fmt.Sprintf("%s@%d", d.Key, d.Offset))
		return nil
	})
	c := w.consume(w.member(), w.codec(), policy, sink)
	requireStoppedAt(t, c.wait(), 0, 3)
	c.expect(2)
	assert.Equal(t, []string{"keep@1"}, kept.all())
}
