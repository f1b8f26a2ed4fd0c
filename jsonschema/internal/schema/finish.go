package schema

import (
	"fmt"
	"slices"
	"strings"
)

// maxParts bounds how many schemas $ref and allOf may pile on one value.
const maxParts = 1000

// finish fills every node that the root reaches, then works out what depends on the whole graph.
func (b *builder) finish() error {
	resources := map[string]map[string]*Node{}
	for filled, anchored := 0, 0; filled < len(b.Nodes); {
		b.fill(b.Nodes[filled], b.sources[filled])
		for filled++; b.Dynamic && anchored < filled; anchored++ {
			b.anchor(b.Nodes[anchored], resources)
		}
	}
	open := make([]bool, len(b.Nodes))
	for _, n := range b.Nodes {
		if err := b.gather(n, open); err != nil {
			return err
		}
	}
	for _, n := range b.Nodes {
		for _, p := range n.Properties {
			if p.Schema != nil && p.Schema.Fixed() != nil {
				n.Tags = append(n.Tags, p)
			}
		}
	}
	b.markAdapting()
	return nil
}

// gather sets a node's Parts and Alias. It refuses a node that applies to a value by way of itself.
func (b *builder) gather(n *Node, open []bool) error {
	if n.Parts != nil {
		return nil
	}
	if open[n.ID] {
		return fmt.Errorf("%s refers to itself without entering a property or an item, so no value can be checked", b.place(n))
	}
	open[n.ID] = true
	others := n.inPlace()
	for _, other := range others {
		if err := b.gather(other, open); err != nil {
			return err
		}
	}
	n.Parts = []*Node{n}
	for _, other := range append(present(n.Ref), n.AllOf...) {
		for _, part := range other.Parts {
			if !slices.Contains(n.Parts, part) {
				n.Parts = append(n.Parts, part)
			}
		}
		if len(n.Parts) > maxParts {
			return fmt.Errorf("%s joins more than %d schemas by $ref and allOf", b.place(n), maxParts)
		}
	}
	if n.Ref != nil && len(others) == 1 && !n.Typed && n.Checked == 0 && n.Dynamic == nil {
		n.Alias = n.Ref.Target()
	}
	return nil
}

func (b *builder) place(n *Node) string {
	base, pointer, _ := strings.Cut(b.sources[n.ID].Location, "#")
	return fmt.Sprintf("#%s in %s", pointer, describeURL(base))
}

// markAdapting sets Adapts, from the closed objects and defaults upward.
func (b *builder) markAdapting() {
	parents := make([][]*Node, len(b.Nodes))
	var queue []*Node
	for _, n := range b.Nodes {
		children := append(n.inPlace(), n.within()...)
		if n.Dynamic != nil {
			children = append(children, n.Dynamic.Initial)
		}
		for _, child := range children {
			parents[child.ID] = append(parents[child.ID], n)
		}
		defaulted := slices.ContainsFunc(n.Properties, func(p Property) bool { return p.Schema != nil && p.Schema.Default() != "" })
		if defaulted || n.Additional.False() || n.UnevaluatedProperties.False() {
			queue = append(queue, n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !n.Adapts {
			n.Adapts = true
			queue = append(queue, parents[n.ID]...)
		}
	}
}
