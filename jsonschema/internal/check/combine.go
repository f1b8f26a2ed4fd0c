package check

import (
	"slices"

	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// combined applies a node that brings other nodes to bear on the same value.
func (v *validator) combined(n *schema.Node, t int, seen []bool) bool {
	var rest *schema.Node
	switch v.doc.Kind(t) {
	case tape.Object:
		rest = n.UnevaluatedProperties
	case tape.Array:
		rest = n.UnevaluatedItems
	}
	if rest == nil {
		return v.own(n, t, seen) && v.inPlace(n, t, seen)
	}
	mark := len(v.flags)
	ours := v.set(v.doc.Len(t))
	ok := v.own(n, t, ours) && v.inPlace(n, t, ours) && v.unevaluated(n, rest, t, ours)
	v.flags = v.flags[:mark]
	for i := range seen {
		seen[i] = true
	}
	return ok
}

func (v *validator) unevaluated(n, rest *schema.Node, t int, seen []bool) bool {
	named := 0
	if v.doc.Kind(t) == tape.Object {
		if named = 1; v.tolerant && rest.False() {
			return true
		}
	}
	for i, child := 0, t+1+named; i < len(seen); i, child = i+1, v.doc.Next(child)+named {
		if !seen[i] && !v.valid(rest, child, nil) {
			return rest.False() && v.failOn(n, child, ruleUnevaluated, [...]string{"unevaluatedItems", "unevaluatedProperties"}[named])
		}
	}
	return true
}

func (v *validator) inPlace(n *schema.Node, t int, seen []bool) bool {
	if n.Ref != nil && !v.valid(n.Ref, t, seen) || n.Dynamic != nil && !v.valid(resolve(n.Dynamic, v.scope), t, seen) {
		return false
	}
	for _, part := range n.AllOf {
		if !v.valid(part, t, seen) {
			return false
		}
	}
	if n.AnyOf != nil && !v.union(n, ruleAnyOf, n.AnyOf, t, seen) || n.OneOf != nil && !v.union(n, ruleOneOf, n.OneOf, t, seen) {
		return false
	}
	if n.Not != nil && v.strictly(n.Not, t, nil) {
		return v.fail(n, t, ruleNot)
	}
	if n.If != nil {
		if then := v.consequence(n, t, seen); then != nil && !v.valid(then, t, seen) {
			return false
		}
	}
	return n.Dependents == nil || v.dependents(n, t, seen)
}

// consequence returns whichever of then and else applies, or nil.
func (v *validator) consequence(n *schema.Node, t int, seen []bool) *schema.Node {
	if v.strictly(n.If, t, seen) {
		return n.Then
	}
	return n.Else
}

// strictly judges a condition, whose meaning tolerance would change.
func (v *validator) strictly(n *schema.Node, t int, seen []bool) bool {
	tolerant := v.tolerant
	v.tolerant = false
	ok := v.attempt(n, t, seen)
	v.tolerant = tolerant
	return ok
}

// attempt is valid for a node that may fail harmlessly, and then evaluates nothing.
func (v *validator) attempt(n *schema.Node, t int, seen []bool) bool {
	if seen == nil {
		return v.valid(n, t, nil)
	}
	mark := len(v.flags)
	ours := v.set(len(seen))
	ok := v.valid(n, t, ours)
	for i := 0; ok && i < len(ours); i++ {
		seen[i] = seen[i] || ours[i]
	}
	v.flags = v.flags[:mark]
	return ok
}

func (v *validator) dependents(n *schema.Node, t int, seen []bool) bool {
	for _, d := range n.Dependents {
		if v.doc.Member(t, d.Name) < 0 {
			continue
		}
		for _, name := range d.Required {
			if v.doc.Member(t, name) < 0 {
				return v.failOn(n, v.doc.Member(t, d.Name), ruleDependent, name)
			}
		}
		if d.Schema != nil && !v.valid(d.Schema, t, seen) {
			return false
		}
	}
	return true
}

// enter adds n's resource to the dynamic scope, and returns what to pass to leave.
func (v *validator) enter(n *schema.Node) int {
	mark := len(v.scope)
	for name, anchor := range n.Anchors {
		if !slices.ContainsFunc(v.scope, func(outer *schema.Node) bool { return outer.Anchors[name] == anchor }) {
			v.scope = append(v.scope, n)
			break
		}
	}
	return mark
}

func (v *validator) leave(mark int) { v.scope = v.scope[:mark] }

// resolve returns where a dynamic reference leads from within scope.
func resolve(ref *schema.DynamicRef, scope []*schema.Node) *schema.Node {
	for _, outer := range scope {
		if target := outer.Anchors[ref.Anchor]; target != nil {
			return target
		}
	}
	return ref.Initial
}
