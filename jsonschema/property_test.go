package jsonschema_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	lib "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// A generator makes schemas and documents from few enough parts that they often agree.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) several(most int, one func(i int) string) string {
	parts := make([]string, 1+g.IntN(most))
	for i := range parts {
		parts[i] = one(i)
	}
	return strings.Join(parts, ",")
}

func (g generator) names(value func() string) string {
	order := g.Perm(4)
	return g.several(3, func(i int) string { return []string{`"a"`, `"b"`, `"ab"`, `"é"`}[order[i]] + value() })
}

func (g generator) number() string {
	return g.pick("0", "-0.0", "1", "1.0", "2", "-3", "0.5", "1.5", "15e-1", "0.01", "100", "1E+2", "9007199254740993", "9007199254740992", "1e30", "-1e-30")
}

func (g generator) document(depth int) string {
	switch n := g.IntN(8); {
	case n < 2 && depth > 0:
		return "{" + g.names(func() string { return ": " + g.document(depth-1) }) + "}"
	case n < 3 && depth > 0:
		return "[" + g.several(3, func(int) string { return g.document(depth - 1) }) + "]"
	case n < 5:
		return g.number()
	}
	return g.pick("null", "true", "false", "{}", "[ ]", `""`, `"a"`, `"\u0061"`, `"ab"`, `"é"`, `"2024-02-29"`, `"2023-02-29"`)
}

func (g generator) schema(depth int) string {
	if depth == 0 || g.IntN(8) == 0 {
		return g.pick("true", "false", "{}", `{"type":"number"}`, `{"type":"string"}`, `{"const":1}`, `{"default":1}`, `{"$ref":"#/definitions/d"}`)
	}
	return "{" + g.keywords(depth-1) + "}"
}

func (g generator) keywords(depth int) string {
	sub := func() string { return g.schema(depth) }
	inner := func() string { return g.pick(sub(), sub(), sub(), "false", `{"$ref":"#"}`) }
	choices := []struct {
		keywords string
		value    func() string
	}{
		{"type", func() string {
			return g.pick(`"object"`, `"array"`, `"integer"`, `"number"`, `["string","null"]`, `["object","array","integer"]`)
		}},
		{"const default", func() string { return g.document(1) }},
		{"enum", func() string { return `["x",` + g.document(1) + "]" }},
		{"minimum maximum exclusiveMinimum exclusiveMaximum", g.number},
		{"multipleOf", func() string { return g.pick("2", "0.5", "0.03", "1e-30", "1.0000000000000000000001") }},
		{"minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", func() string { return g.pick("0", "1", "2") }},
		{"pattern", func() string { return g.pick(`"^a"`, `"b$"`, `"^.$"`) }},
		{"format", func() string { return `"date"` }},
		{"uniqueItems", func() string { return "true" }},
		{"required", func() string { return "[" + g.names(func() string { return "" }) + "]" }},
		{"dependencies dependentRequired", func() string { return `{"a":["b"]}` }},
		{"dependentSchemas", func() string { return `{"b":` + sub() + "}" }},
		{"properties properties patternProperties", func() string { return "{" + g.names(func() string { return ":" + inner() }) + "}" }},
		{"items contains additionalProperties", inner},
		{"unevaluatedProperties unevaluatedItems", inner},
		{"propertyNames not", sub},
		{"if", func() string { return sub() + `,"then":` + sub() + `,"else":` + sub() }},
		{"allOf anyOf oneOf", func() string { return "[" + g.several(3, func(int) string { return sub() }) + "]" }},
		{"prefixItems", func() string { return "[" + g.several(2, func(int) string { return inner() }) + "]" }},
	}
	order := g.Perm(len(choices))
	return g.several(4, func(i int) string {
		choice := choices[order[i]]
		return fmt.Sprintf("%q:%s", g.pick(strings.Fields(choice.keywords)...), choice.value())
	})
}

func (g generator) root() string {
	dialect := dialects[g.pick("draft7", "draft2019-09", "draft2020-12")]
	return fmt.Sprintf(`{"$schema":%q,"definitions":{"d":{"properties":{"a":{"type":"integer"}},"items":{"$ref":"#"}}},%s}`, dialect, g.keywords(2))
}

// evolving makes a schema that is rich in closed objects and defaults.
func (g generator) evolving(depth int) string {
	if depth == 0 {
		return g.pick(`{}`, `{"default":1}`, `{"default":{}}`, `{"enum":[1,"a"],"default":"a"}`, `{"type":"string","default":1}`)
	}
	sub := func() string { return g.evolving(depth - 1) }
	if g.IntN(3) == 0 {
		return fmt.Sprintf(`{%s:[%s,%s]}`, g.pick(`"allOf"`, `"anyOf"`, `"oneOf"`), sub(), g.pick(sub(), `{"type":"null"}`))
	}
	return fmt.Sprintf(`{"items":%s,"properties":{%s},%s}`, sub(), g.names(func() string { return ":" + g.pick(sub(), sub(), `{"$ref":"#"}`) }),
		g.pick(`"additionalProperties":false`, `"additionalProperties":false`, `"unevaluatedProperties":false`, `"required":["a"]`, `"maxProperties":2`))
}

func validByLibrary(t *testing.T, s *lib.Schema, doc []byte) bool {
	value, err := lib.UnmarshalJSON(bytes.NewReader(doc))
	require.NoError(t, err)
	return s.Validate(value) == nil
}

func TestVerdictsAreTheLibrarys(t *testing.T) {
	g, verdicts := generator{rand.New(rand.NewPCG(1, 2))}, map[bool]int{}
	for range 400 {
		text := g.root()
		ours, theirs := parse(t, text), compileWithLibrary(t, text)
		require.NoError(t, jsonschema.CheckCompatible(ours, ours), text)
		for range 40 {
			doc := []byte(g.document(3))
			want, err := validByLibrary(t, theirs, doc), ours.Validate(doc)
			require.Equal(t, want, err == nil, "schema %s\ndocument %s\n%v", text, doc, err)
			verdicts[want]++
		}
	}
	require.Greater(t, min(verdicts[true], verdicts[false]), 2500)
}

// plainDecoder reads a writer's payloads to JSON with no registry.
func plainDecoder(t *testing.T, writer, reader string) func([]byte, *[]byte) error {
	language, err := format.LanguageOf(registryclient.JSON)
	require.NoError(t, err)
	half, err := language.JSONReader(toolSchema(t, reader), &format.Config{Limits: format.DefaultLimits})
	require.NoError(t, err)
	binding, err := half.Bind(source(writer))
	require.NoError(t, err)
	return binding.Variants[0].Decode
}

func TestWhatIsDeliveredSatisfiesBothSchemas(t *testing.T) {
	g, adapted := generator{rand.New(rand.NewPCG(3, 4))}, 0
	for range 200 {
		writer, reader := g.pick(g.root(), g.evolving(2)), "{"+draft2020+","+g.evolving(2)[1:]
		decode, byWriter, byReader := plainDecoder(t, writer, reader), compileWithLibrary(t, writer), compileWithLibrary(t, reader)
		for range 40 {
			doc := []byte(g.document(3))
			var got []byte
			err, about := decode(doc, &got), fmt.Sprintf("writer %s\nreader %s\ndocument %s", writer, reader, doc)
			switch {
			case !validByLibrary(t, byWriter, doc):
				require.ErrorIs(t, err, serde.ErrInvalid, about)
			case err != nil:
				require.NotErrorIs(t, err, serde.ErrInvalid, about)
				require.False(t, validByLibrary(t, byReader, doc), "%s\n%v", about, err)
			default:
				require.True(t, json.Valid(got) && validByLibrary(t, byReader, got), "%s\ngot %s", about, got)
				if bytes.Count(got, []byte(":")) != bytes.Count(doc, []byte(":")) {
					adapted++
				}
			}
		}
	}
	require.Greater(t, adapted, 200)
}
