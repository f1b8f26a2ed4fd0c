package kafkatool

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// A watchdog notices brokers that have gone quiet, which kgo would wait out.
// kgo.RecordDeliveryTimeout cannot serve: it counts from a record's own
// timestamp, and so fails at once any record that is replayed.
//
// It starts awake, and sleeps while rests outnumber wakes.
type watchdog struct {
	resting atomic.Int64
	stirred atomic.Bool
}

// moved notes progress.
func (w *watchdog) moved() { w.stirred.Store(true) }

// rest notes that one wait for the brokers is over.
func (w *watchdog) rest() {
	w.moved()
	w.resting.Add(1)
}

// wake notes that one begins. Only the first restarts the clock.
func (w *watchdog) wake() {
	if w.resting.Add(-1) == 0 {
		w.moved()
	}
}

// watch calls expire, and returns, once it has been awake with no progress for timeout.
func (w *watchdog) watch(ctx context.Context, timeout time.Duration, expire func(error)) {
	const looks = 8
	for quiet := 0; quiet < looks; quiet++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(timeout / looks):
		}
		if w.stirred.Swap(false) || w.resting.Load() > 0 {
			quiet = -1
		}
	}
	expire(fmt.Errorf("%w: nothing came from them for %v", ErrUnavailable, timeout))
}
