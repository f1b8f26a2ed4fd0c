package logical_test

import (
	"flag"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// Decimals that fit 64 bits take shortcuts, so they are held to math/big on both sides of that size.
func TestDecimalsAgreeWithMathBig(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "5000"))
	rapid.Check(t, func(t *rapid.T) {
		unscaled := big.NewInt(rapid.Int64().Draw(t, "high"))
		unscaled.Lsh(unscaled, rapid.UintRange(0, 40).Draw(t, "shift")).Add(unscaled, big.NewInt(rapid.Int64Range(-1, 1).Draw(t, "low")))
		n := &schema.Node{Kind: schema.Bytes, Logical: schema.Decimal, Precision: 38, Scale: rapid.IntRange(0, 24).Draw(t, "scale")}
		if rapid.Bool().Draw(t, "fixed") {
			n.Kind, n.Size = schema.Fixed, 16
		}
		want := new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n.Scale)), nil))

		data, err := logical.AppendParsed(nil, n, want.FloatString(n.Scale))
		require.NoError(t, err)
		content, end := (&raw.Cursor{Data: data}).Content(n, 0)
		require.Len(t, data, end)
		stored := new(big.Int).SetBytes(content)
		if content[0] >= 0x80 {
			stored.Sub(stored, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(content))))
		}
		require.Equal(t, unscaled.String(), stored.String())

		d, err := logical.ReadDecimal(n, content)
		require.NoError(t, err)
		var got big.Rat
		d.SetRat(&got)
		require.Equal(t, want.String(), got.String(), "in lowest terms")
		require.Equal(t, want.FloatString(n.Scale), string(d.AppendText(nil)))
	})
}
