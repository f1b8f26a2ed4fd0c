package main

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/magicbyte/magicbyte/internal/workloads"
)

// A shape is an Avro schema with a value that every library can write.
type shape[T any] struct {
	name, schema string
	value        T
	heldOut      bool
}

// record spells a schema from "name type" pairs, where a type is a name or JSON in single quotes.
func record(name string, fields ...string) string {
	for i, f := range fields {
		field, typ, _ := strings.Cut(f, " ")
		if !strings.ContainsAny(typ[:1], "[{'") {
			typ = "'" + typ + "'"
		}
		fields[i] = fmt.Sprintf("{'name':'%s','type':%s}", field, typ)
	}
	return strings.ReplaceAll(fmt.Sprintf("{'type':'record','name':'%s','fields':[%s]}", name, strings.Join(fields, ",")), "'", `"`)
}

func arrayOf(items string) string { return "{'type':'array','items':" + items + "}" }

const (
	millis = "{'type':'long','logicalType':'timestamp-millis'}"
	micros = "{'type':'long','logicalType':'timestamp-micros'}"
)

var moment = time.UnixMilli(1_767_225_600_123).UTC()

type key struct {
	OrderID string `avro:"order_id"`
	LineID  string `avro:"line_id"`
}

var tinyKey = shape[key]{name: "tiny key", schema: workloads.PurchaseLineKey, value: key{"ord-2049117", "l-2"}}

type lineV1 struct {
	Seq      int64     `avro:"line_seq"`
	OrderID  string    `avro:"order_id"`
	LineID   string    `avro:"line_id"`
	CourseID string    `avro:"course_id"`
	Type     string    `avro:"line_type"`
	Cents    int64     `avro:"unit_price_cents"`
	Quantity int32     `avro:"quantity"`
	Time     time.Time `avro:"event_time"`
	EventID  string    `avro:"event_id"`
}

type lineV2 struct {
	Seq      int64     `avro:"line_seq"`
	OrderID  string    `avro:"order_id"`
	LineID   string    `avro:"line_id"`
	CourseID string    `avro:"course_id"`
	Type     string    `avro:"line_type"`
	Cents    int64     `avro:"unit_price_cents"`
	Quantity int32     `avro:"quantity"`
	Time     time.Time `avro:"event_time"`
	EventID  string    `avro:"event_id"`
	Currency string    `avro:"currency"`
}

const eventID = "0b9c7a52-6f1e-4c1d-9d55-3f0e8a7c2b11"

var (
	oldLine = shape[lineV1]{name: "purchase line v1", schema: workloads.PurchaseLineV1,
		value: lineV1{48213, "ord-2049117", "l-2", "course-go-101", "sale", 4900, 2, moment, eventID}}
	purchaseLine = shape[lineV2]{name: "purchase line", schema: workloads.PurchaseLineV2,
		value: lineV2{48213, "ord-2049117", "l-2", "course-go-101", "sale", 4900, 2, moment, eventID, "USD"}}
)

type pageView struct {
	Session  string    `avro:"session"`
	User     int64     `avro:"user"`
	Path     string    `avro:"path"`
	Referrer *string   `avro:"referrer"`
	Status   int32     `avro:"status"`
	Cached   bool      `avro:"cached"`
	Seconds  float64   `avro:"seconds"`
	Country  string    `avro:"country"`
	At       time.Time `avro:"at"`
}

var flat = shape[pageView]{name: "flat page view",
	schema: record("PageView", "session string", "user long", "path string", "referrer ['null','string']", "status int",
		"cached boolean", "seconds double", "country string", "at "+micros),
	value: pageView{"s_9f8e7d6c5b4a", 90210417, "/courses/go-101/lessons/7", new("https://example.com/search"), 200, true, 0.0412, "NO", moment}}

type reading struct {
	Device  int64     `avro:"device"`
	Seq     int64     `avro:"seq"`
	Slot    int32     `avro:"slot"`
	Flags   int32     `avro:"flags"`
	Lat     float64   `avro:"lat"`
	Lon     float64   `avro:"lon"`
	Volts   float32   `avro:"volts"`
	OK      bool      `avro:"ok"`
	Samples []float64 `avro:"samples"`
	Counts  []int64   `avro:"counts"`
}

func numeric() shape[reading] {
	v := reading{Device: 8_812_004_417, Seq: 120_443, Slot: 7, Flags: 4113, Lat: 59.91, Lon: 10.75, Volts: 3.3, OK: true}
	for i := range 32 {
		v.Samples, v.Counts = append(v.Samples, float64(i)/7), append(v.Counts, int64(i*i*i*37))
	}
	return shape[reading]{name: "numeric", value: v, schema: record("Reading", "device long", "seq long", "slot int", "flags int", "lat double",
		"lon double", "volts float", "ok boolean", "samples "+arrayOf("'double'"), "counts "+arrayOf("'long'"))}
}

type item struct {
	SKU      string   `avro:"sku"`
	Name     string   `avro:"name"`
	Quantity int32    `avro:"quantity"`
	Cents    int64    `avro:"cents"`
	Tags     []string `avro:"tags"`
}

type order struct {
	ID    string    `avro:"id"`
	At    time.Time `avro:"at"`
	Items []item    `avro:"items"`
}

func orderOf(name string, items int, heldOut bool) shape[order] {
	v := order{ID: "ord-2049117", At: moment}
	for i := range items {
		v.Items = append(v.Items, item{fmt.Sprint("SKU-", 10000+i), "Single-origin coffee beans", int32(i%9 + 1), int64(199 + i), []string{"food", "gift"}})
	}
	return shape[order]{name: name, value: v, heldOut: heldOut, schema: record("Order", "id string", "at "+millis,
		"items "+arrayOf(record("Item", "sku string", "name string", "quantity int", "cents long", "tags "+arrayOf("'string'"))))}
}

type labelled struct {
	Labels   map[string]string `avro:"labels"`
	Counters map[string]int64  `avro:"counters"`
}

func maps() shape[labelled] {
	v := labelled{map[string]string{}, map[string]int64{}}
	for i := range 12 {
		v.Labels[fmt.Sprint("label.", i)], v.Counters[fmt.Sprint("counter.", i)] = fmt.Sprint("value-", i*991), int64(i*991)
	}
	return shape[labelled]{name: "maps", value: v,
		schema: record("Labelled", "labels {'type':'map','values':'string'}", "counters {'type':'map','values':'long'}")}
}

type article struct {
	Title   string `avro:"title"`
	Summary string `avro:"summary"`
	Body    string `avro:"body"`
}

var longText = shape[article]{name: "long non-ASCII strings",
	schema: record("Article", "title string", "summary string", "body string"),
	value: article{"Søknad om støtte – 申請の手引き", strings.Repeat("A plain summary of the text. ", 20),
		strings.Repeat("Der Kurs beginnt früh; コースは早く始まります。 The course starts early. ", 50)}}

type payment struct {
	ID     string   `avro:"id"`
	Payer  string   `avro:"payer"`
	Amount *big.Rat `avro:"amount"`
	Fee    *big.Rat `avro:"fee"`
	Rate   *big.Rat `avro:"rate"`
}

func decimal(scale int) string {
	return fmt.Sprintf("{'type':'bytes','logicalType':'decimal','precision':18,'scale':%d}", scale)
}

var decimals = shape[payment]{name: "decimals and uuids",
	schema: record("Payment", "id {'type':'string','logicalType':'uuid'}", "payer {'type':'string','logicalType':'uuid'}",
		"amount "+decimal(2), "fee "+decimal(2), "rate "+decimal(6)),
	value: payment{eventID, "6d3f0a9e-21c4-4b7a-8e55-90ab12cd34ef", big.NewRat(1234599, 100), big.NewRat(35, 100), big.NewRat(1087213, 1e6)}}

type attribute struct {
	Name  string `avro:"name"`
	Value any    `avro:"value"`
}

type attributes struct {
	All []attribute `avro:"all"`
}

var unions = shape[attributes]{name: "multi-branch unions",
	schema: record("Attributes", "all "+arrayOf(record("Attribute", "name string", "value ['null','boolean','long','double','string']"))),
	value: attributes{[]attribute{
		{"http.status", int64(503)}, {"http.route", "/courses/{id}"}, {"retry", true}, {"load", 0.82},
		{"parent", nil}, {"bytes", int64(48113)}, {"region", "eu-north-1"}, {"sampled", false},
	}}}
