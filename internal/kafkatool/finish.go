package kafkatool

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

var errFinished = errors.New("finished")

// A finish stops a consumer once it has handled what the topic held at the start.
type finish struct {
	stop context.CancelCauseFunc
	dog  watchdog

	mu   sync.Mutex
	left map[int32]*stretch // nil when following
}

// A stretch is what is left of a partition. Each field is the offset after what it names.
type stretch struct {
	end     int64
	fetched int64 // the last record, or transaction marker, that has arrived
	owed    int64 // the last record before end that has arrived
	handled int64
}

func (c *Cluster) findEnd(ctx context.Context, q Consumption, stop context.CancelCauseFunc) (*finish, error) {
	cl, err := c.connect(ctx, q.Topic)
	if err != nil {
		return nil, err
	}
	defer cl.Close()
	f := &finish{stop: stop}
	if q.Follow {
		return f, nil
	}
	admin := kadm.NewClient(cl)
	starts, startErr := admin.ListStartOffsets(ctx, q.Topic)
	ends, endErr := admin.ListCommittedOffsets(ctx, q.Topic)
	err = cmp.Or(startErr, starts.Error(), endErr, ends.Error())
	var committed kadm.OffsetResponses
	if err == nil && q.Group != "" {
		committed, err = admin.FetchOffsets(ctx, q.Group)
		err = cmp.Or(err, committed.Error())
	}
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, classify(err)
	}
	f.left = map[int32]*stretch{}
	for partition, end := range ends[q.Topic] {
		start := starts[q.Topic][partition].Offset
		if at, ok := committed.Lookup(q.Topic, partition); ok && at.At >= 0 {
			start = max(start, at.At)
		} else if q.Tail >= 0 {
			start = max(start, end.Offset-q.Tail)
		}
		if start < end.Offset {
			f.left[partition] = &stretch{end: end.Offset}
		}
	}
	return f, nil
}

// OnFetchRecordBuffered implements [kgo.HookFetchRecordBuffered].
func (f *finish) OnFetchRecordBuffered(r *kgo.Record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.left[r.Partition]; s != nil {
		if s.fetched = r.Offset + 1; !r.Attrs.IsControl() && r.Offset < s.end {
			s.owed = s.fetched
		}
		f.settle(r.Partition, s)
	}
}

func (f *finish) handled(r *kgo.Record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.left[r.Partition] != nil {
		f.left[r.Partition].handled = r.Offset + 1
		f.settle(r.Partition, f.left[r.Partition])
	}
}

func (f *finish) settle(partition int32, s *stretch) {
	if f.dog.moved(); s.fetched >= s.end && s.handled >= s.owed {
		if delete(f.left, partition); len(f.left) == 0 {
			f.stop(errFinished)
		}
	}
}
