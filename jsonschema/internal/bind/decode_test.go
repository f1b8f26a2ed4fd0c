package bind_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/bind"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

func decode[T any](t *testing.T, text string) (v T, err error) {
	var doc tape.Doc
	require.NoError(t, doc.Scan([]byte(text), format.DefaultLimits))
	err = bind.NewDecoder[T](format.DefaultLimits).Decode(&doc, &v)
	return v, err
}

var values = []string{
	`null`, `true`, `0`, `-1`, `200`, `0.25`, `9223372036854775807`, `-9223372036854775808`, `18446744073709551615`, `18446744073709551616`, `1.5e300`, `1e999`,
	`""`, `"a\né"`, `"12"`, `"true"`, `"null"`, `"\"q\""`, `"aGk="`, `"2024-02-29T12:00:00.5+01:00"`, `"192.0.2.1"`, `"` + strings.Repeat("long ", 1000) + `"`,
	`[]`, `[1]`, `[1,null]`, `["a"]`, `[[],[2]]`, `{}`, `{"1":2,"-3":4}`, `{"192.0.2.1":1}`, `{"v":{"V":[null]}}`,
}

// agree holds a T, alone and in each kind of container, to encoding/json's result for each text.
func agree[T any](t *testing.T) {
	for _, value := range values {
		agreeOn[T](t, value)
		agreeOn[[]*T](t, "["+value+","+value+"]")
		agreeOn[map[string]T](t, `{"a":`+value+`,"b":null}`)
		agreeOn[map[string]T](t, `{"a":`+value+`,"b":`+value+`}`)
		agreeOn[struct{ V T }](t, `{"x":[0],"v":`+value+`}`)
	}
}

// agreeOn leaves it to TestNullIsNoZero which nulls are refused.
func agreeOn[T any](t *testing.T, text string) {
	var want T
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	wantErr := decoder.Decode(&want)
	if got, err := decode[T](t, text); wantErr != nil {
		require.ErrorAs(t, err, new(*format.Fault), "%T from %.60s", want, text)
	} else if !strings.Contains(text, "null") || !strings.Contains(fmt.Sprint(err), "null would read as a zero") {
		require.NoError(t, err, "%T from %.60s", want, text)
		require.Equal(t, want, got, "%T from %.60s", want, text)
	}
}

type (
	name      string
	recursive struct{ V *recursive }
)

func TestTypesDecodeAsInEncodingJSON(t *testing.T) {
	for _, check := range []func(*testing.T){
		agree[bool], agree[int8], agree[int64], agree[uint8], agree[uint64], agree[float32], agree[float64], agree[name], agree[**int], agree[any],
		agree[[]byte], agree[[]int], agree[[][]int], agree[[3]int], agree[[]any], agree[map[string]any], agree[map[name]int], agree[map[int]int],
		agree[map[uint]int], agree[map[netip.Addr]int], agree[json.Number], agree[json.RawMessage], agree[time.Time], agree[time.Duration],
		agree[netip.Addr], agree[big.Int], agree[recursive], agree[error], agree[chan int],
	} {
		check(t)
	}
}

type (
	Left  struct{ Tie, Deep, Won, Own int }
	Right struct {
		Tie    int
		Tagged int `json:"Won"`
	}
	hidden struct{ Promoted int }
	tags   struct {
		Left
		*Right
		hidden
		Deep    int
		Named   Left   `json:"named,omitempty"`
		Skipped int    `json:"-"`
		Dash    int    `json:"-,"` //nolint:staticcheck // the tag is what is tested
		Lower   int    `json:"twin"`
		Upper   int    `json:"TWIN"`
		Kelvin  int    `json:"éK"`
		Number  *int64 `json:",string"`
		Flag    bool   `json:",string"`
		Text    string `json:",string"`
	}
)

func TestStructTagsMeanWhatTheyDoInEncodingJSON(t *testing.T) {
	for _, key := range []string{"Tie", "Deep", "Won", "won", "Own", "Promoted", "Left", "Skipped", "-", "twin", "TWIN", "Twin", "Ék", "é\u212a"} {
		agreeOn[tags](t, `{"`+key+`":1}`)
	}
	agreeOn[tags](t, `{"named":{"own":1},"Number":"-12","Flag":"true","Text":"\"q\""}`)
	for _, value := range []string{`null`, `12`, `"x"`, `""`, `"[1]"`} {
		for _, key := range []string{"Number", "Flag", "Text"} {
			agreeOn[tags](t, `{"`+key+`":`+value+`}`)
		}
	}
	agreeOn[tags](t, `{"Number":"null","Text":"null"}`)
	agreeOn[struct{ *hidden }](t, `{"Promoted":1}`)
}

func TestDeparturesKeepDataRight(t *testing.T) {
	whole, err := decode[[]int64](t, `[1.0,1e2,-0.0,-92233720368547758.08e2]`)
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 100, 0, math.MinInt64}, whole)
	exact, err := decode[struct{ A int }](t, `{"A":1,"a":2}`)
	require.NoError(t, err)
	assert.Equal(t, 1, exact.A)
	at, err := decode[time.Time](t, `"2024-02-29t12:00:00z"`)
	require.NoError(t, err)
	assert.Equal(t, time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC), at)
	_, err = decode[[1]int](t, `[1,2]`)
	require.ErrorIs(t, err, format.ErrUnreadable)
	_, err = decode[map[int]int](t, `{"1":1,"01":2}`)
	require.ErrorIs(t, err, format.ErrInvalid)
	_, err = decode[[]time.Time](t, `["secret"]`)
	require.ErrorAs(t, err, new(*time.ParseError))
	assert.NotContains(t, err.Error(), "secret")
}

func TestDynamicValuesEncodeAsInEncodingJSON(t *testing.T) {
	var value any = map[string]any{
		"z": []any{nil, true, 1, int64(2), 0.0, 1e-7, 1e21, 123456.789, json.Number("1.50"), "<a>\n\"é\"", time.Unix(0, 0).UTC()},
		"a": map[string]any{"nil": []any(nil), "empty": []any{}, "none": map[string]any(nil)},
	}
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(value))
	got, err := bind.Append(nil, &value)
	require.NoError(t, err)
	assert.Equal(t, want.String(), string(got)+"\n")
}

func failure[T any](t *testing.T, text string) error {
	_, err := decode[T](t, text)
	return err
}

func TestNullIsNoZero(t *testing.T) {
	type quoted struct {
		N int `json:",string"`
	}
	for i, err := range []error{
		failure[int64](t, `null`), failure[bool](t, `null`), failure[[]float64](t, `[1,null]`), failure[map[string]uint](t, `{"a":null}`),
		failure[time.Time](t, `null`), failure[netip.Addr](t, `null`), failure[Left](t, `null`), failure[[2]int](t, `null`), failure[quoted](t, `{"N":null}`),
	} {
		require.ErrorIs(t, err, format.ErrUnreadable, i)
	}
	type holders struct {
		Text    string
		Pointer *int
		List    []int
		Map     map[string]int
		Any     any
		Number  int             `json:",omitempty"`
		At      time.Time       `json:",omitzero"`
		Raw     json.RawMessage `json:",omitempty"`
	}
	got, err := decode[holders](t, `{"Text":null,"Pointer":null,"List":null,"Map":null,"Any":null,"Number":null,"At":null,"Raw":null}`)
	require.NoError(t, err)
	assert.Equal(t, holders{Raw: json.RawMessage("null")}, got)
}

func TestAWrongGoTypeIsToldFromAnOutlier(t *testing.T) {
	type quoted struct {
		N int `json:",string"`
	}
	for i, err := range []error{
		failure[int](t, `"1"`), failure[int](t, `0.5`), failure[int32](t, `3000000000`), failure[uint64](t, `-1`),
		failure[float32](t, `1e300`), failure[time.Time](t, `1`), failure[quoted](t, `{"N":1}`),
	} {
		require.ErrorIs(t, err, format.ErrUnreadable, i)
	}
	for i, err := range []error{
		failure[int64](t, `1e30`), failure[int8](t, `-9223372036854775809`), failure[uint64](t, `18446744073709551616`),
		failure[float64](t, `1e999`), failure[time.Time](t, `"2016-12-31T23:59:60Z"`), failure[[]byte](t, `"?"`),
		failure[netip.Addr](t, `"a"`), failure[big.Int](t, `0.5`), failure[map[int]int](t, `{"a":1}`), failure[quoted](t, `{"N":"a"}`),
		failure[quoted](t, `{"N":"null"}`),
	} {
		require.ErrorIs(t, err, format.ErrInvalid, i)
	}
}
