package registryclient

import (
	"context"
	"sync/atomic"
	"time"
)

var started = time.Now()

// A deadline is a moment on the monotonic clock that is safe for concurrent
// use. Its zero value has passed.
type deadline struct{ sinceStart atomic.Int64 }

func (d *deadline) set(fromNow time.Duration) {
	d.sinceStart.Store(int64(time.Since(started) + fromNow))
}

// left returns the time until d, or zero once it has passed.
func (d *deadline) left() time.Duration {
	return max(time.Duration(d.sinceStart.Load())-time.Since(started), 0)
}

// claim moves d on if it has passed, and reports whether this caller did so.
func (d *deadline) claim(fromNow time.Duration) bool {
	old, now := d.sinceStart.Load(), time.Since(started)
	return time.Duration(old) <= now && d.sinceStart.CompareAndSwap(old, int64(now+fromNow))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return abandoned(ctx)
	}
}
