package avro_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
)

func TestAPinnedSchemaChangesNoValue(t *testing.T) {
	const (
		wider    = `{'type':'enum','name':'E','symbols':['a','b']}`
		narrower = `{'type':'enum','name':'E','symbols':['a'],'default':'a'}`
		swapped  = `{'type':'enum','name':'E','symbols':['a','z'],'default':'z'}`
		id       = "123e4567-e89b-12d3-a456-426614174000"
	)
	for _, tt := range []struct {
		local, registered string
		fits, changes     any
	}{
		{wider, narrower, "a", "b"},
		{wider, swapped, "a", "b"},
		{`'int'`, `'float'`, 1 << 24, 1<<24 + 1},
		{`'long'`, `['null','double']`, int64(1 << 53), int64(1<<53 + 1)},
		{`'long'`, `'double'`, int64(-1 << 63), int64(1<<63 - 1)},
		{`'bytes'`, `'string'`, []byte("é"), []byte{0xff}},
		{`'string'`, `{'type':'string','logicalType':'uuid'}`, id, "x"},
	} {
		t.Run(tt.local+" as "+tt.registered, func(t *testing.T) {
			s := must(avro.NewSerializer[map[string]any](registry(t, field(tt.registered)), avro.MustParse(field(tt.local)), serde.UseID(1)))
			value := map[string]any{"f": tt.fits}
			assert.Equal(t, must(avro.MustParse(field(tt.registered)).Marshal(value)), must(s.Serialize(t.Context(), "t", &value))[5:])
			_, err := s.Serialize(t.Context(), "t", &map[string]any{"f": tt.changes})
			require.ErrorContains(t, err, "R.f")
			assert.ErrorContains(t, err, "registered schema")
		})
	}
}

func TestDebeziumsUnitIsAStatedUnit(t *testing.T) {
	debezium := func(name string) string {
		return field(`{'type':'long','connect.name':'io.debezium.time.` + name + `'}`)
	}
	for _, vouch := range []string{"", `,'magicbyte.assumeUnit':true`} {
		millis := field(`{'type':'long','logicalType':'timestamp-millis'` + vouch + `}`)
		var got any
		require.NoError(t, resolve(debezium("Timestamp"), millis, []byte{2}, &got))
		assert.Equal(t, map[string]any{"f": time.UnixMilli(1).UTC()}, got)
		require.NoError(t, resolve(millis, debezium("Timestamp"), []byte{2}, &got))
		for _, other := range []string{"MicroTimestamp", "NanoTimestamp", "MicroTime", "MicroDuration"} {
			require.ErrorIs(t, resolve(debezium(other), millis, []byte{2}, &got), serde.ErrUnreadable, other)
			require.ErrorIs(t, resolve(millis, debezium(other), []byte{2}, &got), serde.ErrUnreadable, other)
		}
	}
}

func TestAPointerToANilSliceOrMapIsNotNull(t *testing.T) {
	type row struct {
		Tags  *[]string          `avro:"tags"`
		Attrs *map[string]string `avro:"attrs"`
		Blob  *[]byte            `avro:"blob"`
	}
	s := avro.MustParse(record(`{'name':'tags','type':['null',{'type':'array','items':'string'}]},
		{'name':'attrs','type':['null',{'type':'map','values':'string'}]},{'name':'blob','type':['bytes','null']}`))
	assert.Equal(t, unhex("0200 0200 0000"), must(s.Marshal(row{new([]string), new(map[string]string), new([]byte)})))
	assert.Equal(t, unhex("00 00 02"), must(s.Marshal(row{})))
}

func TestAUnionsDefaultGoesToTheBranchOfItsOwnSort(t *testing.T) {
	for typ, want := range map[string]avro.Union{
		`['int','double'],'default':1.0`:      {Branch: "double", Value: 1.0},
		`['long','float'],'default':1e3`:      {Branch: "float", Value: float32(1000)},
		`['int','double'],'default':1`:        {Branch: "int", Value: int32(1)},
		`['double','string'],'default':'1.5'`: {Branch: "string", Value: "1.5"},
		`['float','bytes'],'default':'NaN'`:   {Branch: "bytes", Value: []byte("NaN")},
	} {
		var got map[string]any
		require.NoError(t, resolve(record(""), field(typ), nil, &got), typ)
		assert.Equal(t, want, got["f"], typ)
	}
}

func TestTwoAliasesOfOneFieldAreCompatibleAsInJava(t *testing.T) {
	reader := record(`{'name':'a','type':'int','aliases':['f']},{'name':'b','type':'int','aliases':['f']}`)
	require.NoError(t, avro.CheckCompatible(avro.MustParse(field(`'int'`)), avro.MustParse(reader)))
	assert.ErrorIs(t, resolve(field(`'int'`), reader, []byte{2}, new(any)), serde.ErrUnreadable, "Java cannot read it either")
}

func TestTheBestBranchIsChosenInUnionsOfAnySize(t *testing.T) {
	p := func(name, typ, more string) string {
		return `{'type':'record','name':'` + name + `','fields':[{'name':'x','type':'` + typ + `'}]` + more + `}`
	}
	for _, padding := range []int{1, 20} {
		for want, tt := range map[string]struct{ writer, branches string }{
			"double": {`'int'`, `'double','long'`},
			"a.P":    {p("a.P", "int", ""), p("b.P", "int", "") + "," + p("Q", "int", `,'aliases':['a.P']`) + "," + p("a.P", "int", "")},
			"Q":      {p("a.P", "int", ""), p("b.P", "int", "") + "," + p("Q", "int", `,'aliases':['a.P']`)},
			"c.P":    {p("a.P", "int", ""), p("b.P", "string", "") + "," + p("c.P", "long", "")},
		} {
			writer, reader := quoted(tt.writer), quoted(`[`+list(padding, `{'type':'fixed','name':'F#','size':1}`)+`,`+tt.branches+`]`)
			require.NoError(t, avro.CheckCompatible(avro.MustParse(writer), avro.MustParse(reader)), want)
			var got avro.Union
			require.NoError(t, resolve(writer, reader, []byte{0}, &got), want)
			assert.Equal(t, want, got.Branch)
		}
	}
}

func TestConvertedValuesCountTowardsMaxBytes(t *testing.T) {
	for typ, item := range map[string]string{
		bigDecimal: "08 0201 c03e", // 1e-4000
		`{'type':'bytes','logicalType':'decimal','precision':4000,'scale':4000}`: "02 01",
	} {
		d := must(avro.NewDeserializer[any](registry(t, quoted(`{'type':'array','items':`+typ+`}`)), nil, serde.WithLimits(serde.Limits{MaxBytes: 1 << 20})))
		for n, hint := range map[int]string{10: "", 2000: "MaxBytes"} {
			data := append(append(append(unhex("0000000001"), count(int64(n))...), bytes.Repeat(unhex(item), n)...), 0)
			if err := d.Deserialize(t.Context(), "t", data, new(any)); hint == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, hint)
			}
		}
	}
}
