package compat

import (
	"slices"

	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// forgive returns a passing diff for a pair that the registry refuses only for
// its form, such as a list of types that became a oneOf, or else nil.
func (c *comparer) forgive(was, is *term) *diff {
	d := &diff{comparer: c}
	switch values := was.values(); {
	case was.kind == kindCombined && was.keyword != "allOf":
		for _, branch := range was.branches {
			d.include("", c.compare(branch, is))
		}
	case is.kind == kindCombined && is.keyword == "allOf":
		for _, branch := range is.branches {
			d.include("", c.compare(was, branch))
		}
	case is.kind == kindCombined:
		i := slices.IndexFunc(is.branches, func(branch *term) bool { return c.compare(was, branch).passes() })
		if i < 0 {
			return nil
		}
		d.include("", c.compare(was, is.branches[i]))
	case values != nil && is.values() != nil:
		d.values(values, is.values())
	case values == nil || is.integer || values.Kinds&^tape.KindNamed(is.kind) != 0 || is.node.Implied&values.Kinds != 0:
		return nil
	}
	if !d.passes() {
		return nil
	}
	return d
}

func (t *term) values() *schema.Values {
	switch t.kind {
	case kindEnum:
		return t.node.Enum
	case kindConst:
		return t.node.Const
	}
	return nil
}
