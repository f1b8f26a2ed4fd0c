package avro_test

import (
	"context"
	"fmt"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
)

var (
	saleV1 = avro.MustParse(`{"type":"record","name":"Sale","fields":[{"name":"cents","type":"long"}]}`)
	saleV2 = avro.MustParse(`{"type":"record","name":"Sale","fields":[{"name":"cents","type":"long"},
		{"name":"currency","type":"string","default":"USD"}]}`)
)

type Sale struct {
	Cents    int64  `avro:"cents"`
	Currency string `avro:"currency"`
}

// An old record is read by the new schema, which supplies its default.
func Example() {
	server := registrytest.NewServer()
	defer server.Close()
	client, ctx := must(registryclient.New(server.URL)), context.Background()

	old := must(avro.NewSerializer[map[string]any](client, saleV1, serde.AutoRegister()))
	data := must(old.Serialize(ctx, "sales", &map[string]any{"cents": 4900}))

	var sale Sale
	err := must(avro.NewDeserializer[Sale](client, saleV2)).Deserialize(ctx, "sales", data, &sale)
	fmt.Printf("% x: %+v %v\n", data, sale, err)
	// Output: 00 00 00 00 01 c8 4c: {Cents:4900 Currency:USD} <nil>
}

// A fixture test needs no registry.
func ExampleResolve() {
	data := must(saleV1.Marshal(map[string]any{"cents": 4900}))
	var sale Sale
	err := must(avro.Resolve(saleV1, saleV2)).Unmarshal(data, &sale)
	fmt.Println(sale, err)
	// Output: {4900 USD} <nil>
}

func ExampleCheckCompatible() {
	renamed := avro.MustParse(`{"type":"record","name":"Sale","fields":[{"name":"amount","type":"long"}]}`)
	fmt.Println(avro.CheckCompatible(saleV1, renamed))
	// Output: avro: Sale.amount: the writer lacks this field, and the reader's has no default (writer: no such field; reader: long); if it is the writer's cents renamed, add an alias "cents" to it; if it is new, give the field a default
}

func ExampleSchema_FromJSON() {
	var sale Sale
	err := saleV2.FromJSON([]byte(`{"cents": 4900}`), avro.PlainJSON, &sale)
	fmt.Println(string(must(saleV2.ToJSON(sale, avro.PlainJSON))), err)
	// Output: {"cents":4900,"currency":"USD"} <nil>
}
