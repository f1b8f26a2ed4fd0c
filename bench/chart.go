package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// chart draws each core Avro row's ratio as a bar from 1x, on a logarithmic scale.
func chart(results []result) string {
	const width, origin, perDoubling, step, top = 760, 380.0, 100.0, 17, 50
	x := func(ratio float64) float64 { return origin + perDoubling*math.Log2(min(max(ratio, 0.45), 10)) }
	results = slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !r.isCore() })

	var bars strings.Builder
	y := top
	for i, r := range results {
		if i == 0 || r.group != results[i-1].group {
			y += step + 6
			fmt.Fprintf(&bars, `<text x="10" y="%d" font-weight="bold">%s</text>`+"\n", y, html.EscapeString(r.group))
		}
		y += step
		colour, end := "#2a78b5", x(r.ratio())
		if r.ratio() < r.goal {
			colour = "#d9822b"
		}
		fmt.Fprintf(&bars, `<text x="24" y="%d">%s</text><rect x="%.1f" y="%d" width="%.1f" height="12" fill="%s"/><text x="%.1f" y="%[1]d">%.1[8]fx</text>`+"\n",
			y, html.EscapeString(r.label()), min(origin, end), y-10, math.Abs(end-origin), colour, max(origin, end)+5, r.ratio())
	}

	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", width, y+step)
	b.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	b.WriteString(`<text x="10" y="22" font-size="14" font-weight="bold">The fastest peer's time over magicbyte's; orange is under 1.3x, † is held out of tuning</text>` + "\n")
	for _, ratio := range []float64{0.5, 1, 2, 4, 8} {
		fmt.Fprintf(&b, `<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%.0[1]f" y="%[4]d" text-anchor="middle">%gx</text>`+"\n", x(ratio), top, y+6, top-5, ratio)
	}
	return b.String() + bars.String() + "</svg>\n"
}
