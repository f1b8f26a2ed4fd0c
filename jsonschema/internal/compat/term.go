package compat

import (
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A term is a schema as a registry sees it: of just one kind. A node with
// keywords of several kinds is an allOf of terms, and a list of types an anyOf.
type term struct {
	kind     string // a type's name, or one of the constants below
	node     *schema.Node
	integer  bool    // for a number
	keyword  string  // for a combined term: allOf, anyOf or oneOf
	branches []*term // for a combined term, without duplicates
}

const (
	kindEmpty       = "any"
	kindFalse       = "nothing"
	kindEnum        = "enum"
	kindConst       = "const"
	kindNot         = "not"
	kindConditional = "if"
	kindCombined    = "combined"
)

func (t *term) String() string {
	switch {
	case t.kind == kindCombined && t.keyword != "allOf":
		return schema.Describe(t.node)
	case t.kind == kindCombined:
		return "allOf (" + schema.Describe(t.node) + ")"
	case t.integer:
		return "integer"
	}
	return t.kind
}

func (c *comparer) term(n *schema.Node) *term {
	n = n.Target()
	if t := c.terms[n]; t != nil {
		return t
	}
	t := &term{kind: kindEmpty, node: n}
	c.terms[n] = t
	switch parts := c.partsOf(n); {
	case n.False():
		t.kind = kindFalse
	case len(parts) == 1:
		*t = *parts[0]
	case len(parts) > 1:
		t.kind, t.keyword, t.branches = kindCombined, "allOf", parts
	}
	return t
}

func (c *comparer) partsOf(n *schema.Node) []*term {
	var parts []*term
	if n.Ref != nil {
		parts = append(parts, c.term(n.Ref))
	}
	if n.Dynamic != nil {
		parts = append(parts, c.term(n.Dynamic.Initial))
	}
	for _, simple := range []struct {
		kind string
		has  bool
	}{{kindEnum, n.Enum != nil}, {kindConst, n.Const != nil}, {kindNot, n.Not != nil}, {kindConditional, n.If != nil}} {
		if simple.has {
			parts = append(parts, &term{kind: simple.kind, node: n})
		}
	}
	for i, branches := range [][]*schema.Node{n.AllOf, n.AnyOf, n.OneOf} {
		if branches != nil {
			parts = append(parts, &term{kind: kindCombined, node: n, keyword: [...]string{"allOf", "anyOf", "oneOf"}[i], branches: c.distinct(branches)})
		}
	}
	var types []*term
	for _, name := range typesOf(n).Names() {
		if name == "integer" {
			types = append(types, &term{kind: "number", node: n, integer: true})
		} else {
			types = append(types, &term{kind: name, node: n})
		}
	}
	if n.Typed && len(types) > 1 {
		return append(parts, &term{kind: kindCombined, node: n, keyword: "anyOf", branches: types})
	}
	return append(parts, types...)
}

// typesOf returns the node's types or, if it states none, those that its keywords imply.
func typesOf(n *schema.Node) tape.Kind {
	if n.Typed {
		return n.Kinds
	}
	return n.Implied
}

func (c *comparer) distinct(branches []*schema.Node) []*term {
	var terms []*term
	seen := map[string]bool{}
	for _, branch := range branches {
		if spelling := branch.Spelling(); !seen[spelling] || spelling == "" {
			seen[spelling], terms = true, append(terms, c.term(branch))
		}
	}
	return terms
}
