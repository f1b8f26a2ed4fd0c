package kafkatool

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/internal/records"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

// maxBuffered bounds the bytes that wait for the brokers.
const maxBuffered = 64 << 20

// lastYear is the last that kgo, which counts nanoseconds, writes rightly.
const lastYear = 2261

// A Production says how lines become a topic's records.
type Production struct {
	Topic      string
	Envelope   bool // whether a line is a whole record, or only its value
	KeyFormat  KeyFormat
	Key, Value *serde.Serializer[[]byte] // Key goes with [SchemaKey]
}

// Produce writes a record for each line, and returns once the brokers have
// answered for them all. The run's meter counts those that they took.
func (c *Cluster) Produce(ctx context.Context, run *records.Run, p Production) error {
	keySide := kgoserde.Bytes()
	if p.KeyFormat == SchemaKey {
		keySide = kgoserde.Schema(p.Key, nil)
	}
	codec, err := kgoserde.NewCodec(keySide, kgoserde.Schema(p.Value, nil), kgoserde.AllowNilKey())
	if err != nil {
		return err
	}
	cl, err := c.connect(ctx, p.Topic, kgo.MaxBufferedBytes(maxBuffered))
	if err != nil {
		return err
	}
	closeClient := sync.OnceFunc(cl.Close)
	defer closeClient()
	reading, stop := context.WithCancel(ctx)
	defer stop()
	d := delivery{run: run, stop: stop}
	d.dog.rest()
	watching, done := context.WithCancel(context.WithoutCancel(ctx))
	defer done()
	go d.dog.watch(watching, c.timeout, func(error) { closeClient() }) // which fails all that waits
	err = run.EachLine(reading, func() error { return nil }, func(line []byte, at records.Place) error {
		if reading.Err() != nil {
			return context.Canceled
		}
		r := &kgo.Record{Topic: p.Topic}
		key, value, err := p.parse(line, r)
		if err == nil {
			err = codec.Encode(reading, r, key, value)
		}
		if err == nil {
			d.send(reading, cl, r, at)
		}
		return err
	})
	if failure := d.wait(); failure != nil && errors.Is(err, context.Canceled) {
		err = failure
	} else {
		err = errors.Join(err, failure)
	}
	return run.Result(err)
}

// parse returns a line's key and value, and sets the rest of r.
func (p *Production) parse(line []byte, r *kgo.Record) (key, value *[]byte, err error) {
	if err := records.CheckLine(line); err != nil || !p.Envelope {
		return nil, &line, err
	}
	e, err := parseEnvelope(line)
	if err != nil {
		return nil, nil, err
	}
	if e.Key != nil && string(e.Key) != records.Null {
		data, err := p.KeyFormat.fromJSON(e.Key)
		if err != nil {
			return nil, nil, err
		}
		key = &data
	}
	switch tombstone := string(e.Value) == records.Null; {
	case key == nil && tombstone:
		return nil, nil, records.Invalidf("a tombstone needs a key")
	case e.Key == nil && p.KeyFormat == SchemaKey:
		return nil, nil, records.Invalidf(`it has no "key", and the topic has a key schema; if it is to have none, give it as null`)
	case !tombstone:
		value = (*[]byte)(&e.Value)
	}
	if r.Timestamp = e.Timestamp; !r.Timestamp.IsZero() && (r.Timestamp.Unix() < 0 || r.Timestamp.Year() > lastYear) {
		return nil, nil, records.Invalidf("its timestamp is not from 1970 to %d", lastYear)
	}
	r.Headers, err = e.recordHeaders()
	return key, value, err
}

// A delivery follows the records that the brokers have yet to answer for.
type delivery struct {
	run     *records.Run
	stop    context.CancelFunc // stops the reading
	pending sync.WaitGroup
	dog     watchdog // awake for each pending record

	// These are the promises' until pending is done.
	failed int
	first  error
}

func (d *delivery) send(ctx context.Context, cl *kgo.Client, r *kgo.Record, at records.Place) {
	d.pending.Add(1)
	d.dog.wake()
	// What was read before an interrupt or a failure is still sent.
	cl.Produce(context.WithoutCancel(ctx), r, func(_ *kgo.Record, err error) {
		defer d.pending.Done()
		d.dog.rest()
		if errors.Is(err, kgo.ErrClientClosed) {
			err = fmt.Errorf("%w: they did not confirm it in time, and it may or may not be written", ErrUnavailable)
		}
		if err == nil {
			d.run.Meter.Add()
			return
		}
		if d.failed++; d.first == nil {
			d.first = fmt.Errorf("%v: %w", at, classify(err))
			d.stop()
		}
	})
}

func (d *delivery) wait() error {
	if d.pending.Wait(); d.failed > 1 {
		return fmt.Errorf("%w; nor did the brokers confirm %d other records", d.first, d.failed-1)
	}
	return d.first
}
