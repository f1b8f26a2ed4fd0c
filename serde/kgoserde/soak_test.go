package kgoserde_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

const (
	soakPartitions = 3
	soakRound      = 3000 // records
	soakWarmUp     = 3    // rounds
)

// TestSoak keeps one producer and one consumer running through registry faults,
// new versions and poison. It lasts as long as $MAGICBYTE_SOAK says, such as 5m.
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("MAGICBYTE_SOAK"), "0s"))
	require.NoError(t, err)
	s := &soak{world: newWorld(t, soakPartitions)}
	s.admin = s.registryClient()
	s.producer = kgoserde.NewProducer(s.writer, s.codec(serde.UseLatest()))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	result := make(chan error, 1)
	go func() { result <- kgoserde.Consume(ctx, s.member(), s.codec(), s.handle, toLetters) }()

	var first, most footprint
	for end := time.Now().Add(length); s.rounds < 2*soakWarmUp || time.Now().Before(end); s.rounds++ {
		s.round()
		now := measureFootprint()
		if s.rounds == soakWarmUp {
			first, most = now, now
		}
		most = footprint{max(most.heap, now.heap), max(most.goroutines, now.goroutines)}
	}
	stop()
	require.NoError(t, <-result)

	t.Logf("%d records in %d rounds; heap %d KiB after the warm-up and %d at most; goroutines %d and %d",
		s.handled.Load(), s.rounds, first.heap>>10, most.heap>>10, first.goroutines, most.goroutines)
	assert.Equal(t, s.sent, s.handled.Load())
	assert.Equal(t, int64(s.rounds), s.PartitionInfos(letters)[0].HighWatermark, "one dead letter for each round")
	assert.Less(t, most.heap, first.heap+4<<20)
	assert.Less(t, most.goroutines, first.goroutines+30)
}

type footprint struct {
	heap       uint64
	goroutines int
}

func measureFootprint() footprint {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return footprint{stats.HeapAlloc, runtime.NumGoroutine()}
}

type soak struct {
	*world
	producer *kgoserde.Producer[string, event]
	admin    *registryclient.Client
	rounds   int
	sent     int64
	handled  atomic.Int64
	seen     [soakPartitions]int64 // how many of each partition's records
}

// handle fails on any record that is lost, repeated or out of order.
func (s *soak) handle(_ context.Context, r eventRecord) error {
	p := r.Raw.Partition
	if want := s.seen[p]*soakPartitions + int64(p); r.Value.N != want {
		return fmt.Errorf("got event %d, want %d", r.Value.N, want)
	}
	s.seen[p]++
	s.handled.Add(1)
	return nil
}

// round sends records from the producer, and one of a version that may be new to
// the consumer, while the registry is failing.
func (s *soak) round() {
	ctx := s.t.Context()
	next := func() (partition int32, n int64) {
		s.sent++
		return int32((s.sent - 1) % soakPartitions), s.sent - 1
	}
	produce := func() {
		for range soakRound / 2 {
			partition, n := next()
			promise := func(_ *kgo.Record, err error) { assert.NoError(s.t, err) }
			require.NoError(s.t, s.producer.Produce(ctx, &kgo.Record{Topic: topic, Partition: partition}, new("key"), &event{n}, promise))
		}
	}
	produce()
	// Every cache keeps a version, so they thin out, lest they hide a leak.
	version := min(s.rounds, 10+s.rounds/25)
	text := strings.Replace(eventSchema(1), "{", fmt.Sprintf(`{"doc":"version %d",`, version), 1)
	id := must(s.admin.Register(ctx, topic+"-value", registryclient.Schema{Text: text}))

	if s.rounds%3 == 0 {
		s.registry.SetLatency(400 * time.Millisecond)
	} else {
		s.registry.SetOutage([]int{http.StatusServiceUnavailable, http.StatusNotFound}[s.rounds%2])
	}
	partition, n := next()
	s.write(good(partition, id, n), bad(partition, "poison"))
	produce()
	time.Sleep(300 * time.Millisecond)
	s.registry.SetOutage(0)
	s.registry.SetLatency(0)

	s.eventually("handling every record", func() bool { return s.handled.Load() == s.sent })
	// The broker is in this process, so its log would count as growth.
	admin := kadm.NewClient(s.writer)
	require.NoError(s.t, must(admin.DeleteRecords(ctx, must(admin.ListEndOffsets(ctx, topic)).Offsets())).Error())
}
