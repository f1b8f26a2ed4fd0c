package registryclient_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

var count = registryclient.Schema{Type: registryclient.JSON, Text: `{"type": "integer"}`}

func Example() {
	srv := registrytest.NewServer()
	defer srv.Close()
	ctx := context.Background()

	client, err := registryclient.New(srv.URL)
	check(err)
	id, err := client.Register(ctx, "counts-value", count)
	check(err)
	schema, err := client.SchemaByID(ctx, id)
	check(err)
	fmt.Println(schema.ID, schema.Type, schema.Text)
	// Output: 1 JSON {"type":"integer"}
}

// The same id gives different errors when the registry denies it and when the registry is down.
func ExampleClient_SchemaByID_errors() {
	srv := registrytest.NewServer()
	defer srv.Close()
	ctx := context.Background()
	client, err := registryclient.New(srv.URL, registryclient.WithRetries(0))
	check(err)

	srv.Stop()
	_, err = client.SchemaByID(ctx, 7)
	fmt.Println("unavailable:", errors.Is(err, registryclient.ErrUnavailable))
	srv.Start()
	_, err = client.SchemaByID(ctx, 7)
	fmt.Println(err)
	// Output:
	// unavailable: true
	// registryclient: schema id 7: unknown schema id: HTTP 404, error 40403: Schema 7 not found
}

func ExampleClient_CheckCompatible() {
	srv := registrytest.NewServer()
	defer srv.Close()
	ctx := context.Background()
	client, err := registryclient.New(srv.URL)
	check(err)
	_, err = client.Register(ctx, "counts-value", count)
	check(err)

	for _, text := range []string{`{"type": "number"}`, `{"type": "string"}`} {
		err := client.CheckCompatible(ctx, "counts-value", registryclient.Schema{Type: registryclient.JSON, Text: text})
		fmt.Println(text, "incompatible:", errors.Is(err, registryclient.ErrIncompatible))
	}
	// Output:
	// {"type": "number"} incompatible: false
	// {"type": "string"} incompatible: true
}

// A program that starts during an outage answers from its snapshot.
func ExampleWithSnapshot() {
	srv := registrytest.NewServer()
	defer srv.Close()
	ctx := context.Background()
	builder, err := registryclient.New(srv.URL)
	check(err)
	_, err = builder.Register(ctx, "counts-value", count)
	check(err)
	exported, err := builder.Snapshot(ctx, "counts-value")
	check(err)
	file := exported.Bytes() // or exported.WriteFile, and then go:embed

	srv.Stop()
	snapshot, err := registryclient.ParseSnapshot(file)
	check(err)
	client, err := registryclient.New(srv.URL, registryclient.WithSnapshot(snapshot))
	check(err)
	version, err := client.Lookup(ctx, "counts-value", count)
	check(err)
	fmt.Println("id", version.ID, "provisional:", version.Provisional)
	// Output: id 1 provisional: true
}

func ExampleWithObserver() {
	srv := registrytest.NewServer()
	defer srv.Close()
	client, err := registryclient.New(srv.URL, registryclient.WithObserver(func(e registryclient.Event) {
		fmt.Println(e.Call, e.Kind)
	}))
	check(err)
	_, err = client.Level(context.Background(), "")
	check(err)
	// Output:
	// Level cache_miss
	// Level request
}
