package protobuf_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/magicbyte/magicbyte/internal/cases"
	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

func TestInterop(t *testing.T) {
	for _, c := range cases.LoadInterop(t, registryclient.Protobuf) {
		t.Run(c.Name+"/text", func(t *testing.T) { checkInterop(t, &c) })
		for i, s := range c.Schemas {
			c.Schemas[i].Text = cmp.Or(s.Serialized, s.Text)
		}
		t.Run(c.Name+"/base64", func(t *testing.T) { checkInterop(t, &c) })
	}
}

func checkInterop(t *testing.T, c *cases.Interop) {
	client := must(registryclient.New(c.Serve(t)))
	var side []serde.Option
	if c.IsKey {
		side = append(side, serde.ForKey())
	}
	theirs := serde.Message{Topic: c.Topic, Headers: c.WireHeaders(), Data: c.Hex}
	dynamic := must(protobuf.NewDynamicDeserializer(client, side...))

	var want proto.Message
	info, err := dynamic.Decode(t.Context(), theirs, &want)
	require.NoError(t, err)
	assert.Equal(t, c.Message, info.Name)
	assert.JSONEq(t, string(c.Want), string(must(protojson.Marshal(want))))

	var doc []byte
	_, err = jsonReader(client, nil, side...).Decode(t.Context(), theirs, &doc)
	require.NoError(t, err)
	assert.JSONEq(t, string(c.Want), string(doc))

	writing := append([]serde.Option{serde.UseID(c.ID)}, side...)
	if c.GUID != "" {
		writing = append(writing, serde.GUIDHeader())
	}
	ours := serde.Message{Topic: c.Topic}
	require.NoError(t, jsonWriter(client, c.Message, writing...).Encode(t.Context(), &ours, &doc))
	assert.Equal(t, framing(t, theirs), framing(t, ours))
	var got proto.Message
	_, err = dynamic.Decode(t.Context(), ours, &got)
	require.NoError(t, err)
	assert.True(t, proto.Equal(want, got))
}

// framing returns a record's prefix and indexes, from its header if it has one.
func framing(t *testing.T, m serde.Message) []byte {
	for _, h := range m.Headers {
		if h.Key == wire.KeyHeader || h.Key == wire.ValueHeader {
			return append([]byte(h.Key), h.Value...)
		}
	}
	_, payload, err := wire.ParseIndexes(nil, m.Data[5:])
	require.NoError(t, err)
	return m.Data[:len(m.Data)-len(payload)]
}
