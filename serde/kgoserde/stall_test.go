package kgoserde_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

// warmCodec returns a codec that has version 1 cached.
func (w *world) warmCodec(ids ...int32) *eventCodec {
	codec := w.codec()
	for _, id := range append(ids, w.v1) {
		must(codec.Decode(w.t.Context(), good(0, id, 0)))
	}
	return codec
}

func (c *consumer) expectStallOver(partition int32) {
	c.w.t.Helper()
	c.w.eventually("the stall's end", func() bool {
		return c.stalls.has(func(s kgoserde.Stall) bool { return s.Partition == partition && s.Err == nil })
	})
}

func TestOutagePausesOnlyTheColdPartition(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2)
	v2, codec := w.register(2), w.warmCodec()
	w.write(good(0, w.v1, 0), good(0, v2, 1), good(0, w.v1, 2))
	w.registry.SetOutage(http.StatusServiceUnavailable)
	c := w.consume(w.member(), codec, toLetters)
	c.expectStall(0, 1)
	w.eventually("reporting the cause", func() bool {
		return c.stalls.has(func(s kgoserde.Stall) bool { return errors.Is(s.Err, registryclient.ErrUnavailable) })
	})

	heartbeats := w.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Observe: true, Count: -1})
	require.NoError(t, heartbeats.Wait(t.Context(), 3))
	w.writeEvents(1, 10)
	c.expect(0, 10)
	w.eventually("committing up to the stall", func() bool { return w.committed(0) == 1 && w.committed(1) == 1 })

	w.registry.SetOutage(0)
	c.expect(0, 10, 1, 2)
	c.expectStallOver(0)
	assert.Empty(t, w.read(letters))
}

func TestRebalanceDuringAHungRequest(t *testing.T) {
	t.Parallel()
	for name, protocol := range protocols {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, 2)
			v2 := w.register(2)
			cold, warm := w.warmCodec(), w.warmCodec(v2)
			w.write(good(0, v2, 0), good(1, v2, 10))
			release := w.hang(v2)
			first := w.consume(w.member(protocol), cold)
			first.expectStall(0, 0)
			first.expectStall(1, 0)

			// A member that has the schema takes one partition, handles its record, and leaves.
			visitor := w.member(protocol)
			second := w.consume(visitor, warm)
			w.eventually("the second member's turn", func() bool { return second.got.len() > 0 })
			second.stop()
			visitor.Close()
			taken := second.got.all()[0]

			// That partition is back, past the record, and flows though the request still hangs.
			w.writeEvents(int32(taken/10), 20)
			first.expect(20)
			release()
			first.expect(20, 10-taken)
		})
	}
}

func TestPartitionLostDuringAStall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	v2 := w.register(2)
	w.write(good(0, w.v1, 0), good(0, v2, 1), good(0, w.v1, 2))
	release := w.hang(v2)
	lost := make(chan struct{}, 1)
	c := w.consume(w.member(kgo.OnPartitionsLost(func(context.Context, *kgo.Client, map[string][]int32) { lost <- struct{}{} })), w.codec())
	c.expectStall(0, 1)
	w.eventually("committing up to the stall", func() bool { return w.committed(0) == 1 })
	w.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Err: kerr.IllegalGeneration})
	<-lost
	release()
	c.expect(0, 1, 2)
}

func TestStopDuringAStall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	v2 := w.register(2)
	w.write(good(0, w.v1, 0), good(0, v2, 1))
	release := w.hang(v2)
	cl := w.member(onlyLastCommit)
	c := w.consume(cl, w.codec())
	c.expectStall(0, 1)
	c.stop()
	assert.EqualValues(t, 1, w.committed(0))
	assert.Empty(t, cl.PauseFetchPartitions(nil), "nothing is left paused")
	release()
	w.consume(cl, w.codec()).expect(1)
}

func TestStalledRecordCompactedAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	require.NoError(t, w.DeleteTopic(topic))
	require.NoError(t, w.CreateTopic(topic, 1, map[string]string{"cleanup.policy": "compact"}))
	v2 := w.register(2)
	newer := good(0, w.v1, 3)
	newer.Key = []byte("1")
	for _, r := range []*kgo.Record{good(0, w.v1, 0), good(0, v2, 1), good(0, w.v1, 2), newer, good(0, w.v1, 4)} {
		w.write(r)
	}
	release := w.hang(v2)
	c := w.consume(w.member(), w.codec())
	c.expectStall(0, 1)
	w.Compact()
	release()
	c.expect(0, 2, 3, 4)
}
