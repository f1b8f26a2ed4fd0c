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

// A chunk is what one poll gave for one partition.
type chunk struct {
	topicPartition
	records []*kgo.Record
	at      []kgo.EpochOffset // of each record, copied since a handler may reuse the record
	done    int               // how many were handled or set aside
}

// A poller takes records from the client and gives back those that were not
// handled. No record is held from one poll to the next, so the client's
// position is always right, whatever a rebalance does.
type poller struct {
	*consumeConfig
	chunks      []chunk
	positions   []kgo.EpochOffset // backs the chunks' at
	keepControl bool
}

// poll fills p.chunks. Rebalances wait from here until AllowRebalance.
func (p *poller) poll(ctx context.Context) error {
	fetches := p.client.PollRecords(ctx, p.maxPoll)
	p.positions = p.positions[:0]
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
	if len(part.Records) == 0 {
		return
	}
	from := len(p.positions)
	for _, r := range part.Records {
		p.positions = append(p.positions, kgo.EpochOffset{Epoch: r.LeaderEpoch, Offset: r.Offset})
	}
	p.chunks = append(p.chunks, chunk{topicPartition: topicPartition{part.Topic, part.Partition}, records: part.Records, at: p.positions[from:]})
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
	if c.done > 0 {
		next := c.at[c.done-1]
		next.Offset++
		p.client.MarkCommitOffsets(offsets{c.topic: {c.partition: next}})
	}
}

// rewind ends a poll: the client will fetch again whatever is not done.
func (p *poller) rewind() {
	back := offsets{}
	for _, c := range p.chunks {
		if c.done < len(c.at) {
			back.set(c.topicPartition, c.at[c.done])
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
