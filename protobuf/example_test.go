package protobuf_test

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/protobuf/proto"

	"github.com/magicbyte/magicbyte/examples/protobuf/orderpb"
	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
)

// reviewed returns a client of a registry in which order.proto is registered.
func reviewed() (client *registryclient.Client, stop func()) {
	server := registrytest.NewServer()
	client, err := registryclient.New(server.URL)
	if err == nil {
		_, err = client.Register(context.Background(), "orders-value", registryclient.Schema{Type: registryclient.Protobuf, Text: orderpb.Source})
	}
	if err != nil {
		log.Fatal(err)
	}
	return client, server.Close
}

func ExampleNewSerializer() {
	client, stop := reviewed()
	defer stop()

	orders, err := protobuf.NewSerializer[orderpb.Order](client)
	if err != nil {
		panic(err)
	}
	data, err := orders.Serialize(context.Background(), "orders", &orderpb.Order{Id: "A7"})
	fmt.Printf("% x %v\n", data, err)
	// Output: 00 00 00 00 01 00 0a 02 41 37 <nil>
}

func ExampleNewDeserializer() {
	client, stop := reviewed()
	defer stop()

	orders, err := protobuf.NewDeserializer[orderpb.Order](client)
	if err != nil {
		panic(err)
	}
	var order orderpb.Order
	err = orders.Deserialize(context.Background(), "orders", []byte("\x00\x00\x00\x00\x01\x00\x0a\x02A7"), &order)
	fmt.Println(order.GetId(), serde.ActionFor(err))

	refund := []byte("\x00\x00\x00\x00\x01\x02\x02\x0a\x02A7")
	fmt.Println(serde.ActionFor(orders.Deserialize(context.Background(), "orders", refund, &order)))
	// Output:
	// A7 Proceed
	// Quarantine
}

func ExampleNewDynamicDeserializer() {
	client, stop := reviewed()
	defer stop()

	anything, err := protobuf.NewDynamicDeserializer(client)
	if err != nil {
		panic(err)
	}
	var message proto.Message
	if err := anything.Deserialize(context.Background(), "orders", []byte("\x00\x00\x00\x00\x01\x02\x02\x0a\x02A7"), &message); err != nil {
		panic(err)
	}
	for field, value := range message.ProtoReflect().Range {
		fmt.Println(field.FullName(), value)
	}
	// Output: example.shop.Refund.order_id A7
}

func ExampleCheckCompatible() {
	old := protobuf.MustParse(`syntax = "proto3"; message Order { int64 total = 1; }`)
	proposed := protobuf.MustParse(`syntax = "proto3"; message Order { double total = 1; }`)
	fmt.Println(protobuf.CheckCompatible(old, proposed))
	// Output: Order.total: the type changed to one with another encoding or meaning (writer: int64 total = 1; reader: double total = 1); keep the old field, or reserve its number, and give the new one a new number
}

func ExampleSchemaOf() {
	schema, err := protobuf.SchemaOf(&orderpb.Order{})
	if err != nil {
		panic(err)
	}
	fmt.Println(protobuf.CheckCompatible(protobuf.MustParse(orderpb.Source), schema))
	// Output: <nil>
}
