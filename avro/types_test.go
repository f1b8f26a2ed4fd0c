package avro_test

import (
	"errors"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
)

const (
	enumAB     = `{'type':'enum','name':'E','symbols':['A','B']}`
	millis     = `{'type':'long','logicalType':'timestamp-millis'}`
	micros     = `{'type':'long','logicalType':'timestamp-micros'}`
	nanos      = `{'type':'long','logicalType':'timestamp-nanos'}`
	date       = `{'type':'int','logicalType':'date'}`
	money      = `{'type':'bytes','logicalType':'decimal','precision':5,'scale':2}`
	fixedMoney = `{'type':'fixed','name':'M','size':3,'logicalType':'decimal','precision':5,'scale':2}`
	bigDecimal = `{'type':'bytes','logicalType':'big-decimal'}`
	textUUID   = `{'type':'string','logicalType':'uuid'}`
	fixedUUID  = `{'type':'fixed','name':'U','size':16,'logicalType':'uuid'}`
	pointX     = `{'type':'record','name':'a.Point','fields':[{'name':'x','type':'int'}]}`
	someUUID   = "00112233-4455-6677-8899-aabbccddeeff"
	uuidAsText = "48 3030313132323333 2d 34343535 2d 36363737 2d 38383939 2d 616162626363646465656666"
)

// grade is an enum with text methods.
type grade int

var errGrade = errors.New("no such grade: secret")

func (g grade) MarshalText() ([]byte, error) {
	if g > 1 {
		return nil, errGrade
	}
	return []byte{'A' + byte(g)}, nil
}

func (g *grade) UnmarshalText(text []byte) error {
	*g = grade(text[0] - 'A')
	return nil
}

type (
	label string
	point struct {
		X int32 `avro:"x"`
	}
	longOrPoint struct {
		Long  *int64 `avro:"long"`
		Point *point `avro:"a.Point"`
	}
	byPosition struct {
		First  *int64
		Second *point
	}
)

func TestGoTypesReadAndWrite(t *testing.T) {
	for _, tt := range []struct {
		name, schema string
		value        any
		hex          string
		natural      any // what an any receives; value itself if nil
	}{
		{"boolean", `'boolean'`, true, "01", nil},
		{"int", `'int'`, int32(-65), "81 01", nil},
		{"int in an int", `'int'`, 1, "02", int32(1)},
		{"int in a float64", `'int'`, 3.0, "06", int32(3)},
		{"least long", `'long'`, int64(math.MinInt64), "ffffffffffffffffff01", nil},
		{"float", `'float'`, float32(1.5), "0000c03f", nil},
		{"float in a float64", `'float'`, 1.5, "0000c03f", float32(1.5)},
		{"double", `'double'`, 1.5, "000000000000f83f", nil},
		{"named string", `'string'`, label("é"), "04 c3a9", "é"},
		{"bytes", `'bytes'`, []byte{0xff}, "02 ff", nil},
		{"empty bytes", `'bytes'`, []byte{}, "00", nil},
		{"fixed", `{'type':'fixed','name':'F','size':2}`, [2]byte{1, 2}, "0102", []byte{1, 2}},
		{"enum", enumAB, label("B"), "02", "B"},
		{"enum by text methods", enumAB, grade(1), "02", "B"},
		{"array", `{'type':'array','items':'int'}`, []int32{1, 2}, "04 02 04 00", []any{int32(1), int32(2)}},
		{"map", `{'type':'map','values':'string'}`, map[string]string{"b": "y", "a": "x"}, "04 0261 0278 0262 0279 00", map[string]any{"a": "x", "b": "y"}},
		{"map of records", `{'type':'map','values':` + pointX + `}`, map[label]point{"a": {1}}, "02 0261 02 00", map[string]any{"a": map[string]any{"x": int32(1)}}},
		{"pointer", `['null','string']`, ptr("x"), "02 02 78", "x"},
		{"null last", `['string','null']`, ptr("x"), "00 02 78", "x"},
		{"empty slice is not null", `['null',{'type':'array','items':'int'}]`, []int32{}, "02 00", []any{}},
		{"struct of pointers", `['null','long',` + pointX + `]`, longOrPoint{Point: &point{1}}, "04 02", avro.Union{Branch: "a.Point", Value: map[string]any{"x": int32(1)}}},
		{"struct of pointers by position", `['null','long',` + pointX + `]`, byPosition{First: ptr[int64](1)}, "02 02", avro.Union{Branch: "long", Value: int64(1)}},
		{"pointer to a struct of pointers", `['long',` + pointX + `]`, &longOrPoint{Long: ptr[int64](1)}, "00 02", avro.Union{Branch: "long", Value: int64(1)}},
		{"Union", `['long','string']`, avro.Union{Branch: "string", Value: "x"}, "02 02 78", nil},
		{"timestamp", millis, time.UnixMilli(-1).UTC(), "01", nil},
		{"timestamp as stored", micros, int64(1), "02", time.UnixMicro(1).UTC()},
		{"last nanosecond", nanos, time.Unix(0, math.MaxInt64).UTC(), "feffffffffffffffff01", nil},
		{"first nanosecond", nanos, time.Unix(0, math.MinInt64).UTC(), "ffffffffffffffffff01", nil},
		{"last millisecond", millis, time.UnixMilli(math.MaxInt64).UTC(), "feffffffffffffffff01", nil},
		{"date", date, time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), "01", nil},
		{"time of day", `{'type':'int','logicalType':'time-millis'}`, time.Second, "d00f", nil},
		{"time as text", `'string'`, time.Unix(0, 0).UTC(), "28 313937302d30312d30315430303a30303a30305a", "1970-01-01T00:00:00Z"},
		{"decimal", money, big.NewRat(-129, 100), "04 ff7f", nil},
		{"decimal that needs a sign byte", money, big.NewRat(128, 100), "04 0080", nil},
		{"decimal as a string", money, "-0.07", "02 f9", big.NewRat(-7, 100)},
		{"shopspring decimal", fixedMoney, decimal.New(-1999, -2), "fff831", big.NewRat(-1999, 100)},
		{"big-decimal", bigDecimal, big.NewRat(15, 10), "06 020f 02", nil},
		{"uuid", textUUID, someUUID, uuidAsText, nil},
		{"uuid as bytes", textUUID, uuid.MustParse(someUUID), uuidAsText, someUUID},
		{"fixed uuid", fixedUUID, someUUID, "00112233445566778899aabbccddeeff", nil},
		{"duration", `{'type':'fixed','name':'D','size':12,'logicalType':'duration'}`, avro.Duration{Months: 1, Days: 2, Milliseconds: 3}, "010000000200000003000000", nil},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := avro.MustParse(quoted(tt.schema))
			assert.Equal(t, unhex(tt.hex), must(s.Marshal(tt.value)))
			dst := reflect.New(reflect.TypeOf(tt.value)).Interface()
			require.NoError(t, s.Unmarshal(unhex(tt.hex), dst))
			assert.Equal(t, tt.value, held(dst))
			if tt.natural == nil {
				tt.natural = tt.value
			}
			assert.Equal(t, tt.natural, unmarshal(t, s, unhex(tt.hex)))
			assert.Equal(t, unhex(tt.hex), must(s.Marshal(tt.natural)))
		})
	}
}

func TestWriteOnlyForms(t *testing.T) {
	tokyo := time.FixedZone("", 9*3600)
	for _, tt := range []struct {
		name, schema string
		value        any
		hex          string
	}{
		{"bare value for a nullable", `['null','string']`, "x", "02 02 78"},
		{"nil pointer", `['string','null']`, (*string)(nil), "02"},
		{"nil slice", `['null','bytes']`, ptr([]byte(nil)), "00"},
		{"pointer to a pointer", `['null','string']`, ptr(ptr("x")), "02 02 78"},
		{"bare string", `['long','string']`, "x", "02 02 78"},
		{"bare value of the branch's own type", `['int','long']`, int64(1), "02 02"},
		{"bare integer prefers an integer", `['double','long']`, 1, "02 02"},
		{"bare integer that only one holds", `['int','long']`, int64(1) << 40, "02 808080808040"},
		{"bare string that is no symbol", `[` + enumAB + `,'string']`, "x", "02 02 78"},
		{"bare struct", `['null','long',` + pointX + `]`, &point{1}, "04 02"},
		{"bare map", `[{'type':'map','values':'string'},` + pointX + `]`, map[string]any{"x": 1}, "02 02"},
		{"no branch set", `['long','null',` + pointX + `]`, longOrPoint{}, "02"},
		{"numbers of mixed types", `{'type':'array','items':'long'}`, []any{int64(1), int64(2), 3, int64(4), uint8(5)}, "0a 02 04 06 08 0a 00"},
		{"small and unsigned", `'long'`, uint8(1), "02"},
		{"whole float", `'long'`, 1.0, "02"},
		{"date by its own zone", date, time.Date(1970, 1, 2, 0, 0, 0, 0, tokyo), "02"},
		{"local timestamp by its own clock", `{'type':'long','logicalType':'local-timestamp-millis'}`, time.Date(1970, 1, 1, 0, 0, 0, 1e6, tokyo), "02"},
		{"timestamp drops what is finer", millis, time.Unix(0, -1), "01"},
		{"missing key takes the default", record(`{'name':'c','type':'string','default':'USD'}`), map[string]any{}, "06 555344"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			data, err := avro.MustParse(quoted(tt.schema)).Marshal(tt.value)
			require.NoError(t, err)
			assert.Equal(t, unhex(tt.hex), data)
		})
	}
}

func TestWritingRefuses(t *testing.T) {
	loop := map[string]any{}
	loop["f"] = loop
	for _, tt := range []struct {
		name, schema string
		value        any
		hint         string
	}{
		{"int overflow", `'int'`, int64(1) << 31, "range of int"},
		{"long overflow", `'long'`, uint64(1) << 63, "range of long"},
		{"fraction", `'long'`, 1.5, "not whole"},
		{"inexact float", `'float'`, 0.1, "float32"},
		{"inexact double", `'double'`, int64(1)<<53 + 1, "exactly"},
		{"short string, not UTF-8", `'string'`, "secret\xff", "UTF-8"},
		{"long string, not UTF-8", `'string'`, strings.Repeat("secret", 20) + "\xff", "UTF-8"},
		{"map key, not UTF-8", `{'type':'map','values':'int'}`, map[string]int{"secret\xff": 1}, "UTF-8"},
		{"unknown symbol", enumAB, "secret", "[A B]"},
		{"failing text method", enumAB, grade(2), "MarshalText"},
		{"fixed of another size", `{'type':'fixed','name':'F','size':2}`, []byte{1}, "2 bytes"},
		{"too many digits", `{'type':'bytes','logicalType':'decimal','precision':3,'scale':1}`, big.NewRat(12345, 10), "3 digits"},
		{"too many digits for a fixed", fixedMoney, new(big.Rat).SetFloat64(1e30), "5 digits"},
		{"too many places", money, big.NewRat(1, 1000), "2 decimal places"},
		{"a third", bigDecimal, big.NewRat(1, 3), "exact"},
		{"float for a decimal", money, 1.5, "big.Rat"},
		{"nil decimal", money, (*big.Rat)(nil), "nil"},
		{"not a uuid", textUUID, "secret", "UUID"},
		{"zero time in nanoseconds", nanos, time.Time{}, "range"},
		{"duration for a timestamp", millis, time.Second, "time.Time"},
		{"nil", field(`'string'`), map[string]any{"f": nil}, "R.f: the value is nil"},
		{"missing key", field(`'string'`), map[string]any{}, "R.f: the value lacks"},
		{"unknown key", field(`'int'`), map[string]any{"f": 1, "g": 1}, `no field "g"`},
		{"ambiguous bare value", `['int','long']`, 1, "avro.Union"},
		{"bare value that fits nothing", `['int','long']`, "secret", "no branch"},
		{"unknown branch", `['int','long']`, avro.Union{Branch: "string", Value: "secret"}, `"string"`},
		{"two branches set", `['long',` + pointX + `]`, longOrPoint{ptr[int64](1), &point{}}, "set one"},
		{"no branch set", `['long',` + pointX + `]`, longOrPoint{}, "set one"},
		{"a value that holds itself", field(`['null','R']`), loop, "holds itself"},
		{"item's path", field(`{'type':'array','items':'int'}`), map[string]any{"f": []any{1, "secret"}}, "R.f[1]"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := avro.MustParse(quoted(tt.schema)).Marshal(tt.value)
			require.ErrorIs(t, err, serde.ErrInvalid)
			require.ErrorContains(t, err, tt.hint)
			assert.NotContains(t, err.Error(), "secret")
			assert.Less(t, len(err.Error()), 400)
		})
	}
	_, err := avro.MustParse(quoted(enumAB)).Marshal(grade(2))
	assert.ErrorIs(t, err, errGrade)
}

func TestReadingRefusesATypeThatCouldLoseData(t *testing.T) {
	for _, tt := range []struct {
		name, schema string
		dst          any
	}{
		{"narrow integer", `'long'`, new(int32)},
		{"narrower than an int", `'int'`, new(int16)},
		{"unsigned", `'long'`, new(uint64)},
		{"long in a float64", `'long'`, new(float64)},
		{"narrow float", `'double'`, new(float32)},
		{"nullable in a value", `['null','long']`, new(int64)},
		{"time with no unit", `'long'`, new(time.Time)},
		{"timestamp in a duration", millis, new(time.Duration)},
		{"decimal in a float", money, new(float64)},
		{"array of another length", `{'type':'fixed','name':'F','size':2}`, new([3]byte)},
		{"missing branch", `['long','string',` + pointX + `]`, new(longOrPoint)},
		{"interface with methods", `'string'`, new(error)},
	} {
		t.Run(tt.name, func(t *testing.T) {
			assert.ErrorIs(t, avro.MustParse(quoted(tt.schema)).Unmarshal([]byte{0}, tt.dst), serde.ErrUnreadable)
		})
	}
	s := avro.MustParse(`"int"`)
	require.ErrorContains(t, s.Unmarshal([]byte{0}, 1), "pointer")
	require.ErrorContains(t, s.Unmarshal([]byte{0}, nil), "pointer")
}

func TestStringsAreReadAsTheyAre(t *testing.T) {
	assert.Equal(t, "\xff", unmarshal(t, avro.MustParse(`"string"`), unhex("02 ff")))
}

func TestEveryShortStringIsCheckedAtEveryByte(t *testing.T) {
	s := avro.MustParse(`"string"`)
	for n := range 70 {
		text := strings.Repeat("abcdefg", 10)[:n]
		assert.Equal(t, text, unmarshal(t, s, must(s.Marshal(text))))
		for at := range n {
			_, err := s.Marshal(text[:at] + "\xff" + text[at+1:])
			require.ErrorIs(t, err, serde.ErrInvalid, "byte %d of %d", at, n)
		}
	}
}
