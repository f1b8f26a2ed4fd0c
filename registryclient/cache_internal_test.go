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
