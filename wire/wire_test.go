package wire_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/wire"
)

func Example() {
	record := append(wire.Append(nil, 7), "payload"...)
	id, payload, _ := wire.Parse(record)
	fmt.Printf("% x: id %d, %s\n", record[:5], id, payload)

	_, _, err := wire.Parse([]byte(`{"quantity":1}`))
	fmt.Println(err)
	// Output:
	// 00 00 00 00 07: id 7, payload
	// not in the Schema Registry wire format: it looks like plain JSON; have the producer use a registry serializer
}

func TestIDPrefix(t *testing.T) {
	data := wire.Append([]byte{9}, math.MaxInt32)
	assert.Equal(t, []byte("\x09\x00\x7f\xff\xff\xff"), data)
	id, payload, err := wire.Parse(data[1:])
	require.NoError(t, err)
	assert.Equal(t, int32(math.MaxInt32), id)
	assert.Empty(t, payload)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _, _ = wire.Parse(data[1:]) }))
}

func TestRefusalsSayWhatTheBytesLookLike(t *testing.T) {
	for _, tt := range []struct{ name, data, hint string }{
		{"empty", "", "tombstone"},
		{"cut id", "\x00\x00", "2 bytes"},
		{"cut GUID", "\x01\x02\x03\x04\x05\x06", "6 bytes"},
		{"JSON", `{"secret":1}`, "plain JSON"},
		{"JSON after a BOM", "\ufeff\r\n[\"secret\"]", "plain JSON"},
		{"long JSON, cut in a character", `["a` + strings.Repeat("é", 200), "plain JSON"},
		{"Connect", `{ "schema": {"type":"struct"}, "payload": "secret"}`, "Connect"},
		{"container file", "Obj\x01\x00", "container"},
		{"single object", "\xc3\x01secret00", "single-object"},
		{"Glue", "\x03\x00secret", "Glue"},
		{"text", "secret", "plain text"},
		{"other binary", "\x08\x96\x01\x00\x00", "magic byte is 08"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, _, err := wire.Parse([]byte(tt.data))
			require.ErrorIs(t, err, wire.ErrFraming)
			require.ErrorContains(t, err, tt.hint)
			assert.NotContains(t, err.Error(), "secret")
			_, _, either := wire.ParseRef([]byte(tt.data))
			assert.Equal(t, err, either)
		})
	}
}

func TestGUIDPrefix(t *testing.T) {
	const text = "00010203-0405-0607-0809-0a0b0c0d0e0f"
	guid, err := wire.ParseGUID(strings.ToUpper(text))
	require.NoError(t, err)
	assert.Equal(t, text, guid.String())
	data := append(wire.AppendGUID(nil, guid), 0xff)
	assert.Equal(t, []byte("\x01\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\xff"), data)

	ref, rest, err := wire.ParseRef(data)
	require.NoError(t, err)
	assert.Equal(t, wire.Ref{GUID: guid, ByGUID: true}, ref)
	assert.Equal(t, []byte{0xff}, rest)
	_, _, err = wire.Parse(data)
	require.ErrorContains(t, err, "GUID")

	for _, bad := range []string{"", text[1:], text + "00", strings.ReplaceAll(text, "-", ""), "x" + text[1:]} {
		_, err := wire.ParseGUID(bad)
		require.Error(t, err, bad)
	}
}

func TestIndexes(t *testing.T) {
	for data, indexes := range map[string][]int{"\x00": {0}, "\x02\x02": {1}, "\x04\x02\x00": {1, 0}, "\x02\x82\x01": {65}} {
		assert.Equal(t, []byte(data), wire.AppendIndexes(nil, indexes))
		got, rest, err := wire.ParseIndexes(nil, []byte(data+"x"))
		require.NoError(t, err)
		assert.Equal(t, indexes, got)
		assert.Equal(t, []byte("x"), rest)
	}
	got, _, err := wire.ParseIndexes(nil, []byte("\x02\x00"))
	require.NoError(t, err)
	assert.Equal(t, []int{0}, got)

	for _, data := range []string{"", "\x01", "\x02", "\x02\x01", "\x04\x02\x80", "\xfe\xff\xff\xff\x0f\x00", "\x02\x80\x80\x80\x80\x10"} {
		_, _, err := wire.ParseIndexes(nil, []byte(data))
		require.ErrorIs(t, err, wire.ErrFraming, "% x", data)
	}
}

func TestHeaders(t *testing.T) {
	shared := []wire.Header{{Key: wire.ValueHeader, Value: []byte{1}}, {Key: "trace"}, {Key: wire.ValueHeader, Value: []byte{2}}, {Key: "next"}}
	headers := shared[:3]
	assert.Equal(t, []byte{2}, wire.FindHeader(headers, wire.ValueHeader))
	assert.Nil(t, wire.FindHeader(headers, wire.KeyHeader))
	assert.Equal(t, []wire.Header{{Key: "trace"}}, wire.SetHeader(headers, wire.ValueHeader, nil))
	assert.Equal(t, []wire.Header{{Key: "trace"}, {Key: wire.ValueHeader, Value: []byte{3}}}, wire.SetHeader(headers, wire.ValueHeader, []byte{3}))
	assert.Len(t, wire.SetHeader(headers, wire.KeyHeader, []byte{3}), 4)
	assert.Equal(t, []wire.Header{{Key: wire.ValueHeader, Value: []byte{1}}, {Key: "trace"}, {Key: wire.ValueHeader, Value: []byte{2}}, {Key: "next"}}, shared)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x00\x07\x04\x02\x00payload"))
	f.Add([]byte("\x010123456789abcdef\x00"))
	f.Add([]byte(`{"schema":{}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		ref, rest, err := wire.ParseRef(data)
		if err != nil {
			require.ErrorIs(t, err, wire.ErrFraming)
			return
		}
		prefix := wire.Append(nil, ref.ID)
		if ref.ByGUID {
			prefix = wire.AppendGUID(nil, ref.GUID)
		}
		require.Equal(t, data, append(prefix, rest...))
		if indexes, _, err := wire.ParseIndexes(nil, rest); err == nil {
			again, left, err := wire.ParseIndexes(nil, wire.AppendIndexes(nil, indexes))
			require.NoError(t, err)
			require.Equal(t, indexes, again)
			require.Empty(t, left)
		}
	})
}
