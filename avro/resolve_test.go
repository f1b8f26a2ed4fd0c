package avro_test

import (
	"errors"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/serde"
)

type object = map[string]any

func enum(symbols string) string { return `{'type':'enum','name':'E','symbols':` + symbols + `}` }

func scaled(scale string) string {
	return `{'type':'bytes','logicalType':'decimal','precision':9,'scale':` + scale + `}`
}

func TestResolution(t *testing.T) {
	const p = `{'type':'record','name':'P','fields':[{'name':'n','type':'int'}]}`
	for _, tt := range []struct {
		name, writer, reader, hex string
		want                      any
	}{
		{"added field", record(`{'name':'n','type':'long'}`), record(`{'name':'n','type':'long'},{'name':'currency','type':'string','default':'USD'}`),
			"02", object{"n": int64(1), "currency": "USD"}},
		{"enum default", enum(`['sale','chargeback']`), enum(`['sale','other'],'default':'other'`), "02", "other"},
		{"lacking symbol unused", enum(`['sale','chargeback']`), enum(`['sale','other']`), "00", "sale"},
		{"type defined in an added field", record(`{'name':'x','type':` + p + `}`), record(`{'name':'w','type':['null',` + p + `],'default':null},{'name':'x','type':'P'}`),
			"02", object{"w": nil, "x": object{"n": int32(1)}}},
		{"odd namespace", `{'type':'enum','name':'E','namespace':'db-1.t','symbols':['A']}`, enum(`['A']`), "00", "A"},
		{"the writer's bad default plays no part", field(`'string','default':null`), field(`'string'`), "02 78", object{"f": "x"}},
		{"two scales in one record", record(`{'name':'a','type':` + scaled("0") + `},{'name':'b','type':` + scaled("2") + `}`), "",
			"02 07 02 07", object{"a": big.NewRat(7, 1), "b": big.NewRat(7, 100)}},
		{"long to float rounds as a float", `'long'`, `'float'`, "82808010", float32(1 << 24)},
		{"alias", field(`'int'`), record(`{'name':'g','type':'long','aliases':['f']}`), "02", object{"g": int64(1)}},
		{"a writer that has made the same rename", record(`{'name':'g','type':'int','aliases':['f']},{'name':'f','type':'int'}`), "",
			"02 04", object{"g": int32(1), "f": int32(2)}},
		{"name used before it is defined", record(`{'name':'a','type':'E'},{'name':'b','type':` + enumAB + `}`), "", "00 02", object{"a": "A", "b": "B"}},
		{"millis read by micros", millis, micros, "02", time.UnixMilli(1).UTC()},
		{"micros read by millis", micros, millis, "02", time.UnixMicro(1).UTC()},
		{"another scale", scaled("2"), scaled("4"), "02 07", big.NewRat(7, 100)},
		{"a unit that the reader vouches for", `'long'`, `{'type':'long','logicalType':'timestamp-millis','magicbyte.assumeUnit':true}`, "02", time.UnixMilli(1).UTC()},
		{"a branch index in two bytes", `['null','int']`, "", "8200 02", int32(1)},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if tt.reader == "" {
				tt.reader = tt.writer
			}
			var got any
			require.NoError(t, resolve(quoted(tt.writer), quoted(tt.reader), unhex(tt.hex), &got))
			assert.Equal(t, tt.want, got)
		})
	}
}

func TestAStoredNumberIsConvertedExactlyOrRefused(t *testing.T) {
	var ticks int64
	require.NoError(t, resolve(quoted(millis), quoted(micros), unhex("02"), &ticks))
	assert.Equal(t, int64(1000), ticks)
	require.NoError(t, resolve(quoted(micros), quoted(millis), unhex("d00f"), &ticks))
	assert.Equal(t, int64(1), ticks)
	require.ErrorIs(t, resolve(quoted(micros), quoted(millis), unhex("02"), &ticks), serde.ErrUnreadable)
	require.ErrorIs(t, resolve(quoted(millis), quoted(nanos), unhex("feffffffffffffffff01"), &ticks), serde.ErrUnreadable)

	var unscaled []byte
	require.NoError(t, resolve(quoted(scaled("1")), quoted(scaled("2")), unhex("02 07"), &unscaled))
	assert.Equal(t, []byte{70}, unscaled)
	require.ErrorIs(t, resolve(quoted(scaled("2")), quoted(scaled("1")), unhex("02 07"), &unscaled), serde.ErrUnreadable)
}

func TestRefusalsHaveTheirAction(t *testing.T) {
	other := func(name, fields string) string {
		return `{'type':'record','name':'` + name + `','fields':[` + fields + `]}`
	}
	for _, tt := range []struct {
		name, writer, reader, hex string
		want                      serde.Action
		path, hint                string
	}{
		{"symbol that the reader lacks", field(enum(`['A','B']`)), field(enum(`['A']`)), "02", serde.Quarantine, "R.f", "give its enum a default"},
		{"branch that the reader lacks", field(`['int','string']`), field(`['null','int']`), "02 00", serde.Quarantine, "R.f", "add the branch"},
		{"null that the reader lacks", field(`['null','int']`), field(`'int'`), "00", serde.Quarantine, "R.f", "null"},
		{"another record", other("Other", ""), record(""), "", serde.Quarantine, "R", `alias "Other"`},
		{"another record in a top-level union", `[` + other("Other", "") + `,` + record("") + `]`, record(""), "00", serde.Quarantine, "R", "names differ"},
		{"a primitive", `'string'`, record(""), "00", serde.Quarantine, "R", "cannot hold"},
		{"cut", field(`'string'`), field(`'string'`), "04 78", serde.Quarantine, "R.f", "cut"},
		{"missing field", record(""), field(`'int'`), "", serde.Halt, "R.f", "give the field a default"},
		{"missing field in a branch", field(`['null',` + other("P", "") + `]`), field(`['null',` + other("P", `{'name':'n','type':'int'}`) + `]`), "02", serde.Halt, "R.f.n", "default"},
		{"narrowed field", field(`'long'`), field(`'int'`), "02", serde.Halt, "R.f", "writer: long; reader: int"},
		{"renamed inner record", field(other("P", "")), field(other("Q", "")), "", serde.Halt, "R.f", "alias"},
		{"no branch left", field(`['int','long']`), field(`'string'`), "00 02", serde.Halt, "R.f", "cannot hold"},
		{"invalid default", record(""), field(`'string','default':null`), "", serde.Halt, "R.f", "default is invalid"},
		{"default that holds itself", record(""), field(`'R','default':{}`), "", serde.Halt, "R.f", "holds itself"},
		{"date as a timestamp", field(date), field(millis), "02", serde.Halt, "R.f", "different things"},
		{"a unit on the writer only", field(millis), field(`'long'`), "02", serde.Halt, "R.f", "assumeUnit"},
		{"a unit on the reader only", field(`'bytes'`), field(money), "02 07", serde.Halt, "R.f", "assumeUnit"},
		{"another Debezium unit", debezium("long", "MicroTimestamp"), debezium("long", "Timestamp"), "02", serde.Halt, "R.f", "MicroTimestamp"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			d := must(avro.NewDeserializer[any](registry(t, quoted(tt.writer)), avro.MustParse(quoted(tt.reader))))
			var got any
			err := d.Deserialize(t.Context(), "t", unhex("0000000001"+tt.hex), &got)
			assert.Equal(t, tt.want, serde.ActionFor(err))
			require.ErrorContains(t, err, tt.hint)
			failure, _ := errors.AsType[*serde.Error](err)
			assert.Equal(t, serde.Error{Topic: "t", ID: 1, Path: tt.path, Err: failure.Err}, *failure)
			assert.Nil(t, got)
			assert.Equal(t, tt.name == "cut", d.Preflight(t.Context(), "t") == nil, "Preflight foresees all but bad bytes")
		})
	}
}

func TestCheckCompatibleListsEveryBreak(t *testing.T) {
	err := avro.CheckCompatible(
		avro.MustParse(record(`{'name':'a','type':'long'},{'name':'b','type':{'type':'array','items':'long'}},{'name':'e','type':`+enumAB+`},{'name':'u','type':['null','string']}`)),
		avro.MustParse(record(`{'name':'a','type':'int'},{'name':'b','type':{'type':'array','items':'int'}},{'name':'e','type':`+enum(`['A']`)+`},{'name':'u','type':['null','int']},{'name':'n','type':'int'}`)))
	all, ok := errors.AsType[*serde.IncompatibleError](err)
	require.True(t, ok)
	kinds := map[string]string{}
	for _, b := range all.Breaks {
		kinds[b.Path] = b.Kind
		assert.NotContains(t, []string{b.Writer, b.Reader, b.Problem, b.Mend}, "")
	}
	assert.Equal(t, map[string]string{
		"R.a": "TYPE_MISMATCH", "R.b[*]": "TYPE_MISMATCH", "R.e": "MISSING_ENUM_SYMBOLS",
		"R.u": "MISSING_UNION_BRANCH", "R.n": "READER_FIELD_MISSING_DEFAULT_VALUE",
	}, kinds)
}

func TestCheckCompatibleSuggestsTheAlias(t *testing.T) {
	v2 := avro.MustParse(workloads.PurchaseLineV2)
	require.NoError(t, avro.CheckCompatible(avro.MustParse(workloads.PurchaseLineV1), v2))
	err := avro.CheckCompatible(v2, avro.MustParse(workloads.PurchaseLineRenamed))
	require.ErrorContains(t, err, "PurchaseLine.amount_cents")
	assert.ErrorContains(t, err, `add an alias "unit_price_cents"`)
}

func TestPreflightReportsAUnitThatJavaOverlooks(t *testing.T) {
	writer, reader := avro.MustParse(field(millis)), avro.MustParse(field(micros))
	require.NoError(t, avro.CheckCompatible(writer, reader))
	err := must(avro.NewDeserializer[any](registry(t, writer.String()), reader)).Preflight(t.Context(), "t")
	require.ErrorContains(t, err, "timestamp-micros")
	assert.Equal(t, serde.Halt, serde.ActionFor(err))
}
