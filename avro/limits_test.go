package avro_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
)

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func count(n int64) []byte { return binary.AppendVarint(nil, n) }

func TestHostileBytesAreRefusedCheaply(t *testing.T) {
	nested := bytes.Repeat(count(90_000), 3000)
	for _, tt := range []struct {
		name, typ string
		data      []byte
		hint      string
	}{
		{"2^31 items", `{'type':'array','items':'long'}`, count(1 << 31), "more items"},
		{"2^31 nulls", `{'type':'array','items':'null'}`, count(1 << 31), "MaxZeroWidthItems"},
		{"2^31 empty records", `{'type':'array','items':{'type':'record','name':'E','fields':[]}}`, count(1 << 31), "MaxZeroWidthItems"},
		{"2^40 entries", `{'type':'map','values':'null'}`, append(count(1<<40), 0, 0, 0, 0), "more items"},
		{"200 blocks of a million nulls", `{'type':'array','items':'null'}`, append(bytes.Repeat(count(1e6), 200), 0), "MaxZeroWidthItems"},
		{"five million levels", `['null','R']`, append(bytes.Repeat([]byte{2}, 5e6), 0), "MaxDepth"},
		{"a record that always holds itself", `'R'`, []byte{}, "MaxDepth"},
		{"nested arrays that each claim the payload", `{'type':'array','items':'R'}`, append(nested, make([]byte, 100_000)...), "more items"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			writer := field(tt.typ)
			attempts := map[string]func() error{
				"skipped":    func() error { return resolve(writer, record(""), tt.data, new(any)) },
				"transcoded": func() error { _, err := transcoded(writer, writer, tt.data); return err },
			}
			for name, dst := range targets(writer) {
				attempts[name] = func() error { return resolve(writer, writer, tt.data, dst) }
			}
			for name, attempt := range attempts {
				var err error
				assert.Less(t, allocated(func() { err = attempt() }), uint64(8<<20), name)
				require.ErrorIs(t, err, serde.ErrInvalid, name)
				require.ErrorContains(t, err, tt.hint, name)
				assert.Less(t, len(err.Error()), 300, name)
			}
		})
	}
}

// doubling returns a schema whose one value takes no bytes, and has 2^levels records.
func doubling(levels int, attributes string) string {
	text := `{'type':'record','name':'L0','fields':[]}`
	for i := 1; i <= levels; i++ {
		text = fmt.Sprintf(`{'type':'record','name':'L%d','fields':[{'name':'a','type':%s%s},{'name':'b','type':'L%d'%[3]s}]}`, i, text, attributes, i-1)
	}
	return text
}

func TestSchemasThatDoubleAtEachLevelAreBounded(t *testing.T) {
	wide := field(doubling(60, ""))
	require.NoError(t, avro.CheckCompatible(avro.MustParse(wide), avro.MustParse(wide)))
	require.NoError(t, resolve(wide, record(""), nil, new(any)), "skipping it is free")

	d := must(avro.NewDeserializer[any](registry(t, wide), nil, serde.WithLimits(serde.Limits{MaxBytes: 1 << 20})))
	require.ErrorContains(t, d.Deserialize(t.Context(), "t", unhex("0000000001"), new(any)), "MaxBytes")

	err := resolve(record(""), field(doubling(20, `,'default':{}`)+`,'default':{}`), nil, new(any))
	assert.ErrorContains(t, err, "expand without end")
}

func TestLargeRecordsAreOrdinary(t *testing.T) {
	type row struct {
		Text  string     `avro:"text"`
		Items []string   `avro:"items"`
		Nulls []struct{} `avro:"nulls"`
		Next  *row       `avro:"next"`
	}
	s := avro.MustParse(record(`{'name':'text','type':'string'},{'name':'items','type':{'type':'array','items':'string'}},
		{'name':'nulls','type':{'type':'array','items':'null'}},{'name':'next','type':['null','R']}`))
	want := row{Text: strings.Repeat("é", 1<<20), Items: strings.Fields(strings.Repeat("item ", 100_000)), Nulls: make([]struct{}, 100_000)}
	for range 2000 {
		want.Next = &row{Items: []string{}, Nulls: []struct{}{}, Next: want.Next}
	}
	data := must(s.Marshal(want))
	var got row
	require.NoError(t, s.Unmarshal(data, &got))
	assert.True(t, bytes.Equal(data, must(s.Marshal(got))))
	assert.True(t, bytes.Equal(data, must(s.Marshal(unmarshal(t, s, data)))))
}

func TestManyBlocksCostLinearMemory(t *testing.T) {
	s := avro.MustParse(`{"type":"array","items":"long"}`)
	data := append(bytes.Repeat([]byte{2, 2}, 100_000), 0)
	var got []int64
	assert.Less(t, allocated(func() { require.NoError(t, s.Unmarshal(data, &got)) }), uint64(8<<20))
	assert.Len(t, got, 100_000)
}

func TestLimitsCanBeSet(t *testing.T) {
	client := registry(t, field(`{'type':'array','items':'null'}`), field(`['null','R']`))
	read := func(limits serde.Limits, data []byte) error {
		return must(avro.NewDeserializer[any](client, nil, serde.WithLimits(limits))).Deserialize(t.Context(), "t", data, new(any))
	}
	nulls := append(append(unhex("0000000001"), count(300_000)...), 0)
	require.ErrorContains(t, read(serde.Limits{}, nulls), "MaxZeroWidthItems")
	require.NoError(t, read(serde.Limits{MaxZeroWidthItems: 300_000}, nulls))
	require.NoError(t, read(serde.Limits{MaxDepth: 3}, unhex("0000000002 02 02 00")))
	require.ErrorContains(t, read(serde.Limits{MaxDepth: 2}, unhex("0000000002 02 02 00")), "MaxDepth")
}

func TestAHugeDecimalIsRefused(t *testing.T) {
	data := append(count(1<<20), bytes.Repeat([]byte{7}, 1<<20)...)
	require.ErrorContains(t, avro.MustParse(quoted(money)).Unmarshal(data, new(any)), "4000 digits")
	require.ErrorContains(t, avro.MustParse(quoted(bigDecimal)).Unmarshal(unhex("0e 0201 feffffff0f"), new(any)), "4000 digits")
	require.ErrorContains(t, avro.MustParse(quoted(money)).FromJSON([]byte("1e999999999"), avro.PlainJSON, new(any)), "not a decimal")
}
