package main

import (
	"fmt"
	"time"
)

// These shapes check the tuning. One that is profiled or tuned for moves to
// shapes.go, and a new one takes its place.

type address struct {
	Street  string  `avro:"street"`
	Unit    *string `avro:"unit"`
	City    string  `avro:"city"`
	Country string  `avro:"country"`
}

type shipment struct {
	ID        int64      `avro:"id"`
	State     string     `avro:"state"`
	From      address    `avro:"from"`
	To        address    `avro:"to"`
	Grams     *int32     `avro:"grams"`
	Signature []byte     `avro:"signature"`
	Sent      time.Time  `avro:"sent"`
	Delivered *time.Time `avro:"delivered"`
}

var nested = shape[shipment]{name: "nested records", heldOut: true,
	schema: record("Shipment", "id long", "state {'type':'enum','name':'State','symbols':['packed','sent','delivered','lost']}",
		"from "+record("Address", "street string", "unit ['null','string']", "city string", "country string"), "to Address",
		"grams ['null','int']", "signature bytes", "sent "+millis, "delivered ['null',"+millis+"]"),
	value: shipment{771204113, "delivered", address{"Havnegata 12", nil, "Tromsø", "NO"}, address{"Rua das Flores 204", new("3 Esq"), "Braga", "PT"},
		new(int32(1250)), []byte("0123456789abcdef0123456789abcdef"), moment, new(moment.Add(50 * time.Hour))}}

type logLine struct {
	At      time.Time `avro:"at"`
	Level   string    `avro:"level"`
	Service string    `avro:"service"`
	Host    string    `avro:"host"`
	Trace   string    `avro:"trace"`
	Message string    `avro:"message"`
	Line    int32     `avro:"line"`
}

var logEntry = shape[logLine]{name: "flat log line", heldOut: true,
	schema: record("LogLine", "at "+micros, "level {'type':'enum','name':'Level','symbols':['DEBUG','INFO','WARN','ERROR']}",
		"service string", "host string", "trace string", "message string", "line int"),
	value: logLine{moment, "WARN", "checkout", "checkout-7d9f8b6c5-x2x4q", "4bf92f3577b34da6a3ce929d0e0e4736",
		"the payment provider took 2.4 s to answer, and the request will be tried again in 500 ms", 217}}

type trade struct {
	ID       int64     `avro:"id"`
	Symbol   string    `avro:"symbol"`
	Venue    string    `avro:"venue"`
	Buy      bool      `avro:"buy"`
	Price    int64     `avro:"price"`
	Size     int64     `avro:"size"`
	Bid      int64     `avro:"bid"`
	Ask      int64     `avro:"ask"`
	BidSize  int32     `avro:"bid_size"`
	AskSize  int32     `avro:"ask_size"`
	Average  float64   `avro:"average"`
	Account  string    `avro:"account"`
	Placed   time.Time `avro:"placed"`
	Executed time.Time `avro:"executed"`
}

var trades = shape[trade]{name: "flat trade", heldOut: true,
	schema: record("Trade", "id long", "symbol string", "venue string", "buy boolean", "price long", "size long", "bid long", "ask long",
		"bid_size int", "ask_size int", "average double", "account string", "placed "+micros, "executed "+micros),
	value: trade{5_120_448_771_203, "ACME", "XOSL", true, 1_874_500, 300, 1_874_000, 1_874_500, 1200, 800, 187.31, "acct-0042", moment, moment.Add(time.Millisecond)}}

type category struct {
	ID       int64      `avro:"id"`
	Name     string     `avro:"name"`
	Children []category `avro:"children"`
}

func categories(id int64, depth int) category {
	c := category{ID: id, Name: fmt.Sprint("Category ", id)}
	for i := int64(1); i <= 3 && depth > 0; i++ {
		c.Children = append(c.Children, categories(10*id+i, depth-1))
	}
	return c
}

func tree() shape[category] {
	return shape[category]{name: "recursive tree of 40", heldOut: true, value: categories(1, 3),
		schema: record("Category", "id long", "name string", "children "+arrayOf("'Category'"))}
}
