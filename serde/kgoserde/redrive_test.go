package kgoserde_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

func letter(key string, partition int32) kgoserde.DeadLetter {
	return kgoserde.DeadLetter{
		Key: []byte(key), Value: []byte{0xff, 0}, Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte("1")}, {Key: "trace"}},
		Timestamp: time.UnixMilli(1_700_000_000_123), Topic: topic, Partition: partition, Offset: 41, SchemaID: 7, Reason: "cut short",
	}
}

func (k *kafka) redrive(cfg kgoserde.RedriveConfig) (int, error) {
	cfg.Topic = letters
	return kgoserde.Redrive(k.t.Context(), cfg, kgo.SeedBrokers(k.ListenAddrs()...), kgo.RecordDeliveryTimeout(time.Minute))
}

func TestDeadLetterHeaders(t *testing.T) {
	var got []string
	for _, h := range letter("k", 2).Record(letters).Headers {
		got = append(got, h.Key+"="+string(h.Value))
	}
	assert.Equal(t, []string{
		"trace=1", "trace=", "magicbyte.dlq.version=1", "magicbyte.dlq.topic=events", "magicbyte.dlq.partition=2", "magicbyte.dlq.offset=41",
		"magicbyte.dlq.timestamp=1700000000123", "magicbyte.dlq.schema_id=7", "magicbyte.dlq.reason=cut short",
	}, got)
}

func TestParseDeadLetterTakesOnlyItsOwnHeaders(t *testing.T) {
	want := letter("k", 2)
	want.Headers = letter("k", 5).Record(letters).Headers // a letter about a letter
	r := want.Record(letters)
	added := kgo.RecordHeader{Key: "traceparent", Value: []byte("x")}
	r.Headers, want.Headers = append(r.Headers, added), append(want.Headers, added)
	got, err := kgoserde.ParseDeadLetter(r)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestParseDeadLetterRefuses(t *testing.T) {
	for _, tt := range []struct {
		name, value, hint string
		header            int
	}{
		{"another version", "2", "newer magicbyte", 2},
		{"no topic", "", "magicbyte.dlq.topic", 3},
		{"a partition out of range", "4294967296", "magicbyte.dlq.partition", 4},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := letter("k", 0).Record(letters)
			r.Headers[tt.header].Value = []byte(tt.value)
			_, err := kgoserde.ParseDeadLetter(r)
			assert.ErrorContains(t, err, tt.hint)
		})
	}
}

func TestRedrivePutsEachLetterBackOnce(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 4)
	assert.Zero(t, must(k.redrive(kgoserde.RedriveConfig{})), "an empty topic")
	want := letter("a", 3)
	k.write(want.Record(letters))

	var listed []kgoserde.DeadLetter
	assert.Equal(t, 1, must(k.redrive(kgoserde.RedriveConfig{DryRun: true, OnLetter: func(d kgoserde.DeadLetter) { listed = append(listed, d) }})))
	assert.Equal(t, []kgoserde.DeadLetter{want}, listed)
	assert.Empty(t, k.read(topic))

	// A letter that arrives during the run is left for the next.
	assert.Equal(t, 1, must(k.redrive(kgoserde.RedriveConfig{OnLetter: func(kgoserde.DeadLetter) { k.write(letter("b", 3).Record(letters)) }})))
	back := k.read(topic)
	require.Len(t, back, 1)
	assert.Equal(t, []any{want.Key, want.Value, want.Headers, want.Partition, want.Timestamp},
		[]any{back[0].Key, back[0].Value, back[0].Headers, back[0].Partition, back[0].Timestamp})

	assert.Equal(t, 1, must(k.redrive(kgoserde.RedriveConfig{})))
	assert.Zero(t, must(k.redrive(kgoserde.RedriveConfig{})))
	assert.Equal(t, []string{"a", "b"}, keysOf(k.read(topic)))
}

func TestRedriveEndsAtATransactionMarker(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	cl := k.client(kgo.TransactionalID("letters"))
	for key, end := range map[string]kgo.TransactionEndTry{"kept": kgo.TryCommit, "aborted": kgo.TryAbort} {
		require.NoError(t, cl.BeginTransaction())
		require.NoError(t, cl.ProduceSync(t.Context(), letter(key, 0).Record(letters)).FirstErr())
		require.NoError(t, cl.EndTransaction(t.Context(), end))
	}
	assert.Equal(t, 1, must(k.redrive(kgoserde.RedriveConfig{})))
	assert.Equal(t, []string{"kept"}, keysOf(k.read(topic)))
}

func TestRedriveStopsAtAStrayRecord(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	k.write(letter("a", 0).Record(letters), &kgo.Record{Topic: letters, Value: []byte("stray")}, letter("b", 0).Record(letters))
	for _, want := range []int{1, 0} {
		n, err := k.redrive(kgoserde.RedriveConfig{})
		assert.Equal(t, want, n)
		require.ErrorContains(t, err, "offset 1: not a dead letter")
	}
	assert.Equal(t, []string{"a"}, keysOf(k.read(topic)))
}

func TestRedriveKeepsALetterThatItCouldNotWrite(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	k.write(letter("a", 0).Record(letters))
	fault := k.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: topic, Err: kerr.TopicAuthorizationFailed, Count: -1})
	_, err := k.redrive(kgoserde.RedriveConfig{})
	require.ErrorIs(t, err, kerr.TopicAuthorizationFailed)
	fault.Remove()
	assert.Equal(t, 1, must(k.redrive(kgoserde.RedriveConfig{})))
}

func TestRedriveRefuses(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	_, err := kgoserde.Redrive(t.Context(), kgoserde.RedriveConfig{Topic: letters}, kgo.SeedBrokers(k.ListenAddrs()...), kgo.ConsumerGroup(group))
	require.ErrorContains(t, err, "leave out the group")
	_, err = kgoserde.Redrive(t.Context(), kgoserde.RedriveConfig{Topic: "misspelt"}, kgo.SeedBrokers(k.ListenAddrs()...))
	require.ErrorIs(t, err, kerr.UnknownTopicOrPartition)
}
