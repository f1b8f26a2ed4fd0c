package jsonschema_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	lib "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/serde"
)

type order struct {
	ID       string            `json:"id"`
	Placed   time.Time         `json:"placed"`
	Customer party             `json:"customer"`
	Lines    []line            `json:"lines"`
	Labels   map[string]string `json:"labels"`
	Channel  string            `json:"channel,omitempty"`
}

type party struct {
	Name  string  `json:"name"`
	Email string  `json:"email"`
	Note  *string `json:"note"`
}

type line struct {
	SKU      string  `json:"sku"`
	Quantity int     `json:"quantity"`
	Price    float64 `json:"price"`
	Currency string  `json:"currency,omitempty"`
}

const orderSchema = `{"title":"Order","type":"object","additionalProperties":false,"required":["id","customer","lines"],
"properties":{"id":{"type":"string","format":"uuid"},"placed":{"type":"string","format":"date-time"},
  "customer":{"$ref":"#/definitions/party"},"lines":{"type":"array","minItems":1,"items":{"$ref":"#/definitions/line"}},
  "labels":{"type":"object","additionalProperties":{"type":"string","maxLength":64}},"channel":{"type":"string"}},
"definitions":{
  "party":{"type":"object","required":["name"],"properties":{"name":{"type":"string"},"email":{"type":"string","format":"email"},
    "note":{"oneOf":[{"type":"null"},{"type":"string"}]}}},
  "line":{"type":"object","additionalProperties":false,"required":["sku","quantity"],"properties":{
    "sku":{"type":"string","pattern":"^[A-Z]{3}-[0-9]+$"},"quantity":{"type":"integer","minimum":1},
    "price":{"type":"number","multipleOf":0.01},"currency":{"enum":["USD","EUR"]}}}}}`

var orderWithDefaults = strings.NewReplacer(
	`"channel":{"type":"string"`, `"channel":{"type":"string","default":"web"`,
	`"currency":{"enum"`, `"currency":{"default":"USD","enum"`).Replace(orderSchema)

func newOrder(lines int) order {
	o := order{
		ID: progress.EventID, Placed: time.UnixMilli(progress.EventTime).UTC(),
		Customer: party{Name: "Zoë", Email: "customer@example.com", Note: new("ring \"twice\"")},
		Labels:   map[string]string{"campaign": "winter", "region": "north"},
	}
	for i := range lines {
		o.Lines = append(o.Lines, line{SKU: fmt.Sprint("ABC-", 1000+i), Quantity: i%9 + 1, Price: float64(199+i) / 100})
	}
	return o
}

type tree struct {
	Kind     string `json:"kind"`
	Label    string `json:"label,omitempty"`
	Children []tree `json:"children,omitempty"`
}

const treeSchema = `{"oneOf":[
  {"type":"object","required":["kind","label"],"properties":{"kind":{"const":"leaf"},"label":{"type":"string"}}},
  {"type":"object","required":["kind"],"properties":{"kind":{"const":"branch"},"children":{"type":"array","items":{"$ref":"#"}}}}]}`

func newTree(depth int) tree {
	if depth == 0 {
		return tree{Kind: "leaf", Label: "a leaf"}
	}
	return tree{Kind: "branch", Children: []tree{newTree(depth - 1), newTree(depth - 1), newTree(depth - 1)}}
}

func newMatrix(size int) (rows [][]float64) {
	for i := range size {
		rows = append(rows, make([]float64, size))
		for j := range size {
			rows[i][j] = float64(i*j) / 8
		}
	}
	return rows
}

// BenchmarkValidated sets each direction beside encoding/json plus
// santhosh-tekuri/jsonschema doing the same work on the same document.
func BenchmarkValidated(b *testing.B) {
	var asMap map[string]any
	text, err := json.Marshal(newOrder(5))
	require.NoError(b, err)
	require.NoError(b, json.Unmarshal(text, &asMap))
	const matrix = `{"type":"array","items":{"type":"array","items":{"type":"number"}}}`
	const prose = `{"type":"array","items":{"type":"string"}}`

	benchmarkShape(b, "progress", workloads.Progress, workloads.Progress, progress)
	benchmarkShape(b, "progress-defaults", workloads.Progress, strings.Replace(workloads.Progress, `"tags": {`, `"device": {"default": "web"}, "tags": {`, 1), progress)
	benchmarkShape(b, "refs", orderSchema, orderSchema, newOrder(5))
	benchmarkShape(b, "large", orderSchema, orderSchema, newOrder(5000))
	benchmarkShape(b, "defaults", orderSchema, orderWithDefaults, newOrder(5))
	benchmarkShape(b, "map", orderSchema, orderSchema, asMap)
	benchmarkShape(b, "matrix", matrix, matrix, newMatrix(30))
	benchmarkShape(b, "union-tree", treeSchema, treeSchema, newTree(4))
	benchmarkShape(b, "prose", prose, prose, []string{strings.Repeat("A line of a long text, in a café, with a break at its end.\n", 200)})
}

func benchmarkShape[T any](b *testing.B, name, writer, reader string, value T) {
	r := newRegistry(b)
	ser, de := serializer[T](r, writer, serde.AutoRegister()), deserializer[T](r, reader)
	record, err := ser.Serialize(b.Context(), "topic", &value)
	require.NoError(b, err)
	peer := compileWithLibrary(b, writer)
	validate := func(text []byte) error {
		doc, err := lib.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			return err
		}
		return peer.Validate(doc)
	}
	ctx, buf := b.Context(), make([]byte, 0, len(record))
	var dst T
	run := func(which string, op func() error) {
		b.Run(name+"/"+which, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(record)))
			for b.Loop() {
				if err := op(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("decode/magicbyte", func() error { return de.Deserialize(ctx, "topic", record, &dst) })
	run("decode/peer", func() error {
		if err := validate(record[5:]); err != nil {
			return err
		}
		dst = *new(T)
		return json.Unmarshal(record[5:], &dst)
	})
	run("encode/magicbyte", func() error {
		_, err := ser.Append(ctx, buf, "topic", &value)
		return err
	})
	run("encode/peer", func() error {
		text, err := json.Marshal(&value)
		if err != nil {
			return err
		}
		return validate(text)
	})
}

func compileWithLibrary(t testing.TB, text string) *lib.Schema {
	doc, err := lib.UnmarshalJSON(strings.NewReader(text))
	require.NoError(t, err)
	compiler := lib.NewCompiler()
	compiler.DefaultDraft(lib.Draft7)
	require.NoError(t, compiler.AddResource("test://schema", doc))
	s, err := compiler.Compile("test://schema")
	require.NoError(t, err)
	return s
}
