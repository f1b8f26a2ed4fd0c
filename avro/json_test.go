package avro_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
)

func TestJSONSpellings(t *testing.T) {
	for _, tt := range []struct{ name, schema, hex, plain, spec string }{
		{"fields in schema order", record(`{'name':'z','type':'int'},{'name':'a','type':'boolean'}`), "02 01", `{'z':1,'a':true}`, `{'z':1,'a':true}`},
		{"large long", `'long'`, "feffffffffffffffff01", "9223372036854775807", "9223372036854775807"},
		{"float", `'float'`, "cdcccc3d", "0.1", "0.1"},
		{"infinity", `'double'`, "000000000000f0ff", `'-Infinity'`, `'-Infinity'`},
		{"NaN", `'double'`, "000000000000f87f", `'NaN'`, `'NaN'`},
		{"bytes", `'bytes'`, "04 00ff", `'AP8='`, `'\u0000ÿ'`},
		{"nullable", `['null',` + millis + `]`, "02 f601", `'1970-01-01T00:00:00.123Z'`, `{'long':123}`},
		{"named branch", `['int',` + pointX + `]`, "02 02", `{'x':1}`, `{'a.Point':{'x':1}}`},
		{"a number that is clear", `['long','double']`, "02 000000000000f83f", "1.5", `{'double':1.5}`},
		{"a double that is whole", `['long','double']`, "02 000000000000f03f", `{'double':1}`, `{'double':1}`},
		{"a float beside a double", `['float','double']`, "00 cdcccc3d", `{'float':0.1}`, `{'float':0.1}`},
		{"a symbol beside a string", `['string',` + enumAB + `]`, "02 00", `{'E':'A'}`, `{'E':'A'}`},
		{"a record beside its like", `[` + field(`'int'`) + `,` + strings.Replace(field(`'int'`), "R", "S", 1) + `]`, "02 02", `{'S':{'f':1}}`, `{'S':{'f':1}}`},
		{"a record beside another", `[` + field(`'int'`) + `,` + pointX + `]`, "02 02", `{'x':1}`, `{'a.Point':{'x':1}}`},
		{"a record beside a map", `[{'type':'map','values':'int'},` + pointX + `]`, "02 02", `{'a.Point':{'x':1}}`, `{'a.Point':{'x':1}}`},
		{"a map whose key is a branch", `[{'type':'map','values':'int'},'int']`, "00 02 06696e74 02 00", `{'map':{'int':1}}`, `{'map':{'int':1}}`},
		{"a named number beside a map", `[{'type':'map','values':'int'},'int','long']`, "04 02", `{'long':1}`, `{'long':1}`},
		{"timestamp past year 9999", millis, "feffffffffffffffff01", "9223372036854775807", "9223372036854775807"},
		{"local timestamp", `{'type':'long','logicalType':'local-timestamp-micros'}`, "02", `'1970-01-01T00:00:00.000001'`, "1"},
		{"date", date, "01", `'1969-12-31'`, "-1"},
		{"time", `{'type':'int','logicalType':'time-millis'}`, "b817", `'00:00:01.5'`, "1500"},
		{"decimal", money, "02 f6", "-0.10", `'ö'`},
		{"fixed uuid", fixedUUID, "30303030303030303030303030303030", `'30303030-3030-3030-3030-303030303030'`, `'0000000000000000'`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := avro.MustParse(quoted(tt.schema))
			for style, doc := range map[avro.JSONStyle]string{avro.PlainJSON: quoted(tt.plain), avro.AvroJSON: quoted(tt.spec)} {
				assert.Equal(t, doc, string(must(s.ToJSON(unmarshal(t, s, unhex(tt.hex)), style))))
				var v any
				require.NoError(t, s.FromJSON([]byte(doc), style, &v))
				assert.Equal(t, unhex(tt.hex), must(s.Marshal(v)))
			}
		})
	}
}

func TestPlainJSONInput(t *testing.T) {
	for _, tt := range []struct{ name, schema, doc, hex, hint string }{
		{name: "default", schema: field(`'bytes','default':'ÿ'`), doc: "\ufeff{}\r\n", hex: "02 ff"},
		{name: "zone offset", schema: millis, doc: `'1970-01-01 01:00:00.001+01:00'`, hex: "02"},
		{name: "stored integer", schema: millis, doc: `1`, hex: "02"},
		{name: "whole number with a point", schema: `'long'`, doc: `1.0e1`, hex: "14"},
		{name: "decimal in quotes", schema: money, doc: `'0.07'`, hex: "02 07"},
		{name: "narrowest number branch", schema: `['double','long','int']`, doc: `1`, hex: "04 02"},
		{name: "named branch", schema: `['bytes','string']`, doc: `{'string':'abcd'}`, hex: "02 08 61626364"},
		{name: "ambiguous branch", schema: `['bytes','string']`, doc: `'abcd'`, hint: "name the branch"},
		{name: "missing field", schema: field(`'int'`), doc: `{}`, hint: "R.f: the field is missing"},
		{name: "unknown field", schema: field(`'int'`), doc: `{'f':1,'g':1}`, hint: `no field "g"`},
		{name: "repeated field", schema: field(`'int'`), doc: `{'f':1,'f':2}`, hint: "duplicate"},
		{name: "wrong type", schema: field(`['null','int']`), doc: `{'f':'secret'}`, hint: "R.f: the schema wants int"},
		{name: "fraction", schema: `'long'`, doc: `1.5`, hint: "not whole"},
		{name: "past an int", schema: `'int'`, doc: `2147483648`, hint: "range"},
		{name: "finer than the unit", schema: millis, doc: `'1970-01-01T00:00:00.0001Z'`, hint: "finer"},
		{name: "no zone", schema: millis, doc: `'1970-01-01T00:00:00'`, hint: "such as"},
		{name: "too many places", schema: money, doc: `0.001`, hint: "2 decimal places"},
		{name: "not JSON", schema: `'string'`, doc: `secret`, hint: "column 1"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := avro.MustParse(quoted(tt.schema))
			var v any
			err := s.FromJSON([]byte(quoted(tt.doc)), avro.PlainJSON, &v)
			if tt.hint == "" {
				require.NoError(t, err)
				assert.Equal(t, unhex(tt.hex), must(s.Marshal(v)))
				return
			}
			require.ErrorIs(t, err, serde.ErrInvalid)
			require.ErrorContains(t, err, tt.hint)
			assert.NotContains(t, err.Error(), "secret")
		})
	}
}
