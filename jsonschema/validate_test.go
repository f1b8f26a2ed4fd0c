package jsonschema_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/serde"
)

const draft2020 = `"$schema":"https://json-schema.org/draft/2020-12/schema"`

func TestValidateNamesPlaceAndRuleButNoValue(t *testing.T) {
	for _, tt := range []struct{ schema, doc, want string }{
		{`{"properties":{"a/b":{"items":{"type":"integer"}}}}`, `{"a/b":[1,"secret"]}`, "/a~1b/1: type: must be integer, not string"},
		{`{"type":"integer"}`, `777.5`, "type: must be integer, not number"},
		{`{"const":"a"}`, `"secret"`, `const: must be "a"`},
		{`{"enum":["a",1]}`, `"secret"`, `enum: must be one of "a", 1`},
		{`{"maxLength":2}`, `"secret"`, "maxLength"},
		{`{"minLength":9}`, `"secret"`, "minLength"},
		{`{"pattern":"^a"}`, `"secret"`, "pattern: must match ^a"},
		{`{"format":"date-time"}`, `"secret"`, "format: must be a valid date-time"},
		{`{"maximum":100}`, `777`, "maximum: must be at most 100"},
		{`{"exclusiveMinimum":1000.5}`, `777`, "exclusiveMinimum: must be above 1000.5"},
		{`{"multipleOf":0.02}`, `777.01`, "multipleOf: must be a multiple of 0.02"},
		{`{"maxItems":0}`, `[777]`, "maxItems"},
		{`{"items":[{}],"additionalItems":false}`, `[1,777]`, "/1: items"},
		{`{"uniqueItems":true}`, `[{"a":777,"b":1},{"b":1,"a":7.77e2}]`, "/1: uniqueItems"},
		{`{"contains":{"type":"null"}}`, `[777]`, "contains"},
		{`{"minProperties":2}`, `{"a":777}`, "minProperties"},
		{`{"propertyNames":{"maxLength":1}}`, `{"ab":777}`, "/ab: propertyNames"},
		{`{"additionalProperties":false}`, `{"a\nb":777}`, "/a\ufffdb: additionalProperties"},
		{`{"properties":{"a":{"required":["b"]}}}`, `{"a":{}}`, `/a/b: required`},
		{`{"dependencies":{"a":["b"]}}`, `{"a":777}`, `/a: dependencies: with this property, "b"`},
		{`{` + draft2020 + `,"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":false}`, `{"a":1,"b":777}`, "/b: unevaluatedProperties"},
		{`{"anyOf":[{"type":"null"},{"type":"string"}]}`, `777`, "anyOf: matches no branch (null, string)"},
		{`{"oneOf":[{"minimum":1},{"minimum":2}]}`, `777`, "oneOf: matches more than one"},
		{`{"oneOf":[{"maximum":1},{"maximum":2}]}`, `777`, "oneOf: matches no branch; in the nearest, maximum"},
		{treeSchema, `{"kind":"branch","children":[{"label":777,"kind":"leaf"}]}`, "/children/0/label: type"},
		{`{"not":{"type":"string"}}`, `"secret"`, "not:"},
		{`{"properties":{"a":false}}`, `{"a":777}`, "/a: the schema is false"},
		{`{}`, `{"a":{"b":777,"\u0062":1}}`, "/a/b: duplicate key"},
		{`{}`, `{} "secret"`, "trailing text"},
		{`{}`, `{"a":secret}`, "malformed JSON at byte 5"},
		{`{}`, `["secret`, "ends too soon"},
		{`{}`, ``, "ends too soon"},
		{`{}`, "\"secret\xff\"", "UTF-8"},
		{`{}`, `"secret\ud800"`, "surrogate"},
		{`{}`, strings.Repeat("[", 1<<20), "depth limit"},
	} {
		t.Run(tt.want, func(t *testing.T) {
			err := parse(t, tt.schema).Validate([]byte(tt.doc))
			require.ErrorIs(t, err, serde.ErrInvalid)
			require.ErrorContains(t, err, tt.want)
			assert.NotRegexp(t, "secret|777", err.Error())
		})
	}
}

func TestValidateVerdicts(t *testing.T) {
	for _, tt := range []struct{ name, schema, good, bad string }{
		{"no $schema is draft-07", `{"items":[{"type":"string"}]}`, `["a",1]`, `[1]`},
		{"unknown $schema is draft-07", `{"$schema":"https://example.com/mine","items":[{"type":"string"}]}`, `["a",1]`, `[1]`},
		{"draft 4 flags", `{"$schema":"http://json-schema.org/draft-04/schema#","maximum":5,"exclusiveMaximum":true}`, `4.9`, `5`},
		{"draft-07 ignores what is beside $ref", `{"$ref":"#/definitions/a","const":1,"definitions":{"a":{"type":"string"}}}`, `"a"`, `1`},
		{"2020-12 formats are annotations", `{` + draft2020 + `,"type":"string","format":"date"}`, `"soon"`, `1`},
		{"lookahead", `{"pattern":"^(?=.*\\d)(?!.*\\s).{4,}$"}`, `"abc1"`, `"abcd"`},
		{"Java's classes", `{"pattern":"^\\p{Alnum}[\\p{Punct} ]\\P{Digit}\\[\\p{XDigit}$"}`, `"a!b[F"`, `"a!1[F"`},
		{"Java's classes and a lookahead", `{"pattern":"^(?=.*\\p{Punct})[\\p{Alnum}!]+$"}`, `"a1!"`, `"a1"`},
		{"a backslash before p", `{"pattern":"^\\\\p{Alnum}$"}`, `"\\p{Alnum}"`, `"\\a"`},
		{"a pointer as $id", `{` + draft2020 + `,"items":{"$id":"#/items","type":"string"}}`, `["a"]`, `[1]`},
		{"flags of the wrong type", `{` + draft2020 + `,"readOnly":"true","deprecated":"soon","type":"string"}`, `"a"`, `1`},
		{"backreference", `{"pattern":"^(a|b)\\1$"}`, `"bb"`, `"ab"`},
		{"unicode escape", `{"pattern":"^[\\u00e0-\\u00ff]+$"}`, `"éè"`, `"e"`},
		{"length counts characters", `{"maxLength":1}`, `"\ud834\udd1e"`, `"e\u0301"`},
		{"integers past float64", `{"maximum":9007199254740992}`, `9007199254740992`, `9007199254740993`},
		{"integers past int64", `{"enum":[123456789012345678901234567890]}`, `1.2345678901234567890123456789e29`, `123456789012345678901234567891`},
		{"decimal multiples", `{"multipleOf":0.01}`, `19.99`, `19.999`},
		{"huge exponents", `{"type":"integer","minimum":0,"multipleOf":5}`, `1e999999999999999999999`, `1e-999999999`},
		{"huge counts", `{"maxLength":1e30,"maxItems":18446744073709551616,"minProperties":1e30}`, `"a"`, `{}`},
		{"slips that registries accept", `{"description":null,"examples":"a","required":["a","a"],"properties":{"a":{"enum":[1,1],"required":[]}}}`, `{"a":1}`, `{"a":2}`},
		{"a property named like a keyword", `{"properties":{"title":{"type":"integer"},"examples":false}}`, `{"title":1}`, `{"examples":1}`},
		{
			"dynamic references",
			`{` + draft2020 + `,"$id":"https://example.com/strings","$ref":"list","$defs":{"item":{"$dynamicAnchor":"item","type":"string"},
			"list":{"$id":"list","items":{"$dynamicRef":"#item"},"$defs":{"any":{"$dynamicAnchor":"item"}}}}}`, `["a"]`, `[1]`,
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := parse(t, tt.schema)
			require.NoError(t, s.Validate([]byte(tt.good)))
			require.ErrorIs(t, s.Validate([]byte(tt.bad)), serde.ErrInvalid)
		})
	}
}

// Each of these takes a validator that works the obvious way minutes or more.
func TestValidateEndsOnCostlyDocuments(t *testing.T) {
	nested := func(depth int, core string) string {
		return strings.Repeat("[", depth) + core + strings.Repeat("]", depth)
	}
	var members, items []string
	for i := range 40_000 {
		members, items = append(members, fmt.Sprintf(`"k%d":0`, i)), append(items, fmt.Sprintf(`[%d]`, i))
	}
	const twoWays = `{"anyOf":[{"type":"array","items":{"$ref":"#"},"minItems":1},{"type":"array","items":{"$ref":"#"}},{"type":"null"}]}`
	for _, tt := range []struct{ name, schema, doc, want string }{
		{"recursive union, valid", `{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`, nested(9000, "null"), ""},
		{"recursive union, invalid", twoWays, nested(9000, "1"), "/0/0/...: anyOf"},
		{"wide object", `{}`, "{" + strings.Join(members, ",") + `,"k7":0}`, "/k7: duplicate key"},
		{"unique items", `{"uniqueItems":true}`, "[" + strings.Join(items, ",") + ",[7.0]]", "/40000: uniqueItems"},
		{"nested unique items", `{"uniqueItems":true,"items":{"$ref":"#"}}`, strings.Repeat("[0,", 9000) + "[" + strings.Join(items, ",") + strings.Repeat("]", 9001), ""},
		{"long number", `{"multipleOf":7,"minimum":0.5}`, strings.Repeat("7", 1<<20), ""},
		{"nested repeats", `{"pattern":"^(a+)+$"}`, `"` + strings.Repeat("a", 1<<20) + `!"`, "pattern: must match"},
		{"backtracking", `{"items":{"not":{"pattern":"^(?=a)(a|a?)+\\1b$"}}}`, "[" + strings.Repeat(`"`+strings.Repeat("a", 60)+`!b",`, 500) + "0]", "time limit"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			if err := parse(t, tt.schema).Validate([]byte(tt.doc)); tt.want == "" {
				require.NoError(t, err)
			} else {
				require.ErrorIs(t, err, serde.ErrInvalid)
				require.ErrorContains(t, err, tt.want)
			}
		})
	}
}

func TestParseRefusesBadSchemas(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{"", "ends too soon"},
		{"{\n\"type\":\"string\",\n}", "line 3: JSON has no trailing commas"},
		{"// mine\n{}", "no comments"},
		{"```json\n{}\n```", "Markdown fence"},
		{`{'type':'string'}`, "no single quotes"},
		{`{"minimum":-Infinity}`, "no NaN or Infinity"},
		{"\xff\xfe{\x00}\x00", "UTF-16"},
		{`{"type":"string","type":"null"}`, "/type: duplicate key"},
		{`{"properties":{"a":{"type":"String"}}}`, "/properties/a/type"},
		{`{"type":"record","name":"R","fields":[]}`, "rules of its draft"},
		{`"string"`, "rules of its draft"},
		{`{"pattern":"("}`, "/pattern"},
		{`{"$ref":"#/definitions/gone"}`, "#/definitions/gone"},
		{`{"$ref":"part.json"}`, `$ref "part.json" is not among`},
		{`{"allOf":[{"$ref":"#"}]}`, "refers to itself"},
		{`{"maximum":1e999999999}`, "/maximum: the number has more than"},
		{strings.Repeat(`{"not":`, 600) + "{}" + strings.Repeat("}", 600), "depth limit"},
		{`{"anyOf":[` + strings.Repeat("{},", 30_000) + "{}]}", "more than"},
	} {
		t.Run(tt.want, func(t *testing.T) {
			_, err := jsonschema.Parse(tt.text)
			require.ErrorContains(t, err, tt.want)
			require.NotErrorIs(t, err, serde.ErrInvalid)
			assert.NotContains(t, err.Error(), "registry://")
			assert.Panics(t, func() { jsonschema.MustParse(tt.text) })
		})
	}
}

func TestParseTakesFilesAsTheyAreSaved(t *testing.T) {
	s := parse(t, "\ufeff\r\n"+strings.ReplaceAll(workloads.Progress, "\n", "\r\n")+"\r\n\r\n")
	assert.Equal(t, "Progress", s.Title())
	assert.NotContains(t, s.String(), "\ufeff")
	require.ErrorContains(t, s.Validate([]byte("\ufeff{}\r\n")), "/event_id: required")
}

func TestRefsNeverReachFilesOrURLs(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = fmt.Fprint(w, `{}`)
	}))
	defer server.Close()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "part.json"), []byte(`{}`), 0o600))
	t.Chdir(dir)
	for _, name := range []string{"part.json", "file://" + filepath.ToSlash(dir) + "/part.json", server.URL + "/part.json"} {
		text := fmt.Sprintf(`{"$ref":%q}`, name)
		_, err := jsonschema.Parse(text)
		require.ErrorContains(t, err, "not among the schema's references")
		s, err := jsonschema.Parse(text, jsonschema.Ref{Name: name, Text: `{"type":"string"}`})
		require.NoError(t, err)
		require.Error(t, s.Validate([]byte("1")))
	}
	parse(t, fmt.Sprintf(`{"$schema":%q}`, server.URL))
	assert.Zero(t, requests.Load())
}

func TestRefsResolveAsRegistriesNameThem(t *testing.T) {
	const leaf = `{"type":"string"}`
	for name, tt := range map[string]struct {
		root string
		refs []jsonschema.Ref
	}{
		"against the root's $id": {`{"$id":"https://example.com/a/root.json","items":{"$ref":"leaf.json"}}`, []jsonschema.Ref{{"leaf.json", leaf}}},
		"by its own $id":         {`{"items":{"$ref":"https://example.com/leaf"}}`, []jsonschema.Ref{{"leaf.json", `{"$id":"https://example.com/leaf","type":"string"}`}}},
		"beside the referrer":    {`{"$ref":"sub/list.json"}`, []jsonschema.Ref{{"leaf.json", leaf}, {"sub/list.json", `{"items":{"$ref":"leaf.json"}}`}}},
		"up a folder":            {`{"items":{"$ref":"../leaf.json#/definitions/a"}}`, []jsonschema.Ref{{"../leaf.json", `{"definitions":{"a":` + leaf + `}}`}}},
		"a dotted name":          {`{"items":{"$ref":"com.acme.Leaf"}}`, []jsonschema.Ref{{"com.acme.Leaf", leaf}}},
		"a URN":                  {`{"$id":"urn:acme:root","items":{"$ref":"urn:acme:leaf"}}`, []jsonschema.Ref{{"urn:acme:leaf", leaf}}},
		"a name under a URN":     {`{"$id":"urn:acme:root","items":{"$ref":"leaf.json"}}`, []jsonschema.Ref{{"leaf.json", leaf}}},
		"a name with a space":    {`{"items":{"$ref":"my leaf.json"}}`, []jsonschema.Ref{{"my leaf.json", leaf}}},
		"a name with a fragment": {`{"items":{"$ref":"leaf.json#"}}`, []jsonschema.Ref{{"leaf.json#", leaf}}},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := jsonschema.Parse(tt.root, tt.refs...)
			require.NoError(t, err)
			require.NoError(t, s.Validate([]byte(`["a"]`)))
			require.ErrorContains(t, s.Validate([]byte(`[1]`)), "/0: type")
		})
	}
}

func TestSchemaThatWasNotParsed(t *testing.T) {
	for _, s := range []*jsonschema.Schema{nil, {}} {
		require.ErrorContains(t, s.Validate([]byte("1")), "Parse")
		require.ErrorContains(t, jsonschema.CheckCompatible(s, s), "Parse")
		assert.Empty(t, s.Title()+s.String())
	}
}

func TestABacktrackingPatternTakesALongString(t *testing.T) {
	s := parse(t, `{"pattern":"^((?!no).)*$"}`)
	long := strings.Repeat("a", 50_000)
	require.NoError(t, s.Validate([]byte(`"`+long+`"`)))
	assert.ErrorContains(t, s.Validate([]byte(`"`+long+`no"`)), "must match")
}

func TestRegularExpressionsInARecordAreBounded(t *testing.T) {
	s := parse(t, `{"items":{"format":"regex"}}`)
	require.NoError(t, s.Validate([]byte(`["^a+$","(?=a)\\u0061"]`)))
	require.ErrorContains(t, s.Validate([]byte(`["("]`)), "valid regex")
	nested := strings.Repeat("(?=a", 200_000) + strings.Repeat(")", 200_000)
	require.ErrorContains(t, s.Validate([]byte(`["`+nested+`"]`)), "valid regex")
	folded := strings.Repeat(`"(?i)[B-\\x{1e942}]",`, 30_000)
	require.ErrorContains(t, s.Validate([]byte(`[`+folded+`0]`)), "time limit")
	_, err := jsonschema.Parse(`{"pattern":"` + nested + `"}`)
	assert.Error(t, err)
}
