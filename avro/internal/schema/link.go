package schema

import (
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
)

// finish does what needs the whole text: it resolves names, checks unions and
// finds the records that take no bytes.
func (p *parser) finish() error {
	for _, u := range p.uses {
		full := qualify(u.name, u.namespace)
		if *u.dst = p.find(full); *u.dst == nil {
			*u.dst = p.find(u.name)
		}
		switch {
		case *u.dst != nil:
		case slices.Contains(kindNames[:], u.name):
			return u.errorf(`%[1]q needs its attributes in an object of its own, as in "type": {"type": %[1]q, ...}`, u.name)
		default:
			err := u.errorf("unknown type %.200q; define it, or supply the schema that does as a reference", full)
			return &format.MissingReferenceError{Name: full, Err: err}
		}
	}
	for _, u := range p.unions {
		if slices.ContainsFunc(u.node.Branches, func(b *Node) bool { return b.Kind == Union }) {
			return u.errorf("a union cannot hold another union")
		}
		if name, twice := u.node.indexMembers(); twice {
			return u.errorf("the union has two branches of type %.200s", name)
		}
	}
	measured := map[*Node]bool{}
	for _, n := range p.names {
		p.measure(n, measured)
	}
	return nil
}

func (p *parser) find(name string) *Node {
	if n := p.names[name]; n != nil || p.known == nil {
		return n
	}
	return p.known(name)
}

// measure sets and returns ZeroWidth. A record that always holds itself has no
// values, and counts as having width.
func (p *parser) measure(n *Node, measured map[*Node]bool) bool {
	if n.Kind == Record && p.names[n.Name] == n && !measured[n] {
		measured[n] = true
		n.ZeroWidth = !slices.ContainsFunc(n.Fields, func(f Field) bool { return !p.measure(f.Type, measured) })
	}
	return n.ZeroWidth
}
