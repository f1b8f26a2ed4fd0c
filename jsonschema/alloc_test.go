//go:build !race

package jsonschema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/serde"
)

func TestWarmPathAllocations(t *testing.T) {
	r, ctx := newRegistry(t), t.Context()
	s, d, schema := serializer[Progress](r, workloads.Progress, serde.AutoRegister()), deserializer[Progress](r, workloads.Progress), parse(t, workloads.Progress)
	record, err := s.Serialize(ctx, "topic", &progress)
	require.NoError(t, err)
	adapting := deserializer[struct{ Level int }](r, closed(`"level":{"default":1}`))
	buf, dst, small := make([]byte, 0, 1024), new(Progress), new(struct{ Level int })
	for _, tt := range []struct {
		name string
		want int
		op   func() error
	}{
		{"Validate", 0, func() error { return schema.Validate(record[5:]) }},
		{"Append", 0, func() error { _, err := s.Append(ctx, buf, "topic", &progress); return err }},
		{"Serialize: the record", 1, func() error { _, err := s.Serialize(ctx, "topic", &progress); return err }},
		{"Deserialize: the strings, the tags and the percent", 3, func() error { return d.Deserialize(ctx, "topic", record, dst) }},
		{"dropping and filling in", 0, func() error { return adapting.Deserialize(ctx, "topic", record, small) }},
	} {
		require.NoError(t, tt.op(), tt.name)
		assert.Equal(t, tt.want, int(testing.AllocsPerRun(200, func() { _ = tt.op() })), tt.name)
	}
}
