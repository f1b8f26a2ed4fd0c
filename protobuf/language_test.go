package protobuf_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/serde"
)

func TestIdentity(t *testing.T) {
	const entry = "message AEntry { option map_entry = true; string key = 1; M value = 2; }"
	for _, tt := range []struct {
		name, a, b       string
		same, normalized bool
	}{
		{"comments and layout", m("int32 a = 1;"), "// c\r\nmessage M{\r\n\tint32 a=0x1; /* d */}", true, true},
		{"type names", m("M a = 1;"), m(".magicbyte.test.M a = 1;"), false, true},
		{"field order", m("int32 a = 1; int32 b = 2;"), m("int32 b = 2; int32 a = 1;"), false, true},
		{"map entries", m("map<string, M> a = 1;"), m("repeated AEntry a = 1; " + entry), false, true},
		{"message order", "message A {} message B {}", "message B {} message A {}", false, false},
		{"options", m("int32 a = 1;"), m("int32 a = 1 [deprecated = true];"), false, false},
		{"undeclared options", m("int32 a = 1 [(x) = 1];"), m("int32 a = 1 [(x) = 2];"), false, false},
		{"reservations", m(""), m("reserved 1;"), false, false},
	} {
		a, b := parsed(tt.a), parsed(tt.b)
		assert.Equal(t, tt.same, a.Identity(false) == b.Identity(false), tt.name)
		assert.Equal(t, tt.normalized, a.Identity(true) == b.Identity(true), tt.name)
	}
}

func TestFields(t *testing.T) {
	s := parsed(proto2(`import "google/protobuf/timestamp.proto";` + m(`
		required string user_id = 1; optional E e = 2 [default = B]; map<string, N> by = 3; optional google.protobuf.Timestamp at = 4;
		message N { optional M back = 1; } message Apart { repeated double d = 1; } enum E { A = 0; B = 1; }`)))
	const owner = "magicbyte.test.M"
	assert.Equal(t, owner, s.Name())
	assert.Equal(t, []format.Field{
		{Owner: owner, Path: "user_id", Name: "user_id", Aliases: []string{"userId"}, Number: 1, Type: "string", Kind: format.Text},
		{Owner: owner, Path: "e", Name: "e", Number: 2, Type: owner + ".E", Kind: format.Enum, Optional: true, Default: `"B"`, Symbols: []string{"A", "B"}},
		{Owner: owner, Path: "by", Name: "by", Number: 3, Type: "map<string, " + owner + ".N>", Kind: format.Record, Repeated: true},
		{Owner: owner, Path: "by.back", Name: "back", Number: 1, Type: owner, Kind: format.Record, Optional: true},
		{Owner: owner, Path: "at", Name: "at", Number: 4, Type: "google.protobuf.Timestamp", Kind: format.Time, Unit: "google.protobuf.Timestamp", Optional: true},
		{Owner: owner + ".Apart", Path: "d", Name: "d", Number: 1, Type: "repeated double", Kind: format.Float, Repeated: true},
	}, must(s.Fields()))
}

func TestFieldsIncludeExtensions(t *testing.T) {
	fields := must(parsed(proto2(m(`extensions 5 to 9;`) + `extend M { optional string email = 5; }`)).Fields())
	assert.Equal(t, []format.Field{
		{Owner: "magicbyte.test.M", Path: "email", Name: "email", Number: 5, Type: "string", Kind: format.Text, Optional: true},
	}, fields)
}

func TestExponentialSchema(t *testing.T) {
	text := "message M40 {}"
	for i := range 40 {
		text += fmt.Sprintf("message M%d { M%d a = 1; M%[2]d b = 2; }", i, i+1)
	}
	s := parsed(text)
	_, err := s.Fields()
	require.ErrorIs(t, err, format.ErrTooManyFields)
	assert.Empty(t, s.Breaks(parsed(text)))
	assert.Empty(t, s.Hazards(parsed(text)))
}

const event = `import "google/protobuf/any.proto"; import "google/protobuf/timestamp.proto"; import "google/type/money.proto";
	message Event { int64 big_id = 1; map<string, bool> tags = 2; google.protobuf.Any detail = 3; google.type.Money price = 4;
		google.protobuf.Timestamp at = 5; message Note { string text = 1; } }`

func TestJSONBothWays(t *testing.T) {
	r := newRegistry(t)
	id := r.add(event)
	const doc = `{"bigId":"9007199254740993","tags":{"a":true,"b":false},` +
		`"detail":{"@type":"x/magicbyte.test.Event.Note","text":"<a>\n"},"price":{"currencyCode":"EUR","units":"3"}}`
	var got []byte
	data := must(jsonWriter(r.client, "", serde.UseID(id)).Serialize(t.Context(), "t", new([]byte(doc))))
	require.NoError(t, jsonReader(r.client, nil).Deserialize(t.Context(), "t", data, &got))
	assert.Equal(t, doc, string(got)) //nolint:testifylint // the very bytes are promised

	require.NoError(t, jsonReader(r.client, parsed("message Event { int64 id = 1; }")).Deserialize(t.Context(), "t", data, &got))
	assert.JSONEq(t, `{"id":"9007199254740993"}`, string(got))
	assertRefused(t, jsonReader(r.client, parsed("message Event { string id = 1; }")).Deserialize(t.Context(), "t", data, &got), serde.Halt, "Event.id")
	require.ErrorIs(t, jsonReader(r.client, parsed(m(""))).Deserialize(t.Context(), "t", data, &got), serde.ErrStranger)

	for _, name := range []string{"Event.Note", "magicbyte.test.Event.Note"} {
		assert.Equal(t, record(id, "040000 0a0161"), must(jsonWriter(r.client, name, serde.UseID(id)).Serialize(t.Context(), "t", new([]byte(`{"text":"a"}`)))))
	}
	assert.ErrorContains(t, jsonWriter(r.client, "Nope", serde.UseID(id)).Preflight(t.Context(), "t"), "magicbyte.test.Event.Note")
}

func TestJSONErrorsQuoteNoValue(t *testing.T) {
	r := newRegistry(t)
	id := r.add(event)
	s := jsonWriter(r.client, "", serde.UseID(id))
	for doc, says := range map[string]string{
		`{"bigId":"secret"}`:                     "(line 1:10): invalid value for int64 field bigId",
		`{"nope":"secret"}`:                      `unknown field "nope"`,
		`{"at":"secret"}`:                        "invalid google.protobuf.Timestamp value",
		`{"tags":{"secret":true,"secret":true}}`: "duplicate map key",
		`{"detail":{"@type":"x/secret"}}`:        "does not import",
		`{"bigId":secret}`:                       "syntax error",
		`{} "secret"`:                            "syntax error",
	} {
		_, err := s.Serialize(t.Context(), "t", new([]byte(doc)))
		assertRefused(t, err, serde.Quarantine, "Event")
		require.ErrorContains(t, err, says)
		assert.NotContains(t, err.Error(), "secret")
	}
	err := jsonReader(r.client, nil).Deserialize(t.Context(), "t", record(id, "00 1a08 0a06736563726574"), new([]byte))
	require.ErrorContains(t, err, "does not import")
	assert.NotContains(t, err.Error(), "secret")
}
