package jsonschema_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/cases"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

func write[T any](r *registry, writer string, v T, opts ...serde.Option) (string, error) {
	r.t.Helper()
	data, err := serializer[T](r, writer, append(opts, serde.UseID(r.register(writer, writer)))...).Serialize(r.t.Context(), "topic", &v)
	return string(data[min(5, len(data)):]), err
}

func TestSerializeLooksUpAndFrames(t *testing.T) {
	r := newRegistry(t)
	require.ErrorIs(t, serializer[Progress](r, workloads.Progress).Preflight(t.Context(), "empty"), registryclient.ErrNotRegistered)
	id := r.register("topic-Progress", workloads.Progress)
	s := serializer[Progress](r, "\ufeff"+workloads.Progress, serde.WithSubject(serde.TopicRecordName))
	data, err := s.Append(t.Context(), []byte("kept"), "topic", &Progress{EventID: "<é>", EventType: "started"})
	require.NoError(t, err)
	assert.Equal(t, "kept"+string(framed(id, `{"event_id":"<é>","course_id":"","lesson_id":"","event_time":0,"event_type":"started"}`)), string(data))
}

func TestSerializeRefuses(t *testing.T) {
	r := newRegistry(t)
	cycle := map[string]any{}
	cycle["a"] = cycle
	for _, tt := range []struct {
		name, schema string
		value        any
		want         string
	}{
		{"a broken rule", open(`"a":{"maximum":1}`), map[string]any{"a": 777}, "/a: maximum"},
		{"a nil slice", open(`"A":{"type":"array"}`), struct{ A []int }{}, "omitempty"},
		{"NaN", `{}`, struct{ A []float64 }{[]float64{1, math.NaN()}}, "/A/1: JSON has no form for NaN"},
		{"a cycle", `{}`, cycle, "holds itself"},
		{"bad UTF-8 in a struct", `{}`, struct{ A string }{"secret\xff"}, "/A: a string is not valid UTF-8"},
		{"bad UTF-8 in a map", `{}`, map[string]any{"a": "secret\xff"}, "/a: a string is not valid UTF-8"},
		{"bad UTF-8 in a key", `{}`, map[string]any{"\xff": 1}, "not valid UTF-8"},
		{"a number that is not one", `{}`, []any{json.Number("777,777")}, "cannot be written"},
		{"malformed raw JSON", `{}`, []any{json.RawMessage("secret")}, "malformed JSON"},
		{"a duplicate key in raw JSON", `{}`, []any{json.RawMessage(`{"a":1,"a":777}`)}, "/0/a: duplicate key"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := write(r, tt.schema, tt.value)
			require.ErrorContains(t, err, tt.want)
			assert.Equal(t, serde.Quarantine, serde.ActionFor(err))
			assert.NotRegexp(t, "secret|777", err.Error())
		})
	}
	_, err := write(r, `{}`, struct{ C chan int }{})
	require.ErrorIs(t, err, serde.ErrUnreadable)
}

func TestSerializeKeepsValuesExact(t *testing.T) {
	r := newRegistry(t)
	got, err := write(r, `{}`, map[string]any{"b": json.Number("123456789012345678901234567890"), "a": uint64(math.MaxUint64), "c": "\ufffd"})
	require.NoError(t, err)
	assert.Equal(t, "{\"a\":18446744073709551615,\"b\":123456789012345678901234567890,\"c\":\"\ufffd\"}", got)
	got, err = write(r, `{"type":"array"}`, json.RawMessage("[ 1.50,\n\"\\ufffd\" ]"))
	require.NoError(t, err)
	assert.Equal(t, `[1.50,"\ufffd"]`, got)
	got, err = write(r, `{"maximum":1}`, 2, jsonschema.SkipValidation())
	require.NoError(t, err)
	assert.Equal(t, `2`, got)
}

func TestFieldsMustFitAClosedSchema(t *testing.T) {
	type inner struct {
		Price int `json:"price"`
	}
	type embedded struct {
		ID string `json:"id"`
	}
	type outer struct {
		embedded
		Lines   []*inner `json:"lines"`
		Ignored int      `json:"-"`
	}
	r := newRegistry(t)
	lines := func(item string) string { return closed(`"id":{},"lines":{"items":` + item + `}`) }
	for text, want := range map[string]string{
		lines(closed(`"price":{}`)):                                    "",
		lines(open(``)):                                                "",
		lines(closed(``, `"patternProperties":{"^p":{}}`)):             "",
		lines(oneOf(closed(`"cost":{}`), closed(`"price":{}`))):        "",
		lines(closed(`"cost":{}`)):                                     "/lines/*/price: field Price",
		lines(oneOf(`{"type":"null"}`, closed(`"cost":{}`))):           "/lines/*/price: field Price",
		closed(`"lines":{}`):                                           "/id: field ID",
		open(`"lines":{}`, draft2020, `"unevaluatedProperties":false`): "/id: field ID",
	} {
		_, writing := jsonschema.NewSerializer[outer](r.client, parse(t, text))
		_, reading := jsonschema.NewDeserializer[outer](r.client, parse(t, text))
		for _, err := range []error{writing, reading} {
			if want == "" {
				require.NoError(t, err, text)
			} else {
				require.ErrorContains(t, err, want, text)
			}
		}
	}
	_, err := jsonschema.NewDeserializer[struct{ Price int }](r.client, parse(t, closed(`"price":{}`)))
	require.NoError(t, err, "reading ignores letter case")
	_, err = jsonschema.NewSerializer[struct{ Price int }](r.client, parse(t, closed(`"price":{}`)))
	require.ErrorContains(t, err, "json tag")
}

func TestUseLatestHoldsRecordsToBothSchemas(t *testing.T) {
	type score struct {
		N int `json:"n"`
	}
	r := newRegistry(t)
	r.register("topic-value", closed(`"n":{"maximum":10}`))
	s := serializer[score](r, open(`"n":{"minimum":1}`), serde.UseLatest())
	for n, want := range map[int]serde.Action{0: serde.Quarantine, 5: serde.Proceed, 11: serde.Quarantine} {
		_, err := s.Serialize(t.Context(), "topic", &score{n})
		assert.Equal(t, want, serde.ActionFor(err), n)
	}
	err := serializer[Progress](r, "", serde.UseLatest()).Preflight(t.Context(), "topic")
	require.ErrorIs(t, err, serde.ErrUnreadable)
	require.ErrorContains(t, err, "field EventID")
}

func TestRefsAreSentAsReferences(t *testing.T) {
	r := newRegistry(t)
	writer := jsonschema.MustParse(`{"items":{"$ref":"a.json#/definitions/a"}}`,
		jsonschema.Ref{Name: "a.json", Text: `{"definitions":{"a":{"$ref":"b.json"}}}`},
		jsonschema.Ref{Name: "b.json", Text: `{"type":"integer"}`},
		jsonschema.Ref{Name: "unused.json", Text: `{}`})
	for _, opts := range [][]serde.Option{{serde.AutoRegister()}, nil} {
		s, err := jsonschema.NewSerializer[[]int](r.client, writer, opts...)
		require.NoError(t, err)
		require.NoError(t, s.Preflight(t.Context(), "topic"))
	}
	for subject, name := range map[string]string{"topic-value": "a.json", "a.json": "b.json"} {
		version, err := r.client.Version(t.Context(), subject, 1)
		require.NoError(t, err)
		assert.Equal(t, []registryclient.Reference{{Name: name, Subject: name, Version: 1}}, version.References)
	}
}

func TestInterop(t *testing.T) {
	for _, c := range cases.LoadInterop(t, registryclient.JSON) {
		t.Run(c.Name, func(t *testing.T) {
			client, err := registryclient.New(c.Serve(t))
			require.NoError(t, err)
			var reading []serde.Option
			if c.IsKey {
				reading = append(reading, serde.ForKey())
			}
			wanted := parse(t, `{"const":`+string(c.Want)+`}`) // compares numbers exactly
			writer, references := interopWriter(t, &c)
			var value any
			for _, reader := range []*jsonschema.Schema{nil, writer} {
				d, err := jsonschema.NewDeserializer[any](client, reader, reading...)
				require.NoError(t, err)
				_, err = d.Decode(t.Context(), serde.Message{Topic: c.Topic, Headers: c.WireHeaders(), Data: c.Hex}, &value)
				require.NoError(t, err)
				text, err := json.Marshal(value)
				require.NoError(t, err)
				assert.JSONEq(t, string(c.Want), string(text))
				require.NoError(t, wanted.Validate(text))
			}

			strategy := map[string]serde.SubjectStrategy{"topic": serde.TopicName, "record": serde.RecordName, "topic-record": serde.TopicRecordName}[c.Strategy]
			writing, prefix := append([]serde.Option{serde.WithSubject(strategy), serde.WithReferences(references...)}, reading...), 5
			if c.GUID != "" {
				writing, prefix = append(writing, serde.GUIDHeader()), 0
			}
			s, err := jsonschema.NewSerializer[any](client, writer, writing...)
			require.NoError(t, err)
			m := serde.Message{Topic: c.Topic}
			require.NoError(t, s.Encode(t.Context(), &m, &value))
			assert.Equal(t, c.WireHeaders(), m.Headers)
			assert.Equal(t, []byte(c.Hex[:prefix]), m.Data[:prefix])
			require.NoError(t, wanted.Validate(m.Data[prefix:]))
		})
	}
}

func interopWriter(t *testing.T, c *cases.Interop) (*jsonschema.Schema, []registryclient.Reference) {
	var refs []jsonschema.Ref
	for _, referrer := range c.Schemas {
		for _, ref := range referrer.References {
			for _, s := range c.Schemas {
				if s.Subject == ref.Subject && s.Version == ref.Version {
					refs = append(refs, jsonschema.Ref{Name: ref.Name, Text: s.Text})
				}
			}
		}
	}
	last := c.Schemas[len(c.Schemas)-1]
	writer, err := jsonschema.Parse(last.Text, refs...)
	require.NoError(t, err)
	return writer, last.References
}
