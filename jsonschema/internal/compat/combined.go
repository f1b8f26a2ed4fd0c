package compat

import (
	"fmt"

	"github.com/magicbyte/magicbyte/internal/format"
)

func (d *diff) combined(was, is *term) {
	before, after := len(was.branches), len(is.branches)
	sizes := format.Break{Writer: fmt.Sprint(was.keyword, " of ", before), Reader: fmt.Sprint(is.keyword, " of ", after)}
	fail := func(kind, problem, mend string) {
		sizes.Kind, sizes.Problem, sizes.Mend = kind, problem, mend
		d.note(breaking, sizes)
	}
	widened := is.keyword == "anyOf" || before == 1 && (after == 1 || is.keyword == "oneOf") || was.keyword == "allOf" && after == 1
	switch {
	case was.keyword != is.keyword && !widened:
		fail("COMBINED_TYPE_CHANGED", "the way that branches combine changed (a list of types is an anyOf, and keywords of several kinds in one schema are an allOf)", "keep the writer's form")
		return
	case after > before && is.keyword == "allOf":
		fail("PRODUCT_TYPE_EXTENDED", "the reader has more conditions that all must hold", "remove the new ones")
	case after < before && was.keyword != "allOf":
		fail("SUM_TYPE_NARROWED", "the reader has fewer branches or types", "keep all of the writer's")
	}
	m := matching{d: d, is: is.branches, partner: make([]*term, after)}
	var unpaired []*term
	for _, branch := range was.branches {
		if !m.place(branch, make([]bool, after)) {
			unpaired = append(unpaired, branch)
		}
	}
	var tried []*diff
	for i, branch := range is.branches {
		if m.partner[i] != nil {
			d.include("", d.compare(m.partner[i], branch))
			continue
		}
		for _, old := range unpaired {
			tried = append(tried, d.compare(old, branch))
		}
	}
	if before-len(unpaired) < min(before, after) {
		fail("COMBINED_TYPE_SUBSCHEMAS_CHANGED", "a branch of the writer's has none of the reader's that takes it"+because(tried), "mend that branch, or keep the old one beside it")
	}
}

// A matching pairs old branches with new ones that take them, as many as can be.
type matching struct {
	d       *diff
	is      []*term
	partner []*term // by new branch
}

// place finds old a partner: a free one if it can, or else by moving another along.
func (m *matching) place(old *term, visited []bool) bool {
	for _, displace := range []bool{false, true} {
		for i, branch := range m.is {
			if visited[i] || (m.partner[i] != nil) != displace || !m.d.compare(old, branch).passes() {
				continue
			}
			if visited[i] = true; !displace || m.place(m.partner[i], visited) {
				m.partner[i] = old
				return true
			}
		}
	}
	return false
}
