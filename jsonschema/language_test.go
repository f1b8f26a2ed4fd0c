package jsonschema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

func source(text string) format.Source {
	return format.Source{Schema: &registryclient.Schema{Type: registryclient.JSON, Text: text}}
}

func toolSchema(t *testing.T, text string) format.Schema {
	s, err := format.Parse(source(text))
	require.NoError(t, err)
	return s
}

func TestIdentityIgnoresSpaceAndOnlyWhenNormalizedOrder(t *testing.T) {
	s := toolSchema(t, "{ \"title\": \"\\u0041 b\",\r\n \"enum\": [2, 1.0] }")
	assert.Equal(t, "A b", s.Name())
	assert.Equal(t, `{"title":"A b","enum":[2,1.0]}`, s.Identity(false)) //nolint:testifylint // the spelling is the point
	assert.Equal(t, `{"enum":[2,1.0],"title":"A b"}`, s.Identity(true))  //nolint:testifylint // the spelling is the point
}

func TestFields(t *testing.T) {
	fields, err := toolSchema(t, open(`"z":{"type":"integer"},"at":{"type":["null","string"],"format":"date-time"},
		"state":{"enum":["on","off"],"default":"on"},"price":`+oneOf(`{"type":"null"}`, `{"type":"number"}`)+`,
		"lines":{"type":"array","items":`+titled("Line", `"sku":{"type":"string"},"up":{"$ref":"#"}`, `"required":["sku"]`)+`},
		"labels":{"type":"object","additionalProperties":{"type":"boolean"}},"free":{}`, `"required":["z","at","price","lines"]`)).Fields()
	require.NoError(t, err)
	assert.Equal(t, []format.Field{
		{Path: "z", Name: "z", Type: "integer", Kind: format.Integer},
		{Path: "at", Name: "at", Type: "null or string (date-time)", Kind: format.Time, Unit: "date-time", Optional: true},
		{Path: "state", Name: "state", Type: "enum", Kind: format.Enum, Optional: true, Default: `"on"`, Symbols: []string{"on", "off"}},
		{Path: "price", Name: "price", Type: "null or number", Kind: format.Float, Optional: true},
		{Path: "lines", Name: "lines", Type: "array of Line", Kind: format.Record, Repeated: true},
		{Path: "lines.sku", Name: "sku", Type: "string", Kind: format.Text},
		{Path: "lines.up", Name: "up", Type: "object", Kind: format.Record, Optional: true},
		{Path: "labels", Name: "labels", Type: "map of boolean", Kind: format.Boolean, Optional: true, Repeated: true},
		{Path: "free", Name: "free", Type: "any", Optional: true},
	}, fields)

	fields, err = toolSchema(t, oneOf(titled("A", `"x":{}`), titled("B", `"x":{}`))).Fields()
	require.NoError(t, err)
	assert.Equal(t, []string{"A.x", "B.x"}, []string{fields[0].Label(), fields[1].Label()})
}

func TestFieldsIncludeNamesThatAreOnlyRequiredOrContained(t *testing.T) {
	fields, err := toolSchema(t, open(`"a":{},"list":{"contains":{"properties":{"email":{}}}}`,
		`"required":["phone"]`, `"anyOf":[{"required":["a"]},{"required":["phone"]}]`)).Fields()
	require.NoError(t, err)
	var paths []string
	for _, f := range fields {
		paths = append(paths, f.Path)
	}
	assert.Equal(t, []string{"a", "list", "list.email", "phone"}, paths)
}

func TestHazardsAreWhatTheRegistryOverlooks(t *testing.T) {
	writer := toolSchema(t, titled("A", `"at":{"type":"string"},"unit":{"default":"ms"}`))
	reader := toolSchema(t, titled("B", `"at":{"type":"string","format":"date"},"unit":{"default":"s"}`, `"required":["id"]`, `"propertyNames":{"maxLength":4}`))
	assert.Empty(t, reader.Breaks(writer))
	assert.Equal(t, "UNCHECKED_KEYWORD_CHANGED, /at FORMAT_CHANGED, /unit DEFAULT_CHANGED, /id REQUIRED_ATTRIBUTE_ADDED, TITLE_CHANGED", kinds(reader.Hazards(writer)))
	assert.Empty(t, reader.Hazards(reader))
}

func TestPlainJSONInAndOut(t *testing.T) {
	r := newRegistry(t)
	language, err := format.LanguageOf(registryclient.JSON)
	require.NoError(t, err)
	id := r.register("topic-value", open(`"n":{"type":"integer"}`))
	cfg, err := format.Configure(registryclient.JSON, format.Writing, []serde.Option{serde.UseLatest()})
	require.NoError(t, err)
	s, err := serde.NewSerializer(r.client, cfg, language.JSONWriter("", cfg))
	require.NoError(t, err)
	data, err := s.Serialize(t.Context(), "topic", new([]byte("\ufeff{ \"n\": 123456789012345678901 }\r\n")))
	require.NoError(t, err)
	assert.Equal(t, framed(id, `{"n":123456789012345678901}`), data)
	_, err = s.Serialize(t.Context(), "topic", new([]byte(`{"n":"1"}`)))
	require.ErrorIs(t, err, serde.ErrInvalid)

	for reader, want := range map[format.Schema]string{nil: `{"n":1,"s":"é\n"}`, toolSchema(t, closed(`"d":{"default":0}`)): `{"d":0}`} {
		half, err := language.JSONReader(reader, cfg)
		require.NoError(t, err)
		d, err := serde.NewDeserializer(r.client, cfg, half)
		require.NoError(t, err)
		var line []byte
		require.NoError(t, d.Deserialize(t.Context(), "topic", framed(id, "{\n\"n\": 1,\n\"s\": \"\\u00e9\\n\"}"), &line))
		assert.Equal(t, want, string(line))
	}
}
