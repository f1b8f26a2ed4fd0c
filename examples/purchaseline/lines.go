package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

const topic = "commerce.purchase_line"

var (
	keySchema     = avro.MustParse(workloads.PurchaseLineKey)
	v1Schema      = avro.MustParse(workloads.PurchaseLineV1)
	v2Schema      = avro.MustParse(workloads.PurchaseLineV2)
	renamedSchema = avro.MustParse(workloads.PurchaseLineRenamed)
)

type lineKey struct {
	OrderID string `avro:"order_id"`
	LineID  string `avro:"line_id"`
}

type lineV1 struct {
	LineSeq        int64     `avro:"line_seq"`
	OrderID        string    `avro:"order_id"`
	LineID         string    `avro:"line_id"`
	CourseID       string    `avro:"course_id"`
	LineType       string    `avro:"line_type"`
	UnitPriceCents int64     `avro:"unit_price_cents"`
	Quantity       int32     `avro:"quantity"`
	EventTime      time.Time `avro:"event_time"`
	EventID        string    `avro:"event_id"`
}

type lineV2 struct {
	lineV1
	Currency string `avro:"currency"`
}

func (l lineV1) String() string {
	return fmt.Sprintf("%s/%s %d x %s at %d", l.OrderID, l.LineID, l.Quantity, l.CourseID, l.UnitPriceCents)
}

func (l lineV2) String() string { return l.lineV1.String() + " " + l.Currency }

func sale(order string, seq int64, course string, cents int64) lineV1 {
	return lineV1{
		LineSeq: seq, OrderID: order, LineID: fmt.Sprint("l", seq), CourseID: course, LineType: "sale",
		UnitPriceCents: cents, Quantity: 1, EventTime: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC), EventID: fmt.Sprint(order, "-e", seq),
	}
}

// newCodec returns a codec that writes and reads a V by schema.
func newCodec[V any](registry *registryclient.Client, schema *avro.Schema) (*kgoserde.Codec[lineKey, V], error) {
	key, keyErr := side[lineKey](registry, keySchema, serde.ForKey())
	value, valueErr := side[V](registry, schema)
	if err := errors.Join(keyErr, valueErr); err != nil {
		return nil, err
	}
	return kgoserde.NewCodec(key, value)
}

func side[T any](registry *registryclient.Client, schema *avro.Schema, opts ...serde.Option) (kgoserde.Side[T], error) {
	ser, serErr := avro.NewSerializer[T](registry, schema, opts...)
	de, deErr := avro.NewDeserializer[T](registry, schema, opts...)
	return kgoserde.Schema(ser, de), errors.Join(serErr, deErr)
}
