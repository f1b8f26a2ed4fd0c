package registryclient

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

const (
	// maxColdFetches bounds the requests that are out before the first of a flood is denied.
	maxColdFetches = 64
	// slotLease frees a slot whose request hangs.
	slotLease = 250 * time.Millisecond

	unknownBurst     = 200
	unknownPerSecond = 10
	laneBurst        = 10
	lanePerSecond    = 5
	// nearIDs is how far from the ids known to be good a new good one is expected.
	nearIDs     = 256
	refusedKept = 16384

	// recheckAfter lets a lagging node catch up before an id is called unknown.
	recheckAfter = 150 * time.Millisecond
	// remoteIDs is how far above the good ids no node can merely be lagging.
	remoteIDs = 1 << 20
)

var errFlood = fmt.Errorf("%w: not sent, as too many unknown ids were asked for just now; try again", ErrUnavailable)

// A floodGate keeps junk ids from hammering the registry. Only denials spend
// its budget, so good ids are never slowed. Once that is spent, ids get through
// in narrow lanes, and those likeliest to be good have lanes of their own.
type floodGate struct {
	slots             chan struct{}
	budget            *rate.Limiter
	near, again, rest *rate.Limiter
	refused           *lru.Cache[uint64, struct{}]

	mu              sync.Mutex
	lowest, highest int64 // of the good ids
}

func newFloodGate() *floodGate {
	lane := func() *rate.Limiter { return rate.NewLimiter(lanePerSecond, laneBurst) }
	return &floodGate{
		slots:  make(chan struct{}, maxColdFetches),
		budget: rate.NewLimiter(unknownPerSecond, unknownBurst),
		near:   lane(), again: lane(), rest: lane(),
		refused: newLRU[uint64, struct{}](refusedKept),
	}
}

// pass runs fetch, the first request for k, unless that would feed a flood.
// It waits for a slot no longer than patience.
func (g *floodGate) pass(k key, patience time.Duration, fetch func() (any, error)) (any, error) {
	select {
	case g.slots <- struct{}{}:
	case <-time.After(patience):
		return nil, errFlood
	}
	release := sync.OnceFunc(func() { <-g.slots })
	defer release()
	flooded := g.budget.Tokens() < 1
	if flooded && !g.lane(k) {
		return nil, errFlood
	}
	defer time.AfterFunc(slotLease, release).Stop()
	value, err := fetch()
	if err == nil {
		g.good(int64(k.id))
	} else if !flooded && errors.Is(err, ErrUnknownID) {
		g.budget.Reserve()
	}
	return value, err
}

// pause returns how long to wait before a denial of k is re-checked. An id that
// cannot be new needs none. Once half the budget is spent it waits all the same,
// which keeps a caller who asks for one id at a time from spending the rest.
func (g *floodGate) pause(k key) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	junk := k.call == callSchemaByID && (k.id <= 0 || g.highest > 0 && int64(k.id) > g.highest+remoteIDs)
	if junk && g.budget.Tokens() > unknownBurst/2 {
		return 0
	}
	return recheckAfter
}

var keySeed = maphash.MakeSeed()

func (g *floodGate) lane(k key) bool {
	// A consumer asks again for an id that it was told to retry.
	asked, _ := g.refused.ContainsOrAdd(maphash.Comparable(keySeed, k), struct{}{})
	return g.isNear(int64(k.id)) && g.near.Allow() || asked && g.again.Allow() || g.rest.Allow()
}

func (g *floodGate) isNear(id int64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return id > 0 && id >= g.lowest-nearIDs && id <= g.highest+nearIDs
}

func (g *floodGate) good(id int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if id > 0 {
		g.lowest, g.highest = min(cmp.Or(g.lowest, id), id), max(g.highest, id)
	}
}
