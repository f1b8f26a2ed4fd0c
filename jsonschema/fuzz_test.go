package jsonschema_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/serde"
)

func FuzzParse(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	for _, text := range []string{
		workloads.Progress, orderWithDefaults, treeSchema, g.root(), g.root(), g.root(), g.root(),
		`{` + draft2020 + `,"$id":"urn:a","$dynamicAnchor":"a","items":{"$id":"b/c","$anchor":"d","$dynamicRef":"urn:a#a"}}`,
	} {
		f.Add(text, g.document(3))
	}
	f.Fuzz(func(t *testing.T, text, doc string) {
		s, err := format.Parse(source(text))
		if err != nil {
			return
		}
		again := toolSchema(t, s.Identity(true))
		require.Empty(t, again.Breaks(s))
		require.Empty(t, s.Hazards(s))
		if _, err := s.Fields(); err != nil {
			require.ErrorIs(t, err, format.ErrTooManyFields)
		}
		if err := parse(t, text).Validate([]byte(doc)); err != nil {
			require.ErrorIs(t, err, serde.ErrInvalid)
		}
	})
}

func FuzzDeserialize(f *testing.F) {
	valid, err := json.Marshal(newOrder(2))
	require.NoError(f, err)
	for _, payload := range []string{string(valid), `{"kind":"branch","children":[{"kind":"leaf","label":"\ud83d\ude00"}]}`, `[1e5,-0.0,{"a":null}]`} {
		f.Add([]byte(payload))
	}
	r := newRegistry(f)
	loose, strict := r.register("loose", `{}`), r.register("strict", oneOf(`{"type":"array","uniqueItems":true}`, `{"type":"object"}`))
	dynamic, typed, readerSchema := deserializer[any](r, ""), deserializer[order](r, orderWithDefaults), jsonschema.MustParse(orderWithDefaults)
	adapted, trees := deserializer[json.RawMessage](r, orderWithDefaults), deserializer[tree](r, treeSchema)
	f.Fuzz(func(t *testing.T, payload []byte) {
		var value any
		if err := dynamic.Deserialize(t.Context(), "topic", framed(loose, string(payload)), &value); err != nil {
			require.ErrorIs(t, err, serde.ErrInvalid)
			return
		}
		text, err := json.Marshal(value)
		require.NoError(t, err)
		require.True(t, json.Valid(text))
		record := framed(strict, string(payload))
		var raw json.RawMessage
		if adapted.Deserialize(t.Context(), "topic", record, &raw) == nil {
			require.NoError(t, readerSchema.Validate(raw))
		}
		for _, err := range []error{typed.Deserialize(t.Context(), "topic", record, new(order)), trees.Deserialize(t.Context(), "topic", record, new(tree))} {
			if err != nil {
				require.ErrorAs(t, err, new(*format.Fault))
			}
		}
	})
}
