package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Equal(t, `typed:   order A7 for 8450 cents
typed:   refund of 1200 cents on A7
dynamic: example.shop.Order {"id":"A7","totalCents":"8450","labels":{"channel":"web"}}
dynamic: example.shop.Refund {"orderId":"A7","cents":"1200"}
`, out.String())
}
