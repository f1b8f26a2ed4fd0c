package contract_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

const promises = "idempotency: [meta.id, seq]\nevent_time: at\nprohibited: [email, card_number]\nexempt: [email_opt_in]"

var events = files{
	"e.avsc": record(
		`{"name": "meta", "type": {"type": "record", "name": "Meta", "fields": [{"name": "id", "type": "string"}]}}`,
		`{"name": "seq", "type": "long"}`,
		`{"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}}`,
		`{"name": "tags", "type": {"type": "map", "values": "string"}}`),
	"e.json": `{"type": "object", "required": ["meta", "seq", "at"], "properties": {
		"meta": {"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}},
		"seq": {"type": "integer"}, "at": {"type": "string", "format": "date-time"}, "tags": {"type": "object"}}}`,
	"e.proto": `syntax = "proto3"; import "google/protobuf/timestamp.proto"; import "google/protobuf/struct.proto";
		message E { message Meta { string id = 1; } Meta meta = 1; int64 seq = 2; google.protobuf.Timestamp at = 3;
			map<string, string> tags = 4; repeated google.protobuf.Struct extra = 5; }`,
}

type meta struct {
	ID string `avro:"id" json:"id"`
}

type stamped struct {
	At time.Time `avro:"at" json:"at"`
}

type event struct {
	Meta meta  `avro:"meta" json:"meta"`
	Seq  int64 `avro:"seq" json:"seq"`
	stamped
	Tags map[string]string `avro:"tags" json:"tags"`
}

var noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

// samples are events by the path at fault in them.
var samples = []struct {
	path string
	event
}{
	{"", event{meta{"e1"}, 0, stamped{noon}, map[string]string{"company": "a", "email_opt_in": "yes"}}},
	{"meta.id", event{meta{""}, 1, stamped{noon}, map[string]string{}}},
	{"meta.id", event{meta{" "}, 1, stamped{noon}, map[string]string{}}},
	{"at", event{meta{"e1"}, 1, stamped{}, map[string]string{}}},
	{"at", event{meta{"e1"}, 1, stamped{time.Unix(0, 0).UTC()}, map[string]string{}}},
	{"tags", event{meta{"e1"}, 1, stamped{noon}, map[string]string{"secretEmail": "secret"}}},
}

type builder[T any] func(*registryclient.Client, *contract.Contract, ...serde.Option) (*serde.Serializer[T], error)

func inAvro[T any](client *registryclient.Client, c *contract.Contract, opts ...serde.Option) (*serde.Serializer[T], error) {
	return avro.NewSerializer[T](client, avro.MustParse(c.ValueSchema()), opts...)
}

func inJSON[T any](client *registryclient.Client, c *contract.Contract, opts ...serde.Option) (*serde.Serializer[T], error) {
	return jsonschema.NewSerializer[T](client, jsonschema.MustParse(c.ValueSchema()), opts...)
}

func start[T any](w *world, c *contract.Contract, build builder[T]) *serde.Serializer[T] {
	opts, err := contract.ValueOptions[T](w.Context(), w.client, c)
	require.NoError(w, err)
	s, err := build(w.client, c, opts...)
	require.NoError(w, err)
	require.NoError(w, c.Preflight(w.Context(), w.client, s))
	return s
}

func holdsSamples[T any](t *testing.T, file string, build builder[T], convert func(event) T) {
	w, c := newWorld(t), events.load(t, "value: {schema: "+file+"}", promises)
	w.apply(c)
	s := start(w, c, build)
	for _, sample := range samples {
		_, err := s.Serialize(t.Context(), c.Topic(), new(convert(sample.event)))
		if sample.path == "" {
			require.NoError(t, err)
			continue
		}
		require.ErrorIs(t, err, contract.ErrBroken)
		var refusal *serde.Error
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, sample.path, refusal.Path)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func asJSON(e event) json.RawMessage {
	text, _ := json.Marshal(e)
	return text
}

func asMap(e event) map[string]any {
	return map[string]any{"meta": map[string]any{"id": e.Meta.ID}, "seq": e.Seq, "at": e.At, "tags": e.Tags}
}

func TestEachRecordIsHeldToTheContract(t *testing.T) {
	same := func(e event) event { return e }
	t.Run("Avro struct", func(t *testing.T) { holdsSamples(t, "e.avsc", inAvro[event], same) })
	t.Run("Avro map", func(t *testing.T) { holdsSamples(t, "e.avsc", inAvro[map[string]any], asMap) })
	t.Run("JSON struct", func(t *testing.T) { holdsSamples(t, "e.json", inJSON[event], same) })
	t.Run("JSON any", func(t *testing.T) { holdsSamples(t, "e.json", inJSON[any], func(e event) any { return asMap(e) }) })
	t.Run("JSON text", func(t *testing.T) { holdsSamples(t, "e.json", inJSON[json.RawMessage], asJSON) })
}

func TestProtobufRecordsAreHeldToTheContract(t *testing.T) {
	w, c := newWorld(t), events.load(t, "value: {schema: e.proto}", promises)
	id := w.apply(c).Steps[1].ID
	d, err := protobuf.NewDynamicDeserializer(w.client)
	require.NoError(t, err)
	check := func(doc []byte) error {
		var m proto.Message
		require.NoError(t, d.Deserialize(t.Context(), "t", append(wire.Append(nil, id), 0), &m))
		require.NoError(t, protojson.Unmarshal(doc, m))
		return contract.ValueCheck[proto.Message](c)(&m)
	}
	for _, sample := range samples {
		if err := check(asJSON(sample.event)); sample.path == "" {
			require.NoError(t, err)
		} else {
			require.ErrorIs(t, err, contract.ErrBroken)
			require.ErrorContains(t, err, sample.path+": ")
		}
	}
	require.ErrorContains(t, check([]byte(`{"meta": {"id": "e"}}`)), "at: ")
	require.ErrorContains(t, check([]byte(`{"meta": {"id": "e"}, "at": "2026-05-01T12:00:00Z", "extra": [{"a": [{"card": {"number": 1}}]}]}`)), "extra: ")
}

func TestAGeneratedMessageIsHeldToTheContract(t *testing.T) {
	schema, err := protobuf.SchemaOf(&structpb.Struct{})
	require.NoError(t, err)
	w, c := newWorld(t), files{"s.proto": schema.String()}.load(t, "value: {schema: s.proto}", "prohibited: [email]")
	w.apply(c)
	s := start(w, c, func(client *registryclient.Client, _ *contract.Contract, opts ...serde.Option) (*serde.Serializer[structpb.Struct], error) {
		return protobuf.NewSerializer[structpb.Struct](client, opts...)
	})
	_, err = s.Serialize(t.Context(), "t", &structpb.Struct{Fields: map[string]*structpb.Value{"name": structpb.NewNullValue()}})
	require.NoError(t, err)
	_, err = s.Serialize(t.Context(), "t", &structpb.Struct{Fields: map[string]*structpb.Value{"email": structpb.NewNullValue()}})
	require.ErrorIs(t, err, contract.ErrBroken)
}

func TestAnOpenSchemaHidesNoName(t *testing.T) {
	c := events.load(t, "value: {schema: e.json}", promises)
	type wider struct {
		event
		Buyers []struct{ Email string }
	}
	require.ErrorIs(t, contract.ValueCheck[wider](c)(&wider{samples[0].event, []struct{ Email string }{{"a"}}}), contract.ErrBroken)

	loop := asMap(samples[0].event)
	loop["self"] = loop
	require.ErrorContains(t, contract.ValueCheck[map[string]any](c)(&loop), "too deep")
}

func TestEachBranchOfAUnionIsHeldToTheContract(t *testing.T) {
	c := files{"u.avsc": `[{"type": "record", "name": "EmailSent", "fields": [{"name": "id", "type": "string"}]},
		{"type": "record", "name": "B", "fields": [{"name": "id", "type": "string"}]}]`}.load(t, "value: {schema: u.avsc}", "idempotency: [id]", "prohibited: [email]")
	for _, wrap := range []func(id string) any{
		func(id string) any { return avro.Union{Branch: "B", Value: meta{id}} },
		func(id string) any { return struct{ EmailSent, B *meta }{B: &meta{id}} },
		func(id string) any { return map[string]any{"EmailSent": map[string]any{"id": id}} },
	} {
		require.NoError(t, contract.ValueCheck[any](c)(new(wrap("e1"))))
		require.ErrorIs(t, contract.ValueCheck[any](c)(new(wrap(""))), contract.ErrBroken)
	}
}

func TestPreflight(t *testing.T) {
	w := newWorld(t)
	c := shared.load(t, "value: {schema: v1.avsc}", "prohibited: [currency]")
	s, err := inAvro[any](w.client, c)
	require.NoError(t, err)
	require.ErrorIs(t, c.Preflight(t.Context(), w.client, s), registryclient.ErrNotRegistered)

	w.apply(c)
	require.NoError(t, c.Preflight(t.Context(), w.client, s))

	w.seed("t-value", "", workloads.PurchaseLineV2)
	other, err := avro.NewSerializer[any](w.client, nil, serde.UseLatest())
	require.NoError(t, err)
	require.ErrorContains(t, c.Preflight(t.Context(), w.client, s, other), `prohibited "currency"`, "what counts is the schema in use")

	w.seed("t-value", registryclient.None)
	err = c.Preflight(t.Context(), w.client, s)
	require.ErrorIs(t, err, contract.ErrBroken)
	require.ErrorContains(t, err, "NONE")

	_, err = contract.KeyOptions[any](t.Context(), w.client, c)
	require.ErrorContains(t, err, "no schema")
}

func TestOptionsCarryTheStrategyAndTheReferences(t *testing.T) {
	w := newWorld(t)
	c := linked.load(t, "key: {schema: order.avsc, strategy: topic-record-name, references: [{name: shop.Money, subject: money}]}", "value: {schema: v1.avsc}")
	_, err := contract.KeyOptions[any](t.Context(), w.client, c)
	require.ErrorIs(t, err, registryclient.ErrNotRegistered)
	w.apply(c)
	opts, err := contract.KeyOptions[any](t.Context(), w.client, c)
	require.NoError(t, err)
	s, err := avro.NewSerializer[any](w.client, avro.MustParse(c.KeySchema(), avro.MustParse(linked["money.avsc"])), opts...)
	require.NoError(t, err)
	assert.True(t, s.ForKey())
	require.NoError(t, c.Preflight(t.Context(), w.client, s))
}

func TestAProducerStartsFromWhatItOnceSaw(t *testing.T) {
	w, c := newWorld(t), linked.load(t, "value: {schema: order.avsc}")
	w.apply(c)
	build := func(client *registryclient.Client, c *contract.Contract, opts ...serde.Option) (*serde.Serializer[any], error) {
		return avro.NewSerializer[any](client, avro.MustParse(c.ValueSchema(), avro.MustParse(linked["money.avsc"])), opts...)
	}
	var err error
	w.client, err = registryclient.New(w.client.String())
	require.NoError(t, err)
	start(w, c, build)
	seen, err := w.client.SnapshotSeen(t.Context())
	require.NoError(t, err)
	w.client, err = registryclient.New("", registryclient.WithSnapshot(seen))
	require.NoError(t, err)
	start(w, c, build)
}

func TestANullKeyNeedsTheContractsLeave(t *testing.T) {
	for allowed, want := range map[string]error{"no": kgoserde.ErrNilKey, "yes": nil} {
		c := shared.load(t, "value: {schema: v1.avsc}", "null_key: "+allowed)
		codec, err := kgoserde.NewCodec(kgoserde.String(), kgoserde.String(), c.CodecOptions()...)
		require.NoError(t, err)
		require.ErrorIs(t, codec.Encode(t.Context(), &kgo.Record{Topic: "t"}, nil, new("v")), want)
	}
}

type line struct {
	ID string    `avro:"event_id"`
	At time.Time `avro:"event_time"`
}

func lineCheck(t testing.TB) func(*line) error {
	return contract.ValueCheck[line](shared.load(t, "value: {schema: v2.avsc}", "idempotency: [event_id]", "event_time: event_time", "prohibited: [email]"))
}

func TestCheckingAStructAllocatesNothing(t *testing.T) {
	check, v := lineCheck(t), &line{"e1", noon}
	assert.Zero(t, testing.AllocsPerRun(100, func() { _ = check(v) }))
}

func BenchmarkValueCheck(b *testing.B) {
	check, v := lineCheck(b), &line{"e1", noon}
	for b.Loop() {
		if err := check(v); err != nil {
			b.Fatal(err)
		}
	}
}
