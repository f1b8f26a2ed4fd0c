package schema

import (
	"cmp"
	"slices"

	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// Fixed returns the values of the node's const or enum, or nil.
func (n *Node) Fixed() *Values {
	for _, part := range n.Parts {
		if part.Const != nil {
			return part.Const
		}
		if part.Enum != nil {
			return part.Enum
		}
	}
	return nil
}

// Admits returns the kinds of value that the node's type, const and enum allow.
func (n *Node) Admits() tape.Kind {
	kinds := tape.Any
	for _, part := range n.Parts {
		kinds &= part.Kinds
	}
	if fixed := n.Fixed(); fixed != nil && fixed.Kinds&tape.Number != 0 {
		kinds &= fixed.Kinds | tape.Integer
	} else if fixed != nil {
		kinds &= fixed.Kinds
	}
	return kinds
}

// Union returns the branches of the node's own oneOf or anyOf.
func (n *Node) Union() []*Node {
	if n.OneOf != nil {
		return n.OneOf
	}
	return n.AnyOf
}

func (n *Node) branches() []*Node {
	for _, part := range n.Parts {
		if union := part.Union(); union != nil {
			return union
		}
	}
	return nil
}

// Branched reports whether some part of the node has a oneOf or an anyOf.
func (n *Node) Branched() bool { return n.branches() != nil }

// Alternatives returns the branches of the node's union, with those of nested
// unions in their place, or just the node if it has none.
func (n *Node) Alternatives() []*Node {
	if !n.Branched() {
		return n.Parts[:1:1]
	}
	return n.leaves(nil, map[*Node]bool{}, (*Node).onlyUnion)
}

// onlyUnion reports whether the node has branches and no properties of its own.
func (n *Node) onlyUnion() bool { return n.Branched() && len(n.Members()) == 0 }

// leaves appends the node's branches, and in place of those that split, theirs.
func (n *Node) leaves(found []*Node, seen map[*Node]bool, split func(*Node) bool) []*Node {
	for _, branch := range n.branches() {
		if seen[branch.Target()] {
			continue
		}
		if seen[branch.Target()] = true; split(branch) {
			found = branch.leaves(found, seen, split)
		} else {
			found = append(found, branch)
		}
	}
	return found
}

// recordTypes returns the branches of a union if they have titles, and otherwise just the node.
func (n *Node) recordTypes() []*Node {
	titled := func(n *Node) bool { return n.Title() != "" }
	split := func(n *Node) bool {
		return n.onlyUnion() && (slices.ContainsFunc(n.branches(), titled) || slices.ContainsFunc(n.Alternatives(), titled))
	}
	if !split(n) {
		return []*Node{n}
	}
	return n.leaves(nil, map[*Node]bool{}, split)
}

// Members returns the properties that the node's parts declare, each name once.
func (n *Node) Members() []Property {
	var members []Property
	seen := map[string]bool{}
	for _, part := range n.Parts {
		for _, p := range part.Properties {
			if p.Schema != nil && !seen[p.Name] {
				seen[p.Name], p.Required = true, n.Requires(p.Name)
				members = append(members, p)
			}
		}
	}
	return members
}

// Requires reports whether some part of the node requires a member.
func (n *Node) Requires(name string) bool {
	return slices.ContainsFunc(n.Parts, func(part *Node) bool {
		p := part.Property(name)
		return p != nil && p.Required
	})
}

// Member returns the schema that some part of the node declares for a name, or nil.
func (n *Node) Member(name string) *Node {
	for _, part := range n.Parts {
		if declared := part.Declared(name); declared != nil {
			return declared
		}
	}
	return nil
}

// Matching returns the schema of the first pattern that matches a name, or nil.
func (n *Node) Matching(name string) *Node {
	for _, p := range n.Patterns {
		if p.Pattern.MatchString(name) {
			return p.Schema
		}
	}
	return nil
}

// Cover returns the node's schema for a member that it does not declare, or nil.
func (n *Node) Cover(name string) *Node {
	return cmp.Or(n.Matching(name), n.Additional, n.UnevaluatedProperties)
}

// Item returns the schema that some part of the node has for an array's i-th item, or nil.
func (n *Node) Item(i int) *Node {
	for _, part := range n.Parts {
		if i < len(part.Tuple) {
			return part.Tuple[i]
		}
		if part.Items != nil {
			return part.Items
		}
	}
	return nil
}

// MapValue returns the schema that some part of the node has for all undeclared members, or nil.
func (n *Node) MapValue() *Node {
	for _, part := range n.Parts {
		if !part.Additional.True() && !part.Additional.False() {
			return part.Additional
		}
		if part.Additional.False() && len(part.Patterns) == 1 {
			return part.Patterns[0].Schema
		}
	}
	return nil
}
