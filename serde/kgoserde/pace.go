package kgoserde

import "time"

const (
	pollAim     = 250 * time.Millisecond
	pollLimit   = time.Second
	maxPollSize = 1 << 20

	// maxWaitPerPoll bounds the loop's waiting for jobs.
	maxWaitPerPoll = 2 * time.Second
)

// A pace sizes polls to the handler's speed. kgo asks a broker for more only
// once all of its last reply is polled, so large polls keep the network busy
// while the handler works. But a rebalance waits for the end of a poll.
type pace struct {
	least int // the smallest poll, which is never cut short
	size  int // of the next poll

	// These describe the poll in hand.
	start  time.Time
	done   int
	waited time.Duration
}

func (p *pace) begin() { p.start, p.done, p.waited = time.Now(), 0, 0 }

// overdue reports whether the rest of the poll should be given back, as when
// the handler has slowed down.
func (p *pace) overdue() bool { return p.done >= p.least && time.Since(p.start) > pollLimit+p.waited }

func (p *pace) end() {
	if p.done > 0 {
		fits := float64(p.done) * float64(pollAim) / float64(time.Since(p.start)+1)
		p.size = max(p.least, int(min(fits, maxPollSize)))
	}
}
