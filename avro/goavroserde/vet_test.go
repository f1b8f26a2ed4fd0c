package goavroserde_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/linkedin/goavro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro/goavroserde"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

func TestWhatGoavroWouldMisreadIsRefused(t *testing.T) {
	server := registrytest.NewServer()
	defer server.Close()
	client := must(registryclient.New(server.URL))
	const decimal = `{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}`
	counted := func(n int, item ...byte) []byte {
		return append(binary.AppendVarint(nil, int64(n)), bytes.Repeat(item, n)...)
	}
	for hint, tt := range map[string]struct {
		schema    string
		good, bad []byte
	}{
		"no bytes":      {`{"type":"map","values":["null",` + decimal + `]}`, []byte{2, 0, 2, 2, 7, 0}, []byte{2, 0, 2, 0, 0}},
		"4000 digits":   {`["null",` + decimal + `]`, []byte{0}, append([]byte{2}, counted(100_000, 7)...)},
		"time.Duration": {`{"type":"long","logicalType":"time-micros"}`, []byte{2}, binary.AppendVarint(nil, 1<<60)},
		"MaxBytes":      {`{"type":"array","items":["null","boolean"]}`, append(counted(1000, 2, 1), 0), append(counted(10_000, 2, 1), 0)},
	} {
		prefix := wire.Append(nil, must(client.Register(t.Context(), hint, registryclient.Schema{Text: tt.schema})))
		d := must(goavroserde.NewDeserializer(client, must(goavro.NewCodec(tt.schema)), serde.WithLimits(serde.Limits{MaxBytes: 1 << 20})))
		require.NoError(t, d.Deserialize(t.Context(), "t", append(bytes.Clone(prefix), tt.good...), new(any)), hint)
		err := d.Deserialize(t.Context(), "t", append(prefix, tt.bad...), new(any))
		require.ErrorIs(t, err, serde.ErrInvalid, hint)
		assert.ErrorContains(t, err, hint)
	}
}
