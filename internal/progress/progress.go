// Package progress shows a running count on a terminal.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// interval is also how long work runs before anything is shown.
const interval = 500 * time.Millisecond

// A Meter counts work, and takes the messages that share its terminal. It is
// safe for concurrent use.
type Meter struct {
	count atomic.Int64
	out   io.Writer

	mu    sync.Mutex
	width int // of the line on show
	timer *time.Timer
}

// Start returns a meter that writes to out. If visible, it shows its count of
// unit there until [Meter.Stop].
func Start(out io.Writer, unit string, visible bool) *Meter {
	m, began := &Meter{out: out}, time.Now()
	if visible {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.timer = time.AfterFunc(interval, func() {
			m.show(fmt.Sprintf("%d %s, %v", m.Count(), unit, time.Since(began).Truncate(time.Second)))
		})
	}
	return m
}

// Add counts one.
func (m *Meter) Add() { m.count.Add(1) }

// Count returns how many were counted.
func (m *Meter) Count() int64 { return m.count.Load() }

func (m *Meter) show(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil {
		_, _ = fmt.Fprintf(m.out, "\r%-*s", m.width, text)
		m.width = max(m.width, len(text))
		m.timer.Reset(interval)
	}
}

func (m *Meter) erase() {
	if m.width > 0 {
		_, _ = fmt.Fprintf(m.out, "\r%s\r", strings.Repeat(" ", m.width))
		m.width = 0
	}
}

// Write erases the count, so that p starts a line of its own.
func (m *Meter) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.erase()
	return m.out.Write(p)
}

// Stop erases the count for good.
func (m *Meter) Stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.erase(); m.timer != nil {
		m.timer.Stop()
		m.timer = nil
	}
}
