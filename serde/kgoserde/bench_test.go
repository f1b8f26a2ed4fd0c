package kgoserde_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

type purchaseLine struct {
	LineSeq        int64     `avro:"line_seq"`
	OrderID        string    `avro:"order_id"`
	LineID         string    `avro:"line_id"`
	CourseID       string    `avro:"course_id"`
	LineType       string    `avro:"line_type"`
	UnitPriceCents int64     `avro:"unit_price_cents"`
	Quantity       int32     `avro:"quantity"`
	EventTime      time.Time `avro:"event_time"`
	EventID        string    `avro:"event_id"`
	Currency       string    `avro:"currency"`
}

type benchLoop func(context.Context, *kgo.Client, *serde.Deserializer[purchaseLine], func(*purchaseLine)) error

const benchRecords = 500_000

// BenchmarkLoop reads a topic of purchase lines through Consume and through
// bare poll loops, in turns so that noise falls on all alike. It reports each
// one's median records a second, and Consume's share of the others'.
func BenchmarkLoop(b *testing.B) {
	w := newWorld(b, 6, kfake.NumBrokers(1))
	de := fillWithPurchaseLines(b, w)
	b.Run("loopback", func(b *testing.B) { compareLoops(b, w, de) })
	w.ControlKey(int16(kmsg.Fetch), func(kmsg.Request) (kmsg.Response, error, bool) {
		w.KeepControl()
		w.SleepControl(func() { time.Sleep(10 * time.Millisecond) })
		return nil, nil, false
	})
	b.Run("10ms-away", func(b *testing.B) { compareLoops(b, w, de) })
}

func compareLoops(b *testing.B, w *world, de *serde.Deserializer[purchaseLine]) {
	loops := []struct {
		name  string
		run   benchLoop
		rates []float64
	}{
		{name: "consume", run: consumeLoop()}, {name: "bare", run: bareLoop(false)},
		{name: "consume-reusing", run: consumeLoop(kgoserde.ReuseValues())}, {name: "bare-reusing", run: bareLoop(true)},
	}
	for turn := 0; b.Loop(); turn++ {
		for i := range loops {
			loop := &loops[(i+turn)%len(loops)]
			opts := []kgo.Opt{kgo.ConsumerGroup(rand.Text()), kgo.ConsumeTopics(topic)}
			if strings.HasPrefix(loop.name, "consume") {
				opts = append(opts, kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll())
			}
			cl := w.client(opts...)
			ctx, cancel := context.WithCancel(b.Context())
			count, start := 0, time.Now()
			require.NoError(b, loop.run(ctx, cl, de, func(line *purchaseLine) {
				if count += int(line.Quantity); count == benchRecords {
					loop.rates = append(loop.rates, benchRecords/time.Since(start).Seconds())
					cancel()
				}
			}))
			cancel()
			cl.Close()
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(loops[i].rates))[len(loops[i].rates)/2] }
	b.ReportMetric(0, "ns/op")
	for i, loop := range loops {
		b.ReportMetric(median(i), loop.name+"-records/s")
	}
	b.ReportMetric(median(0)/median(1), "consume/bare")
	b.ReportMetric(median(2)/median(3), "both-reusing")
	b.ReportMetric(median(0)/median(3), "consume/bare-reusing")
}

func fillWithPurchaseLines(b *testing.B, w *world) *serde.Deserializer[purchaseLine] {
	client, schema := w.registryClient(), avro.MustParse(workloads.PurchaseLineV2)
	ser := must(avro.NewSerializer[purchaseLine](client, schema, serde.AutoRegister(), serde.WithSubject(serde.RecordName)))
	records := make([]*kgo.Record, benchRecords)
	for i := range records {
		line := purchaseLine{
			int64(i), fmt.Sprint("order-", i/3), fmt.Sprint("line-", i%3), "course-go-101", "sale",
			4900, 1, time.UnixMilli(1_700_000_000_000 + int64(i)), fmt.Sprintf("event-%016x", uint64(i)*2654435761), "EUR",
		}
		records[i] = &kgo.Record{Topic: topic, Partition: int32(i % 6), Key: []byte(line.OrderID), Value: must(ser.Serialize(b.Context(), topic, &line))}
	}
	w.write(records...)
	return must(avro.NewDeserializer[purchaseLine](client, schema))
}

func consumeLoop(opts ...kgoserde.ConsumeOption) benchLoop {
	return func(ctx context.Context, cl *kgo.Client, de *serde.Deserializer[purchaseLine], handle func(*purchaseLine)) error {
		codec := must(kgoserde.NewCodec(kgoserde.Bytes(), kgoserde.Schema(nil, de)))
		return kgoserde.Consume(ctx, cl, codec, func(_ context.Context, r kgoserde.Record[[]byte, purchaseLine]) error {
			handle(r.Value)
			return nil
		}, opts...)
	}
}

// bareLoop gives the handler a value that it may keep, as Consume does, or reuses one.
func bareLoop(reuse bool) benchLoop {
	return func(ctx context.Context, cl *kgo.Client, de *serde.Deserializer[purchaseLine], handle func(*purchaseLine)) error {
		line := new(purchaseLine)
		for ctx.Err() == nil {
			for r := range cl.PollFetches(ctx).RecordsAll() {
				if !reuse {
					line = new(purchaseLine)
				}
				if err := de.Deserialize(ctx, r.Topic, r.Value, line); err != nil {
					return err
				}
				handle(line)
			}
		}
		return nil
	}
}
