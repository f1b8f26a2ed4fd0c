package kgoserde_test

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

const (
	topic   = "events"
	letters = "events.dead"
	group   = "readers"

	// patience is how long a test waits for what must happen.
	patience = 60 * time.Second
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

// kafka is a cluster with topic and letters, and a client that produces to the
// partition that a record names.
type kafka struct {
	*kfake.Cluster
	t      testing.TB
	writer *kgo.Client
}

func newKafka(t testing.TB, partitions int32) *kafka {
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(2), kfake.SeedTopics(partitions, topic), kfake.SeedTopics(1, letters),
		kfake.BrokerConfigs(map[string]string{"group.consumer.heartbeat.interval.ms": "100"}),
	)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	k := &kafka{Cluster: cluster, t: t}
	k.writer = k.client(kgo.RecordPartitioner(kgo.ManualPartitioner()))
	return k
}

func (k *kafka) client(opts ...kgo.Opt) *kgo.Client {
	cl, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(k.ListenAddrs()...),
		kgo.FetchMaxWait(20 * time.Millisecond),
		kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 10 * time.Millisecond }),
	}, opts...)...)
	require.NoError(k.t, err)
	k.t.Cleanup(func() {
		if cl.Context().Err() == nil { // a second Close can leak a goroutine
			cl.Close()
		}
	})
	return cl
}

func (k *kafka) member(opts ...kgo.Opt) *kgo.Client {
	return k.client(append([]kgo.Opt{
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll(),
		kgo.HeartbeatInterval(100 * time.Millisecond), kgo.AutoCommitInterval(100 * time.Millisecond),
	}, opts...)...)
}

func (k *kafka) write(records ...*kgo.Record) {
	require.NoError(k.t, k.writer.ProduceSync(k.t.Context(), records...).FirstErr())
}

// read returns all that a topic holds now, outside aborted transactions.
func (k *kafka) read(topic string) (records []*kgo.Record) {
	ctx, cancel := context.WithTimeout(k.t.Context(), patience)
	defer cancel()
	cl := k.client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	defer cl.Close()
	left := map[int32]int64{}
	for _, p := range k.PartitionInfos(topic) {
		if p.HighWatermark > 0 {
			left[p.Partition] = p.HighWatermark
		}
	}
	for len(left) > 0 {
		fetches := cl.PollFetches(ctx)
		require.NoError(k.t, fetches.Err())
		for r := range fetches.RecordsAll() {
			if !r.Attrs.IsControl() {
				records = append(records, r)
			}
			if r.Offset+1 >= left[r.Partition] {
				delete(left, r.Partition)
			}
		}
	}
	return records
}

// committed returns the group's offset for a partition of topic; 0 if it has none.
func (k *kafka) committed(partition int32) int64 {
	offsets, _ := kadm.NewClient(k.writer).FetchOffsets(k.t.Context(), group) // fails until the group exists
	return offsets[topic][partition].At
}

func (k *kafka) eventually(what string, holds func() bool) {
	k.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		require.True(k.t, time.Now().Before(deadline), "never happened: %s", what)
	}
}

// A log collects values from any goroutine.
type log[T any] struct {
	mu    sync.Mutex
	items []T
}

func (l *log[T]) add(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}

func (l *log[T]) all() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.items)
}

func (l *log[T]) len() int { return len(l.all()) }

func (l *log[T]) has(match func(T) bool) bool { return slices.ContainsFunc(l.all(), match) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func plainCodec(opts ...kgoserde.CodecOption) *kgoserde.Codec[string, []byte] {
	return must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Bytes(), opts...))
}

func keysOf(records []*kgo.Record) (keys []string) {
	for _, r := range records {
		keys = append(keys, string(r.Key))
	}
	return keys
}
