package main

import (
	"runtime"
	"slices"
	"time"
)

// A row is one piece of work, done by magicbyte and by its peers.
type row struct {
	group, name string
	ours        contender
	peers       []contender
	// goal is the least ratio, of the fastest peer's time to ours, that we aim at.
	goal float64
	// heldOut rows were not profiled or tuned for; they check the others.
	heldOut bool
	// records is how many one run handles, if more than one.
	records int
	// noisy rows get three times the turns.
	noisy bool
}

// A contender does a row's work n times.
type contender struct {
	name string
	run  func(n int)
}

// each makes a contender of a function that handles one record.
func each(name string, op func() error) contender {
	return contender{name, func(n int) {
		for range n {
			check(op())
		}
	}}
}

// A result is a row's times in nanoseconds: ours, and then each peer's.
type result struct {
	row
	times []float64
}

// fastest returns the position in times of the fastest peer.
func (r result) fastest() int { return 1 + slices.Index(r.times[1:], slices.Min(r.times[1:])) }

func (r result) ratio() float64 { return r.times[r.fastest()] / r.times[0] }

// measure gives the contenders turns of about slice each, so that noise falls on
// all alike, and takes each one's median.
func measure(r row, rounds int, slice time.Duration) result {
	if r.noisy {
		rounds *= 3
	}
	all := append([]contender{r.ours}, r.peers...)
	counts, samples := make([]int, len(all)), make([][]float64, len(all))
	for i, c := range all {
		counts[i] = calibrate(c, slice)
	}
	for round := range rounds {
		for turn := range all {
			i := (turn + round) % len(all)
			samples[i] = append(samples[i], float64(timed(all[i], counts[i]))/float64(counts[i]*max(r.records, 1)))
		}
	}
	res := result{row: r}
	for _, s := range samples {
		slices.Sort(s)
		res.times = append(res.times, s[len(s)/2])
	}
	res.ours, res.peers = contender{}, nil // lets the row's data go
	for _, p := range r.peers {
		res.peers = append(res.peers, contender{name: p.name})
	}
	return res
}

func calibrate(c contender, slice time.Duration) int {
	for n := 1; ; n *= 8 {
		if took := timed(c, n); took > slice/8 {
			return max(1, int(float64(n)*float64(slice)/float64(took)))
		}
	}
}

func timed(c contender, n int) time.Duration {
	runtime.GC() // so that nobody pays for another's garbage
	start := time.Now()
	c.run(n)
	return time.Since(start)
}

// The rows are fixed work that cannot fail unless a library is wrong.

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
