package contract_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func ExampleApply() {
	registry := registrytest.NewServer()
	defer registry.Close()
	client := must(registryclient.New(registry.URL))

	c := must(contract.Load("../examples/contracts/purchase_line.contract.yaml"))
	report := must(contract.Apply(context.Background(), client, contract.Options{}, c))
	for _, step := range report.Steps {
		if step.Level != "" {
			fmt.Println(step.Subject, "is", step.Level)
		} else {
			fmt.Println(step.Subject, "has version", step.Version)
		}
	}
	// Output:
	// commerce.purchase_line-key is FULL_TRANSITIVE
	// commerce.purchase_line-value is FULL_TRANSITIVE
	// commerce.purchase_line-key has version 1
	// commerce.purchase_line-value has version 1
}

func ExampleValueOptions() {
	ctx := context.Background()
	registry := registrytest.NewServer()
	defer registry.Close()
	client := must(registryclient.New(registry.URL))
	c := must(contract.Load("../examples/contracts/purchase_line.contract.yaml"))
	must(contract.Apply(ctx, client, contract.Options{}, c)) // CI has done this

	opts := must(contract.ValueOptions[map[string]any](ctx, client, c))
	values := must(avro.NewSerializer[map[string]any](client, avro.MustParse(c.ValueSchema()), opts...))
	fmt.Println("start-up:", c.Preflight(ctx, client, values))

	_, err := values.Serialize(ctx, c.Topic(), &map[string]any{
		"line_seq": 1, "order_id": "o-1", "line_id": "l-1", "course_id": "go-101", "line_type": "sale",
		"unit_price_cents": 4900, "quantity": 1, "event_time": time.Now(), "event_id": "",
	})
	fmt.Println(err)
	// Output:
	// start-up: <nil>
	// serde: value of topic "commerce.purchase_line", schema id 2: invalid record: event_id: the contract's idempotency field is missing or empty; set it, so that consumers can drop duplicates
}
