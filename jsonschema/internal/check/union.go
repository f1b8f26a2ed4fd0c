package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// union judges anyOf or oneOf. Where no branch passes, the failure is that of
// the branch that the value came nearest to, if one stands out.
func (v *validator) union(n *schema.Node, r rule, branches []*schema.Node, t int, seen []bool) bool {
	single, passed := r == ruleOneOf && !v.tolerant, false
	var near *schema.Node
	nearest, tried := failure{}, 0
	for _, branch := range branches {
		if !v.fits(branch, t) {
			continue
		}
		switch tried++; {
		case !v.attempt(branch, t, seen):
			if !passed && (near == nil || cmp.Or(v.declared(branch, t)-v.declared(near, t), v.failure.at-nearest.at) > 0) {
				near, nearest = branch, v.failure
			}
		case passed && single:
			return v.fail(n, t, ruleManyOf)
		case !single && seen == nil:
			return true
		default:
			passed = true
		}
	}
	if passed {
		return true
	}
	if tried == 0 {
		return v.noneFits(n, r, branches, t)
	}
	if v.failure = nearest; tried > 1 {
		v.failure.union = r
	}
	return false
}

// noneFits fails a union. If the value's type and constant members point to one
// branch, the failure is that branch's.
func (v *validator) noneFits(n *schema.Node, r rule, branches []*schema.Node, t int) bool {
	var typed, tagged []*schema.Node
	for _, branch := range branches {
		if v.admits(branch.Admits(), t) {
			if typed = append(typed, branch); v.agrees(branch, t, 1) {
				tagged = append(tagged, branch)
			}
		}
	}
	switch {
	case len(typed) == 1:
		return v.valid(typed[0], t, nil)
	case len(tagged) == 1:
		return v.valid(tagged[0], t, nil)
	}
	v.failure = failure{node: n, at: t, rule: r, byTag: len(typed) > 0}
	return false
}

// fits is a quick test that every valid value passes: it has the node's type,
// and its members that have a const or an enum agree.
func (v *validator) fits(n *schema.Node, t int) bool { return v.agrees(n, t, math.MaxInt) }

// agrees is fits, heeding only the members that have at most so many values.
func (v *validator) agrees(n *schema.Node, t, most int) bool {
	for _, part := range n.Parts {
		if !v.admits(part.Kinds, t) {
			return false
		}
		for i := range part.Tags {
			values := part.Tags[i].Schema.Fixed()
			if m := v.doc.Member(t, part.Tags[i].Name); m >= 0 && len(values.Texts) <= most && !v.among(values, m) {
				return false
			}
		}
	}
	return true
}

// choose returns which branch the value t belongs to, or -1. Unless only one
// fits, that is the first that it satisfies or, failing that, the one that
// declares most of its members among those that it would satisfy once adapted.
func (v *validator) choose(branches []*schema.Node, t int) int {
	fits := func(branch *schema.Node) bool { return v.fits(branch, t) }
	first := slices.IndexFunc(branches, fits)
	if first < 0 || !slices.ContainsFunc(branches[first+1:], fits) {
		return first
	}
	if i := slices.IndexFunc(branches, func(b *schema.Node) bool { return fits(b) && v.valid(b, t, nil) }); i >= 0 {
		return i
	}
	best, most := -1, -1
	v.tolerant = true
	for i, branch := range branches {
		if fits(branch) && v.valid(branch, t, nil) {
			if declared := v.declared(branch, t); declared > most {
				best, most = i, declared
			}
		}
	}
	v.tolerant = false
	return best
}

// declared counts the members of t that n declares.
func (v *validator) declared(n *schema.Node, t int) (count int) {
	for k := t + 1; v.doc.Kind(t) == tape.Object && k < v.doc.Next(t); k = v.doc.Next(k + 1) {
		if n.Member(string(v.doc.Text(k))) != nil {
			count++
		}
	}
	return count
}
