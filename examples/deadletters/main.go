// Deadletters shows a consumer setting aside a record that its reader is too
// old for, and that record being put back once the reader is mended. It starts
// Kafka and a registry in process.
package main

import (
	"context"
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

const topic, deadLetters = "payments", "payments.dead"

var (
	oldSchema = avro.MustParse(`{"type": "enum", "name": "Method", "symbols": ["card", "transfer"]}`)
	newSchema = avro.MustParse(`{"type": "enum", "name": "Method", "symbols": ["card", "transfer", "voucher"]}`)
)

func main() {
	ctx := context.Background()
	cluster := must(kfake.NewCluster(kfake.SeedTopics(1, topic, deadLetters)))
	defer cluster.Close()
	server := registrytest.NewServer()
	defer server.Close()
	brokers, registry := kgo.SeedBrokers(cluster.ListenAddrs()...), must(registryclient.New(server.URL))

	cl := must(kgo.NewClient(brokers))
	defer cl.Close()
	ser := must(avro.NewSerializer[string](registry, newSchema, serde.AutoRegister()))
	producer := kgoserde.NewProducer(cl, must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(ser, nil))))
	for i, method := range []string{"card", "voucher", "transfer"} {
		check(producer.ProduceSync(ctx, &kgo.Record{Topic: topic}, new(fmt.Sprint("p-", i)), &method))
	}

	fmt.Println("the old reader:")
	consume(ctx, brokers, must(avro.NewDeserializer[string](registry, oldSchema)), 2)

	fmt.Println("redrive:")
	must(kgoserde.Redrive(ctx, kgoserde.RedriveConfig{Topic: deadLetters, OnLetter: func(d kgoserde.DeadLetter) {
		fmt.Printf("  %s, from %s offset %d, schema id %d\n", d.Key, d.Topic, d.Offset, d.SchemaID)
	}}, brokers))

	fmt.Println("the new reader:")
	consume(ctx, brokers, must(avro.NewDeserializer[string](registry, newSchema)), 1)
}

// consume joins the group, handles n records and leaves.
func consume(ctx context.Context, brokers kgo.Opt, de *serde.Deserializer[string], n int) {
	cl := must(kgo.NewClient(brokers, kgo.ConsumerGroup("billing"), kgo.ConsumeTopics(topic), kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll()))
	defer cl.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	codec := must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(nil, de)))
	check(kgoserde.Consume(ctx, cl, codec, func(_ context.Context, r kgoserde.Record[string, string]) error {
		fmt.Printf("  %s paid by %s\n", *r.Key, *r.Value)
		if n--; n == 0 {
			stop()
		}
		return nil
	}, kgoserde.DeadLetterTopic(deadLetters)))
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
