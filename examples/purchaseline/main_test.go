package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func requireWholeStory(t *testing.T, brokers, registry string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(&out, brokers, registry))
	unwrapped := strings.ReplaceAll(out.String(), "\n     ", "")
	for _, want := range []string{
		"commerce.purchase_line-key: FULL_TRANSITIVE, schema id 1",
		"commerce.purchase_line-value: FULL_TRANSITIVE, schema id 2",
		"auto-register is off",
		"magic 00 | id 00000002 | payload 02066f2d31046c31",
		"v2 reader: o-1/l1 1 x go-101 at 4900 USD\n",
		"v2 reader: o-2/l2 1 x avro-110 at 2900 EUR\n",
		"v1 reader: o-2/l2 1 x avro-110 at 2900\n",
		"HTTP 409",
		"READER_FIELD_MISSING_DEFAULT_VALUE",
		"a cached id: Proceed",
		"a cold id: Retry",
		"the cold id: Proceed",
		"a made-up id: Quarantine",
	} {
		assert.Contains(t, unwrapped, want)
	}
	assert.Equal(t, 8, strings.Count(out.String(), " reader: o-"))
	return out.String()
}

func TestInProcess(t *testing.T) {
	t.Parallel()
	assert.Contains(t, requireWholeStory(t, "", ""), "registry stopped")
}

func TestTwiceOnOutsideServers(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.SeedTopics(3, topic))
	require.NoError(t, err)
	defer cluster.Close()
	registry := registrytest.NewServer()
	defer registry.Close()
	for range 2 {
		assert.Contains(t, requireWholeStory(t, strings.Join(cluster.ListenAddrs(), ","), registry.URL), "registry cut off")
	}
}
