package evolution_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A dialect wraps some fields as a whole schema.
type dialect struct {
	language registryclient.Type
	frame    string
}

var (
	avro  = dialect{registryclient.Avro, `{"type": "record", "name": "R", "fields": [%s]}`}
	json  = dialect{registryclient.JSON, `{"type": "object", "additionalProperties": false, "properties": {%s}}`}
	proto = dialect{registryclient.Protobuf, `syntax = "proto3"; message R { %s }`}
)

func (d dialect) parse(t *testing.T, fields string) *evolution.Schema {
	parsed, err := format.Parse(format.Source{Schema: &registryclient.Schema{Type: d.language, Text: fmt.Sprintf(d.frame, fields)}})
	require.NoError(t, err)
	s, err := evolution.NewSchema(d.language, parsed)
	require.NoError(t, err)
	return s
}

func brief(findings []evolution.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Field))
	}
	return strings.Join(parts, "; ")
}

// field is an Avro field with a default.
func field(name, kind, value string) string {
	return fmt.Sprintf(`{"name": %q, "type": %s, "default": %s}`, name, kind, value)
}

func long(name string) string { return field(name, `"long"`, "0") }
func text(name string) string { return field(name, `"string"`, `""`) }

func logical(attributes string) string { return `{"name": "v", "type": {` + attributes + `}}` }

func enum(symbols string) string {
	return `{"name": "e", "type": {"type": "enum", "name": "E", "default": "a", "symbols": [` + symbols + `]}}`
}

func listedEnum(symbols string) string {
	return `{"name": "e", "type": ["long", {"type": "array", "items": {"type": "enum", "name": "E", "default": "a", "symbols": [` + symbols + `]}}]}`
}

func nested(name, fields string) string {
	return field(name, `["null", {"type": "record", "name": "N", "fields": [`+fields+`]}]`, "null")
}

func TestRisks(t *testing.T) {
	const (
		millis  = `"type": "long", "logicalType": "timestamp-millis"`
		micros  = `"type": "long", "logicalType": "timestamp-micros"`
		decimal = `"type": "bytes", "logicalType": "decimal", `
	)
	for _, tt := range []struct {
		name string
		dialect
		old, next, want string
		order           evolution.Order
	}{
		{"an added field", avro, long("a"), long("a") + "," + long("b"), "", evolution.AnyOrder},
		{"a rename behind a default", avro, long("unit_price_cents"), long("amount_cents"), "error rename amount_cents", evolution.NoOrder},
		{"a rename to an abbreviation", avro, long("quantity") + "," + text("x"), text("x") + "," + long("qty"), "error rename qty", evolution.NoOrder},
		{"a rename in place", avro, text("course"), text("sku"), "error rename sku", evolution.NoOrder},
		{"a rename and a new type", avro, long("price_cents"), field("price", `"double"`, "0"), "error rename price", evolution.NoOrder},
		{"a respelling", avro, long("order_id"), text("orderId"), "error rename orderId", evolution.NoOrder},
		{"a move into a record", avro, long("cents"), nested("m", long("cents")), "error rename m.cents", evolution.NoOrder},
		{"a nested rename", avro, nested("m", long("cents")), nested("m", long("minor")), "error rename m.minor", evolution.NoOrder},
		{"a renamed record", avro, nested("price", long("cents")), nested("cost", long("cents")), "error rename cost", evolution.NoOrder},
		{"a rename with an alias", avro, long("a"), `{"name": "b", "type": "long", "default": 0, "aliases": ["a"]}`, "warning rename b", evolution.ConsumersFirst},
		{"one field goes and another comes", avro, text("nick") + "," + long("n"), long("n") + "," + text("locale"), "warning rename locale", evolution.AnyOrder},
		{"unlike fields go and come", avro, text("nick"), long("age"), "warning removed nick", evolution.AnyOrder},
		{"cents to a double", avro, long("price_cents"), field("price_cents", `"double"`, "0"), "error float price_cents", evolution.ConsumersFirst},
		{"cents to a union", avro, long("price_cents"), field("price_cents", `["long", "double"]`, "0"), "error float price_cents", evolution.ConsumersFirst},
		{"a count to a double", avro, long("score"), field("score", `"double"`, "0"), "warning float score", evolution.ConsumersFirst},
		{"a time unit", avro, logical(millis), logical(micros), "error unit v", evolution.NoOrder},
		{"a unit dropped", avro, logical(millis), logical(`"type": "long"`), "error unit v", evolution.NoOrder},
		{"a unit in a union", avro, `{"name": "v", "type": ["string", {` + millis + `}]}`, `{"name": "v", "type": ["string", {` + micros + `}]}`, "error hazard R.v", evolution.NoOrder},
		{"a scale", avro, logical(decimal + `"precision": 9, "scale": 2`), logical(decimal + `"precision": 9, "scale": 4`), "error unit v", evolution.NoOrder},
		{"a wider precision", avro, logical(decimal + `"precision": 9`), logical(decimal + `"precision": 12`), "warning hazard R.v", evolution.AnyOrder},
		{"a default", avro, field("c", `"string"`, `"USD"`), field("c", `"string"`, `"EUR"`), "warning default c", evolution.AnyOrder},
		{"an invalid default", avro, long("a"), long("a") + "," + field("b", `"long"`, `"x"`), "error default b", evolution.NoOrder},
		{"a new symbol", avro, enum(`"a"`), enum(`"a", "b"`), "warning new-symbol e", evolution.ConsumersFirst},
		{"a new symbol deep in a union", avro, listedEnum(`"a"`), listedEnum(`"a", "b"`), "warning new-symbol e", evolution.ConsumersFirst},
		{"an enum's default", avro, enum(`"a", "b"`), strings.Replace(enum(`"a", "b"`), `"a"`, `"b"`, 1), "warning default e", evolution.AnyOrder},
		{"a default respelled", avro, field("d", `"double"`, "1"), field("d", `"double"`, "1.0"), "", evolution.AnyOrder},
		{"a new symbol at the root", dialect{registryclient.Avro, `{"type": "enum", "name": "E", "default": "a", "symbols": [%s]}`},
			`"a"`, `"a", "b"`, "warning new-symbol (root)", evolution.ConsumersFirst},
		{"a lost symbol", avro, enum(`"a", "b"`), enum(`"a"`), "warning removed e", evolution.AnyOrder},
		{"JSON cents to a number", json, `"cents": {"type": "integer"}`, `"cents": {"type": "number"}`, "error float cents", evolution.ConsumersFirst},
		{"a JSON rename", json, `"price": {"type": "integer"}`, `"amount": {"type": "integer"}`, "error rename amount", evolution.NoOrder},
		{"a JSON default", json, `"c": {"default": 1}`, `"c": {"default": 2}`, "warning default c", evolution.AnyOrder},
		{"a Protobuf rename", proto, `int64 price = 1;`, `int64 amount = 1;`, "warning rename R.amount", evolution.AnyOrder},
		{"a Protobuf rename to a new number", proto, `int64 price = 1;`, `int64 amount = 2;`, "error rename R.amount", evolution.NoOrder},
		{"a Protobuf unit", proto, `int64 wait_ms = 1;`, `int64 wait_secs = 1;`, "error unit R.wait_secs; warning rename R.wait_secs", evolution.NoOrder},
		{"a Protobuf number", proto, `int64 a = 1;`, `int64 a = 2;`, "error hazard R.a", evolution.NoOrder},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := evolution.Compare(tt.parse(t, tt.old), tt.parse(t, tt.next), levels.Demand{Backward: true})
			assert.Equal(t, tt.want, brief(c.Risks))
			assert.Equal(t, tt.order, c.Order(c.Risks))
		})
	}
}

func TestAnAliasDoesNotServeOldReaders(t *testing.T) {
	old, next := avro.parse(t, long("a")), avro.parse(t, `{"name": "b", "type": "long", "default": 0, "aliases": ["a"]}`)
	v := evolution.Judge(old, next, levels.DemandOf(registryclient.Full))
	assert.True(t, v.Backward && v.Forward, "a registry accepts it")
	assert.Equal(t, "error rename b", brief(v.Findings))
	assert.False(t, v.OK)
}

func TestANewRecordTypeIsToldWhichLevelItNeeds(t *testing.T) {
	const a, b = `{"type": "record", "name": "shop.A", "fields": []}`, `{"type": "record", "name": "shop.B", "fields": []}`
	union := dialect{registryclient.Avro, `[%s]`}
	v := evolution.Judge(union.parse(t, a), union.parse(t, a+","+b), levels.DemandOf(registryclient.Full))
	require.Len(t, v.Findings, 1)
	assert.Contains(t, v.Findings[0].Mend, "BACKWARD_TRANSITIVE")
}

func TestChangesLeaveOutTheInsideOfANewRecord(t *testing.T) {
	c := evolution.Compare(avro.parse(t, ""), avro.parse(t, nested("m", long("a"))), levels.Demand{})
	require.Len(t, c.Changes, 1)
	assert.Equal(t, "m", c.Changes[0].Field)
}

func TestReaderFindings(t *testing.T) {
	const needed = `{"name": "a", "type": "long"}`
	for _, tt := range []struct {
		name string
		dialect
		reader, latest, next, want string
	}{
		{"it loses a field that it needs", avro, needed, long("a"), "", "error reader R.a"},
		{"it would read a default", avro, long("a"), long("a"), "", "error reader a"},
		{"it never had the field", avro, long("a"), long("b"), "", ""},
		{"it does not read the field", avro, long("b"), long("a") + "," + long("b"), long("b"), ""},
		{"it knows the new name", avro, `{"name": "a", "type": "long", "aliases": ["b"]}`, long("a"), long("b"), ""},
		{"it goes by number", proto, `int64 a = 1;`, `int64 a = 1;`, `int64 b = 1;`, ""},
		{"its number is gone", proto, `int64 a = 1;`, `int64 a = 1;`, `int64 b = 2;`, "error reader R.a"},
		{"it lacks a message that it does not read", proto, `int64 a = 1;`, `int64 a = 1;`, `int64 a = 1; message N {}`, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, brief(evolution.ReaderFindings("x", tt.parse(t, tt.reader), tt.parse(t, tt.latest), tt.parse(t, tt.next), "R")))
		})
	}
}

func TestARewriteOfThousandsOfFieldsIsStillRefused(t *testing.T) {
	var old, next []string
	for i := range 3000 {
		old, next = append(old, long(fmt.Sprint("old_", i))), append(next, long(fmt.Sprint("new_", i)))
	}
	assert.False(t, evolution.Judge(avro.parse(t, strings.Join(old, ",")), avro.parse(t, strings.Join(next, ",")), levels.Demand{}).OK)
}
