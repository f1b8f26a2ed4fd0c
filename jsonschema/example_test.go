package jsonschema_test

import (
	"context"
	"fmt"

	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A consumer reads an older producer's records with its own, newer schema.
func Example() {
	server := registrytest.NewServer()
	defer server.Close()
	ctx, client := context.Background(), must(registryclient.New(server.URL))

	v1 := jsonschema.MustParse(`{"title": "Payment", "type": "object", "additionalProperties": false,
		"properties": {"cents": {"type": "integer", "minimum": 1}}}`)
	producer := must(jsonschema.NewSerializer[map[string]any](client, v1, serde.AutoRegister()))
	record := must(producer.Serialize(ctx, "payments", &map[string]any{"cents": 250}))
	fmt.Printf("% x %s\n", record[:5], record[5:])

	type Payment struct {
		Cents    int64  `json:"cents"`
		Currency string `json:"currency"`
	}
	v2 := jsonschema.MustParse(`{"title": "Payment", "type": "object", "additionalProperties": false,
		"properties": {"cents": {"type": "integer", "minimum": 1}, "currency": {"type": "string", "default": "USD"}}}`)
	consumer := must(jsonschema.NewDeserializer[Payment](client, v2))
	var payment Payment
	err := consumer.Deserialize(ctx, "payments", record, &payment)
	fmt.Println(payment, err)
	// Output:
	// 00 00 00 00 01 {"cents":250}
	// {250 USD} <nil>
}

func ExampleParse_references() {
	schema := must(jsonschema.Parse(`{"properties": {"countries": {"items": {"$ref": "country.json"}}}}`,
		jsonschema.Ref{Name: "country.json", Text: `{"enum": ["NO", "PT"]}`}))
	fmt.Println(schema.Validate([]byte(`{"countries": ["NO"]}`)))
	fmt.Println(schema.Validate([]byte(`{"countries": ["NO", "XX"]}`)))
	// Output:
	// <nil>
	// jsonschema: /countries/1: enum: must be one of "NO", "PT"
}

func ExampleCheckCompatible() {
	v1 := jsonschema.MustParse(`{"type": "object", "properties": {"note": {"type": "string", "maxLength": 80}}}`)
	v2 := jsonschema.MustParse(`{"type": "object", "properties": {"note": {"type": "string", "maxLength": 40}}}`)
	fmt.Println(jsonschema.CheckCompatible(v1, v2))
	fmt.Println(jsonschema.CheckCompatible(v2, v1))
	// Output:
	// /note: maxLength was decreased, so the reader may refuse the writer's values (writer: 80; reader: 40); keep the writer's maxLength
	// <nil>
}

func ExampleAcceptUnframed() {
	server := registrytest.NewServer()
	defer server.Close()
	ctx, client := context.Background(), must(registryclient.New(server.URL))

	schema := jsonschema.MustParse(`{"type": "object", "required": ["id"]}`)
	consumer := must(jsonschema.NewDeserializer[map[string]any](client, schema, jsonschema.AcceptUnframed()))
	for _, record := range []string{`{"id": 9007199254740993}`, `{}`} {
		var event map[string]any
		err := consumer.Deserialize(ctx, "events", []byte(record), &event)
		fmt.Println(event, serde.ActionFor(err))
	}
	// Output:
	// map[id:9007199254740993] Proceed
	// map[] Quarantine
}
