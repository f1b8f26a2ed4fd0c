package serde

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTableIsBoundedAndKeepsTheNewest(t *testing.T) {
	var cache table[schemaKey, int32]
	const all = 100_000
	for id := range int32(all) {
		cache.put(idKey(id).hash(), idKey(id), &id)
	}
	kept := 0
	for id := range int32(all) {
		got := cache.get(idKey(id).hash(), idKey(id))
		if got != nil {
			kept++
		}
		if got != nil || id >= all-1000 {
			assert.Equal(t, &id, got)
		}
	}
	assert.Equal(t, tableBuckets*tableWays, kept)
}
