package avro_test

import (
	"math/big"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
)

func TestEmbeddedStructs(t *testing.T) {
	type Deep struct {
		C    int32 `avro:"c"`
		Kept int   `avro:"-"`
	}
	type Middle struct {
		B int32 `avro:"b"`
		*Deep
	}
	type inner struct {
		A      int32 `avro:"a"`
		Hidden int32 `avro:"D"`
	}
	type outer struct {
		inner
		*Middle
		D      int32
		Inline point `avro:",inline"`
	}
	s := avro.MustParse(record(`{'name':'a','type':'int'},{'name':'b','type':'int'},{'name':'c','type':'int'},{'name':'D','type':'int'},{'name':'x','type':'int'}`))
	want := outer{inner{A: 1}, &Middle{2, &Deep{C: 3, Kept: 9}}, 4, point{5}}
	assert.Equal(t, unhex("02 04 06 08 0a"), must(s.Marshal(want)))

	earlier := &Middle{7, &Deep{C: 7, Kept: 9}}
	got := outer{Middle: earlier}
	require.NoError(t, s.Unmarshal(unhex("02 04 06 08 0a"), &got))
	assert.Equal(t, want, got)
	assert.Equal(t, &Middle{7, &Deep{C: 7, Kept: 9}}, earlier)

	_, err := s.Marshal(outer{})
	assert.ErrorContains(t, err, "R.b: the pointer is nil")
}

func TestRecursiveStructs(t *testing.T) {
	type tree struct {
		Next *tree           `avro:"next"`
		Kids []tree          `avro:"kids"`
		Map  map[string]tree `avro:"map"`
	}
	s := avro.MustParse(record(`{'name':'next','type':['null','R']},{'name':'kids','type':{'type':'array','items':'R'}},{'name':'map','type':{'type':'map','values':'R'}}`))
	leaf := tree{Kids: []tree{}, Map: map[string]tree{}}
	want := tree{Next: &leaf, Kids: []tree{leaf}, Map: map[string]tree{"k": leaf}}
	data := unhex("02 000000  02 000000 00  02 026b 000000 00")
	assert.Equal(t, data, must(s.Marshal(want)))
	var got tree
	require.NoError(t, s.Unmarshal(data, &got))
	assert.Equal(t, want, got)
}

func TestOmitZeroLetsAValueStandForNull(t *testing.T) {
	type row struct {
		F string `avro:"f,omitzero"`
	}
	s := avro.MustParse(field(`['null','string']`))
	assert.Equal(t, unhex("00"), must(s.Marshal(row{})))
	assert.Equal(t, unhex("02 02 78"), must(s.Marshal(row{"x"})))
	got := row{"stale"}
	require.NoError(t, s.Unmarshal(unhex("00"), &got))
	assert.Equal(t, row{}, got)
}

func mismatch[T any](t *testing.T, schema, hint string) {
	t.Helper()
	client := registry(t)
	_, err := avro.NewSerializer[T](client, avro.MustParse(schema))
	require.ErrorContains(t, err, hint)
	_, err = avro.NewDeserializer[T](client, avro.MustParse(schema))
	require.ErrorContains(t, err, hint)
}

func TestAStructMustMatchItsSchema(t *testing.T) {
	mismatch[point](t, record(`{'name':'x','type':'int'},{'name':'currency','type':'string','default':'USD'}`), "R.currency")
	mismatch[point](t, record(``), "R.x")
	mismatch[point](t, field(`'int'`), `maps to "x"`)
	mismatch[point](t, record(`{'name':'x','type':'string'}`), "R.x: Go type int32 cannot hold string")
	mismatch[struct {
		A, B int32 `avro:"f"`
	}](t, field(`'int'`), "both map")
	mismatch[struct {
		f int32 `avro:"f"`
	}](t, field(`'int'`), "not exported")
	mismatch[struct {
		F []point `avro:"f"`
	}](t, field(`{'type':'array','items':{'type':'record','name':'P','fields':[]}}`), "R.f[*].x")
}

func TestAReusedTargetSparesEarlierResults(t *testing.T) {
	type row struct {
		List  []int32           `avro:"list"`
		Map   map[string]string `avro:"map"`
		Ptr   *int64            `avro:"ptr"`
		Bytes []byte            `avro:"bytes"`
		Text  string            `avro:"text"`
		Rat   big.Rat           `avro:"rat"`
		Added []string          `avro:"added"`
	}
	fields := `{'name':'list','type':{'type':'array','items':'int'}},{'name':'map','type':{'type':'map','values':'string'}},
		{'name':'ptr','type':['null','long']},{'name':'bytes','type':'bytes'},{'name':'text','type':'string'},{'name':'rat','type':` + money + `}`
	reader := record(fields + `,{'name':'added','type':{'type':'array','items':'string'},'default':['d']}`)
	d := must(avro.NewDeserializer[row](registry(t, record(fields)), avro.MustParse(reader)))

	var v row
	require.NoError(t, d.Deserialize(t.Context(), "t", unhex("0000000001 020200 020261026200 0202 0201 0278 0201"), &v))
	first := v
	_ = append(first.Bytes, "must not reach the string"[:2]...)
	first.Added[0] = "changed"
	require.NoError(t, d.Deserialize(t.Context(), "t", unhex("0000000001 020400 020263026400 00 0202 0279 0203"), &v))

	assert.Equal(t, row{[]int32{1}, map[string]string{"a": "b"}, ptr[int64](1), []byte{1}, "x", *big.NewRat(1, 100), []string{"changed"}}, first)
	assert.Equal(t, row{[]int32{2}, map[string]string{"c": "d"}, nil, []byte{2}, "y", *big.NewRat(3, 100), []string{"d"}}, v)
}

func TestAKeptStringPinsLittle(t *testing.T) {
	s := avro.MustParse(`{"type":"array","items":"string"}`)
	data := must(s.Marshal(strings.Fields(strings.Repeat("0123456789abcdef ", 30_000))))
	var kept []string
	before := liveHeap()
	for range 40 {
		var all []string
		require.NoError(t, s.Unmarshal(data, &all))
		kept = append(kept, all[100])
	}
	assert.Less(t, liveHeap()-before, int64(len(kept)*32<<10))
	runtime.KeepAlive(kept)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestWithNoReaderTheStructIsTheProjection(t *testing.T) {
	client := registry(t,
		record(`{'name':'skipped','type':{'type':'array','items':'string'}},{'name':'x','type':'int'}`),
		record(`{'name':'x','type':['null','int']}`),
		record(`{'name':'y','type':'int'}`),
		record(`{'name':'x','type':'long'}`))
	d := must(avro.NewDeserializer[point](client, nil))
	for data, want := range map[string]serde.Action{
		"01 02026100 02": serde.Proceed,
		"02 02 02":       serde.Proceed,
		"02 00":          serde.Quarantine,
		"03 02":          serde.Halt,
		"04 02":          serde.Halt,
	} {
		var got point
		err := d.Deserialize(t.Context(), "t", unhex("00000000"+data), &got)
		assert.Equal(t, want, serde.ActionFor(err), "%s: %v", data, err)
		assert.Equal(t, err == nil, got == point{1})
	}
}
