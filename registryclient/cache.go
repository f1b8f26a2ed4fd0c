package registryclient

import (
	"errors"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The calls whose answers are kept.
const (
	callSchemaByID   = "SchemaByID"
	callSchemaByGUID = "SchemaByGUID"
	callLookup       = "Lookup"
	callRegister     = "Register"
	callLatest       = "Latest"
	callVersion      = "Version"
	callVersions     = "Versions"
	callLevel        = "Level"
)

// A key is a question to the registry.
type key struct {
	call               string
	subject            string
	digest             string // of the schema that is sent, or a GUID
	id                 int32
	version            int
	normalize, deleted bool
}

func (k key) byID() bool { return k.call == callSchemaByID || k.call == callSchemaByGUID }

// An answer is a schema in its place, or for some calls a list or a level. It never changes.
type answer struct {
	Version
	numbers []int
	level   Level
}

// An entry is a cached answer.
type entry struct {
	*answer
	lasting bool
	expiry  deadline // unless lasting
	// waits is whether a caller should give the registry a moment to renew it.
	waits       bool
	nextRefresh deadline
}

func (e *entry) fresh() bool { return e.lasting || e.expiry.left() > 0 }

// maxCacheBytes bounds the schema text in one cache, whatever its count.
const maxCacheBytes = 128 << 20

// A cache is an LRU of answers, bounded in count and in bytes.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[key, *entry]
	bytes   int
}

func newCache(size int) *cache {
	c := &cache{}
	c.entries, _ = simplelru.NewLRU(size, func(_ key, e *entry) { c.bytes -= len(e.Text) }) // the size is positive
	return c
}

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	c, _ := lru.New[K, V](size) // the size is positive
	return c
}

// get returns nil if there is no entry.
func (c *cache) get(k key) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Get(k)
	return e
}

// update replaces k's entry, which is nil if there is none, by what change returns.
func (c *cache) update(k key, change func(old *entry) *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, _ := c.entries.Peek(k)
	next := change(old)
	c.entries.Remove(k)
	if next == nil {
		return
	}
	c.entries.Add(k, next)
	for c.bytes += len(next.Text); c.bytes > maxCacheBytes && c.entries.Len() > 1; {
		c.entries.RemoveOldest()
	}
}

func (c *cache) remove(k key) { c.update(k, func(*entry) *entry { return nil }) }

// revise replaces each of a subject's entries by what change returns.
func (c *cache) revise(subject string, change func(key, *entry) *entry) {
	keys, _ := c.all()
	for _, k := range keys {
		if k.subject != subject {
			continue
		}
		c.update(k, func(old *entry) *entry {
			if old == nil {
				return nil
			}
			return change(k, old)
		})
	}
}

// all returns the keys and their entries, the least recently used first.
func (c *cache) all() ([]key, []*entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Keys(), c.entries.Values()
}

const (
	missesKept = 4096
	// unknownIDMemory is short because the id may be about to exist.
	unknownIDMemory = 3 * time.Second
	refusalMemory   = time.Second
	// freeRefusals in a row are not remembered, so a program that has its schema
	// registered and tries again at once succeeds. The row ends after refusalRow.
	freeRefusals = 3
	refusalRow   = 10 * time.Second
)

// misses remembers refusals, apart from the answers so that they evict none.
type misses struct{ ids, others *lru.Cache[key, *miss] }

type miss struct {
	err      error
	at       time.Time
	count    int
	lifetime time.Duration
}

func newMisses() *misses {
	return &misses{ids: newLRU[key, *miss](missesKept), others: newLRU[key, *miss](missesKept)}
}

func (m *misses) of(k key) *lru.Cache[key, *miss] {
	if k.byID() {
		return m.ids
	}
	return m.others
}

// recall returns the refusal that still stands for k, or nil.
func (m *misses) recall(k key) error {
	if last, ok := m.of(k).Get(k); ok && time.Since(last.at) < last.lifetime {
		return last.err
	}
	return nil
}

// note records how k was answered. Outages and bad credentials are never remembered.
func (m *misses) note(k key, err error) {
	if err == nil || errors.Is(err, ErrUnavailable) || errors.Is(err, ErrUnauthorized) {
		m.of(k).Remove(k)
		return
	}
	next := &miss{err: err, at: time.Now(), count: 1}
	if last, ok := m.of(k).Peek(k); ok && time.Since(last.at) < refusalRow {
		next.count += last.count
	}
	if errors.Is(err, ErrUnknownID) {
		next.lifetime = unknownIDMemory
	} else if next.count > freeRefusals {
		next.lifetime = refusalMemory
	}
	m.of(k).Add(k, next)
}
