package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func duration(ns float64) string {
	switch {
	case ns >= 1e6:
		return fmt.Sprintf("%.2f ms", ns/1e6)
	case ns >= 1e4:
		return fmt.Sprintf("%.1f µs", ns/1e3)
	}
	return fmt.Sprintf("%.0f ns", ns)
}

func (r result) label() string {
	if r.heldOut {
		return r.name + " †"
	}
	return r.name
}

func (r result) peerTimes() string {
	var parts []string
	for i, p := range r.peers {
		parts = append(parts, p.name+" "+duration(r.times[i+1]))
	}
	return strings.Join(parts, ", ")
}

func (r result) verdict() string {
	if r.ratio() < r.goal {
		return fmt.Sprintf("%.2fx, under %.2f", r.ratio(), r.goal)
	}
	return fmt.Sprintf("%.2fx", r.ratio())
}

func (r result) line() string {
	return fmt.Sprintf("  %-46s %9s  %-18s %s", r.label(), duration(r.times[0]), r.verdict(), r.peerTimes())
}

func (r result) isCore() bool {
	return slices.Contains([]string{structDecode, structEncode, dynamicDecode, dynamicEncode}, r.group)
}

// summary gives the geometric means of the rows that the main goal covers.
func summary(results []result) string {
	lines := []string{"| Avro rows | Count | Geometric mean of the ratios |", "|---|--:|--:|"}
	add := func(name string, keep func(result) bool) {
		var sum, n float64
		for _, r := range results {
			if r.isCore() && keep(r) {
				sum, n = sum+math.Log(r.ratio()), n+1
			}
		}
		if n > 0 {
			lines = append(lines, fmt.Sprintf("| %s | %.0f | %.2fx |", name, n, math.Exp(sum/n)))
		}
	}
	for _, group := range []string{structDecode, structEncode, dynamicDecode, dynamicEncode} {
		add(strings.TrimPrefix(group, "Avro: "), func(r result) bool { return r.group == group })
	}
	add("Held out of tuning †", func(r result) bool { return r.heldOut })
	add("All", func(result) bool { return true })
	return strings.Join(lines, "\n")
}

func tables(results []result) string {
	var b strings.Builder
	b.WriteString(summary(results) + "\n")
	for i, r := range results {
		if i == 0 || r.group != results[i-1].group {
			fmt.Fprintf(&b, "\n### %s\n\n| Work | magicbyte | Others | Ratio |\n|---|--:|---|--:|\n", r.group)
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", r.label(), duration(r.times[0]), r.peerTimes(), r.verdict())
	}
	return b.String()
}

var generated = regexp.MustCompile(`(?s)<!-- results -->.*<!-- end of results -->`)

func writeDocs(results []result, dir string) {
	page := filepath.Join(dir, "performance.md")
	text := generated.ReplaceAllLiteralString(string(must(os.ReadFile(page))), "<!-- results -->\n"+tables(results)+"<!-- end of results -->")
	check(os.WriteFile(page, []byte(text), 0o644))
	check(os.WriteFile(filepath.Join(dir, "performance.svg"), []byte(chart(results)), 0o644))
}
