package registryclient

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACacheIsBoundedInBytes(t *testing.T) {
	c, large := newCache(4096), &entry{answer: &answer{}}
	large.Text = strings.Repeat("x", 1<<20)
	for id := range int32(1000) {
		for range 2 {
			c.update(idKey(id), func(*entry) *entry { return large })
		}
	}
	keys, _ := c.all()
	assert.Len(t, keys, maxCacheBytes>>20)
	assert.NotNil(t, c.get(idKey(999)))
}

func TestOnlyAnIDThatCannotBeNewIsRecheckedAtOnce(t *testing.T) {
	g := newFloodGate()
	assert.Equal(t, recheckAfter, g.pause(idKey(1<<30)), "nothing is known of this registry's ids")
	g.good(100_001)
	for id, hurried := range map[int32]bool{-5: true, 0: true, 7: false, 100_002: false, 900_000: false, 1 << 30: true} {
		assert.Equal(t, hurried, g.pause(idKey(id)) == 0, id)
	}
	assert.Equal(t, recheckAfter, g.pause(key{call: callSchemaByGUID, digest: "a"}))
	for range unknownBurst {
		g.budget.Reserve()
	}
	assert.Equal(t, recheckAfter, g.pause(idKey(1<<30)), "a long run is paced")
}
