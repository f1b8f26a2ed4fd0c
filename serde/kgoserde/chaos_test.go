package kgoserde_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

var chaosSeed = flag.Uint64("seed", 1, "TestChaos's seed")

var protocols = map[string]kgo.Opt{
	"cooperative": kgo.Balancers(kgo.CooperativeStickyBalancer()),
	"eager":       kgo.Balancers(kgo.RangeBalancer()),
	"server-side": kgo.ServerSideBalancer(),
}

const (
	chaosPartitions = 6
	chaosRounds     = 10
	chaosRecords    = 20_000
)

// TestChaos runs a group through rounds of trouble. In each, records of a new
// schema version arrive while the registry or the dead-letter topic is failing,
// and once a member has stalled, members stop, join or lose their partitions.
func TestChaos(t *testing.T) {
	for name, protocol := range protocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Logf("-seed=%d", *chaosSeed)
			c := &chaos{world: newWorld(t, chaosPartitions), protocol: protocol, rand: rand.New(rand.NewPCG(*chaosSeed, uint64(len(name))))}
			c.ids = []int32{c.v1}
			c.join()
			c.join()
			for round := range chaosRounds {
				c.round(round)
			}
			c.eventually("committing everything", c.drained)
			for len(c.members) > 0 {
				c.leave(0)
			}
			c.verify(t)
		})
	}
}

type chaos struct {
	*world
	protocol kgo.Opt
	rand     *rand.Rand
	ids      []int32
	members  []*chaosMember
	joined   int

	mu       sync.Mutex
	streams  [chaosPartitions]stream
	faults   []string // what the handlers saw go wrong
	repeated int
}

// A stream is one partition's records, by offset, and how far handling has come.
type stream struct {
	records []*kgo.Record
	poison  map[int64]bool
	next    int64 // every good record before this offset has been handled
}

type chaosMember struct {
	leave   func() error
	stalled sync.Map // partition -> nothing
}

func (c *chaos) round(round int) {
	c.ids = append(c.ids, c.register(round+2))
	mend := c.trouble(round)
	c.produce(chaosRecords / chaosRounds)
	stalled := -1
	c.eventually("a stall", func() bool {
		for i, m := range c.members {
			for range m.stalled.Range {
				stalled = i
			}
		}
		return stalled >= 0
	})
	switch c.rand.IntN(4) {
	case 0:
		c.join()
	case 1: // the broker forgets a member
		c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Err: kerr.IllegalGeneration}, kfake.Fault{Keys: []kmsg.Key{kmsg.ConsumerGroupHeartbeat}, Err: kerr.FencedMemberEpoch})
	default:
		c.join()
		c.leave(stalled)
	}
	c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.RebalanceInProgress})
	time.Sleep(time.Duration(c.rand.IntN(300)) * time.Millisecond)
	mend()
	if len(c.members) > 3 {
		c.leave(c.rand.IntN(len(c.members)))
	}
	if c.rand.IntN(2) == 0 {
		c.eventually("catching up", c.drained)
	}
}

func (c *chaos) trouble(round int) (mend func()) {
	switch round % 4 {
	case 0:
		c.registry.SetOutage(http.StatusServiceUnavailable)
		return func() { c.registry.SetOutage(0) }
	case 1:
		return c.failLetters(kerr.NotEnoughReplicas, -1).Remove
	case 2:
		return c.hang(c.ids[len(c.ids)-1])
	default:
		return c.failLetters(kerr.UnknownServerError, -1).Remove
	}
}

// produce writes n records, one in each hundred of them poison.
func (c *chaos) produce(n int) {
	records := make([]*kgo.Record, n)
	c.mu.Lock()
	var poisonAt int
	for i := range records {
		if i%100 == 0 {
			poisonAt = i + c.rand.IntN(100)
		}
		partition := c.rand.Int32N(chaosPartitions)
		s := &c.streams[partition]
		offset := int64(len(s.records))
		r := good(partition, c.ids[c.rand.IntN(len(c.ids))], eventAt(partition, offset))
		if i == poisonAt {
			c.spoil(r)
			if s.poison == nil {
				s.poison = map[int64]bool{}
			}
			s.poison[offset] = true
		}
		records[i], s.records = r, append(s.records, r)
	}
	c.mu.Unlock()
	c.write(records...)
}

func eventAt(partition int32, offset int64) int64 { return offset*chaosPartitions + int64(partition) }

func (c *chaos) spoil(r *kgo.Record) {
	r.Headers = []kgo.RecordHeader{{Key: "trace", Value: fmt.Append(nil, c.rand.Uint64())}}
	switch c.rand.IntN(6) {
	case 0:
		r.Value = fmt.Appendf(nil, `{"n":%d}`, c.rand.Int())
	case 1:
		r.Value = r.Value[:c.rand.IntN(len(r.Value))]
	case 2:
		r.Value = append(r.Value, byte(c.rand.Int()))
	case 3:
		r.Value = framed(999, c.rand.Int64())
	case 4:
		r.Key = nil
	default:
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: wire.ValueHeader, Value: []byte{9}})
	}
}

func (c *chaos) join() {
	m := new(chaosMember)
	cl, codec := c.member(c.protocol), c.codec()
	opts := []kgoserde.ConsumeOption{toLetters, kgoserde.MaxBatch(1 + c.rand.IntN(500)), kgoserde.OnStall(func(s kgoserde.Stall) {
		if s.Err != nil {
			m.stalled.Store(s.Partition, nil)
		} else {
			m.stalled.Delete(s.Partition)
		}
	})}
	if c.rand.IntN(2) == 0 {
		opts = append(opts, kgoserde.ReuseValues())
	}
	ctx, cancel := context.WithCancel(c.t.Context())
	result := make(chan error, 1)
	c.joined++
	go func(batches bool) {
		if batches {
			result <- kgoserde.ConsumeBatches(ctx, cl, codec, c.handle, opts...)
		} else {
			result <- kgoserde.Consume(ctx, cl, codec, func(ctx context.Context, r eventRecord) error { return c.handle(ctx, []eventRecord{r}) }, opts...)
		}
	}(c.joined%2 == 0)
	m.leave = func() error {
		defer cl.Close()
		cancel()
		return <-result
	}
	c.members = append(c.members, m)
}

func (c *chaos) leave(i int) {
	if err := c.members[i].leave(); err != nil { // a member that was just forgotten cannot commit
		require.ErrorContains(c.t, err, "the last commit failed")
		require.NotContains(c.t, err.Error(), "stopped at")
	}
	c.members = append(c.members[:i], c.members[i+1:]...)
}

// handle notes any record that is wrong, or comes before an earlier good one has been handled.
func (c *chaos) handle(_ context.Context, records []eventRecord) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range records {
		partition, offset := r.Raw.Partition, r.Raw.Offset
		s := &c.streams[partition]
		s.passPoison()
		switch {
		case s.poison[offset] || r.Value.N != eventAt(partition, offset) || *r.Key != fmt.Sprint(r.Value.N):
			c.faults = append(c.faults, fmt.Sprintf("partition %d: offset %d is wrong", partition, offset))
		case offset > s.next:
			c.faults = append(c.faults, fmt.Sprintf("partition %d: offset %d came before %d", partition, offset, s.next))
		case offset < s.next:
			c.repeated++
		}
		s.next = max(s.next, offset+1)
	}
	return nil
}

func (s *stream) passPoison() {
	for s.poison[s.next] {
		s.next++
	}
}

func (c *chaos) drained() bool {
	for p := range int32(chaosPartitions) {
		if c.committed(p) != int64(len(c.streams[p].records)) {
			return false
		}
	}
	return true
}

func (c *chaos) verify(t *testing.T) {
	require.Empty(t, c.faults)
	written := c.read(letters)
	lettered := map[[2]int64]bool{}
	for _, r := range written {
		d := must(kgoserde.ParseDeadLetter(r))
		s := &c.streams[d.Partition]
		require.True(t, s.poison[d.Offset], "a good record was dead-lettered: %s", d.Reason)
		original := s.records[d.Offset]
		require.Equal(t, []any{topic, original.Key, original.Value, original.Headers}, []any{d.Topic, d.Key, d.Value, d.Headers})
		lettered[[2]int64{int64(d.Partition), d.Offset}] = true
	}
	assert.Len(t, lettered, chaosRecords/100)
	for p := range c.streams {
		s := &c.streams[p]
		s.passPoison()
		assert.EqualValues(t, len(s.records), s.next, "handled in partition %d", p)
	}
	t.Logf("%d members; %d records handled again; %d letters written again", c.joined, c.repeated, len(written)-len(lettered))
}
