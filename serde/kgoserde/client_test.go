package kgoserde_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

type plainRecord = kgoserde.Record[string, []byte]

func ignore(context.Context, plainRecord) error { return nil }

func TestConsumeRefusesUnsafeSetUps(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	inGroup := func(opts ...kgo.Opt) *kgo.Client { return k.client(append(opts, kgo.ConsumerGroup(group))...) }
	direct := func(opts ...kgo.Opt) *kgo.Client { return k.client(append(opts, kgo.ConsumeTopics(topic))...) }
	toLetters := kgoserde.DeadLetterTopic(letters)
	for _, tt := range []struct {
		name   string
		client *kgo.Client
		option kgoserde.ConsumeOption
		hint   string
	}{
		{"default autocommit", inGroup(kgo.BlockRebalanceOnPoll()), toLetters, "AutoCommitMarks"},
		{"greedy autocommit", inGroup(kgo.BlockRebalanceOnPoll(), kgo.GreedyAutoCommit()), toLetters, "AutoCommitMarks"},
		{"rebalances at any time", inGroup(kgo.AutoCommitMarks()), toLetters, "BlockRebalanceOnPoll"},
		{"transactional", inGroup(kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll(), kgo.TransactionalID("t")), kgoserde.MaxBatch(1), "GroupTransactSession"},
		{"share group", k.client(kgo.ShareGroup("s")), toLetters, "share group"},
		{"letters not acknowledged", direct(kgo.RequiredAcks(kgo.NoAck()), kgo.DisableIdempotentWrite()), toLetters, "NoAck"},
		{"letters redirected", direct(kgo.DefaultProduceTopic("x"), kgo.DefaultProduceTopicAlways()), toLetters, "wrong topic"},
		{"letters never flushed", direct(kgo.ManualFlushing()), toLetters, "ManualFlushing"},
		{"letters consumed", direct(), kgoserde.DeadLetterTopic(topic), "its own dead-letter topic"},
		{"no letter topic", direct(), kgoserde.DeadLetterTopic(""), "empty"},
		{"nil policy", direct(), kgoserde.WithPolicy(nil), "nil"},
		{"no records a batch", direct(), kgoserde.MaxBatch(0), "at least 1"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			assert.ErrorContains(t, kgoserde.Consume(t.Context(), tt.client, plainCodec(), ignore, tt.option), tt.hint)
		})
	}
}

func TestConsumeRefusesASecondLoop(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	k.write(&kgo.Record{Topic: topic, Key: []byte("k")})
	cl := k.member()
	err := kgoserde.Consume(t.Context(), cl, plainCodec(), func(ctx context.Context, _ plainRecord) error {
		return kgoserde.Consume(ctx, cl, plainCodec(), ignore)
	})
	assert.ErrorContains(t, err, "another loop")
}

func TestConsumeReturnsLastingFetchErrors(t *testing.T) {
	t.Parallel()
	for key, refusal := range map[kmsg.Key]*kerr.Error{kmsg.Fetch: kerr.TopicAuthorizationFailed, kmsg.JoinGroup: kerr.GroupAuthorizationFailed} {
		k := newKafka(t, 1)
		k.Fault(kfake.Fault{Keys: []kmsg.Key{key}, Err: refusal, Count: -1})
		require.ErrorIs(t, kgoserde.Consume(t.Context(), k.member(), plainCodec(), ignore), refusal)
	}
}

func TestConsumeEndsWhenTheClientCloses(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	k.write(&kgo.Record{Topic: topic, Key: []byte("k")})
	cl := k.member()
	err := kgoserde.Consume(t.Context(), cl, plainCodec(), func(context.Context, plainRecord) error {
		go cl.Close()
		return nil
	})
	require.ErrorIs(t, err, kgo.ErrClientClosed)
	assert.EqualValues(t, 1, k.committed(0))
}
