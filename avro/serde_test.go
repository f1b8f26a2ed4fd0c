package avro_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

func roundTrip[T any](t *testing.T, schema string, v T, want string) {
	t.Helper()
	client, s := registry(t, schema), avro.MustParse(schema)
	assert.Equal(t, unhex("ff 0000000001"+want), must(must(avro.NewSerializer[T](client, s)).Append(t.Context(), []byte{0xff}, "t", &v)))
	var got T
	require.NoError(t, must(avro.NewDeserializer[T](client, s)).Deserialize(t.Context(), "t", unhex("0000000001"+want), &got))
	assert.Equal(t, v, got)
}

func TestTopLevelTypes(t *testing.T) {
	roundTrip(t, `"string"`, "k", "02 6b")
	roundTrip(t, `"long"`, int64(1), "02")
	roundTrip(t, `"bytes"`, []byte("hi"), "68 69")
	roundTrip(t, `"bytes"`, []byte{}, "")
	roundTrip[any](t, `"bytes"`, make([]byte, 200), fmt.Sprintf("%0400d", 0))
	roundTrip(t, `["null","bytes"]`, []byte("hi"), "02 04 68 69")
	roundTrip[*string](t, `["null","string"]`, nil, "00")
	roundTrip[any](t, `["long","string"]`, avro.Union{Branch: "string", Value: "x"}, "02 02 78")
}

func TestEqualKeysGiveEqualBytes(t *testing.T) {
	s := must(avro.NewSerializer[map[string]int64](registry(t), avro.MustParse(`{"type":"map","values":"long"}`), serde.ForKey(), serde.AutoRegister()))
	for range 20 {
		assert.Equal(t, unhex("0000000001 06 026102 026204 026306 00"), must(s.Serialize(t.Context(), "t", &map[string]int64{"c": 3, "a": 1, "b": 2})))
	}
}

func TestAPinnedSchemaIsWrittenWholeOrRefused(t *testing.T) {
	local := avro.MustParse(record(`{'name':'x','type':'int'}`))
	for _, tt := range []struct{ name, registered, hex, hint string }{
		{name: "the same", registered: record(`{'name':'x','type':'int','doc':'d'}`), hex: "02"},
		{name: "added default", registered: record(`{'name':'c','type':'string','default':'USD'},{'name':'x','type':['null','long']}`), hex: "06555344 02 02"},
		{name: "dropped field", registered: record(`{'name':'y','type':'int','default':0}`), hint: "R.x"},
		{name: "field with no default", registered: record(`{'name':'x','type':'int'},{'name':'y','type':'int'}`), hint: "R.y"},
		{name: "top-level union", registered: `["string",` + local.String() + `]`, hex: "02 02"},
	} {
		for name, writer := range map[string]*avro.Schema{"local": local, "nil": nil} {
			t.Run(tt.name+", "+name+" writer", func(t *testing.T) {
				s := must(avro.NewSerializer[point](registry(t, tt.registered), writer, serde.UseLatest()))
				data, err := s.Serialize(t.Context(), "t", &point{1})
				if tt.hint != "" {
					require.ErrorContains(t, err, tt.hint)
					assert.Equal(t, serde.Halt, serde.ActionFor(err))
					return
				}
				require.NoError(t, err)
				assert.Equal(t, unhex("0000000001"+tt.hex), data)
			})
		}
	}
}

func TestEachIDUsesItsOwnReferences(t *testing.T) {
	client, ctx := registry(t), t.Context()
	pointV2 := quoted(`{'type':'record','name':'a.Point','fields':[{'name':'y','type':'int'},{'name':'x','type':'int'}]}`)
	holder := field(`'a.Point'`)
	for version, text := range []string{quoted(pointX), pointV2} {
		must(client.Register(ctx, "point", registryclient.Schema{Text: text}))
		must(client.Register(ctx, "t-value", registryclient.Schema{Text: holder, References: []registryclient.Reference{{Name: "a.Point", Subject: "point", Version: version + 1}}}))
	}
	assert.JSONEq(t, holder, must(client.SchemaByID(ctx, 2)).Text, "the registry serves references by name")
	type row struct {
		F point `avro:"f"`
	}
	local := avro.MustParse(holder, avro.MustParse(quoted(pointX)))
	d := must(avro.NewDeserializer[row](client, local))
	for _, data := range []string{"0000000002 02", "0000000004 7e 02"} {
		var got row
		require.NoError(t, d.Deserialize(ctx, "t", unhex(data), &got))
		assert.Equal(t, row{point{1}}, got)
	}
	for name, opts := range map[string][]serde.Option{
		"given":   {serde.WithReferences(registryclient.Reference{Name: "a.Point", Subject: "point", Version: 1})},
		"inlined": nil,
	} {
		data, err := must(avro.NewSerializer[row](client, local, opts...)).Serialize(ctx, "t", &row{point{1}})
		require.NoError(t, err, name)
		assert.Equal(t, unhex("0000000002 02"), data, name)
	}
}
