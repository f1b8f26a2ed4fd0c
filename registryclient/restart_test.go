package registryclient_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

func TestAProgramStartsDuringAnOutageAndHaltsOnABadRestore(t *testing.T) {
	t.Parallel()
	type sale struct {
		Cents int64 `avro:"cents"`
	}
	// The registry re-prints both the name and the type.
	const text = `{"type":"record","name":"shop.Sale","fields":[{"name":"cents","type":{"type":"long"}}]}`
	ctx, schema, builder := t.Context(), avro.MustParse(text), newClient(t, startRegistry(t).URL)
	register(t, builder, "sales-value", registryclient.Schema{Text: text})
	snapshot := must(newClient(t, builder.String()).Snapshot(ctx))

	m := serve(t, drop)
	c := hasty(t, m.URL, registryclient.WithSnapshot(snapshot))
	ser, de := must(avro.NewSerializer[sale](c, schema)), must(avro.NewDeserializer[sale](c, schema))
	data := must(ser.Serialize(ctx, "sales", &sale{Cents: 1}))
	assert.Equal(t, []byte{0, 0, 0, 0, 1, 2}, data)
	var got sale
	require.NoError(t, de.Deserialize(ctx, "sales", data, &got))
	assert.Equal(t, sale{Cents: 1}, got)

	restored := startRegistry(t)
	register(t, newClient(t, restored.URL), "sales-value", registryclient.Schema{Text: strings.Replace(text, "cents", "dollars", 1)})
	m.set(restored.ServeHTTP)
	eventually(t, func(collect *assert.CollectT) {
		for _, err := range []error{de.Deserialize(ctx, "sales", data, &got), failure(ser.Serialize(ctx, "sales", &got))} {
			assert.Equal(collect, serde.Halt, serde.ActionFor(err))
			assert.ErrorIs(collect, err, registryclient.ErrSnapshotMismatch)
		}
	})
}
