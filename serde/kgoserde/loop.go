package kgoserde

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
)

// slabSize is how many records share one allocation for their keys and values.
const slabSize = 32

// A loop decodes and delivers on one goroutine, and never waits there for long.
// A record that needs the registry or a dead letter goes to a job.
type loop[K, V any] struct {
	poller
	codec     *Codec[K, V]
	groupSize int // the most records for one call of deliver
	deliver   func(records []Record[K, V], done *int) error

	ctx    context.Context
	noWait context.Context // already over, so decoding with it fails rather than blocks
	stop   context.CancelFunc

	partitions map[topicPartition]*partition[K, V] // those that have needed a job
	background sync.WaitGroup
	stalled    atomic.Int64

	slab   []fields[K, V]    // unused room for records
	reused []fields[K, V]    // under ReuseValues, the one slab
	group  []Record[K, V]    // the next records to deliver
	at     []kgo.EpochOffset // backs positions
}

// A partition is what the loop remembers of one from poll to poll.
type partition[K, V any] struct {
	job *job[K, V] // the latest
	run int        // records quarantined since the last decoded value
}

func newLoop[K, V any](ctx context.Context, cfg *consumeConfig, codec *Codec[K, V],
	groupSize int, deliver func([]Record[K, V], *int) error,
) *loop[K, V] {
	l := &loop[K, V]{
		poller: poller{consumeConfig: cfg, pace: pace{least: cfg.maxBatch, size: cfg.maxBatch}, keepControl: enabled(cfg.client, kgo.KeepControlRecords)},
		codec:  codec, groupSize: min(groupSize, cfg.maxBatch), deliver: deliver,
		partitions: map[topicPartition]*partition[K, V]{},
	}
	l.ctx, l.stop = context.WithCancel(ctx)
	var end context.CancelFunc
	l.noWait, end = context.WithCancel(ctx)
	end()
	return l
}

// run returns only between a poll and its AllowRebalance, so that close commits
// and rewinds partitions that are still this member's.
func (l *loop[K, V]) run() error {
	for {
		if err := l.poll(l.ctx); err != nil {
			return err
		}
		for i := range l.chunks {
			if err := l.process(&l.chunks[i]); err != nil {
				return err
			}
		}
		l.pace.end()
		l.rewind()
		l.client.AllowRebalance()
	}
}

// interrupted reports whether err says only that the caller's context ended.
func (l *loop[K, V]) interrupted(err error) bool {
	return l.ctx.Err() != nil && isAny(err, l.ctx.Err(), context.Cause(l.ctx))
}

func (l *loop[K, V]) close() error {
	defer l.background.Wait()
	defer l.client.AllowRebalance()
	l.stop()
	l.rewind()
	return l.commit(l.ctx)
}

// process works through c until it is done, its partition stalls or the poll is overdue.
func (l *loop[K, V]) process(c *chunk) error {
	defer l.mark(c)
	for len(c.records) > 0 && !l.pace.overdue() {
		if err := l.ctx.Err(); err != nil {
			return err
		}
		l.beginGroup(c)
		if l.fillGroup(c); len(l.group) == 0 {
			v, stalled := l.await(c)
			switch {
			case stalled:
				return nil
			case v.halt != nil:
				return c.stopped(v.halt)
			case v.record == nil:
				c.pass(1, l.positions(c, 1))
				continue
			}
			v.record.Raw = c.records[0]
			l.group = append(l.group, *v.record)
			l.fillGroup(c)
		}
		l.endRun(c.topicPartition)
		if err := l.deliverGroup(c); err != nil {
			return c.stopped(err)
		}
	}
	return nil
}

func (l *loop[K, V]) deliverGroup(c *chunk) error {
	at, done := l.positions(c, len(l.group)), 0
	defer func() { // also when the handler panics
		c.pass(done, at)
		l.pace.done += done
	}()
	return l.deliver(l.group, &done)
}

// positions returns what c.pass needs for up to n records.
func (l *loop[K, V]) positions(c *chunk, n int) []kgo.EpochOffset {
	at := l.at[:0]
	for _, r := range c.records[:min(n+1, len(c.records))] {
		at = append(at, positionOf(r))
	}
	l.at = at
	return at
}

func (l *loop[K, V]) beginGroup(c *chunk) {
	l.group = l.group[:0]
	if l.reuse {
		n := min(len(c.records), l.groupSize)
		l.reused = slices.Grow(l.reused[:0], n)[:n]
		l.slab = l.reused
	}
}

// fillGroup extends l.group with c's next records, as far as they decode with no wait.
func (l *loop[K, V]) fillGroup(c *chunk) {
	records := c.records[len(l.group):min(len(c.records), l.groupSize)]
	group, slab := l.group, l.slab
	for _, r := range records {
		if len(slab) == 0 {
			slab = make([]fields[K, V], slabSize)
		}
		room := &slab[0]
		slab = slab[1:]
		var decoded Record[K, V]
		if l.codec.decode(l.noWait, r, room, &decoded) != nil {
			break
		}
		group = append(group, decoded)
	}
	l.group, l.slab = group, slab
}

// endRun ends tp's run of quarantines if l.group holds a value. A tombstone
// says nothing about the registry or the reader.
func (l *loop[K, V]) endRun(tp topicPartition) {
	if p := l.partitions[tp]; p != nil && p.run > 0 {
		for _, r := range l.group {
			if r.Value != nil {
				p.run = 0
				return
			}
		}
	}
}

// await returns the verdict on c's next record, or stalls c's partition if
// that is slow to come. A stalled record is fetched again, and finds its verdict.
func (l *loop[K, V]) await(c *chunk) (v verdict[K, V], stalled bool) {
	p := l.partitions[c.topicPartition]
	if p == nil {
		p = new(partition[K, V])
		l.partitions[c.topicPartition] = p
	}
	offset := c.front.Offset
	for l.ctx.Err() == nil {
		if p.job != nil {
			if !l.waitFor(&p.job.progress) {
				l.stall(c.topicPartition, offset, &p.job.progress)
				return v, true
			}
			if v, ok := p.job.verdicts[offset]; ok {
				delete(p.job.verdicts, offset)
				if v.quarantined {
					p.run++
				}
				return v, false
			}
		}
		p.job = l.startJob(c.records, p.run)
	}
	return verdict[K, V]{halt: l.ctx.Err()}, false
}
