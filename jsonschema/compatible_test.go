package jsonschema_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/serde"
)

func kinds(breaks []serde.Break) string {
	var all []string
	for _, b := range breaks {
		all = append(all, strings.TrimSpace(b.Path+" "+strings.TrimSuffix(b.Kind, "_CONTENT_MODEL")))
	}
	return strings.Join(all, ", ")
}

func breaks(t *testing.T, writer, reader string) string {
	err := jsonschema.CheckCompatible(parse(t, writer), parse(t, reader))
	if err == nil {
		return ""
	}
	incompatible, ok := errors.AsType[*serde.IncompatibleError](err)
	require.True(t, ok)
	return kinds(incompatible.Breaks)
}

func TestCheckCompatible(t *testing.T) {
	const (
		str, num, whole, null = `{"type":"string"}`, `{"type":"number"}`, `{"type":"integer"}`, `{"type":"null"}`
		a, needA              = `"a":` + str, `"required":["a"]`
		defaulted             = `"a":{"type":"string","default":""}`
	)
	array := func(keywords string) string { return `{"type":"array",` + keywords + "}" }
	list := func(item string) string { return open(`"v":` + item + `,"next":{"$ref":"#"}`) }
	// Each row gives the breaks from old to new, and from new to old.
	for _, tt := range []struct{ old, now, backward, forward string }{
		{`{"title":"A","description":"a","default":1}`, `{"title":"B","$id":"https://example.com/b"}`, "", ""},
		{whole, num, "", "TYPE_NARROWED"},
		{str, num, "TYPE_CHANGED", "TYPE_CHANGED"},
		{str, `{}`, "", "TYPE_CHANGED"},
		{`false`, str, "", "TYPE_CHANGED"},
		{`{"type":"string","connect.type":"bytes"}`, `{"type":"number","connect.type":"bytes"}`, "", ""},
		{`{"maxLength":5}`, str, "", "MAX_LENGTH_ADDED"},
		{`{"minLength":2,"maxLength":5}`, `{"minLength":1,"maxLength":6}`, "", "MIN_LENGTH_INCREASED, MAX_LENGTH_DECREASED"},
		{`{"exclusiveMaximum":1.5}`, `{"exclusiveMaximum":2}`, "", "EXCLUSIVE_MAXIMUM_DECREASED"},
		{`{"minimum":-1}`, `{"exclusiveMinimum":-2}`, "EXCLUSIVE_MINIMUM_ADDED", "MINIMUM_ADDED"},
		{`{"pattern":"a"}`, str, "", "PATTERN_ADDED"},
		{`{"pattern":"a"}`, `{"pattern":"a|b"}`, "PATTERN_CHANGED", "PATTERN_CHANGED"},
		{`{"multipleOf":0.3}`, `{"multipleOf":0.1}`, "", "MULTIPLE_OF_EXPANDED"},
		{`{"multipleOf":2}`, `{"multipleOf":3}`, "MULTIPLE_OF_CHANGED", "MULTIPLE_OF_CHANGED"},
		{`{"multipleOf":2}`, num, "", "MULTIPLE_OF_ADDED"},
		{`{"enum":[1,"a"]}`, `{"enum":["a","b",1.0]}`, "", "ENUM_ARRAY_NARROWED"},
		{`{"const":1}`, `{"const":2}`, "ENUM_ARRAY_CHANGED", "ENUM_ARRAY_CHANGED"},
		{`{"const":1}`, `{"enum":[1]}`, "TYPE_CHANGED", "TYPE_CHANGED"},
		{`{"not":` + num + `}`, `{"not":` + whole + `}`, "", "NOT_TYPE_EXTENDED"},
		{str, `{"type":"string","format":"date"}`, "", ""},

		{open(``), open(a), "/a OPTIONAL_PROPERTY_ADDED_TO_OPEN", ""},
		{open(``), open(`"a":{"description":"any"}`, needA), "", ""},
		{open(``), open(a, needA), "/a REQUIRED_PROPERTY_ADDED_TO_OPEN", ""},
		{open(``), open(defaulted, needA), "/a REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN", ""},
		{closed(``), closed(a), "", "/a PROPERTY_REMOVED_FROM_CLOSED"},
		{closed(``), closed(defaulted, needA), "", "/a PROPERTY_REMOVED_FROM_CLOSED"},
		{closed(``), closed(a, needA), "/a REQUIRED_PROPERTY_ADDED_TO_UNOPEN", "/a PROPERTY_REMOVED_FROM_CLOSED"},
		{closed(`"a":false`), closed(``), "", ""},
		{closed(a), open(a), "", "ADDITIONAL_PROPERTIES_REMOVED"},
		{open(a, needA), open(a), "", "/a REQUIRED_ATTRIBUTE_ADDED"},
		{open(defaulted, needA), open(defaulted), "", ""},
		{open(``), open(``, needA), "", ""},
		{open(``, `"additionalProperties":`+str), open(``, `"additionalProperties":true`), "", "ADDITIONAL_PROPERTIES_NARROWED"},
		{open(``, `"additionalProperties":`+whole), open(``, `"additionalProperties":`+num), "", "/* TYPE_NARROWED"},
		{
			open(``, `"additionalProperties":`+whole), open(`"a":`+num, `"additionalProperties":`+whole),
			"", "/a TYPE_NARROWED, /a PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN",
		},
		{open(``, `"patternProperties":{"^a":`+str+`}`), open(a, `"patternProperties":{"^a":`+str+`}`), "", ""},
		{open(``, `"patternProperties":{"^x":`+str+`}`), open(a, `"patternProperties":{"^x":`+str+`}`), "", "/a PROPERTY_REMOVED_FROM_CLOSED"},
		{open(``, draft2020, `"unevaluatedProperties":false`), open(a, draft2020), "", "UNEVALUATED_PROPERTIES_REMOVED, /a PROPERTY_REMOVED_FROM_CLOSED"},
		{open(``, `"dependencies":{"a":["b","c"]}`), open(``, `"dependencies":{"a":["b"]}`), "", "/a DEPENDENCY_ARRAY_EXTENDED"},
		{open(``, `"dependencies":{"a":["b"],"c":{}}`), open(``), "", "/a DEPENDENCY_ARRAY_ADDED, /c DEPENDENCY_SCHEMA_ADDED"},
		{open(``, `"minProperties":1`), open(``), "", "MIN_PROPERTIES_ADDED"},

		{array(`"items":` + whole), array(`"items":` + num), "", "/* TYPE_NARROWED"},
		{array(`"items":` + str), array(`"title":""`), "", "/* SCHEMA_ADDED"},
		{array(`"uniqueItems":true,"maxItems":1`), array(`"maxItems":2`), "", "MAX_ITEMS_DECREASED, UNIQUE_ITEMS_ADDED"},
		{array(`"items":[{}]`), array(`"items":[{},` + str + `]`), "/1 ITEM_ADDED_TO_OPEN", ""},
		{array(`"items":[{}],"additionalItems":false`), array(`"items":[{},` + str + `],"additionalItems":false`), "", "/1 ITEM_REMOVED_FROM_CLOSED"},
		{
			array(draft2020 + `,"prefixItems":[{}],"items":` + whole), array(draft2020 + `,"prefixItems":[{},` + num + `]`),
			"", "ADDITIONAL_ITEMS_NARROWED, /1 TYPE_NARROWED, /1 ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN",
		},

		{str, `{"type":["string","null"]}`, "", "TYPE_CHANGED"},
		{str, oneOf(str), "", ""},
		{oneOf(str, null), oneOf(null, num, str), "", "SUM_TYPE_NARROWED"},
		{oneOf(str, str, null), oneOf(null, str), "", ""},
		{oneOf(str, null), `{"type":["null","string"]}`, "", "COMBINED_TYPE_CHANGED"},
		{oneOf(whole, null), oneOf(num, null), "", "COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
		{`{"anyOf":[` + whole + `,` + num + `]}`, `{"anyOf":[` + num + `,{"type":"integer","title":"n"}]}`, "", ""},
		{`{"type":"string","enum":["a"]}`, `{"type":"string","enum":["a","b"]}`, "", "COMBINED_TYPE_SUBSCHEMAS_CHANGED"},
		{`{"type":"string","enum":["a"]}`, str, "", "TYPE_CHANGED"},
		{`{"allOf":[` + str + `,{"maxLength":1}]}`, `{"allOf":[` + str + `]}`, "", "PRODUCT_TYPE_EXTENDED"},

		{list(whole), list(num), "", "/v TYPE_NARROWED"},
		{open(`"a":{"$ref":"#/definitions/d"}`, `"definitions":{"d":`+whole+`,"unused":`+str+`}`), open(`"a":` + num), "", "/a TYPE_NARROWED"},
	} {
		assert.Equal(t, tt.backward, breaks(t, tt.old, tt.now), "%s to %s", tt.old, tt.now)
		assert.Equal(t, tt.forward, breaks(t, tt.now, tt.old), "%s to %s", tt.now, tt.old)
	}
}

func TestCheckCompatibleExplainsUnions(t *testing.T) {
	err := jsonschema.CheckCompatible(parse(t, oneOf(`{"type":"null"}`, open(``))), parse(t, oneOf(`{"type":"null"}`, open(`"a":{"type":"string"}`))))
	require.ErrorContains(t, err, "/a: the writer's object is open")
}

func TestCheckCompatibleEndsOnReusedDefinitions(t *testing.T) {
	doubling := func(leaf string) string {
		var definitions []string
		for i := range 40 {
			definitions = append(definitions, fmt.Sprintf(`"d%d":%s`, i, open(fmt.Sprintf(`"a":{"$ref":"#/definitions/d%d"},"b":{"$ref":"#/definitions/d%[1]d"}`, i+1))))
		}
		return `{"$ref":"#/definitions/d0","definitions":{` + strings.Join(definitions, ",") + `,"d40":{"type":"` + leaf + `"}}}`
	}
	assert.Empty(t, breaks(t, doubling("integer"), doubling("number")))
	assert.Contains(t, breaks(t, doubling("number"), doubling("integer")), "/a/a TYPE_NARROWED")
	_, err := toolSchema(t, doubling("string")).Fields()
	require.ErrorContains(t, err, "field paths")
}
