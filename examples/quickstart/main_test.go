package main

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func TestAnOrderArrivesOnceItsSchemaIsRegistered(t *testing.T) {
	cluster := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders", "orders.dead")))
	defer cluster.Close()
	registry := registrytest.NewServer()
	defer registry.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	got := map[string]Order{}
	handle := func(id string, order *Order) {
		got[id] = *order
		stop()
	}

	require.ErrorIs(t, run(ctx, cluster.ListenAddrs()[0], registry.URL, handle), registryclient.ErrNotRegistered)
	must(must(registryclient.New(registry.URL)).Register(ctx, "orders-value", registryclient.Schema{Text: schema.String()}))
	require.NoError(t, run(ctx, cluster.ListenAddrs()[0], registry.URL, handle))
	assert.Equal(t, map[string]Order{"A7": {4900, "EUR"}}, got)
}

func TestTheREADMEShowsThisProgram(t *testing.T) {
	text := func(path string) string { return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n") }
	_, shown, _ := strings.Cut(text("../../README.md"), "```go\n")
	shown, _, _ = strings.Cut(shown, "```")
	require.Contains(t, shown, "kgoserde.Consume")
	assert.Contains(t, text("main.go"), shown)
}
