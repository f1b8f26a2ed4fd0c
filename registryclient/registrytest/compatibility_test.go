package registrytest_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/workloads"
	rc "github.com/magicbyte/magicbyte/registryclient"
)

func client(t *testing.T) *rc.Client {
	t.Helper()
	c, err := rc.New(start(t).URL)
	require.NoError(t, err)
	return c
}

func register(t *testing.T, c *rc.Client, subject string, s rc.Schema) int32 {
	t.Helper()
	id, err := c.Register(t.Context(), subject, s)
	require.NoError(t, err)
	return id
}

func TestAllSevenLevels(t *testing.T) {
	levels := []rc.Level{rc.None, rc.Backward, rc.BackwardTransitive, rc.Forward, rc.ForwardTransitive, rc.Full, rc.FullTransitive}
	// A wider number reads a narrower one, and not the reverse.
	const doc = `{"type":"long","note":"again"}`
	for name, tt := range map[string]struct {
		history []string
		next    string
		allowed []rc.Level
	}{
		"the same":                {[]string{`"long"`}, doc, levels},
		"wider":                   {[]string{`"int"`}, doc, []rc.Level{rc.None, rc.Backward, rc.BackwardTransitive}},
		"narrower":                {[]string{`"double"`}, doc, []rc.Level{rc.None, rc.Forward, rc.ForwardTransitive}},
		"unrelated":               {[]string{`"string"`}, doc, []rc.Level{rc.None}},
		"wider than the first":    {[]string{`"int"`, `"long"`}, doc, []rc.Level{rc.None, rc.Backward, rc.BackwardTransitive, rc.Forward, rc.Full}},
		"narrower than the first": {[]string{`"double"`, `"long"`}, doc, []rc.Level{rc.None, rc.Backward, rc.Forward, rc.ForwardTransitive, rc.Full}},
	} {
		t.Run(name, func(t *testing.T) {
			c := client(t)
			require.NoError(t, c.SetLevel(t.Context(), "", rc.None))
			for _, level := range levels {
				subject, next := string(level), rc.Schema{Text: tt.next}
				for _, text := range tt.history {
					register(t, c, subject, rc.Schema{Text: text})
				}
				require.NoError(t, c.SetLevel(t.Context(), subject, level))
				var want error
				if !slices.Contains(tt.allowed, level) {
					want = rc.ErrIncompatible
				}
				require.ErrorIs(t, c.CheckCompatible(t.Context(), subject, next), want, level)
				_, err := c.Register(t.Context(), subject, next)
				require.ErrorIs(t, err, want, level)
			}
		})
	}
}

func TestTheRenameIsRefusedWithItsReason(t *testing.T) {
	c := client(t)
	require.NoError(t, c.SetLevel(t.Context(), "lines", rc.FullTransitive))
	first := register(t, c, "lines", rc.Schema{Text: workloads.PurchaseLineV1})
	register(t, c, "lines", rc.Schema{Text: workloads.PurchaseLineV2})
	_, err := c.Register(t.Context(), "lines", rc.Schema{Text: workloads.PurchaseLineRenamed})
	var e *rc.Error
	require.ErrorAs(t, err, &e)
	assert.Equal(t, 409, e.Status)
	for _, part := range []string{"unit_price_cents", "READER_FIELD_MISSING_DEFAULT_VALUE", "FULL_TRANSITIVE"} {
		assert.Contains(t, e.Message, part)
	}
	assert.Equal(t, first, register(t, c, "lines", rc.Schema{Text: workloads.PurchaseLineV1}), "a live version needs no check")
}

func TestEveryLanguageIsChecked(t *testing.T) {
	c := client(t)
	for language, texts := range map[rc.Type][2]string{
		rc.JSON:     {`{"type":"string"}`, `{"type":"string","maxLength":3}`},
		rc.Protobuf: {`syntax = "proto3"; message M { int64 a = 1; }`, `syntax = "proto3"; message M { string a = 1; }`},
	} {
		register(t, c, string(language), rc.Schema{Type: language, Text: texts[0]})
		for _, next := range []rc.Schema{{Type: language, Text: texts[1]}, {Text: `"string"`}} {
			_, err := c.Register(t.Context(), string(language), next)
			require.ErrorIs(t, err, rc.ErrIncompatible)
		}
	}
}
