package avro_test

import (
	"encoding/binary"
	"encoding/json"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/avro/internal/avrotest"
	"github.com/magicbyte/magicbyte/avro/internal/bind"
	"github.com/magicbyte/magicbyte/internal/cases"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

func TestResolutionCases(t *testing.T) {
	for _, c := range cases.Load[struct {
		Name, Writer, Reader string
		Hex                  cases.Hex
		WantHex              cases.Hex `json:"want_hex"`
		WantError            bool      `json:"want_error"`
		Compatible           bool
	}](t, "avro-resolution.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			reader := avro.MustParse(c.Reader)
			verdict := avro.CheckCompatible(avro.MustParse(c.Writer), reader)
			assert.Equal(t, c.Compatible, verdict == nil, "verdict: %v", verdict)

			bytes, err := transcoded(c.Writer, c.Reader, c.Hex)
			require.Equal(t, c.WantError, err != nil, "transcoding: %v", err)
			for name, dst := range targets(c.Reader) {
				err := resolve(c.Writer, c.Reader, c.Hex, dst)
				require.Equal(t, c.WantError, err != nil, "%s: %v", name, err)
				if c.WantError {
					continue
				}
				got := held(dst)
				if strings.Contains(c.Name, "invalid-utf8") { // such a string can only be read
					want := targets(c.Reader)[name]
					require.NoError(t, reader.Unmarshal(c.WantHex, want))
					assert.Equal(t, want, dst)
					continue
				}
				want := spelled(t, reader, unmarshal(t, reader, c.WantHex))
				assert.Equal(t, want, spelled(t, reader, got), name)
				assert.Equal(t, want, spelled(t, reader, unmarshal(t, reader, bytes)), "transcoded")
				if written, _ := reader.Marshal(got); !strings.Contains(c.Reader, `"map"`) && !strings.Contains(c.Name, "nan") {
					assert.Equal(t, []byte(c.WantHex), written, name)
				}
			}
		})
	}
}

func TestMalformedCases(t *testing.T) {
	for _, c := range cases.Load[struct {
		Name, Schema string
		Hex          cases.Hex
	}](t, "avro-malformed.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			for name, dst := range targets(c.Schema) {
				require.ErrorIs(t, resolve(c.Schema, c.Schema, c.Hex, dst), serde.ErrInvalid, name)
				assert.Zero(t, held(dst))
			}
			_, err := transcoded(c.Schema, c.Schema, c.Hex)
			assert.ErrorIs(t, err, serde.ErrInvalid, "skipping")
		})
	}
}

func TestSchemaCases(t *testing.T) {
	for _, c := range cases.Load[struct {
		Name, Schema, Canonical string
		Valid                   bool
		Rabin                   cases.Hex `json:"rabin_hex"`
	}](t, "avro-schemas.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			s, err := avro.Parse(c.Schema)
			require.Equal(t, c.Valid, err == nil, "%v", err)
			if c.Canonical != "" {
				assert.Equal(t, c.Canonical, s.Canonical())
				assert.Equal(t, []byte(c.Rabin), binary.LittleEndian.AppendUint64(nil, s.Fingerprint()))
				assert.Equal(t, c.Canonical, avro.MustParse(avrotest.Node(c.Schema).JSON(true)).Canonical(), "printed in full")
			}
		})
	}
}

func TestLogicalMismatchCases(t *testing.T) {
	for _, c := range cases.Load[struct {
		Name, Writer, Reader, Written string
		Hex                           cases.Hex
		Compatible                    bool
	}](t, "avro-logical-mismatch.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			assert.Equal(t, c.Compatible, avro.CheckCompatible(avro.MustParse(c.Writer), avro.MustParse(c.Reader)) == nil)
			_, written, _ := strings.Cut(c.Written, " ")
			check := func(record map[string]any, err error) {
				if err != nil {
					assert.Equal(t, serde.Halt, serde.ActionFor(err))
					return
				}
				switch v := record["v"].(type) {
				case time.Time:
					assert.Equal(t, written, v.Format(time.RFC3339Nano))
				case time.Duration:
					assert.Equal(t, written, time.Time{}.Add(v).Format("15:04:05.999999"))
				case *big.Rat:
					want, _ := new(big.Rat).SetString(written)
					assert.Equal(t, want.String(), v.String())
				default:
					assert.Equal(t, written, v)
				}
			}
			var direct, indirect map[string]any
			err := resolve(c.Writer, c.Reader, c.Hex, &direct)
			check(direct, err)
			data, err := transcoded(c.Writer, c.Reader, c.Hex)
			if err == nil {
				require.NoError(t, avro.MustParse(c.Reader).Unmarshal(data, &indirect))
			}
			check(indirect, err)
		})
	}
}

func TestInteropCases(t *testing.T) {
	for _, c := range cases.LoadInterop(t, registryclient.Avro) {
		t.Run(c.Name, func(t *testing.T) {
			client := must(registryclient.New(c.Serve(t)))
			var side []serde.Option
			if c.IsKey {
				side = append(side, serde.ForKey())
			}
			m := serde.Message{Topic: c.Topic, Headers: c.WireHeaders(), Data: c.Hex}
			var got any
			info, err := must(avro.NewDeserializer[any](client, nil, side...)).Decode(t.Context(), m, &got)
			require.NoError(t, err)
			assert.Equal(t, c.ID, info.ID)

			registered := must(client.SchemaByID(t.Context(), c.ID))
			root := must(bind.Parse(format.Source{Schema: registered, Deps: must(client.Dependencies(t.Context(), registered.References))}))
			writer := avro.MustParse(root.JSON(false))
			for name, want := range targets(writer.String()) {
				require.NoError(t, writer.FromJSON(c.Want, avro.AvroJSON, want))
				assert.Equal(t, spelled(t, writer, held(want)), spelled(t, writer, got), name)
			}
			assert.True(t, json.Valid(must(writer.ToJSON(got, avro.PlainJSON))))

			opts := append(side, serde.UseID(c.ID)) //nolint:gocritic // side is not used again
			if c.GUID != "" {
				opts = append(opts, serde.GUIDHeader())
			}
			ours := serde.Message{Topic: c.Topic}
			require.NoError(t, must(avro.NewSerializer[any](client, nil, opts...)).Encode(t.Context(), &ours, &got))
			assert.Equal(t, m.Headers, ours.Headers)
			if assert.Len(t, ours.Data, len(m.Data)) && !strings.Contains(writer.String(), `"map"`) {
				assert.Equal(t, m.Data, ours.Data)
			}
		})
	}
}
