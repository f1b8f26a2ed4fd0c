package serde_test

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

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
	lineV1
	Currency string `avro:"currency"`
}

var (
	v1   = avro.MustParse(workloads.PurchaseLineV1)
	v2   = avro.MustParse(workloads.PurchaseLineV2)
	sale = lineV1{1, "o", "l", "c", "refund", 4900, 2, time.UnixMilli(1).UTC(), "e"}
)

const salePayload = "02 026f 026c 0263 02 c84c 04 02 0265"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func unhex(text string) []byte { return must(hex.DecodeString(strings.ReplaceAll(text, " ", ""))) }

// A fixture is a registry, a client that sets it up, and a cold client for the code under test.
type fixture struct {
	*registrytest.Server
	t             *testing.T
	admin, client *registryclient.Client
}

func newFixture(t *testing.T, opts ...registryclient.Option) *fixture {
	server := registrytest.NewServer()
	t.Cleanup(server.Close)
	return &fixture{server, t, must(registryclient.New(server.URL)), must(registryclient.New(server.URL, opts...))}
}

func (f *fixture) register(subject, text string) int32 {
	return must(f.admin.Register(f.t.Context(), subject, registryclient.Schema{Text: text}))
}

// requestsDuring returns how many requests reach the registry while work runs.
func (f *fixture) requestsDuring(work func()) int {
	before := f.Requests()
	work()
	return f.Requests() - before
}
