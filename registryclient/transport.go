package registryclient

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstPause = 100 * time.Millisecond
	// pausePerRetry, times the retries, bounds a call's pauses, Retry-After included.
	pausePerRetry = 750 * time.Millisecond
	// hedgeAfter is how long a read waits on a silent URL before it also asks the next.
	hedgeAfter = time.Second
)

// A transport gets a request answered by one of the registry's URLs.
type transport struct {
	*settings
	http      *http.Client
	endpoints []*endpoint
	preferred atomic.Int64 // the endpoint that answered last
	health    *health
}

func newTransport(endpoints []*endpoint, s *settings) (*transport, error) {
	client, err := s.httpClient()
	return &transport{settings: s, http: client, endpoints: endpoints, health: newHealth(s.observers)}, err
}

// send returns the first answer from any URL. It retries, but not during a
// known outage, when it tries each URL once or fails at once.
func (t *transport) send(ctx context.Context, r *request) (any, error) {
	if ctx.Err() != nil {
		return nil, abandoned(ctx)
	}
	retries, answers := t.retries, t.health.answers.Load()
	if t.health.down() {
		if err := t.health.probe(r); err != nil {
			return nil, err
		}
		retries = 0
	}
	o := t.persist(ctx, r, retries)
	if !o.answered() && ctx.Err() != nil {
		return nil, abandoned(ctx)
	}
	t.health.note(r, o, answers)
	return o.value, o.err
}

func (t *transport) persist(ctx context.Context, r *request, retries int) outcome {
	pauses := backoff.ExponentialBackOff{InitialInterval: firstPause, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: pausePerRetry}
	allowance := pausePerRetry * time.Duration(max(t.retries, 1))
	if rest := t.rest(); rest > 0 && rest <= allowance && sleep(ctx, rest) == nil {
		allowance -= rest
	}
	var asking time.Duration
	for try := 0; ; try++ {
		began := time.Now()
		o := t.round(ctx, r)
		asking += time.Since(began)
		pause := pauses.NextBackOff() + t.rest()
		allowance -= pause
		// A registry that hangs is given one timeout, and not one for each retry.
		if o.answered() || o.misrouted() || try >= retries || allowance < 0 || asking >= t.timeout || sleep(ctx, pause) != nil {
			return o
		}
	}
}

// rest returns how long it is until some URL may be asked again.
func (t *transport) rest() time.Duration {
	shortest := maxRetryAfter
	for _, e := range t.endpoints {
		shortest = min(shortest, e.resting.left())
	}
	return shortest
}

// round asks the URLs in turn, from the one that answered last, until one answers.
func (t *transport) round(ctx context.Context, r *request) outcome {
	if len(t.endpoints) == 1 {
		return t.insist(ctx, t.endpoints[0], r)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		outcome
		endpoint int
	}
	total, first := len(t.endpoints), int(t.preferred.Load())
	results := make(chan result, total)
	for asked, failed := 0, 0; ; {
		var hedge <-chan time.Time
		if asked < total {
			i := (first + asked) % total
			go func() { results <- result{t.attempt(ctx, t.endpoints[i], r), i} }()
			if asked++; asked < total && !r.writes {
				hedge = time.After(hedgeAfter)
			}
		}
		select {
		case <-hedge:
		case got := <-results:
			if got.answered() {
				t.preferred.Store(int64(got.endpoint))
				return got.outcome
			}
			if failed++; failed == total {
				return got.outcome
			}
		}
	}
}

// insist asks the only URL. A read that is still silent at half its timeout is
// sent again beside the first, since often just one connection is dead.
func (t *transport) insist(ctx context.Context, e *endpoint, r *request) outcome {
	if r.writes {
		return t.attempt(ctx, e, r)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	second := make(chan outcome, 1)
	defer time.AfterFunc(t.timeout/2, func() {
		if o := t.attempt(ctx, e, r); o.answered() {
			second <- o
			cancel()
		}
	}).Stop()
	first := t.attempt(ctx, e, r)
	select {
	case o := <-second:
		return o
	default:
		return first
	}
}

// recheck asks every URL at once about an id that one has denied, since that
// one may lag behind. Any that has the schema wins. The denial stands only if
// it is repeated and no URL gives another kind of refusal.
func (t *transport) recheck(ctx context.Context, r *request) (any, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan outcome, len(t.endpoints))
	for _, e := range t.endpoints {
		go func() { results <- t.attemptUnlessHung(ctx, e, r) }()
	}
	var verdict outcome
	for i := range t.endpoints {
		o := <-results
		if o.err == nil {
			return o.value, nil
		}
		if i == 0 || !verdict.answered() || o.answered() && !errors.Is(o.err, ErrUnknownID) {
			verdict = o
		}
	}
	return nil, verdict.err
}

// attemptUnlessHung does not wait out the timeout for a URL that is known to fail.
func (t *transport) attemptUnlessHung(ctx context.Context, e *endpoint, r *request) outcome {
	if e.failing.Load() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, hedgeAfter)
		defer cancel()
	}
	return t.attempt(ctx, e, r)
}
