// Command quickstart is the README's producer and consumer. It needs a broker,
// and a registry that holds its schema under orders-value.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

type Order struct {
	Cents    int64  `avro:"cents"`
	Currency string `avro:"currency"`
}

var schema = avro.MustParse(`{"type": "record", "name": "Order", "fields": [
	{"name": "cents", "type": "long"}, {"name": "currency", "type": "string", "default": "USD"}]}`)

func run(ctx context.Context, broker, registryURL string, handle func(id string, order *Order)) error {
	registry := must(registryclient.New(registryURL))
	codec := must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(
		must(avro.NewSerializer[Order](registry, schema)), must(avro.NewDeserializer[Order](registry, schema)))))
	cl := must(kgo.NewClient(kgo.SeedBrokers(broker), kgo.ConsumerGroup("billing"),
		kgo.ConsumeTopics("orders"), kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll()))
	defer cl.Close()

	err := kgoserde.NewProducer(cl, codec).ProduceSync(ctx, &kgo.Record{Topic: "orders"}, new("A7"), &Order{4900, "EUR"})
	if err != nil {
		return err // as when review has not registered the schema
	}
	return kgoserde.Consume(ctx, cl, codec, func(_ context.Context, r kgoserde.Record[string, Order]) error {
		handle(*r.Key, r.Value) // older versions arrive resolved; an outage waits; poison goes to orders.dead
		return nil
	}, kgoserde.DeadLetterTopic("orders.dead"))
}

// must is for constructors, which do no I/O and fail only on a mistake in the program.
func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	broker := flag.String("broker", "localhost:9092", "a Kafka broker")
	registry := flag.String("registry", "http://localhost:8081", "the Schema Registry's URL")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *broker, *registry, func(id string, order *Order) { fmt.Println(id, order) })
	if stop(); err != nil {
		log.Fatal(err)
	}
}
