package avrogen

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// A model says which Go types there are, and what they are called.
type model struct {
	scope     scope
	order     []*schema.Node                // the named types to declare
	first     map[*schema.Node]*schema.Node // for each named type, the first that is defined alike
	versions  map[string][]*schema.Node     // the distinct definitions of a full name
	names     map[*schema.Node]string
	namesakes map[string][]*schema.Node // the types to declare, by their short name in Go
}

func newModel(sources []*source) *model {
	m := &model{scope: scope{}, first: map[*schema.Node]*schema.Node{}, versions: map[string][]*schema.Node{},
		names: map[*schema.Node]string{}, namesakes: map[string][]*schema.Node{}}
	for _, src := range sources {
		m.collect(src.root)
	}
	for _, n := range m.order {
		m.namesakes[typeName(n.ShortName())] = append(m.namesakes[typeName(n.ShortName())], n)
	}
	// Schemas choose first, then the types inside them, and last what has no name in Avro.
	for _, src := range sources {
		m.nameSource(src)
	}
	for _, n := range m.order {
		if m.names[n] == "" {
			m.names[n] = m.scope.claim(m.wanted(n))
		}
	}
	return m
}

// wanted is a named type's short name, after the last part of its namespace if
// a type of another namespace has that name too.
func (m *model) wanted(n *schema.Node) string {
	namespace := n.Namespace()
	if slices.ContainsFunc(m.namesakes[typeName(n.ShortName())], func(other *schema.Node) bool { return other.Namespace() != namespace }) {
		return typeName(namespace[strings.LastIndexByte(namespace, '.')+1:] + "." + n.ShortName())
	}
	return typeName(n.ShortName())
}

// declared reports whether n is a named type that gets a Go type of its own.
func declared(n *schema.Node) bool { return n.Name != "" && n.Logical == schema.None }

func (m *model) collect(n *schema.Node) {
	if declared(n) {
		if m.first[n] != nil {
			return
		}
		versions := m.versions[n.Name]
		if i := slices.IndexFunc(versions, func(v *schema.Node) bool { return v.JSON(false) == n.JSON(false) }); i >= 0 {
			m.first[n] = versions[i]
		} else {
			m.first[n], m.versions[n.Name], m.order = n, append(versions, n), append(m.order, n)
		}
	}
	if n.Elem != nil {
		m.collect(n.Elem)
	}
	for _, b := range n.Branches {
		m.collect(b)
	}
	for _, f := range n.Fields {
		m.collect(f.Type)
	}
}

func (m *model) nameSource(src *source) {
	want := typeName(strings.TrimSuffix(filepath.Base(src.Name), ".avsc"))
	if src.root.Name != "" {
		want = m.wanted(src.root)
	}
	suffixes := []string{"Schema"}
	if len(src.References) > 0 {
		suffixes = append(suffixes, "References")
	}
	src.goName = m.scope.claim(want, suffixes...)
	if n := m.first[src.root]; n != nil && m.names[n] == "" {
		m.names[n] = src.goName
	}
}

// largest is about the most bytes that a value is given in place. Go refuses
// types past 2 GB, which a fixed or some thirty nested records can reach.
const largest = 1 << 16

// A layout finds the record fields that must be pointers although they are
// never null: those of a record that holds itself, or that is very large.
type layout struct {
	sizes    map[*schema.Node]int
	indirect map[*schema.Field]bool
}

func (l *layout) size(m *model, n *schema.Node) int {
	const word = 8
	if n.Kind != schema.Record {
		return word + min(n.Size, largest)
	}
	n = m.first[n]
	if size, ok := l.sizes[n]; ok {
		return size
	}
	l.sizes[n] = largest + 1 // while it is open, so that recursion is indirect
	total := word
	for i := range n.Fields {
		f := &n.Fields[i]
		size := l.size(m, f.Type)
		if f.Type.Kind == schema.Record && size > largest {
			l.indirect[f], size = true, word
		}
		total = min(total+size, largest+1)
	}
	l.sizes[n] = total
	return total
}
