package serde

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/magicbyte/magicbyte/wire"
)

func TestTableIsBoundedAndKeepsTheNewest(t *testing.T) {
	var cache table[wire.Ref, int32]
	const all = 100_000
	for id := range int32(all) {
		cache.put(hashOf(wire.Ref{ID: id}), wire.Ref{ID: id}, &id)
	}
	kept := 0
	for id := range int32(all) {
		got := cache.get(hashOf(wire.Ref{ID: id}), wire.Ref{ID: id})
		if got != nil {
			kept++
		}
		if got != nil || id >= all-1000 {
			assert.Equal(t, &id, got)
		}
	}
	assert.Equal(t, tableBuckets*tableWays, kept)
}
