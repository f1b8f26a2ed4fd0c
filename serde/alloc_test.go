//go:build !race

package serde_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
)

func TestWarmPathAllocations(t *testing.T) {
	client, ctx := newFixture(t).client, t.Context()
	s := must(avro.NewSerializer[lineV1](client, v1, serde.AutoRegister()))
	headed := must(avro.NewSerializer[lineV1](client, v1, serde.GUIDHeader()))
	d := must(avro.NewDeserializer[lineV2](client, v2))
	dynamicS, dynamicD := must(avro.NewSerializer[any](client, v1)), must(avro.NewDeserializer[any](client, v1))
	data, buf := must(s.Serialize(ctx, "t", &sale)), make([]byte, 0, 100)
	m := serde.Message{Topic: "t"}
	require.NoError(t, headed.Encode(ctx, &m, &sale))
	var line lineV2
	var dynamic any
	require.NoError(t, dynamicD.Deserialize(ctx, "t", data, &dynamic))

	for _, tt := range []struct {
		name string
		most float64
		call func() error
	}{
		{"Append", 0, func() error { _, err := s.Append(ctx, buf, "t", &sale); return err }},
		{"Append to a second topic", 0, func() error { _, err := s.Append(ctx, buf, "u", &sale); return err }},
		{"Append a map", 0, func() error { _, err := dynamicS.Append(ctx, buf, "t", &dynamic); return err }},
		{"Serialize", 1, func() error { _, err := s.Serialize(ctx, "t", &sale); return err }},
		{"Deserialize", 1, func() error { return d.Deserialize(ctx, "t", data, &line) }},
		{"Decode the header form", 1, func() error { _, err := d.Decode(ctx, m, &line); return err }},
		{"Deserialize a map", 8, func() error { return dynamicD.Deserialize(ctx, "t", data, &dynamic) }},
	} {
		require.NoError(t, tt.call())
		assert.LessOrEqual(t, testing.AllocsPerRun(100, func() { _ = tt.call() }), tt.most, tt.name)
	}
}
