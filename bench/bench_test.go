package main

import (
	"encoding/xml"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Setting a row up panics if the libraries disagree on its result.
func TestEveryRowRunsAndItsLibrariesAgree(t *testing.T) {
	streamLength = 1000
	var core, heldOut int
	for r := range allRows {
		require.NotEmpty(t, r.peers, r.name)
		for _, c := range append(r.peers, r.ours) {
			assert.NotPanics(t, func() { c.run(1) }, "%s: %s", r.name, c.name)
		}
		if (result{row: r}).isCore() {
			if core++; r.heldOut {
				heldOut++
			}
		}
	}
	assert.GreaterOrEqual(t, heldOut, core/3)
}

func TestTenTimesTheWorkTakesAtMostTwelveTimesTheMemory(t *testing.T) {
	allocated := func(c contender) float64 {
		var before, after runtime.MemStats
		c.run(1)
		runtime.ReadMemStats(&before)
		c.run(3)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for _, r := range growth() {
		if strings.HasPrefix(r.name, "ten times") {
			times := 10 * allocated(r.ours) / allocated(r.peers[0])
			t.Logf("%s: %.1fx the memory", r.name, times)
			assert.LessOrEqual(t, times, 12.0, r.name)
		}
	}
}

func TestReportsUseTheFastestPeer(t *testing.T) {
	peers := []contender{{name: "a"}, {name: "b"}}
	results := []result{
		{row{group: structDecode, name: "x < y", peers: peers, goal: 1.3}, []float64{100, 900, 800}},
		{row{group: structDecode, name: "z", peers: peers, goal: 1.3, heldOut: true}, []float64{100, 50, 70}},
	}
	text := tables(results)
	assert.Contains(t, text, "| All | 2 | 2.00x |")
	assert.Contains(t, text, "| z † | 100 ns | a 50 ns, b 70 ns | 0.50x, under 1.30 |")
	var svg struct {
		Rects []struct{} `xml:"rect"`
	}
	require.NoError(t, xml.Unmarshal([]byte(chart(results)), &svg))
	assert.Len(t, svg.Rects, 1+len(results))
}
