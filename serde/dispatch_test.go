package serde_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

type (
	event  interface{ isEvent() }
	opened struct {
		N int32 `avro:"n" json:"n"`
	}
	closed opened
)

func (*opened) isEvent() {}
func (*closed) isEvent() {}

func named(name, more string) string {
	return `{"type":"record","name":"` + name + `",` + more + `"fields":[{"name":"n","type":"int"}]}`
}

func TestDispatchByRecordName(t *testing.T) {
	f, strategy := newFixture(t), serde.WithSubject(serde.RecordName)
	d := must(serde.Dispatch[event](
		must(avro.NewDeserializer[opened](f.client, avro.MustParse(named("a.Event", "")), strategy)),
		must(avro.NewDeserializer[closed](f.client, avro.MustParse(named("b.Event", `"aliases":["Shut"],`)), strategy))))
	for name, want := range map[string]event{"a.Event": &opened{1}, "b.Event": &closed{1}, "b.Shut": &closed{1}, "c.Event": nil, "a.Other": nil} {
		var got event
		info, err := d.Decode(t.Context(), serde.Message{Topic: "t", Data: append(wire.Append(nil, f.register(name, named(name, ""))), 2)}, &got)
		assert.Equal(t, want, got, name)
		assert.Equal(t, name, info.Name)
		if want == nil {
			require.ErrorIs(t, err, serde.ErrStranger, name)
		}
	}
	assert.NoError(t, d.Preflight(t.Context(), "t"))
}

func TestDispatchUnderAUnionOfReferences(t *testing.T) {
	f := newFixture(t)
	union := registryclient.Schema{Text: `["Opened","Closed","Frozen"]`}
	for _, name := range []string{"Opened", "Closed", "Frozen"} {
		f.register(name, named(name, ""))
		union.References = append(union.References, registryclient.Reference{Name: name, Subject: name, Version: 1})
	}
	must(f.admin.Register(t.Context(), "t-value", union))
	closedSchema := avro.MustParse(named("Closed", ""))
	d := must(serde.Dispatch[any](
		must(avro.NewDeserializer[opened](f.client, avro.MustParse(named("Opened", "")))),
		must(avro.NewDeserializer[closed](f.client, closedSchema))))

	require.ErrorContains(t, must(avro.NewSerializer[closed](f.client, closedSchema)).Preflight(t.Context(), "t"), "one branch of that union")
	require.ErrorContains(t, d.Preflight(t.Context(), "elsewhere"), "serde.WithSubject")
	data := must(must(avro.NewSerializer[closed](f.client, closedSchema, serde.UseLatest())).Serialize(t.Context(), "t", &closed{1}))
	assert.Equal(t, unhex("0000000004 02 02"), data)
	var got any
	require.NoError(t, d.Deserialize(t.Context(), "t", data, &got))
	assert.Equal(t, &closed{1}, got)
	require.NoError(t, d.Deserialize(t.Context(), "t", unhex("0000000004 00 04"), &got))
	assert.Equal(t, &opened{2}, got)
	require.ErrorIs(t, d.Deserialize(t.Context(), "t", unhex("0000000004 04 02"), &got), serde.ErrStranger)
	require.ErrorIs(t, d.Deserialize(t.Context(), "t", unhex("0000000004 06 02"), &got), serde.ErrInvalid)
	assert.ErrorContains(t, d.Preflight(t.Context(), "t"), `"Frozen"`)
}

func TestDispatchAcrossFormats(t *testing.T) {
	f := newFixture(t)
	const text = `{"title":"Closed","type":"object","properties":{"n":{"type":"integer"}}}`
	d := must(serde.Dispatch[event](
		must(avro.NewDeserializer[opened](f.client, avro.MustParse(named("Opened", "")))),
		must(jsonschema.NewDeserializer[closed](f.client, jsonschema.MustParse(text)))))
	id := must(f.admin.Register(t.Context(), "Closed", registryclient.Schema{Type: registryclient.JSON, Text: text}))
	var got event
	require.NoError(t, d.Deserialize(t.Context(), "t", append(wire.Append(nil, id), `{"n":1}`...), &got))
	assert.Equal(t, &closed{1}, got)
}

func TestDispatchRefusesCasesThatDoNotGoTogether(t *testing.T) {
	client := newFixture(t).client
	reader := func(name string, opts ...serde.Option) serde.Case {
		return must(avro.NewDeserializer[opened](client, avro.MustParse(named(name, "")), opts...))
	}
	for hint, cases := range map[string][]serde.Case{
		"each record type":    nil,
		"two cases":           {reader("A"), reader("A")},
		"is nil":              {reader("A"), serde.Otherwise[opened](nil)},
		"are Otherwise":       {reader("A"), serde.Otherwise(func(string) *opened { return nil }), serde.Otherwise(func(string) *closed { return nil })},
		"make them alike":     {reader("A"), reader("B", serde.ForKey())},
		"named reader schema": {must(avro.NewDeserializer[opened](client, nil))},
		"implements":          {must(avro.NewDeserializer[lineV1](client, v1))},
	} {
		_, err := serde.Dispatch[event](cases...)
		require.ErrorContains(t, err, hint)
	}
}

func TestDispatchTakesNoNamesakeFromAnotherNamespace(t *testing.T) {
	f := newFixture(t)
	d := must(serde.Dispatch[any](must(avro.NewDeserializer[opened](f.client, avro.MustParse(named("db.orders.Value", ""))))))
	for name, tt := range map[string]struct{ schema, hex string }{
		"alike":      {named("db.customers.Value", ""), "02"},
		"unalike":    {`{"type":"record","name":"db.tags.Value","fields":[]}`, ""},
		"in a union": {"[" + named("db.orders.Value", "") + "," + named("db.customers.Value", "") + "]", "02 02"},
	} {
		err := d.Deserialize(t.Context(), "t", append(wire.Append(nil, f.register(name, tt.schema)), unhex(tt.hex)...), new(any))
		assert.Equal(t, serde.Quarantine, serde.ActionFor(err), name)
		assert.ErrorContains(t, err, "add a case", name)
	}
}

type unknown struct{ name string }

func (*unknown) isEvent() {}

func TestOtherwiseTakesOnlyOtherTypes(t *testing.T) {
	f := newFixture(t)
	d := must(serde.Dispatch[event](
		serde.Otherwise(func(name string) *unknown { return &unknown{name} }),
		must(avro.NewDeserializer[opened](f.client, avro.MustParse(named("a.Opened", ""))))))
	f.register("t-value", "["+named("a.Opened", "")+","+named("a.Frozen", "")+"]")
	require.NoError(t, d.Preflight(t.Context(), "t"))
	for name, tt := range map[string]struct {
		schema, hex string
		want        event
		action      serde.Action
	}{
		"a case":              {named("a.Opened", ""), "02", &opened{1}, serde.Proceed},
		"another type":        {named("a.Frozen", ""), "02", &unknown{"a.Frozen"}, serde.Proceed},
		"another branch":      {"[" + named("a.Opened", "") + "," + named("a.Frozen", "") + "]", "02 02", &unknown{"a.Frozen"}, serde.Proceed},
		"a namesake":          {named("b.Opened", ""), "02", nil, serde.Quarantine},
		"no record":           {`"int"`, "02", nil, serde.Quarantine},
		"a version of a case": {`{"type":"record","name":"a.Opened","fields":[]}`, "", nil, serde.Halt},
	} {
		var got event
		err := d.Deserialize(t.Context(), "t", append(wire.Append(nil, f.register(name, tt.schema)), unhex(tt.hex)...), &got)
		assert.Equal(t, tt.action, serde.ActionFor(err), name)
		assert.Equal(t, tt.want, got, name)
	}
}
