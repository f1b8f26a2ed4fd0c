package kgoserde_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

var (
	errHandler = errors.New("the database is down")

	// onlyLastCommit shows that it is shutdown that commits.
	onlyLastCommit = kgo.AutoCommitInterval(patience)
)

func (w *world) writeEvents(partition int32, ns ...int64) {
	var records []*kgo.Record
	for _, n := range ns {
		records = append(records, good(partition, w.v1, n))
	}
	w.write(records...)
}

func TestShutdownCommitsWhatWasHandled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	w.writeEvents(0, 0, 1, 2, 3, 4)
	cl := w.member(onlyLastCommit)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.NoError(t, kgoserde.Consume(ctx, cl, w.codec(), func(_ context.Context, r eventRecord) error {
		if r.Value.N == 2 {
			cancel()
		}
		return nil
	}))
	assert.EqualValues(t, 3, w.committed(0))
	w.consume(cl, w.codec()).expect(3, 4)
}

func TestAFailedHandlerLeavesItsRecord(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func() error{
		"error": func() error { return errHandler },
		"panic": func() error { panic(errHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1)
			w.writeEvents(0, 0, 1, 2, 3)
			cl := w.member(onlyLastCommit)
			run := func() {
				err := kgoserde.Consume(t.Context(), cl, w.codec(), func(_ context.Context, r eventRecord) error {
					*r.Raw = kgo.Record{Offset: 99} // as producing or recycling it would
					if r.Value.N == 2 {
						return fail()
					}
					return nil
				})
				require.ErrorIs(t, err, errHandler)
				requireStoppedAt(t, err, 0, 2)
			}
			if name == "panic" {
				require.Panics(t, run)
			} else {
				run()
			}
			assert.EqualValues(t, 2, w.committed(0))
			w.consume(cl, w.codec()).expect(2, 3)
		})
	}
}

func TestHaltLosesNoOtherPartition(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 4)
	for p := range int32(4) {
		w.writeEvents(p, int64(p))
	}
	cl, codec := w.member(), w.codec()
	w.registry.SetOutage(http.StatusUnauthorized)
	err := w.consume(cl, codec, toLetters).wait()
	require.ErrorIs(t, err, registryclient.ErrUnauthorized)
	assert.Empty(t, w.read(letters))

	w.registry.SetOutage(0)
	c := w.consume(cl, codec)
	w.eventually("handling all", func() bool { return c.got.len() == 4 })
	assert.ElementsMatch(t, []int64{0, 1, 2, 3}, c.got.all())
}

func TestBatches(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	w.writeEvents(0, 0, 1, 2, 3)
	w.write(bad(0, "poison"), good(0, w.v1, 5), good(0, w.v1, 6))
	var batches [][]eventRecord
	err := kgoserde.ConsumeBatches(t.Context(), w.member(), w.codec(), func(_ context.Context, batch []eventRecord) error {
		if batch[len(batch)-1].Value.N == 6 {
			return errHandler
		}
		batches = append(batches, batch)
		return nil
	}, toLetters, kgoserde.MaxBatch(4))

	var kept []int64
	for _, batch := range batches {
		assert.NotEmpty(t, batch)
		for _, r := range batch {
			kept = append(kept, r.Value.N)
		}
	}
	assert.Len(t, batches, 1, "a cold schema does not split a batch")
	assert.Equal(t, []int64{0, 1, 2, 3}, kept)
	requireStoppedAt(t, err, 0, 5)
	assert.EqualValues(t, 5, w.committed(0))
}

func TestValuesMayBeKeptUnlessReused(t *testing.T) {
	t.Parallel()
	for distinct, option := range map[int]kgoserde.ConsumeOption{6: toLetters, 2: kgoserde.ReuseValues()} {
		w := newWorld(t, 1)
		w.writeEvents(0, 0, 1, 2, 3, 4, 5)
		var got []int64
		pointers := map[*event]bool{}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		require.NoError(t, kgoserde.Consume(ctx, w.member(), w.warmCodec(), func(_ context.Context, r eventRecord) error {
			pointers[r.Value] = true
			if got = append(got, r.Value.N); len(got) == 6 {
				cancel()
			}
			return nil
		}, option, kgoserde.MaxBatch(2)))
		cancel()
		assert.Equal(t, []int64{0, 1, 2, 3, 4, 5}, got)
		assert.Len(t, pointers, distinct)
	}
}

type pollCounter struct{ polls int }

func (c *pollCounter) OnPollStart(context.Context) { c.polls++ }

func TestAHandlerThatSlowsDownGivesBackItsPoll(t *testing.T) {
	t.Parallel()
	const total, slow, batch = 4000, 2000, 10
	w := newWorld(t, 1)
	want := make([]int64, total)
	for n := range want {
		want[n] = int64(n)
	}
	w.writeEvents(0, want...)
	var counter pollCounter
	var got []int64
	var pollOf []int
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, kgoserde.Consume(ctx, w.member(kgo.WithHooks(&counter)), w.warmCodec(), func(_ context.Context, r eventRecord) error {
		got, pollOf = append(got, r.Value.N), append(pollOf, counter.polls)
		switch r.Value.N {
		case slow:
			time.Sleep(1100 * time.Millisecond)
		case total - 1:
			cancel()
		}
		return nil
	}, kgoserde.MaxBatch(batch)))
	require.Equal(t, want, got)
	assert.Greater(t, pollOf[slow+2*batch], pollOf[slow], "a rebalance had its chance")
}

func TestOffsetGaps(t *testing.T) {
	t.Parallel()
	for name, opts := range map[string][]kgo.Opt{"markers hidden": nil, "markers kept": {kgo.KeepControlRecords()}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1)
			v2 := w.register(2)
			producer := w.client(kgo.TransactionalID("t"))
			transact := func(end kgo.TransactionEndTry, records ...*kgo.Record) {
				require.NoError(t, producer.BeginTransaction())
				require.NoError(t, producer.ProduceSync(t.Context(), records...).FirstErr())
				require.NoError(t, producer.EndTransaction(t.Context(), end))
			}
			transact(kgo.TryCommit, good(0, w.v1, 0))
			transact(kgo.TryAbort, good(0, w.v1, 2), bad(0, "aborted"))
			transact(kgo.TryCommit, good(0, v2, 5), bad(0, "poison"))
			transact(kgo.TryCommit, &kgo.Record{Topic: topic, Key: []byte("gone")})

			release := w.hang(v2)
			c := w.consume(w.member(append(opts, kgo.FetchIsolationLevel(kgo.ReadCommitted()))...), w.codec(), toLetters)
			c.expectStall(0, 5)
			release()
			c.expect(0, 5, -1)
			c.stop()
			assert.EqualValues(t, 9, w.committed(0))
			assert.Equal(t, []string{"poison"}, keysOf(w.read(letters)))
		})
	}
}

func TestCommitFailures(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name      string
		fault     kfake.Fault
		want      error
		committed int64
	}{
		{"passing", kfake.Fault{Err: kerr.RebalanceInProgress, Count: 2}, nil, 2},
		{"lasting", kfake.Fault{Err: kerr.GroupAuthorizationFailed, Count: -1}, kerr.GroupAuthorizationFailed, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t, 1)
			w.writeEvents(0, 0, 1)
			tt.fault.Keys = []kmsg.Key{kmsg.OffsetCommit}
			w.Fault(tt.fault)
			c := w.consume(w.member(onlyLastCommit), w.codec())
			c.expect(0, 1)
			c.cancel()
			require.ErrorIs(t, c.wait(), tt.want)
			assert.Equal(t, tt.committed, w.committed(0))
		})
	}
}

func TestConsumeWithNoGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	w.writeEvents(0, 0, 1)
	release := w.hang(w.v1)
	c := w.consume(w.client(kgo.ConsumeTopics(topic)), w.codec())
	c.expectStall(0, 0)
	release()
	c.expect(0, 1)
	c.stop()
}
