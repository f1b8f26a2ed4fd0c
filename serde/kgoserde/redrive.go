package kgoserde

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// redriveIdle is how long Redrive waits for a letter that should be there.
const redriveIdle = 30 * time.Second

// A RedriveConfig says what [Redrive] puts back.
type RedriveConfig struct {
	_ struct{}
	// Topic is the dead-letter topic.
	Topic string
	// Group keeps the progress, as committed offsets. The default is Topic + ".redrive".
	Group string
	// DryRun writes and commits nothing.
	DryRun bool
	// OnLetter, if set, is called for each letter once it is back, or would be.
	OnLetter func(DeadLetter)
}

// Redrive puts dead letters back at the end of the partitions they came from,
// with their own key, value, headers and timestamp, and returns how many.
//
// It takes the letters that are there when it starts and that no earlier call
// has taken, so it ends even if they are quarantined again. If it is cut short,
// the next call goes on and may repeat a few. A record that is not a dead letter
// stops it with a [*RecordError].
//
// It makes its own client from opts, which say how to reach the cluster and
// must not name a group or topics to consume.
func Redrive(ctx context.Context, cfg RedriveConfig, opts ...kgo.Opt) (int, error) {
	r := &redriver{RedriveConfig: cfg}
	r.Group = cmp.Or(r.Group, r.Topic+".redrive")
	err := r.run(ctx, opts)
	if _, placed := errors.AsType[*RecordError](err); err != nil && !placed {
		err = fmt.Errorf("kgoserde: redrive of %q: %w", cfg.Topic, err)
	}
	return r.count, err
}

type redriver struct {
	RedriveConfig
	client *kgo.Client
	admin  *kadm.Client
	ends   map[int32]int64 // of the partitions that are not finished
	count  int
}

func (r *redriver) check() error {
	switch cl := r.client; {
	case r.Topic == "":
		return errors.New("name the dead-letter topic")
	case given(cl, kgo.ConsumerGroup), given(cl, kgo.ShareGroup), len(cl.GetConsumeTopics()) > 0, enabled(cl, kgo.ConsumeRegex):
		return errors.New("the options are a consumer's; leave out the group and the topics")
	}
	return checkWriting(r.client)
}

func (r *redriver) run(ctx context.Context, opts []kgo.Opt) (err error) {
	r.client, err = kgo.NewClient(slices.Concat(opts, []kgo.Opt{
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(),     // a partition may end in a transaction's marker
		kgo.RecordDeliveryTimeout(0), // it counts from a record's timestamp, which is the original's
	})...)
	if err != nil {
		return err
	}
	defer r.client.Close()
	r.admin = kadm.NewClient(r.client)
	if err := r.check(); err != nil {
		return err
	}
	if err := r.plan(ctx); err != nil {
		return err
	}
	for len(r.ends) > 0 {
		records, err := r.next(ctx)
		if err != nil {
			return err
		}
		if err := r.putBack(ctx, records); err != nil {
			return err
		}
	}
	return nil
}

// plan finds where each partition starts and ends, and starts fetching.
func (r *redriver) plan(ctx context.Context) error {
	starts, err := r.admin.ListStartOffsets(ctx, r.Topic)
	if err = cmp.Or(err, starts.Error()); err != nil {
		return err
	}
	ends, err := r.admin.ListCommittedOffsets(ctx, r.Topic)
	if err = cmp.Or(err, ends.Error()); err != nil {
		return err
	}
	taken, err := r.admin.FetchOffsets(ctx, r.Group)
	if err = cmp.Or(err, taken.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return fmt.Errorf("group %q: %w", r.Group, err)
	}
	from := map[int32]kgo.Offset{}
	r.ends = map[int32]int64{}
	for partition, end := range ends[r.Topic] {
		start := starts[r.Topic][partition].Offset
		if at := taken[r.Topic][partition].At; at <= end.Offset { // else the topic was made anew
			start = max(start, at)
		}
		if start < end.Offset {
			from[partition], r.ends[partition] = kgo.NewOffset().At(start), end.Offset
		}
	}
	r.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{r.Topic: from})
	return nil
}

// next returns some more of the records that the plan covers.
func (r *redriver) next(ctx context.Context) (records []*kgo.Record, err error) {
	idle, cancel := context.WithTimeout(ctx, redriveIdle)
	defer cancel()
	fetches := r.client.PollRecords(idle, 500)
	if idle.Err() != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%d partitions gave nothing for %v before their end; check the brokers, and run it again", len(r.ends), redriveIdle))
	}
	for _, e := range fetches.Errors() {
		if !passing(e.Err) {
			return nil, fmt.Errorf("partition %d: %w", e.Partition, e.Err)
		}
	}
	for record := range fetches.RecordsAll() {
		end := r.ends[record.Partition]
		if record.Offset < end {
			records = append(records, record)
		}
		if end > 0 && record.Offset+1 >= end {
			delete(r.ends, record.Partition)
			r.client.PauseFetchPartitions(topicPartition{r.Topic, record.Partition}.asMap())
		}
	}
	return records, nil
}

// putBack writes the letters among records, up to any that is not one, and then commits them.
func (r *redriver) putBack(ctx context.Context, records []*kgo.Record) (stopped error) {
	var letters []DeadLetter
	var originals []*kgo.Record
	var taken kadm.Offsets
	for _, record := range records {
		if !record.Attrs.IsControl() {
			d, err := ParseDeadLetter(record)
			if err != nil {
				stopped = stoppedAt(record, err)
				break
			}
			letters = append(letters, d)
			originals = append(originals, &kgo.Record{Topic: d.Topic, Partition: d.Partition, Key: d.Key, Value: d.Value, Headers: d.Headers, Timestamp: d.Timestamp})
		}
		taken.AddOffset(r.Topic, record.Partition, record.Offset+1, -1)
	}
	if err := r.write(ctx, originals, taken); err != nil {
		return err
	}
	r.count += len(letters)
	if r.OnLetter != nil {
		for _, d := range letters {
			r.OnLetter(d)
		}
	}
	return stopped
}

func (r *redriver) write(ctx context.Context, originals []*kgo.Record, taken kadm.Offsets) error {
	if r.DryRun || len(taken) == 0 {
		return nil
	}
	if err := produceAll(ctx, r.client, originals...); err != nil {
		return fmt.Errorf("cannot put a letter back: %w", err)
	}
	if err := r.admin.CommitAllOffsets(ctx, r.Group, taken); err != nil {
		return fmt.Errorf("letters are back, but group %q did not keep the progress, so the next run repeats them: %w", r.Group, err)
	}
	return nil
}
