package kgoserde_test

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

// A typed producer and a safe consumer. must panics on an error.
func Example() {
	cluster := kfake.MustCluster(kfake.SeedTopics(1, "orders", "orders.dead"))
	defer cluster.Close()
	server := registrytest.NewServer()
	defer server.Close()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	type Order struct {
		Cents int64 `avro:"cents"`
	}
	schema := avro.MustParse(`{"type":"record","name":"Order","fields":[{"name":"cents","type":"long"}]}`)
	registry := must(registryclient.New(server.URL))
	ser := must(avro.NewSerializer[Order](registry, schema, serde.AutoRegister()))
	de := must(avro.NewDeserializer[Order](registry, schema))
	codec := must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(ser, de)))

	cl := must(kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumerGroup("billing"),
		kgo.ConsumeTopics("orders"), kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll()))
	defer cl.Close()

	producer := kgoserde.NewProducer(cl, codec)
	fmt.Println("produced:", producer.ProduceSync(ctx, &kgo.Record{Topic: "orders"}, new("o-1"), &Order{Cents: 4900}))

	err := kgoserde.Consume(ctx, cl, codec, func(_ context.Context, r kgoserde.Record[string, Order]) error {
		fmt.Println(*r.Key, r.Value.Cents)
		stop()
		return nil
	}, kgoserde.DeadLetterTopic("orders.dead"))
	fmt.Println("stopped:", err)
	// Output:
	// produced: <nil>
	// o-1 4900
	// stopped: <nil>
}

func ExampleCodec_Decode_tombstone() {
	codec := must(kgoserde.NewCodec(kgoserde.String(), kgoserde.String()))
	r, err := codec.Decode(context.Background(), &kgo.Record{Topic: "orders", Key: []byte("o-1")})
	fmt.Println(*r.Key, r.Value == nil, err)
	// Output: o-1 true <nil>
}

func ExampleGuard() {
	cluster := kfake.MustCluster(kfake.SeedTopics(1, "orders"))
	defer cluster.Close()
	cl := must(kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.WithHooks(kgoserde.Guard("orders"))))
	defer cl.Close()

	results := cl.ProduceSync(context.Background(), &kgo.Record{Topic: "orders", Value: []byte(`{"cents":4900}`)})
	fmt.Println(kgoserde.Results(results).FirstErr())
	// Output: serde: value of topic "orders": the topic takes only framed records: not in the Schema Registry wire format: it looks like plain JSON; have the producer use a registry serializer
}
