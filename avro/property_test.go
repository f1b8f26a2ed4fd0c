package avro_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/avro/internal/avrotest"
	"github.com/magicbyte/magicbyte/serde"
)

const seeds = 600

func TestValuesRoundTripByEveryPath(t *testing.T) {
	for seed := range uint64(seeds) {
		g := avrotest.New(seed)
		text := g.Schema()
		s := avro.MustParse(text)
		dsts := targets(text) // reused, so that anything stale shows
		for range 4 {
			data := g.Data(avrotest.Node(text))
			want := must(s.Marshal(unmarshal(t, s, data)))
			for name, dst := range dsts {
				input := bytes.Clone(data)
				require.NoError(t, s.Unmarshal(input, dst), "seed %d, %s: %s", seed, name, text)
				clear(input)
				got, err := s.Marshal(held(dst))
				require.NoError(t, err, "seed %d, %s: %s", seed, name, text)
				require.Equal(t, want, got, "seed %d, %s: %s", seed, name, text)
			}
			var back any
			require.NoError(t, s.FromJSON(must(s.ToJSON(held(dsts["any"]), avro.AvroJSON)), avro.AvroJSON, &back), "seed %d", seed)
			require.Equal(t, want, must(s.Marshal(back)), "seed %d", seed)

			plain := must(s.ToJSON(back, avro.PlainJSON))
			require.True(t, json.Valid(plain))
			require.NoError(t, s.FromJSON(plain, avro.PlainJSON, &back), "seed %d: %s", seed, plain)
			require.Equal(t, want, must(s.Marshal(back)), "seed %d: %s", seed, plain)
		}
	}
}

func TestEvolutionsAgreeByEveryPath(t *testing.T) {
	var compatible, refused int
	for seed := range uint64(2 * seeds) {
		g := avrotest.New(seed)
		writer := g.Schema()
		reader := g.Evolve(writer)
		r, err := avro.Parse(reader)
		if err != nil {
			continue
		}
		verdict := avro.CheckCompatible(avro.MustParse(writer), r)
		dsts := targets(reader)
		for range 4 {
			data := g.Data(avrotest.Node(writer))
			resolved, want := transcoded(writer, reader, data)
			if want != nil {
				refused++
				if verdict == nil { // as when an int is promoted into a union's timestamp
					require.ErrorContains(t, want, "unit", "seed %d: %s\n%s", seed, writer, reader)
				}
			} else if verdict == nil {
				compatible++
			}
			for name, dst := range dsts {
				err := resolve(writer, reader, data, dst)
				require.Equal(t, want == nil, err == nil, "seed %d, %s: %v, %v\n%s\n%s", seed, name, want, err, writer, reader)
				if err == nil {
					require.Equal(t, spelled(t, r, unmarshal(t, r, resolved)), spelled(t, r, held(dst)), "seed %d, %s", seed, name)
				} else {
					require.NotErrorIs(t, err, serde.ErrInvalid, "seed %d: the data is well formed", seed)
				}
			}
		}
	}
	assert.Greater(t, compatible, seeds)
	assert.Greater(t, refused, seeds/10)
}

func TestEveryTruncationIsRefusedAndLeavesTheTarget(t *testing.T) {
	for seed := range uint64(seeds / 4) {
		g := avrotest.New(seed)
		text := g.Schema()
		s, data := avro.MustParse(text), g.Data(avrotest.Node(text))
		for name, dst := range targets(text) {
			require.NoError(t, s.Unmarshal(g.Data(avrotest.Node(text)), dst))
			before := must(s.Marshal(held(dst)))
			for n := 0; n < len(data); n += 1 + n/64 {
				require.ErrorIs(t, s.Unmarshal(data[:n:n], dst), serde.ErrInvalid, "seed %d, %s, %d bytes", seed, name, n)
			}
			require.ErrorContains(t, s.Unmarshal(append(data, 0), dst), "follow the value")
			require.Equal(t, before, must(s.Marshal(held(dst))), "seed %d, %s", seed, name)
		}
	}
}

func TestPrintedSchemaParsesToItself(t *testing.T) {
	for seed := range uint64(seeds) {
		g := avrotest.New(seed)
		printed := avrotest.Node(g.Schema()).JSON(false)
		require.Equal(t, printed, avrotest.Node(printed).JSON(false), "seed %d", seed)
	}
}
