package jsonschema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

// open and closed return object schemas with these properties, and any further keywords.
func open(properties string, more ...string) string {
	return "{" + strings.Join(append([]string{`"type":"object","properties":{` + properties + "}"}, more...), ",") + "}"
}

func closed(properties string, more ...string) string {
	return open(properties, append(more, `"additionalProperties":false`)...)
}

func oneOf(branches ...string) string { return `{"oneOf":[` + strings.Join(branches, ",") + "]}" }

func TestReaderAdaptsRecords(t *testing.T) {
	r := newRegistry(t)
	for _, tt := range []struct{ name, reader, payload, want string }{
		{"an open reader keeps all", open(`"a":{}`), `{"a":1,"b":2}`, `{"a":1,"b":2}`},
		{"drops the first", closed(`"b":{}`), `{ "x" : 0 , "y":[1] , "b":2 }`, `{"b":2}`},
		{"drops the middle and last", closed(`"a":{},"b":{}`), `{"a":1 ,"x":{"a":1}, "y":0,"b":2,"z":0}`, `{"a":1,"b":2}`},
		{"drops all", closed(``), `{"x":0,"y":0}`, `{}`},
		{"keeps what patterns cover", closed(``, `"patternProperties":{"^x-":{}}`), `{"x-a":1,"y":2}`, `{"x-a":1}`},
		{"fills", open(`"a":{"default":"x"},"b":{"default":[1]}`, `"required":["a"]`), `{ }`, `{"a":"x","b":[1]}`},
		{"fills where it dropped all", closed(`"a":{"default":1}`), `{"x":0}`, `{"a":1}`},
		{"a null is not missing", open(`"a":{"default":1}`), `{"a":null}`, `{"a":null}`},
		{"a default that breaks its schema is not used", open(`"a":{"type":"string","default":null}`), `{}`, `{}`},
		{"defaults never break a valid record", open(`"a":{"default":1}`, `"maxProperties":1`), `{"b":2}`, `{"b":2}`},
		{"defaults nest", open(`"a":` + open(`"b":{"default":1}`, `"default":{}`, `"required":["b"]`)), `{}`, `{"a":{"b":1}}`},
		{"an absent object is not made up", open(`"a":` + open(`"b":{"default":1}`)), `{}`, `{}`},
		{"in arrays and maps", `{"items":{"additionalProperties":` + closed(`"a":{"default":1}`) + `}}`, `[{"k":{"x":0}},{"l":{"a":2}}]`, `[{"k":{"a":1}},{"l":{"a":2}}]`},
		{"through recursion", closed(`"n":{"default":0},"next":{"$ref":"#"}`), `{"next":{"x":1,"next":{"n":3}}}`, `{"n":0,"next":{"n":0,"next":{"n":3}}}`},
		{"a default beside or behind $ref", open(`"a":{"$ref":"#/definitions/d","default":1},"b":{"$ref":"#/definitions/d"}`, `"definitions":{"d":{"default":2}}`), `{}`, `{"a":1,"b":2}`},
		{"once across allOf", `{"allOf":[` + open(`"a":{"default":1}`) + `,` + open(`"a":{"default":2},"b":{"default":3}`) + `]}`, `{}`, `{"a":1,"b":3}`},
		{"unevaluatedProperties closes", `{` + draft2020 + `,"allOf":[` + open(`"a":{}`) + `,` + open(`"b":{}`) + `],"unevaluatedProperties":false}`, `{"a":1,"x":0,"b":2}`, `{"a":1,"b":2}`},
		{"in a nullable", oneOf(`{"type":"null"}`, closed(`"a":{"default":1}`)), `{"x":0}`, `{"a":1}`},
		{"in the tagged branch", oneOf(closed(`"k":{"const":1},"a":{"default":1}`), closed(`"k":{"const":2},"b":{"default":2}`)), `{"x":0,"k":2}`, `{"k":2,"b":2}`},
		{"in the branch that fits", oneOf(closed(`"a":{}`, `"required":["a"]`), closed(`"b":{}`, `"required":["b"]`)), `{"x":0,"b":2}`, `{"b":2}`},
		{"under a condition", `{"if":{"required":["a"]},"then":` + open(`"b":{"default":1}`) + `,"else":` + open(`"c":{"default":1}`) + `}`, `{"a":0}`, `{"a":0,"b":1}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			for _, opts := range [][]serde.Option{nil, {jsonschema.SkipValidation()}} {
				got, err := read[json.RawMessage](r, `{}`, tt.reader, tt.payload, opts...)
				require.NoError(t, err)
				if opts == nil || !strings.Contains(tt.reader, "maxProperties") {
					assert.JSONEq(t, tt.want, string(got))
				}
			}
		})
	}
}

func TestReaderFillsDefaultsOfItsOwnVersion(t *testing.T) {
	text := open(`"a":{"default":12345678901234567890}`)
	got, err := read[map[string]any](newRegistry(t), text, text, `{}`)
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"a": json.Number("12345678901234567890")}, got)
}

func TestFailuresHaveTheirClass(t *testing.T) {
	r := newRegistry(t)
	var (
		card, bank     = closed(`"id":{},"pan":{}`, `"required":["pan"]`), closed(`"id":{},"iban":{},"bic":{}`, `"required":["iban"]`)
		tagA, tagB     = open(`"k":{"const":"a"},"e":{"enum":[1,2]}`), open(`"k":{"const":"b"}`)
		null, strictly = `{"type":"null"}`, closed(`"id":{},"pan":{},"cvv":{}`, `"required":["pan","cvv"]`)
	)
	for _, tt := range []struct {
		name, writer, reader, payload string
		class                         error
		path                          string
	}{
		{"against its writer", open(`"a":{"type":"string"}`), `{}`, `{"a":1}`, serde.ErrInvalid, "/a"},
		{"against its writer, in what the reader drops", open(`"a":{"type":"string"}`), closed(``), `{"a":1}`, serde.ErrInvalid, "/a"},
		{"missing, though the reader has a default", open(`"a":{}`, `"required":["a"]`), open(`"a":{"default":1}`), `{}`, serde.ErrInvalid, "/a"},
		{"empty", `{}`, ``, ``, serde.ErrInvalid, ""},
		{"trailing text", `{}`, ``, `{}{}`, serde.ErrInvalid, ""},
		{"duplicate key", `{}`, ``, `{"a":1,"a":1}`, serde.ErrInvalid, "/a"},
		{"the reader needs more", open(``), open(`"a":{}`, `"required":["a"]`), `{}`, serde.ErrUnreadable, "/a"},
		{"the reader has another type", open(`"a":{"type":"string"}`), open(`"a":{"type":"integer"}`), `{"a":"1"}`, serde.ErrUnreadable, "/a"},
		{"the reader is narrower", `{"maximum":9}`, `{"maximum":5}`, `7`, serde.ErrUnreadable, ""},
		{"no branch of the reader's has the type", `{"type":"string"}`, oneOf(null, `{"type":"integer"}`), `"a"`, serde.ErrUnreadable, ""},
		{"a shared branch needs more", oneOf(card, bank), oneOf(strictly, bank), `{"pan":1}`, serde.ErrUnreadable, "/cvv"},
		{"a nullable needs more", oneOf(null, card), oneOf(null, strictly), `{"pan":1}`, serde.ErrUnreadable, "/cvv"},
		{"an enum value", open(`"a":{"enum":[1,2]}`), open(`"a":{"enum":[1]}`), `{"a":2}`, serde.ErrStranger, "/a"},
		{"an enum value in a nullable", `{}`, oneOf(null, `{"type":"string","enum":["a"]}`), `"b"`, serde.ErrStranger, ""},
		{"an enum value in a branch", oneOf(tagA, tagB), oneOf(strings.Replace(tagA, "1,2", "1,3", 1), tagB), `{"k":"a","e":2}`, serde.ErrStranger, "/e"},
		{"a tag", open(`"k":{"type":"string"}`), oneOf(tagA, tagB), `{"k":"c"}`, serde.ErrStranger, ""},
		{"a branch, by type", open(`"a":` + oneOf(null, `{"type":"string"}`)), open(`"a":{"type":"string"}`), `{"a":null}`, serde.ErrStranger, "/a"},
		{"a branch, by tag", oneOf(tagA, tagB), oneOf(tagA), `{"k":"b"}`, serde.ErrStranger, ""},
		{"a branch, by properties", `{"items":` + oneOf(card, bank) + `}`, `{"items":` + oneOf(null, card) + `}`, `[{"pan":1},{"iban":1}]`, serde.ErrStranger, "/1"},
		{"a branch that dropping would empty", oneOf(card, bank), closed(`"id":{},"pan":{}`), `{"id":1,"iban":1}`, serde.ErrStranger, ""},
		{"a branch that a smaller reader takes", oneOf(card, bank), closed(`"id":{}`), `{"id":1,"iban":1}`, nil, ""},
		{"a branch that a flat reader takes", oneOf(card, bank), closed(`"pan":{},"iban":{}`), `{"bic":1,"iban":1}`, nil, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := read[any](r, tt.writer, tt.reader, tt.payload)
			if tt.class == nil {
				require.NoError(t, err)
				return
			}
			require.ErrorIs(t, err, tt.class)
			assert.Equal(t, serde.ActionFor(tt.class), serde.ActionFor(err))
			var failure *serde.Error
			require.ErrorAs(t, err, &failure)
			assert.Equal(t, tt.path, failure.Path)
		})
	}
}

func TestValidationJudgesTheWireAndNotTheStruct(t *testing.T) {
	r := newRegistry(t)
	writer := open(`"a":{"type":"string"},"b":{"type":"string"}`, `"required":["a","b"]`)
	part, err := read[struct{ A string }](r, writer, "", `{"a":"1","b":"2"}`)
	require.NoError(t, err)
	assert.Equal(t, "1", part.A)
	_, err = read[struct{ A, B string }](r, writer, "", `{"a":"1"}`)
	require.ErrorIs(t, err, serde.ErrInvalid)
}

func TestAnotherLetterCaseCannotSlipPastValidation(t *testing.T) {
	type score struct {
		Percent int
		Extra   int
	}
	r, text := newRegistry(t), open(`"percent":{"maximum":100}`)
	for payload, want := range map[string]score{
		`{"percent":5,"PERCENT":500}`: {Percent: 5},
		`{"Percent":500,"percent":5}`: {Percent: 5},
		`{"Percent":500,"extra":1}`:   {Extra: 1},
	} {
		for _, reader := range []string{"", text, open(`"percent":{"maximum":100},"more":{"default":1}`)} {
			got, err := read[score](r, text, reader, payload)
			require.NoError(t, err)
			assert.Equal(t, want, got, payload)
		}
	}
}

func TestValidRecordThatTheGoTypeCannotHoldHalts(t *testing.T) {
	r := newRegistry(t)
	_, err := read[struct{ N int8 }](r, `{}`, "", `{"n":777}`)
	require.ErrorIs(t, err, serde.ErrUnreadable)
	assert.NotContains(t, err.Error(), "777")
	_, err = read[struct{ N int }](r, open(`"n":{"type":"integer"}`), "", `{"n":"a"}`, jsonschema.SkipValidation())
	assert.Equal(t, serde.Quarantine, serde.ActionFor(err), "unless it was not valid after all")
}

func TestSkipValidationStillRefusesMalformedJSON(t *testing.T) {
	r := newRegistry(t)
	got, err := read[int](r, `{"maximum":1}`, `{"maximum":2}`, `3`, jsonschema.SkipValidation())
	require.NoError(t, err)
	assert.Equal(t, 3, got)
	_, err = read[any](r, `{}`, "", `{"a":1,"a":2}`, jsonschema.SkipValidation())
	require.ErrorIs(t, err, serde.ErrInvalid)
}

func TestAMissingAmountNeverReadsAsZero(t *testing.T) {
	type line struct {
		Cents int64 `json:"cents"`
	}
	type Extra struct{ Tax int64 }
	type lenient struct {
		Cents    *int64 `json:"cents"`
		Discount int64  `json:"discount,omitzero"`
		*Extra
	}
	r := newRegistry(t)
	for _, tt := range []struct{ name, writer, payload, mend string }{
		{"null", open(`"cents":{"type":["integer","null"]}`), `{"cents":null,"discount":null}`, "use a pointer"},
		{"renamed", closed(`"amount":{"type":"integer"}`), `{"amount":4900}`, "give a reader schema with a default"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := read[line](r, tt.writer, "", tt.payload)
			require.ErrorContains(t, err, "/cents")
			require.ErrorContains(t, err, tt.mend)
			assert.Equal(t, serde.Halt, serde.ActionFor(err))
			r.register(tt.name+"-value", tt.writer)
			require.ErrorContains(t, deserializer[line](r, "").Preflight(t.Context(), tt.name), tt.mend)
			require.NoError(t, deserializer[lenient](r, "").Preflight(t.Context(), tt.name))
			got, err := read[lenient](r, tt.writer, "", tt.payload)
			require.NoError(t, err)
			assert.Equal(t, lenient{}, got)
		})
	}
	r.register("lines-value", open(`"cents":{}`))
	require.NoError(t, deserializer[line](r, "").Preflight(t.Context(), "lines"), "a schema that names no type names no null")
	nullable := open(`"cents":` + oneOf(`{"type":"null"}`, `{"type":"integer"}`))
	r.register("nullable-value", nullable)
	require.ErrorContains(t, deserializer[line](r, nullable).Preflight(t.Context(), "nullable"), "/cents: null")
}

func TestIgnoreFormatsChecksTheRest(t *testing.T) {
	const schema, naive = `{"type":"string","format":"date-time","maxLength":19}`, `"2024-01-01T01:02:03"`
	r := newRegistry(t)
	got, err := read[string](r, schema, `{"format":"date-time"}`, naive, jsonschema.IgnoreFormats())
	require.NoError(t, err)
	assert.Equal(t, "2024-01-01T01:02:03", got)
	dated := closed(`"at":{"type":"string","format":"date-time","default":` + naive + `}`)
	filled, err := read[map[string]string](r, `{}`, dated, `{}`, jsonschema.IgnoreFormats())
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"at": got}, filled)
	r.register("dated-value", closed(`"at":{"type":"string"}`))
	require.NoError(t, deserializer[any](r, dated, jsonschema.IgnoreFormats()).Preflight(t.Context(), "dated"))
	_, err = read[string](r, schema, "", naive)
	require.ErrorContains(t, err, "IgnoreFormats")
	_, err = read[string](r, schema, "", `"2024-01-01T01:02:03Z"`, jsonschema.IgnoreFormats())
	require.ErrorContains(t, err, "maxLength")
}

func TestResultsShareNothing(t *testing.T) {
	type event struct {
		Name string
		Tags []string
		Raw  json.RawMessage
		More map[string]any
	}
	r := newRegistry(t)
	d := deserializer[event](r, "")
	var dst event
	data := r.record(`{}`, `{"name":"a","tags":["b"],"raw":[1],"more":{"c":"d"}}`)
	require.NoError(t, d.Deserialize(t.Context(), "topic", data, &dst))
	first := dst
	clear(data)
	require.Error(t, d.Deserialize(t.Context(), "topic", r.record(`{}`, `{"name":"x","tags":1}`), &dst))
	assert.Equal(t, first, dst, "a failure leaves it untouched")
	require.NoError(t, d.Deserialize(t.Context(), "topic", r.record(`{}`, `{"tags":["y"],"more":{"z":null}}`), &dst))
	assert.Equal(t, event{Tags: []string{"y"}, More: map[string]any{"z": nil}}, dst)
	assert.Equal(t, event{"a", []string{"b"}, json.RawMessage("[1]"), map[string]any{"c": "d"}}, first)
}

func TestLimits(t *testing.T) {
	r := newRegistry(t)
	deep, small := serde.WithLimits(serde.Limits{MaxDepth: 2}), serde.WithLimits(serde.Limits{MaxBytes: 10_000})
	empties := "[" + strings.Repeat("{},", 99) + "{}]"
	_, err := read[any](r, `{}`, "", `[[1]]`, deep)
	require.NoError(t, err)
	_, tooDeep := read[any](r, `{}`, "", `[[[1]]]`, deep)
	_, tooLong := read[json.RawMessage](r, `{}`, "", `"`+strings.Repeat("a", 10_000)+`"`, small)
	_, tooMany := read[json.RawMessage](r, `{}`, "", "["+strings.Repeat("0,", 1000)+"0]", small)
	_, tooWide := read[[]struct{ A [1000]int }](r, `{}`, "", empties, small)
	_, tooFull := read[json.RawMessage](r, `{}`, `{"items":`+open(`"a":{"default":"`+strings.Repeat("a", 1000)+`"}`)+`}`, empties, small)
	for _, err := range []error{tooDeep, tooLong, tooMany, tooWide, tooFull} {
		require.ErrorIs(t, err, serde.ErrInvalid)
		require.ErrorContains(t, err, "limit")
	}
	const levels = 12_000
	_, err = read[any](r, `{"items":{"$ref":"#"}}`, `{"anyOf":[{"items":{"$ref":"#"}}],"properties":{"a":{"default":1}}}`,
		strings.Repeat("[", levels)+strings.Repeat("]", levels), serde.WithLimits(serde.Limits{MaxDepth: levels}))
	require.NoError(t, err)
}

func TestAcceptUnframed(t *testing.T) {
	r := newRegistry(t)
	bare, err := json.Marshal(progress)
	require.NoError(t, err)
	var got Progress
	require.ErrorIs(t, deserializer[Progress](r, workloads.Progress).Deserialize(t.Context(), "topic", bare, &got), wire.ErrFraming)

	d := deserializer[Progress](r, workloads.Progress, jsonschema.AcceptUnframed())
	require.NoError(t, d.Deserialize(t.Context(), "topic", bare, &got))
	assert.Equal(t, progress, got)
	require.ErrorIs(t, d.Deserialize(t.Context(), "topic", []byte(`{"event_id":"a"}`), &got), serde.ErrInvalid)
	require.ErrorIs(t, d.Deserialize(t.Context(), "topic", []byte(`garbage`), &got), serde.ErrInvalid)
	assert.Zero(t, r.Requests())
	require.NoError(t, d.Deserialize(t.Context(), "topic", r.record(workloads.Progress, string(bare)), &got))

	_, err = jsonschema.NewDeserializer[Progress](r.client, nil, jsonschema.AcceptUnframed())
	require.ErrorContains(t, err, "needs a reader schema")
	_, err = jsonschema.NewSerializer[Progress](r.client, parse(t, workloads.Progress), jsonschema.AcceptUnframed())
	require.ErrorContains(t, err, "does not apply")
}

func TestWriterRefsComeFromTheRegistry(t *testing.T) {
	r := newRegistry(t)
	r.register("part", `{"type":"string"}`)
	part := registryclient.Reference{Name: "part.json", Subject: "part", Version: 1}
	d := deserializer[any](r, "")
	var got any
	require.NoError(t, d.Deserialize(t.Context(), "topic", r.record(`{"$ref":"part.json"}`, `"a"`, part), &got))
	assert.Equal(t, "a", got)
	require.ErrorIs(t, d.Deserialize(t.Context(), "topic", r.record(`{"$ref":"part.json"}`, `1`, part), &got), serde.ErrInvalid)
}

func TestPreflightFindsWhatReadingWouldRefuse(t *testing.T) {
	r := newRegistry(t)
	for i, tt := range []struct{ writer, reader, want string }{
		{open(`"a":{}`), open(`"a":{},"b":{"type":"string"}`), ""},
		{open(`"a":{},"b":{"type":"string"}`), closed(`"a":{},"c":{"default":1}`, `"required":["c"]`), ""},
		{`{"type":["string","null"]}`, oneOf(`{"type":"null"}`, `{"type":"string"}`), ""},
		{`{"const":"a"}`, `{"type":"string","enum":["a","b"]}`, ""},
		{`{"enum":["a"]}`, `{"type":"string","maxLength":0}`, "type changed"},
		{`{"enum":["a","b"]}`, `{"enum":["a"]}`, `lacks the value "b"`},
		{closed(``), closed(`"a":{"type":"string"}`, `"required":["a"]`), "/a: the reader requires"},
		{open(``), open(``, `"required":["a"]`), "/a: the reader requires"},
		{`{"type":"string"}`, `{"type":"string","format":"date"}`, "format changed"},
	} {
		topic := fmt.Sprint("topic", i)
		r.register(topic+"-value", tt.writer)
		if err := deserializer[any](r, tt.reader).Preflight(t.Context(), topic); tt.want == "" {
			require.NoError(t, err, tt.reader)
		} else {
			require.ErrorIs(t, err, serde.ErrUnreadable, tt.reader)
			require.ErrorContains(t, err, tt.want)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	r := newRegistry(t)
	s, d := serializer[order](r, orderSchema, serde.AutoRegister()), deserializer[order](r, orderWithDefaults)
	var group sync.WaitGroup
	for lines := 1; lines <= 8; lines++ {
		group.Go(func() {
			sent, want := newOrder(lines), newOrder(lines)
			want.Channel = "web"
			for i := range want.Lines {
				want.Lines[i].Currency = "USD"
			}
			for range 50 {
				var got order
				data, err := s.Serialize(t.Context(), "topic", &sent)
				assert.NoError(t, err)
				assert.NoError(t, d.Deserialize(t.Context(), "topic", data, &got))
				assert.Equal(t, want, got)
			}
		})
	}
	group.Wait()
}
