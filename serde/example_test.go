package serde_test

import (
	"context"
	"fmt"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
)

func ExampleActionFor() {
	server := registrytest.NewServer()
	defer server.Close()
	client := must(registryclient.New(server.URL))
	d := must(avro.NewDeserializer[string](client, avro.MustParse(`"string"`)))
	read := func(data []byte) serde.Action {
		var v string
		return serde.ActionFor(d.Deserialize(context.Background(), "notes", data, &v))
	}

	fmt.Println("tombstone:", read(nil))
	fmt.Println("plain JSON:", read([]byte(`{"note":"hi"}`)))
	fmt.Println("unknown id:", read([]byte{0, 0, 0, 0, 7, 0}))
	server.Stop()
	fmt.Println("outage:", read([]byte{0, 0, 0, 0, 8, 0}))
	// Output:
	// tombstone: Proceed
	// plain JSON: Quarantine
	// unknown id: Quarantine
	// outage: Retry
}

func ExampleDispatch() {
	type Opened struct {
		Owner string `avro:"owner"`
	}
	type Closed struct {
		Cents int64 `avro:"cents"`
	}
	openedSchema := avro.MustParse(`{"type":"record","name":"Opened","fields":[{"name":"owner","type":"string"}]}`)
	closedSchema := avro.MustParse(`{"type":"record","name":"Closed","fields":[{"name":"cents","type":"long"}]}`)

	server := registrytest.NewServer()
	defer server.Close()
	client, ctx := must(registryclient.New(server.URL)), context.Background()
	writer := must(avro.NewSerializer[Closed](client, closedSchema, serde.WithSubject(serde.RecordName), serde.AutoRegister()))
	data := must(writer.Serialize(ctx, "accounts", &Closed{Cents: 250}))

	events := must(serde.Dispatch[any](
		must(avro.NewDeserializer[Opened](client, openedSchema)),
		must(avro.NewDeserializer[Closed](client, closedSchema)),
	))
	var event any
	if err := events.Deserialize(ctx, "accounts", data, &event); err != nil {
		fmt.Println(err)
	}
	switch e := event.(type) {
	case *Opened:
		fmt.Println("opened by", e.Owner)
	case *Closed:
		fmt.Println("closed with", e.Cents)
	}
	// Output: closed with 250
}
