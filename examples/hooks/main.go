// Hooks adds encoding, a guard and cache warming to a program that keeps its
// own Produce and Poll calls. It starts Kafka and a registry in process.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

const topic = "signups"

var schema = avro.MustParse(`{"type": "record", "name": "Signup", "fields": [
	{"name": "plan", "type": {"type": "enum", "name": "Plan", "symbols": ["free", "pro"]}}]}`)

type signup struct {
	Plan string `avro:"plan"`
}

func main() {
	ctx := context.Background()
	cluster := must(kfake.NewCluster(kfake.SeedTopics(1, topic)))
	defer cluster.Close()
	server := registrytest.NewServer()
	defer server.Close()

	registry := must(registryclient.New(server.URL))
	ser := must(avro.NewSerializer[signup](registry, schema, serde.AutoRegister()))
	de := must(avro.NewDeserializer[signup](registry, schema))
	codec := must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(ser, de)))

	encoder := kgoserde.NewEncodeHook(codec)
	cl := must(kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(topic), kgo.ConsumeTopics(topic),
		kgo.WithHooks(encoder, kgoserde.Guard(topic), kgoserde.WarmHook(codec))))
	defer cl.Close()

	records := []*kgo.Record{kgo.KeyStringRecord("u-0", `{"plan":"pro"}`)} // bytes that bypass the encoder
	for i, plan := range []string{"free", "gold", "pro"} {                 // the schema has no gold
		r := new(kgo.Record)
		check(encoder.Attach(ctx, r, new(fmt.Sprint("u-", i+1)), &signup{Plan: plan}))
		records = append(records, r)
	}
	written := 0
	for _, result := range kgoserde.Results(cl.ProduceSync(ctx, records...)) {
		switch {
		case errors.Is(result.Err, kgoserde.ErrGuarded):
			fmt.Println("the guard stopped an unframed record")
		case errors.Is(result.Err, serde.ErrInvalid):
			fmt.Println("the encoder stopped an invalid value")
		default:
			check(result.Err)
			written++
		}
	}

	for written > 0 {
		fetches := cl.PollFetches(ctx)
		check(fetches.Err())
		for r := range fetches.RecordsAll() {
			decoded := must(codec.Decode(ctx, r)) // a service would act on serde.ActionFor(err)
			fmt.Printf("offset %d: %s chose %s\n", r.Offset, *decoded.Key, decoded.Value.Plan)
			written--
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
