package kgoserde

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// maxPatience is how long the loop waits for a job before it goes on with
	// other partitions. A healthy registry or broker answers sooner, which
	// spares a pause and a second fetch.
	maxPatience = 250 * time.Millisecond
	stallCheck  = 250 * time.Millisecond
	stallRepeat = 30 * time.Second
)

var (
	errAwaitingRegistry = errors.New("the schema registry has not answered yet")
	errAwaitingLetter   = errors.New("the dead letter has not been acknowledged yet")
)

// A Stall reports a partition that is paused at a record, waiting for the
// registry or for a dead letter to be stored.
type Stall struct {
	_         struct{}
	Topic     string
	Partition int32
	Offset    int64
	Since     time.Time
	// Err is the latest cause. It is nil when the stall is over: the wait has
	// ended, the partition has gone to another member, or the loop has stopped.
	Err error
}

// progress is what can be seen of a job while it runs.
type progress struct {
	since  time.Time
	done   chan struct{}
	cancel context.CancelFunc
	cause  atomic.Pointer[error]
}

func (p *progress) init(cancel context.CancelFunc) {
	p.since, p.done, p.cancel = time.Now(), make(chan struct{}), cancel
	p.setCause(errAwaitingRegistry)
}

func (p *progress) setCause(err error) { p.cause.Store(&err) }

func (p *progress) finishesWithin(d time.Duration) bool {
	select {
	case <-p.done: // wins even when there is no time left
		return true
	default:
	}
	select {
	case <-p.done:
		return true
	case <-time.After(d):
		return false
	}
}

// waitFor reports whether job finishes while the loop can afford to wait. Its
// patience shrinks as stalls grow, since during an outage waiting is in vain.
func (l *loop[K, V]) waitFor(job *progress) bool {
	defer func(start time.Time) { l.pace.waited += time.Since(start) }(time.Now())
	return job.finishesWithin(min(maxPatience/time.Duration(1+l.stalled.Load()), maxWaitPerPoll-l.pace.waited))
}

// stall pauses tp until its job is done.
func (l *loop[K, V]) stall(tp topicPartition, offset int64, job *progress) {
	l.client.PauseFetchPartitions(tp.asMap())
	l.stalled.Add(1)
	l.background.Go(func() {
		s := Stall{Topic: tp.topic, Partition: tp.partition, Offset: offset, Since: job.since}
		l.watch(s, job)
		l.report(s) // first, so that it cannot follow the report of a later stall
		l.stalled.Add(-1)
		l.client.ResumeFetchPartitions(tp.asMap())
	})
}

// watch reports s until job is done, and ends job if a rebalance makes it moot.
func (c *consumeConfig) watch(s Stall, job *progress) {
	var reported time.Time
	for {
		cause := *job.cause.Load()
		if s.Err == nil || s.Err.Error() != cause.Error() || time.Since(reported) >= stallRepeat {
			s.Err, reported = cause, time.Now()
			c.report(s)
		}
		if job.finishesWithin(stallCheck) {
			return
		}
		if c.moot(s) {
			job.cancel()
		}
	}
}

// moot reports whether s's partition has left this member, or come back at
// another record. A wrong yes costs a fetch, and the partition stalls again.
func (c *consumeConfig) moot(s Stall) bool {
	if !given(c.client, kgo.ConsumerGroup) {
		return false
	}
	_, uncommitted := c.client.UncommittedOffsets()[s.Topic][s.Partition]
	at, committed := c.client.CommittedOffsets()[s.Topic][s.Partition]
	return !uncommitted && (!committed || at.Offset != s.Offset)
}

func (c *consumeConfig) report(s Stall) {
	log := c.logger.With("topic", s.Topic, "partition", s.Partition, "offset", s.Offset, "for", time.Since(s.Since).Round(time.Millisecond))
	if s.Err != nil {
		log.Warn("kgoserde: partition stalled", "err", s.Err)
	} else {
		log.Info("kgoserde: stall over")
	}
	c.callbacks.Lock()
	defer c.callbacks.Unlock()
	c.onStall(s)
}
