package avro_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/avro/internal/avrotest"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/serde"
)

func FuzzParse(f *testing.F) {
	f.Add(workloads.PurchaseLineV2, workloads.PurchaseLineV1, []byte(`{"line_seq":1}`))
	for seed := range uint64(20) {
		g := avrotest.New(seed)
		text := g.Schema()
		f.Add(g.Evolve(text), text, g.Data(avrotest.Node(text)))
	}
	f.Fuzz(func(t *testing.T, reader, writer string, data []byte) {
		r, err := avro.Parse(reader)
		if err != nil {
			return
		}
		require.NoError(t, avro.CheckCompatible(r, r))
		var v any
		for _, style := range []avro.JSONStyle{avro.PlainJSON, avro.AvroJSON} {
			if r.FromJSON(data, style, &v) == nil {
				if written, err := r.Marshal(v); err == nil {
					require.NoError(t, r.Unmarshal(written, &v))
				}
			}
		}
		if w, err := avro.Parse(writer); err == nil {
			_ = avro.CheckCompatible(w, r)
			if err := resolve(writer, reader, data, &v); err != nil {
				require.NotEqual(t, serde.Proceed, serde.ActionFor(err))
			}
		}
	})
}

// FuzzDecode gives arbitrary bytes to the decoders of a random evolution, which must agree.
func FuzzDecode(f *testing.F) {
	for seed := range uint64(60) {
		g := avrotest.New(seed)
		f.Add(uint8(seed), g.Data(avrotest.Node(g.Schema())))
	}
	f.Fuzz(func(t *testing.T, seed uint8, data []byte) {
		g := avrotest.New(uint64(seed))
		writer := g.Schema()
		reader := g.Evolve(writer)
		if _, err := avro.Parse(reader); err != nil || seed%2 == 0 {
			reader = writer
		}
		r, dsts := avro.MustParse(reader), targets(reader)
		errAny, errStatic := resolve(writer, reader, data, dsts["any"]), resolve(writer, reader, data, dsts["static"])
		require.Equal(t, errAny == nil, errStatic == nil, "%v, %v", errAny, errStatic)
		if errAny != nil {
			require.Less(t, len(errAny.Error()), 10_000)
			return
		}
		_, err := transcoded(writer, reader, data)
		require.NoError(t, err)
		fromAny, errAny := r.Marshal(held(dsts["any"]))
		fromStatic, errStatic := r.Marshal(held(dsts["static"]))
		require.Equal(t, errAny == nil, errStatic == nil, "%v, %v", errAny, errStatic)
		require.Equal(t, fromAny, fromStatic)
	})
}
