package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

const keySubject, valueSubject = topic + "-key", topic + "-value"

func (d *demo) register(ctx context.Context, subject, text string) (int32, error) {
	return d.registry.Register(ctx, subject, registryclient.Schema{Type: registryclient.Avro, Text: text})
}

func (d *demo) review(ctx context.Context) error {
	for _, s := range []struct{ subject, text string }{{keySubject, workloads.PurchaseLineKey}, {valueSubject, workloads.PurchaseLineV1}} {
		if err := d.registry.SetLevel(ctx, s.subject, registryclient.FullTransitive); err != nil {
			return err
		}
		id, err := d.register(ctx, s.subject, s.text)
		if err != nil {
			return err
		}
		d.say("%s: %s, schema id %d", s.subject, registryclient.FullTransitive, id)
	}
	return nil
}

func (d *demo) refuseProducer(ctx context.Context) error {
	err := produce(ctx, d, renamedSchema, lineKey{"o-0", "l1"}, map[string]any{"amount_cents": 4900})
	if !errors.Is(err, registryclient.ErrNotRegistered) {
		return unexpected(err)
	}
	d.say("%v", err)
	return nil
}

func (d *demo) produceV1(ctx context.Context) error {
	for _, line := range []lineV1{sale("o-1", 1, "go-101", 4900), sale("o-1", 2, "kafka-201", 7900)} {
		if err := produce(ctx, d, v1Schema, lineKey{line.OrderID, line.LineID}, line); err != nil {
			return err
		}
		d.say("%v", line)
	}
	value := d.produced[0].Value
	d.say("the first one's bytes: magic %x | id %x | payload %x", value[:1], value[1:5], value[5:])
	return nil
}

func (d *demo) produceV2(ctx context.Context) error {
	id, err := d.register(ctx, valueSubject, workloads.PurchaseLineV2)
	if err != nil {
		return err
	}
	d.say("%s: schema id %d", valueSubject, id)
	for _, line := range []lineV2{{sale("o-2", 1, "go-101", 4500), "EUR"}, {sale("o-2", 2, "avro-110", 2900), "EUR"}} {
		if err := produce(ctx, d, v2Schema, lineKey{line.OrderID, line.LineID}, line); err != nil {
			return err
		}
		d.say("%v", line)
	}
	return nil
}

// produce makes a producer for one record. A service would make one and keep it.
func produce[V any](ctx context.Context, d *demo, schema *avro.Schema, key lineKey, value V) error {
	codec, err := newCodec[V](d.registry, schema)
	if err != nil {
		return err
	}
	r := new(kgo.Record)
	if err := kgoserde.NewProducer(d.kafka, codec).ProduceSync(ctx, r, &key, &value); err != nil {
		return err
	}
	d.produced = append(d.produced, r)
	return nil
}

func (d *demo) consume(ctx context.Context) error {
	if err := consume[lineV2](ctx, d, "v2", v2Schema); err != nil {
		return err
	}
	return consume[lineV1](ctx, d, "v1", v1Schema)
}

// consume reads until it has seen this run's records, and prints those.
func consume[V any](ctx context.Context, d *demo, reader string, schema *avro.Schema) error {
	codec, err := newCodec[V](d.registry, schema)
	if err != nil {
		return err
	}
	cl, err := kgo.NewClient(d.brokers, kgo.ConsumerGroup("purchaseline-example-"+reader), kgo.ConsumeTopics(topic),
		kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll())
	if err != nil {
		return err
	}
	defer cl.Close()

	reading, stop := context.WithCancel(ctx)
	defer stop()
	left := len(d.produced)
	err = kgoserde.Consume(reading, cl, codec, func(_ context.Context, r kgoserde.Record[lineKey, V]) error {
		if slices.ContainsFunc(d.produced, func(p *kgo.Record) bool { return p.Partition == r.Raw.Partition && p.Offset == r.Raw.Offset }) {
			d.say("%s reader: %v", reader, *r.Value)
			if left--; left == 0 {
				stop()
			}
		}
		return nil
	})
	return errors.Join(err, ctx.Err())
}

func (d *demo) refuseRename(ctx context.Context) error {
	_, err := d.register(ctx, valueSubject, workloads.PurchaseLineRenamed)
	if !errors.Is(err, registryclient.ErrIncompatible) {
		return unexpected(err)
	}
	d.say("%v", err)
	return nil
}

func (d *demo) outage(ctx context.Context) error {
	// This consumer has just started, and has so far met only version 1.
	registry, err := registryclient.New(d.registryURL, registryclient.WithHTTPClient(&http.Client{Transport: &d.link}))
	if err != nil {
		return err
	}
	codec, err := newCodec[lineV2](registry, v2Schema)
	if err != nil {
		return err
	}
	cached, cold := d.produced[0], d.produced[len(d.produced)-1]
	if _, err := codec.Decode(ctx, cached); err != nil {
		return err
	}
	show := func(what string, r *kgo.Record, want serde.Action) error {
		decoded, err := codec.Decode(ctx, r)
		switch {
		case serde.ActionFor(err) != want:
			return unexpected(err)
		case err != nil:
			d.say("%s: %v: %v", what, want, err)
		default:
			d.say("%s: %v: %v", what, want, decoded.Value)
		}
		return nil
	}

	start := d.stopRegistry()
	if err := errors.Join(show("a cached id", cached, serde.Proceed), show("a cold id", cold, serde.Retry)); err != nil {
		return err
	}
	start()
	d.say("registry back")
	for ctx.Err() == nil { // what kgoserde.Consume does about a Retry
		if _, err := codec.Decode(ctx, cold); serde.ActionFor(err) != serde.Retry {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	madeUp := &kgo.Record{Topic: topic, Key: cold.Key, Value: append(wire.Append(nil, 2_000_000_000), cold.Value[5:]...)}
	return errors.Join(show("the cold id", cold, serde.Proceed), show("a made-up id", madeUp, serde.Quarantine))
}

func unexpected(err error) error {
	if err == nil {
		return errors.New("it should have been refused, and was not")
	}
	return fmt.Errorf("not the expected outcome: %w", err)
}
