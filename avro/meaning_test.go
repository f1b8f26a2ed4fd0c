package avro_test

import (
	"bytes"
	"strings"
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

func debezium(kind, name string) string {
	return field(`{'type':'` + kind + `','connect.name':'io.debezium.time.` + name + `'}`)
}

type holder[T any] struct {
	F T `avro:"f"`
}

func TestDebeziumsTimesBindToGoTimes(t *testing.T) {
	roundTrip := func(schema string, dst, want any) {
		s := avro.MustParse(schema)
		require.NoError(t, s.Unmarshal([]byte{4}, dst), schema)
		assert.Equal(t, want, held(dst), schema)
		assert.Equal(t, []byte{4}, must(s.Marshal(want)), schema)
	}
	for schema, unit := range map[string]time.Duration{
		debezium("int", "Date"): 24 * time.Hour, debezium("long", "Timestamp"): time.Millisecond,
		debezium("long", "MicroTimestamp"): time.Microsecond, debezium("long", "NanoTimestamp"): time.Nanosecond,
	} {
		roundTrip(schema, new(holder[time.Time]), holder[time.Time]{time.Unix(0, 0).UTC().Add(2 * unit)})
		roundTrip(schema, new(holder[int64]), holder[int64]{2})
	}
	for schema, unit := range map[string]time.Duration{
		debezium("int", "Time"): time.Millisecond, debezium("long", "MicroTime"): time.Microsecond,
		debezium("long", "NanoTime"): time.Nanosecond, debezium("long", "MicroDuration"): time.Microsecond,
	} {
		roundTrip(schema, new(holder[time.Duration]), holder[time.Duration]{2 * unit})
	}
	roundTrip(debezium("long", "Timestamp"), new(any), map[string]any{"f": int64(2)})
}

func TestDebeziumsUnitIsAStatedUnit(t *testing.T) {
	inMillis, inMicros := debezium("long", "Timestamp"), debezium("long", "MicroTimestamp")
	vouched := field(`{'type':'long','logicalType':'timestamp-millis','magicbyte.assumeUnit':true}`)
	for _, tt := range []struct {
		writer, reader string
		want           any // nil for a Halt
	}{
		{inMillis, field(millis), time.UnixMilli(1).UTC()},
		{inMicros, vouched, time.UnixMicro(1).UTC()},
		{inMicros, field(`{'type':'long','logicalType':'local-timestamp-millis'}`), time.UnixMicro(1).UTC()},
		{inMillis, inMicros, int64(1000)},
		{field(millis), inMicros, int64(1000)},
		{inMicros, field(`'long'`), int64(1)},
		{inMicros, inMillis, nil},
		{field(`'long'`), inMicros, nil},
		{debezium("int", "Date"), inMicros, nil},
		{debezium("int", "Year"), debezium("int", "Date"), nil},
		{debezium("long", "MicroTime"), vouched, nil},
		{debezium("long", "MicroDuration"), debezium("long", "MicroTime"), nil},
	} {
		var got map[string]any
		if err := resolve(tt.writer, tt.reader, []byte{2}, &got); tt.want == nil {
			require.ErrorIs(t, err, serde.ErrUnreadable, tt)
		} else {
			require.NoError(t, err, tt)
			assert.Equal(t, tt.want, got["f"], tt)
		}
	}
	for _, stamp := range []string{field(millis), vouched} {
		require.NoError(t, resolve(stamp, inMillis, []byte{2}, new(any)))
		for _, other := range []string{"MicroTime", "MicroDuration"} {
			require.ErrorIs(t, resolve(debezium("long", other), stamp, []byte{2}, new(any)), serde.ErrUnreadable, other)
			require.ErrorIs(t, resolve(stamp, debezium("long", other), []byte{2}, new(any)), serde.ErrUnreadable, other)
		}
	}
	s := must(avro.NewSerializer[holder[int64]](registry(t, field(`'long'`)), avro.MustParse(inMicros), serde.UseLatest()))
	require.ErrorIs(t, s.Preflight(t.Context(), "t"), serde.ErrUnreadable)
}

func TestAStructFieldNeverGetsTwoUnits(t *testing.T) {
	client := registry(t, debezium("long", "Timestamp"), field(millis), debezium("long", "MicroTimestamp"))
	for _, reader := range []*avro.Schema{nil, avro.MustParse(field(`{'type':'long','magicbyte.assumeUnit':true}`))} {
		d := must(avro.NewDeserializer[holder[int64]](client, reader))
		var got holder[int64]
		require.NoError(t, d.Deserialize(t.Context(), "t", unhex("0000000001 02"), &got))
		require.NoError(t, d.Deserialize(t.Context(), "t", unhex("0000000002 02"), &got), "the same unit by another name")
		err := d.Deserialize(t.Context(), "t", unhex("0000000003 02"), &got)
		assert.Equal(t, serde.Halt, serde.ActionFor(err))
		require.ErrorContains(t, err, ".F takes the stored value")
		require.ErrorContains(t, must(avro.NewDeserializer[holder[int64]](client, reader)).Preflight(t.Context(), "t"), "version 3")
	}
	require.NoError(t, must(avro.NewDeserializer[holder[time.Time]](client, nil)).Preflight(t.Context(), "t"))
	require.NoError(t, must(avro.NewDeserializer[struct{}](client, nil)).Preflight(t.Context(), "t"))
}

func TestUnitsGoByPlaceAndSpareDynamicValues(t *testing.T) {
	const micros = `{'type':'long','logicalType':'timestamp-micros'}`
	pair := func(a, b, more string) string {
		inner := func(name, typ string) string { return strings.Replace(field(typ), `"R"`, `"`+name+`"`, 1) }
		return record(`{'name':'a','type':` + inner("A", a) + `},{'name':'b','type':` + inner("B", b) + `}` + more)
	}
	client := registry(t, pair(millis, micros, ""), pair(millis, micros, `,{'name':'c','type':'null'}`), pair(micros, micros, ""))
	type twice[T any] struct {
		A T `avro:"a"`
		B T `avro:"b"`
	}
	err := must(avro.NewDeserializer[twice[holder[int64]]](client, nil)).Preflight(t.Context(), "t")
	require.ErrorContains(t, err, ".A.F takes")
	require.ErrorContains(t, err, "version 3")
	require.NotContains(t, err.Error(), "version 2")

	columns := record(`{'name':'due','type':{'type':'int','connect.name':'io.debezium.time.Date'}},{'name':'at','type':{'type':'long','connect.name':'io.debezium.time.Timestamp'}}`)
	envelope := field(strings.Replace(columns, `"R"`, `"Value"`, 1))
	client = registry(t, envelope, strings.Replace(envelope, "time.Timestamp", "time.MicroTimestamp", 1))
	require.NoError(t, must(avro.NewDeserializer[holder[map[string]any]](client, nil)).Preflight(t.Context(), "t"))

	client = registry(t, quoted(millis), quoted(micros))
	require.ErrorContains(t, must(avro.NewDeserializer[int64](client, nil)).Preflight(t.Context(), "t"), "int64 takes")
}

func TestADurationGoesByTheWritersUnitUnderAPlainReader(t *testing.T) {
	var got holder[time.Duration]
	require.NoError(t, resolve(debezium("long", "MicroTime"), field(`'long'`), []byte{2}, &got))
	assert.Equal(t, time.Microsecond, got.F)
	require.ErrorIs(t, resolve(debezium("long", "Timestamp"), field(`'long'`), []byte{2}, &got), serde.ErrUnreadable)
}

func TestPreflightAcceptsAConversionThatTheReaderExpects(t *testing.T) {
	const wider = `{'type':'bytes','logicalType':'decimal','precision':12,'scale':4`
	client := registry(t, field(money), field(wider+`}`))
	require.ErrorContains(t, must(avro.NewDeserializer[any](client, avro.MustParse(field(wider+`}`)))).Preflight(t.Context(), "t"), "convertUnit")
	d := must(avro.NewDeserializer[holder[string]](client, avro.MustParse(field(wider+`,'magicbyte.convertUnit':true}`))))
	require.NoError(t, d.Preflight(t.Context(), "t"))
	var got holder[string]
	require.NoError(t, d.Deserialize(t.Context(), "t", unhex("0000000001 0207"), &got))
	assert.Equal(t, "0.07", got.F)
}

func TestTextIsNeverAssumedToBeADecimal(t *testing.T) {
	decimal, text := `{'type':'bytes','logicalType':'decimal','precision':9,'magicbyte.assumeUnit':true}`, `{'type':'string','magicbyte.assumeUnit':true}`
	require.ErrorIs(t, resolve(field(text), field(decimal), unhex("02 39"), new(any)), serde.ErrUnreadable)
	require.ErrorIs(t, resolve(field(decimal), field(text), unhex("02 39"), new(any)), serde.ErrUnreadable)
}

func TestARenamedKeyFieldNeverReadsAsItsDefault(t *testing.T) {
	const id, orderID = `{'name':'id','type':'int','default':0`, `{'name':'order_id','type':'int','default':0}`
	client := registry(t, record(orderID))
	for reader, want := range map[string]map[string]any{
		id + `}`:                        nil,
		id + `,'aliases':['order_id']}`: {"id": int32(7)},
		id + `},` + orderID:             {"id": int32(0), "order_id": int32(7)},
	} {
		var got map[string]any
		err := must(avro.NewDeserializer[map[string]any](client, avro.MustParse(record(reader)), serde.ForKey())).Deserialize(t.Context(), "t", unhex("0000000001 0e"), &got)
		if assert.Equal(t, want, got, reader); want == nil {
			assert.Equal(t, serde.Halt, serde.ActionFor(err))
			require.ErrorContains(t, err, `add an alias "order_id"`)
		}
	}
}

func TestNamesakesInOneUnionAreTwoTypes(t *testing.T) {
	event := func(name string) string { return `{'type':'record','name':'` + name + `','fields':[]}` }
	both := quoted(`[` + event("a.Opened") + `,` + event("b.Opened") + `]`)
	for _, reader := range []string{event("a.Opened"), `[` + event("a.Opened") + `,` + event("a.Closed") + `]`} {
		require.NoError(t, avro.CheckCompatible(avro.MustParse(both), avro.MustParse(quoted(reader))), "Java's verdict")
		require.NoError(t, resolve(both, quoted(reader), []byte{0}, new(any)))
		require.ErrorIs(t, resolve(both, quoted(reader), []byte{2}, new(any)), serde.ErrStranger)
	}
	require.ErrorContains(t, resolve(both, quoted(`[`+event("c.Opened")+`,`+event("d.Opened")+`]`), []byte{2}, new(any)), "several")
	s := must(avro.NewSerializer[struct{}](registry(t, both), avro.MustParse(quoted(event("c.Opened"))), serde.UseLatest()))
	require.ErrorContains(t, s.Preflight(t.Context(), "t"), "lacks the branch c.Opened")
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
