package kgoserde

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// commitTimeout bounds the commit that is made on the way out.
const commitTimeout = 10 * time.Second

type topicPartition struct {
	topic     string
	partition int32
}

func (tp topicPartition) asMap() map[string][]int32 {
	return map[string][]int32{tp.topic: {tp.partition}}
}

// A chunk is what is left of the records that one poll gave for one partition.
// Its positions are copies, since a handler may change or recycle a record.
type chunk struct {
	topicPartition
	records []*kgo.Record
	front   kgo.EpochOffset // of records[0]
	passed  kgo.EpochOffset // just past the last record that is done; zero if none is
}

func positionOf(r *kgo.Record) kgo.EpochOffset {
	return kgo.EpochOffset{Epoch: r.LeaderEpoch, Offset: r.Offset}
}

// pass drops c's first n records as done. at holds their positions, and the next one's if there is one.
func (c *chunk) pass(n int, at []kgo.EpochOffset) {
	if n == 0 {
		return
	}
	c.passed = kgo.EpochOffset{Epoch: at[n-1].Epoch, Offset: at[n-1].Offset + 1}
	if c.records = c.records[n:]; len(c.records) > 0 {
		c.front = at[n]
	}
}

func (c *chunk) stopped(err error) error {
	return &RecordError{Topic: c.topic, Partition: c.partition, Offset: c.front.Offset, Err: err}
}

// A poller takes records from the client and gives back those that were not
// handled. No record is held from one poll to the next, so the client's
// position is always right, whatever a rebalance does.
type poller struct {
	*consumeConfig
	chunks      []chunk
	pace        pace
	keepControl bool
}

// poll fills p.chunks. Rebalances wait from here until AllowRebalance.
func (p *poller) poll(ctx context.Context) error {
	fetches := p.client.PollRecords(ctx, p.pace.size)
	p.pace.begin()
	fetches.EachPartition(p.add)
	for _, e := range fetches.Errors() {
		if ctx.Err() != nil && errors.Is(e.Err, ctx.Err()) {
			return e.Err
		}
		if err := fetchFailure(e); err != nil {
			return err
		}
		p.logger.Warn("kgoserde: fetch error; the client goes on", "topic", e.Topic, "partition", e.Partition, "err", e.Err)
	}
	return nil
}

func (p *poller) add(part kgo.FetchTopicPartition) {
	if p.keepControl {
		part.Records = slices.DeleteFunc(part.Records, func(r *kgo.Record) bool { return r.Attrs.IsControl() })
	}
	if len(part.Records) > 0 {
		p.chunks = append(p.chunks, chunk{topicPartition: topicPartition{part.Topic, part.Partition}, records: part.Records, front: positionOf(part.Records[0])})
	}
}

type offsets map[string]map[int32]kgo.EpochOffset

func (o offsets) set(tp topicPartition, at kgo.EpochOffset) {
	if o[tp.topic] == nil {
		o[tp.topic] = map[int32]kgo.EpochOffset{}
	}
	o[tp.topic][tp.partition] = at
}

// mark lets the client commit what is done of c.
func (p *poller) mark(c *chunk) {
	if c.passed.Offset > 0 {
		p.client.MarkCommitOffsets(offsets{c.topic: {c.partition: c.passed}})
	}
}

// rewind ends a poll: the client will fetch again whatever is not done.
func (p *poller) rewind() {
	back := offsets{}
	for _, c := range p.chunks {
		if len(c.records) > 0 {
			back.set(c.topicPartition, c.front)
		}
	}
	p.client.SetOffsets(back)
	clear(p.chunks)
	p.chunks = p.chunks[:0]
}

// commit commits the marks, also when ctx has ended.
func (p *poller) commit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := p.client.CommitMarkedOffsets(ctx)
		if err != nil && !errors.Is(err, kerr.RebalanceInProgress) && !kerr.IsRetriable(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(newBackOff()), backoff.WithMaxTries(6))
	if err != nil {
		return fmt.Errorf("kgoserde: the last commit failed, so some handled records will be delivered again: %w", err)
	}
	return nil
}
