package jsonschema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

func titled(title, properties string, more ...string) string {
	return open(properties, append(more, `"title":"`+title+`"`)...)
}

func TestDifferingTitles(t *testing.T) {
	r := newRegistry(t)
	const four = `"id":{},"at":{},"by":{},"total":{}`
	reader := titled("Order", four, `"required":["id"]`, `"$id":"https://example.com/order"`)
	for _, tt := range []struct {
		name, writer string
		want         serde.Action
	}{
		{"no title", open(`"x":{}`), serde.Proceed},
		{"only retitled", titled("Purchase", four), serde.Proceed},
		{"retitled and extended", titled("Purchase", four+`,"a":{},"b":{},"c":{},"d":{},"e":{}`), serde.Proceed},
		{"an older, smaller version", titled("Purchase", `"id":{}`), serde.Proceed},
		{"a version in the title", titled("shop.order_v2", `"id":{},"x":{}`), serde.Proceed},
		{"the same $id", titled("Purchase", `"id":{},"x":{}`, `"$id":"https://example.com/order"`), serde.Proceed},
		{"nothing shared", titled("Heartbeat", `"node":{}`), serde.Quarantine},
		{"little shared", titled("Refund", `"id":{},"reason":{}`), serde.Quarantine},
		{"a part that lacks what the reader needs", titled("Tick", `"at":{}`), serde.Quarantine},
		{"much shared, but not all", titled("Refund", `"id":{},"at":{},"by":{},"reason":{}`), serde.Halt},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := read[any](r, tt.writer, reader, `{"id":1}`)
			assert.Equal(t, tt.want, serde.ActionFor(err), "%v", err)
		})
	}
	_, err := read[any](r, titled("B", `"kind":{"const":"b"}`), titled("A", `"kind":{"const":"a"}`), `{}`)
	require.ErrorIs(t, err, serde.ErrStranger, "a tag tells look-alikes apart")
}

func TestDispatchRoutesByTitle(t *testing.T) {
	type opened struct{ Door int }
	type locked struct{ Door int }
	r := newRegistry(t)
	texts := map[string]string{
		"Opened": titled("Opened", `"kind":{"const":"opened"},"door":{}`),
		"Locked": titled("Locked", `"kind":{"const":"locked"},"door":{}`),
		"Forced": titled("Forced", `"kind":{"const":"forced"},"door":{}`),
	}
	var refs []registryclient.Reference
	for _, title := range []string{"Opened", "Locked", "Forced"} {
		r.register(title, texts[title])
		refs = append(refs, registryclient.Reference{Name: title + ".json", Subject: title, Version: 1})
	}
	union := r.register("doors-value", `{"title":"DoorEvent","oneOf":[{"$ref":"Opened.json"},{"$ref":"Locked.json"},{"$ref":"Forced.json"}]}`, refs...)
	onlyOpened := deserializer[opened](r, texts["Opened"])
	d, err := serde.Dispatch[any](onlyOpened, deserializer[locked](r, texts["Locked"]))
	require.NoError(t, err)

	for _, tt := range []struct {
		name   string
		data   []byte
		title  string
		want   any
		action serde.Action
	}{
		{"by its own schema", r.record(texts["Locked"], `{"door":1}`), "Locked", &locked{1}, serde.Proceed},
		{"first branch", framed(union, `{"door":2,"kind":"opened"}`), "Opened", &opened{2}, serde.Proceed},
		{"second branch", framed(union, `{"door":3,"kind":"locked"}`), "Locked", &locked{3}, serde.Proceed},
		{"a branch with no case", framed(union, `{"kind":"forced"}`), "Forced", nil, serde.Quarantine},
		{"no branch", framed(union, `{"kind":"melted"}`), "", nil, serde.Quarantine},
		{"a type with no case", r.record(texts["Forced"], `{}`), "Forced", nil, serde.Quarantine},
		{"a version in the title", r.record(titled("LockedV2", `"door":{}`), `{"door":4}`), "LockedV2", &locked{4}, serde.Proceed},
		{"like one case", r.record(titled("Shut", `"kind":{"const":"locked"},"door":{}`), `{}`), "Shut", nil, serde.Halt},
		{"like both cases", r.record(titled("Shut", `"kind":{},"door":{}`), `{}`), "Shut", nil, serde.Halt},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var got any
			info, err := d.Decode(t.Context(), serde.Message{Topic: "doors", Data: tt.data}, &got)
			assert.Equal(t, tt.action, serde.ActionFor(err), "%v", err)
			assert.Equal(t, tt.title, info.Name)
			assert.Equal(t, tt.want, got)
		})
	}
	either := `{"title":"Opened","oneOf":[{"required":["door"]},{"required":["gate"]}]}`
	var got any
	require.NoError(t, d.Deserialize(t.Context(), "doors", r.record(oneOf(either, titled("Locked", "", `"required":["key"]`)), `{"door":5}`), &got))
	assert.Equal(t, &opened{5}, got, "a titled type may itself be a union")
	require.ErrorIs(t, onlyOpened.Deserialize(t.Context(), "doors", framed(union, `{"kind":"locked"}`), new(opened)), serde.ErrStranger)
	require.ErrorContains(t, d.Preflight(t.Context(), "doors"), "Forced")
}
