package kafkatool

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/internal/records"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

// A Consumption says which of a topic's records become lines, and how.
type Consumption struct {
	Topic  string
	Group  string // empty commits nothing
	Tail   int64  // start this many records before each partition's end; negative is its start
	Follow bool   // go on past the records that are there at the start
	Max    int64  // 0 is no limit

	Envelope   bool // whether a line is a whole record, or only its value
	KeyFormat  KeyFormat
	Key, Value *serde.Deserializer[[]byte] // Key goes with [SchemaKey]
}

// Consume writes a line for each committed record. A group's offset passes a
// record only once its line is written, or it has been reported and skipped.
func (c *Cluster) Consume(ctx context.Context, run *records.Run, q Consumption, w io.Writer) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	end, err := c.findEnd(ctx, q, stop)
	if err != nil || !q.Follow && len(end.left) == 0 {
		return err
	}
	cl, err := kgo.NewClient(slices.Concat(c.opts, q.options(end))...)
	if err != nil {
		return err
	}
	defer cl.Close()
	// The loop gets plain bytes, or it would wait out a registry's outage, and a command should end.
	codec, err := kgoserde.NewCodec(kgoserde.Bytes(), kgoserde.Bytes(), kgoserde.AllowNilKey())
	if err != nil {
		return err
	}
	if !q.Follow {
		go end.dog.watch(running, c.timeout, func(err error) {
			stop(fmt.Errorf("%w; check them, and whether the group has other members", err))
		})
	}
	out := records.NewOutput(w)
	var failure error
	err = kgoserde.Consume(running, cl, codec, func(_ context.Context, r kgoserde.Record[[]byte, []byte]) error {
		end.dog.rest() // the output may be slow
		defer end.dog.wake()
		if failure = q.print(ctx, run, r.Raw, out); failure == nil && (q.Group != "" || q.Follow && cl.BufferedFetchRecords() == 0) {
			failure = out.Flush()
		}
		if q.Max > 0 && run.Meter.Count() == q.Max {
			stop(errFinished)
		}
		end.handled(r.Raw)
		return failure
	}, kgoserde.WithLogger(slog.New(slog.NewTextHandler(run.Meter, nil))))
	if cause := context.Cause(running); err == nil && !errors.Is(cause, errFinished) && !q.Follow {
		err = cause
	}
	return run.Result(cmp.Or(failure, classify(err), out.Flush()))
}

func (q *Consumption) options(end *finish) []kgo.Opt {
	opts := []kgo.Opt{kgo.ConsumeTopics(q.Topic), kgo.FetchIsolationLevel(kgo.ReadCommitted())}
	if q.Tail >= 0 {
		opts = append(opts, kgo.ConsumeStartOffset(kgo.NewOffset().AtEnd().Relative(-q.Tail)))
	}
	if q.Group != "" {
		opts = append(opts, kgo.ConsumerGroup(q.Group), kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll())
	}
	if !q.Follow {
		opts = append(opts, kgo.KeepControlRecords(), kgo.WithHooks(end)) // a partition may end in a transaction's marker
	}
	return opts
}

func (q *Consumption) print(ctx context.Context, run *records.Run, r *kgo.Record, out *bufio.Writer) error {
	line, err := q.line(ctx, r)
	if err != nil {
		return run.Refuse(position{r.Partition, r.Offset}, err)
	}
	run.Meter.Add()
	_, _ = out.Write(line) // a failure sticks
	return out.WriteByte('\n')
}

func (q *Consumption) line(ctx context.Context, r *kgo.Record) ([]byte, error) {
	value, err := decode(ctx, q.Value, r, r.Value)
	if err != nil || !q.Envelope {
		return value, err
	}
	var key []byte
	switch {
	case q.KeyFormat == NoKey:
	case q.KeyFormat == SchemaKey || r.Key == nil:
		key, err = decode(ctx, q.Key, r, r.Key)
	default:
		key, err = q.KeyFormat.toJSON(r.Key)
	}
	if err != nil {
		return nil, err
	}
	return marshalEnvelope(r, key, value)
}

// decode returns data, which is one side of r, as JSON.
func decode(ctx context.Context, d *serde.Deserializer[[]byte], r *kgo.Record, data []byte) (doc []byte, err error) {
	if data == nil {
		return []byte(records.Null), nil
	}
	m := serde.Message{Topic: r.Topic, Data: data}
	for _, h := range r.Headers {
		m.Headers = append(m.Headers, wire.Header(h))
	}
	_, err = d.Decode(ctx, m, &doc)
	return doc, err
}
