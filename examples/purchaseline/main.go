// Purchaseline takes an Avro topic through a schema change, a refused change
// and a registry outage, and prints each step.
//
// It needs no server: it starts Kafka and a registry in process, unless
// --brokers and --registry name real ones. There it creates the topic
// commerce.purchase_line, its two subjects and two consumer groups, and it can
// be run again.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"time"
)

func main() {
	brokers := flag.String("brokers", "", "Kafka brokers, comma separated (default: in process)")
	registry := flag.String("registry", "", "the Schema Registry's URL (default: in process)")
	flag.Parse()
	if err := run(os.Stdout, *brokers, *registry); err != nil {
		fmt.Fprintln(os.Stderr, "purchaseline:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, brokers, registry string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	d := &demo{out: out}
	defer d.close()
	if err := d.open(ctx, brokers, registry); err != nil {
		return err
	}
	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Review sets the compatibility level and registers version 1", d.review},
		{"A producer with an unreviewed schema is refused", d.refuseProducer},
		{"Produce with version 1", d.produceV1},
		{"Register version 2, which adds currency, and produce with it", d.produceV2},
		{"Consume everything with each reader", d.consume},
		{"Review refuses to rename unit_price_cents", d.refuseRename},
		{"The registry goes down, and comes back", d.outage},
	} {
		_, _ = fmt.Fprintf(out, "%d. %s\n", i+1, step.title)
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}
