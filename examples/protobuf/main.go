// Protobuf writes two kinds of generated message to one topic, and reads them
// back twice: into their own types, and with no generated code at all.
//
// The registry runs in process, so the example needs no setup:
//
//	go run ./examples/protobuf
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/magicbyte/magicbyte/examples/protobuf/orderpb"
	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
)

const topic = "orders"

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	registry := registrytest.NewServer()
	defer registry.Close()
	client, err := registryclient.New(registry.URL)
	if err != nil {
		return err
	}
	// Review registers the .proto file. Producers only look it up.
	if _, err := client.Register(ctx, topic+"-value", registryclient.Schema{Type: registryclient.Protobuf, Text: orderpb.Source}); err != nil {
		return err
	}
	records, err := produce(ctx, client)
	if err != nil {
		return err
	}
	if err := consume(ctx, client, records, log.New(out, "typed:   ", 0)); err != nil {
		return err
	}
	return inspect(ctx, client, records, log.New(out, "dynamic: ", 0))
}

func produce(ctx context.Context, client *registryclient.Client) ([][]byte, error) {
	orders, err := protobuf.NewSerializer[orderpb.Order](client)
	if err != nil {
		return nil, err
	}
	refunds, err := protobuf.NewSerializer[orderpb.Refund](client)
	if err != nil {
		return nil, err
	}
	order, err := orders.Serialize(ctx, topic, &orderpb.Order{Id: "A7", TotalCents: 8450, Labels: map[string]string{"channel": "web"}})
	if err != nil {
		return nil, err
	}
	refund, err := refunds.Serialize(ctx, topic, &orderpb.Refund{OrderId: "A7", Cents: 1200})
	return [][]byte{order, refund}, err
}

// consume gives each record to the type that its message indexes name.
func consume(ctx context.Context, client *registryclient.Client, records [][]byte, out *log.Logger) error {
	orders, err := protobuf.NewDeserializer[orderpb.Order](client)
	if err != nil {
		return err
	}
	refunds, err := protobuf.NewDeserializer[orderpb.Refund](client)
	if err != nil {
		return err
	}
	events, err := serde.Dispatch[proto.Message](orders, refunds)
	if err != nil {
		return err
	}
	for _, data := range records {
		var event proto.Message
		if err := events.Deserialize(ctx, topic, data, &event); err != nil {
			return fmt.Errorf("%v: %w", serde.ActionFor(err), err)
		}
		switch e := event.(type) {
		case *orderpb.Order:
			out.Printf("order %s for %d cents", e.GetId(), e.GetTotalCents())
		case *orderpb.Refund:
			out.Printf("refund of %d cents on %s", e.GetCents(), e.GetOrderId())
		}
	}
	return nil
}

// inspect builds each message from the schema in the registry.
func inspect(ctx context.Context, client *registryclient.Client, records [][]byte, out *log.Logger) error {
	anything, err := protobuf.NewDynamicDeserializer(client)
	if err != nil {
		return err
	}
	for _, data := range records {
		var message proto.Message
		info, err := anything.Decode(ctx, serde.Message{Topic: topic, Data: data}, &message)
		if err != nil {
			return err
		}
		line, err := json.Marshal(json.RawMessage(protojson.Format(message))) // on one line
		if err != nil {
			return err
		}
		out.Printf("%s %s", info.Name, line)
	}
	return nil
}
