package goavroserde_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/big"
	"testing"

	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/avro/goavroserde"
	"github.com/magicbyte/magicbyte/avro/internal/avrotest"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func Example() {
	server := registrytest.NewServer()
	defer server.Close()
	client, ctx := must(registryclient.New(server.URL)), context.Background()

	v1 := must(goavro.NewCodec(`{"type":"record","name":"Sale","fields":[{"name":"note","type":["null","string"]}]}`))
	v2 := must(goavro.NewCodec(`{"type":"record","name":"Sale","fields":[{"name":"note","type":["null","string"]},
		{"name":"currency","type":"string","default":"USD"}]}`))

	var native any = map[string]any{"note": goavro.Union("string", "gift")}
	data := must(must(goavroserde.NewSerializer(client, v1, serde.AutoRegister())).Serialize(ctx, "sales", &native))

	err := must(goavroserde.NewDeserializer(client, v2)).Deserialize(ctx, "sales", data, &native)
	fmt.Println(native, err)
	// Output: map[currency:USD note:map[string:gift]] <nil>
}

func newClient(t *testing.T) *registryclient.Client {
	server := registrytest.NewServer()
	t.Cleanup(server.Close)
	return must(registryclient.New(server.URL))
}

// goavro is the oracle here, for both this package and the engine under it.
func TestAgreesWithGoavro(t *testing.T) {
	client, compared := newClient(t), 0
	for seed := range uint64(300) {
		g := avrotest.New(seed)
		text, topic := g.Schema(), fmt.Sprint("t", seed)
		codec, err := goavro.NewCodec(text)
		if node := avrotest.Node(text); err != nil || node.Kind.String() == "bytes" {
			continue // goavro takes no name before its definition, and top-level bytes are framed apart
		}
		id := must(client.Register(t.Context(), topic+"-value", registryclient.Schema{Text: text}))
		s, d := must(goavroserde.NewSerializer(client, codec)), must(goavroserde.NewDeserializer(client, codec))
		ours := avro.MustParse(text)
		for range 4 {
			data := g.Data(avrotest.Node(text))
			want, _, err := codec.NativeFromBinary(data)
			require.NoError(t, err)

			var got, dynamic any
			framed := append(wire.Append(nil, id), data...)
			require.NoError(t, d.Deserialize(t.Context(), topic, framed, &got), "seed %d", seed)
			clear(framed)
			require.Equal(t, want, got, "seed %d", seed)

			framed, err = s.Serialize(t.Context(), topic, &want)
			require.NoError(t, err, "seed %d: %s", seed, text)
			require.NoError(t, ours.Unmarshal(data, &dynamic))
			for _, written := range [][]byte{framed[5:], must(ours.Marshal(dynamic))} {
				again, rest, err := codec.NativeFromBinary(written)
				require.NoError(t, err)
				require.Empty(t, rest)
				require.Equal(t, fmt.Sprint(want), fmt.Sprint(again), "seed %d: %s", seed, text)
			}
			compared++
		}
	}
	assert.Greater(t, compared, 800)
}

func oneField(typ string) string {
	return `{"type":"record","name":"R","fields":[{"name":"f","type":` + typ + `}]}`
}

func TestDefaultsAreExact(t *testing.T) {
	client := newClient(t)
	id := must(client.Register(t.Context(), "t-value", registryclient.Schema{Text: `{"type":"record","name":"R","fields":[]}`}))
	codec := must(goavro.NewCodec(`{"type":"record","name":"R","fields":[
		{"name":"n","type":"long","default":9007199254740993},{"name":"b","type":"bytes","default":"\u00ff"}]}`))
	var got any
	require.NoError(t, must(goavroserde.NewDeserializer(client, codec)).Deserialize(t.Context(), "t", wire.Append(nil, id), &got))
	assert.Equal(t, map[string]any{"n": int64(9007199254740993), "b": []byte{0xff}}, got)

	var empty any = map[string]any{}
	data := must(must(goavroserde.NewSerializer(client, codec, serde.AutoRegister())).Serialize(t.Context(), "u", &empty))
	assert.Equal(t, []byte("\x82\x80\x80\x80\x80\x80\x80\x20\x02\xff"), data[5:])
}

func TestWritingRefusesWhatGoavroWouldChange(t *testing.T) {
	const fixed = `{"type":"fixed","name":"M","size":2,"logicalType":"decimal","precision":4,"scale":2}`
	client := newClient(t)
	s := must(goavroserde.NewSerializer(client, must(goavro.NewCodec(oneField(fixed))), serde.AutoRegister()))
	for hint, v := range map[string]any{
		"decimal places": map[string]any{"f": big.NewRat(1, 1000)},
		"4 digits":       map[string]any{"f": big.NewRat(1e9, 1)},
		`no field "g"`:   map[string]any{"f": big.NewRat(1, 1), "g": 1},
	} {
		_, err := s.Serialize(t.Context(), "t", &v)
		require.ErrorIs(t, err, serde.ErrInvalid)
		require.ErrorContains(t, err, hint)
	}
}

func TestHostileBytesNeverReachGoavro(t *testing.T) {
	client := newClient(t)
	for typ, data := range map[string][]byte{
		`{"type":"array","items":"null"}`: []byte("\xfe\xff\xff\xff\x0f"),
		`["null","R"]`:                    bytes.Repeat([]byte{2}, 5e6),
		`"int"`:                           {2, 0},
	} {
		id := must(client.Register(t.Context(), typ, registryclient.Schema{Text: oneField(typ)}))
		d := must(goavroserde.NewDeserializer(client, must(goavro.NewCodec(oneField(typ)))))
		require.ErrorIs(t, d.Deserialize(t.Context(), "t", append(wire.Append(nil, id), data...), new(any)), serde.ErrInvalid)
	}
	_, err := goavroserde.NewDeserializer(client, nil)
	assert.ErrorContains(t, err, "nil")
}
