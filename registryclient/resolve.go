package registryclient

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// briefWait is how long a caller waits for the registry if there is another
	// answer to give, or if the registry was down when last asked.
	briefWait = time.Second
	// brieferWait is for when both hold.
	brieferWait = 250 * time.Millisecond
	// refreshEvery spaces the background refreshes of one answer.
	refreshEvery = 500 * time.Millisecond
)

// A retention says how long an answer is reused.
type retention int

const (
	forGood     retention = iota
	refreshed             // past the TTL it is served while it is renewed
	revalidated           // past the TTL it is served only if the registry does not answer
	recorded              // never served; kept for SnapshotSeen
)

// A question is a call whose answer may be shared, cached or taken from the snapshot.
type question struct {
	key
	retention retention
	fetch     func(context.Context) (*answer, error)
	// held returns the snapshot's answer, or why it has none.
	held func() (*answer, error)
}

// flight names the request for k.
func (k key) flight(changes uint64) string {
	return fmt.Sprintln(changes, k.call, k.id, k.version, k.normalize, k.deleted, k.digest, k.subject)
}

func (c *Client) cacheOf(k key) *cache {
	if k.byID() {
		return c.byID
	}
	return c.bySubject
}

func (c *Client) emit(kind EventKind, k key, err error) {
	if len(c.observers) > 0 {
		c.observers.emit(Event{Kind: kind, Call: k.call, Subject: k.subject, ID: k.id, Err: err})
	}
}

// resolve answers q from the cache, the registry or the snapshot.
func (c *Client) resolve(ctx context.Context, q *question) (*answer, error) {
	e := c.usable(q)
	switch {
	case e != nil && e.fresh():
		c.emit(EventCacheHit, q.key, nil)
		return e.answer, nil
	case e != nil && !e.waits:
		if e.nextRefresh.claim(min(refreshEvery, c.latestTTL)) {
			c.launch(ctx, q, e.answer)
		}
		c.emit(EventStale, q.key, nil)
		return e.answer, nil
	case c.transport == nil:
		return c.offline(q)
	}
	if err := c.misses.recall(q.key); err != nil && (!errors.Is(err, ErrUnknownID) || provisional(q) == nil) {
		c.emit(EventCacheHit, q.key, err)
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, abandoned(ctx)
	}
	c.emit(EventCacheMiss, q.key, nil)
	if e != nil {
		return c.await(ctx, q, e.answer)
	}
	return c.await(ctx, q, provisional(q))
}

// usable returns the entry that may answer q, fresh or not, or nil.
func (c *Client) usable(q *question) *entry {
	if q.retention == recorded {
		return nil
	}
	return c.cacheOf(q.key).get(q.key)
}

func (c *Client) offline(q *question) (*answer, error) {
	a, err := q.held()
	if err == nil {
		c.cacheOf(q.key).update(q.key, func(*entry) *entry { return &entry{answer: a, lasting: true} })
	}
	return a, err
}

// provisional returns the snapshot's answer to q, marked as such, or nil.
func provisional(q *question) *answer {
	held, err := q.held()
	if err != nil {
		return nil
	}
	held.Provisional = true
	return held
}

// await returns the registry's answer to q or, if there is none soon, the fallback.
func (c *Client) await(ctx context.Context, q *question, fallback *answer) (*answer, error) {
	var impatience <-chan time.Time
	if down := c.transport.health.down(); down && fallback != nil {
		impatience = time.After(brieferWait)
	} else if down || fallback != nil {
		impatience = time.After(briefWait)
	}
	var err error
	select {
	case result := <-c.launch(ctx, q, fallback):
		// An id that the registry has lost still names the snapshot's schema.
		if err = result.Err; !errors.Is(err, ErrUnavailable) && !errors.Is(err, ErrUnknownID) {
			a, _ := result.Val.(*answer)
			return a, err
		}
	case <-ctx.Done():
		err = abandoned(ctx)
	case <-impatience:
		err = fmt.Errorf("%w: the last request failed, and this one has no reply yet", ErrUnavailable)
	}
	if fallback == nil {
		return nil, err
	}
	return c.fallBack(q, fallback)
}

func (c *Client) fallBack(q *question, fallback *answer) (*answer, error) {
	if err := c.contradiction(q.key, fallback); err != nil {
		return nil, err
	}
	if fallback.Provisional && q.retention != recorded {
		c.cacheOf(q.key).update(q.key, func(old *entry) *entry {
			if old != nil {
				return old
			}
			e := &entry{answer: fallback}
			e.nextRefresh.set(refreshEvery)
			return e
		})
	}
	c.emit(EventStale, q.key, nil)
	return fallback, nil
}

// launch asks the registry in the background, or joins the request that is
// already out. That outlives ctx, since other callers may be waiting for it.
// standing is the answer that serves meanwhile, if there is one.
func (c *Client) launch(ctx context.Context, q *question, standing *answer) <-chan singleflight.Result {
	changes := c.changesFor(q.key)
	flight := q.flight(changes)
	return c.flights.DoChan(flight, func() (any, error) {
		// The request before this one may have ended since the caller looked.
		if e := c.usable(q); e != nil && e.fresh() {
			return e.answer, nil
		}
		if err := c.misses.recall(q.key); err != nil {
			return nil, err
		}
		// A later caller is not tied to a request that hangs, where answers cannot overtake one another.
		if q.byID() || q.call == callLookup {
			defer time.AfterFunc(briefWait, func() { c.flights.Forget(flight) }).Stop()
		}
		ctx := context.WithoutCancel(ctx)
		a, err := q.fetch(ctx)
		err = c.vet(ctx, q.key, a, standing, err)
		if c.changesFor(q.key) == changes {
			c.keep(q, changes, a, standing, err)
		}
		if err != nil {
			return nil, err
		}
		return a, nil
	})
}

// live returns the registry's own answer to q, and never the snapshot's.
func (c *Client) live(ctx context.Context, q *question) (*answer, error) {
	if c.transport == nil {
		return nil, errNoURL
	}
	select {
	case result := <-c.launch(ctx, q, provisional(q)):
		a, _ := result.Val.(*answer)
		return a, result.Err
	case <-ctx.Done():
		return nil, abandoned(ctx)
	}
}

// changesFor counts the writes that may have changed the answer to k.
func (c *Client) changesFor(k key) uint64 {
	if k.byID() || k.call == callRegister {
		return 0
	}
	return c.changesTo(k.subject).Load()
}

func (c *Client) changesTo(subject string) *atomic.Uint64 {
	return &c.changes[maphash.String(keySeed, subject)%uint64(len(c.changes))]
}

// keep records the result of asking q, which began at the given count of changes.
func (c *Client) keep(q *question, changes uint64, a, standing *answer, err error) {
	cache := c.cacheOf(q.key)
	c.misses.note(q.key, err)
	switch {
	case err == nil:
		e := &entry{answer: a, lasting: q.retention == forGood, waits: q.retention != refreshed}
		e.expiry.set(c.latestTTL)
		cache.update(q.key, func(old *entry) *entry {
			if c.changesFor(q.key) != changes {
				return old
			}
			return e
		})
	case standing != nil:
		if errors.Is(err, ErrNotRegistered) || errors.Is(err, ErrSnapshotMismatch) || errors.Is(err, ErrIncompatible) {
			cache.remove(q.key)
		}
		c.emit(EventRefreshFailed, q.key, err)
	}
}

// changedSettings notes that this client has changed a level or a mode.
func (c *Client) changedSettings() {
	for i := range c.changes {
		c.changes[i].Add(1)
	}
	c.misses.others.Purge()
}

// changed notes that this client has written to subject, and replaces each
// answer cached for it by what revise returns.
func (c *Client) changed(subject string, revise func(key, *entry) *entry) {
	c.changesTo(subject).Add(1)
	c.misses.others.Purge()
	c.bySubject.revise(subject, revise)
}
