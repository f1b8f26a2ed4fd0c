package registryclient

import (
	"fmt"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// During an outage calls go on probing, so that the first one after it
// succeeds, but no faster than this.
const (
	probesPerSecond = 10
	probeBurst      = 100
	failedPathsKept = 256
)

// health tracks whether the registry is in an outage.
type health struct {
	observers observers
	outage    atomic.Pointer[outage]
	answers   atomic.Uint64 // how many calls were answered
	// A request that has failed before has its own allowance of probes, so that
	// one which always fails cannot hide a healthy registry from the others.
	failed                 *lru.Cache[string, struct{}]
	newProbes, againProbes *rate.Limiter
}

type outage struct {
	began time.Time
	cause atomic.Pointer[error] // the latest
}

func newHealth(o observers) *health {
	return &health{
		observers:   o,
		failed:      newLRU[string, struct{}](failedPathsKept),
		newProbes:   rate.NewLimiter(probesPerSecond, probeBurst),
		againProbes: rate.NewLimiter(probesPerSecond, probeBurst),
	}
}

func (h *health) down() bool { return h.outage.Load() != nil }

// probe returns nil if r may go out, and otherwise the outage's cause.
func (h *health) probe(r *request) error {
	probes := h.newProbes
	if h.failed.Contains(r.path) {
		probes = h.againProbes
	}
	current := h.outage.Load()
	if current == nil || probes.Allow() {
		return nil
	}
	return fmt.Errorf("not sent, as the last request failed: %w", *current.cause.Load())
}

// note records the outcome of a call that began at the given count of answers.
func (h *health) note(r *request, o outcome, answers uint64) {
	if o.answered() {
		h.answers.Add(1)
		if ended := h.outage.Swap(nil); ended != nil {
			h.failed.Purge()
			h.observers.emit(Event{Kind: EventOutageEnded, Call: r.call, Duration: time.Since(ended.began)})
		}
		return
	}
	h.failed.Add(r.path, struct{}{})
	if h.answers.Load() != answers {
		return // the registry has answered others since, so this may be old news
	}
	next := &outage{began: time.Now()}
	next.cause.Store(&o.err)
	if h.outage.CompareAndSwap(nil, next) {
		h.observers.emit(Event{Kind: EventOutageBegan, Call: r.call, Err: o.err})
	} else if current := h.outage.Load(); current != nil {
		current.cause.Store(&o.err)
	}
}
