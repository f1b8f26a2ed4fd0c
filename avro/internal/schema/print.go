package schema

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
)

// JSON returns a self-contained schema text with every attribute, in one
// spelling. normalize also sorts aliases and custom attributes.
func (n *Node) JSON(normalize bool) string { return n.JSONBeside(nil, normalize) }

// JSONBeside is [Node.JSON], but refers to the external types by name.
func (n *Node) JSONBeside(external Names, normalize bool) string {
	p := printer{defined: map[string]bool{}, external: external, sorted: normalize}
	p.node(n, "")
	return string(p.out)
}

// Canonical returns the specification's Parsing Canonical Form.
func (n *Node) Canonical() string {
	p := printer{defined: map[string]bool{}, canonical: true}
	p.node(n, "")
	return string(p.out)
}

type printer struct {
	out               []byte
	defined           map[string]bool
	external          Names
	canonical, sorted bool
}

func (p *printer) put(text string) { p.out = append(p.out, text...) }

// key starts a member, after a comma unless it is its object's first.
func (p *printer) key(name string) {
	if p.out[len(p.out)-1] != '{' {
		p.put(",")
	}
	p.out = append(jsontree.AppendString(p.out, name), ':')
}

func (p *printer) member(key, text string) {
	p.key(key)
	p.out = jsontree.AppendString(p.out, text)
}

func (p *printer) list(n int, item func(i int)) {
	p.put("[")
	for i := range n {
		if i > 0 {
			p.put(",")
		}
		item(i)
	}
	p.put("]")
}

func (p *printer) strings(key string, texts []string) {
	p.key(key)
	p.list(len(texts), func(i int) { p.out = jsontree.AppendString(p.out, texts[i]) })
}

func (p *printer) node(n *Node, namespace string) {
	switch {
	case n.Kind == Union:
		p.list(len(n.Branches), func(i int) { p.node(n.Branches[i], namespace) })
		return
	case p.defined[n.Name], p.external[n.Name] == n, n.Kind <= String && (p.canonical || len(n.Props) == 0):
		p.out = jsontree.AppendString(p.out, n.BranchName())
		return
	}
	p.put("{")
	if n.Name != "" && p.canonical {
		p.member("name", n.Name)
	}
	p.member("type", n.Kind.String())
	aliases := n.Aliases
	if n.Name != "" {
		p.defined[n.Name] = true
		if !p.canonical {
			p.member("name", n.ShortName())
			if n.Namespace() != namespace {
				p.member("namespace", n.Namespace())
			}
		}
		namespace, aliases = n.Namespace(), spellAliases(n)
	}
	p.body(n, namespace)
	p.extras(n.Doc, aliases, n.Props)
	p.put("}")
}

// spellAliases marks the aliases that are outside any namespace, where the type is in one.
func spellAliases(n *Node) []string {
	spelled := slices.Clone(n.Aliases)
	for i, alias := range spelled {
		if qualify(alias, n.Namespace()) != alias {
			spelled[i] = "." + alias
		}
	}
	return spelled
}

func (p *printer) body(n *Node, namespace string) {
	switch n.Kind {
	case Record:
		p.key("fields")
		p.list(len(n.Fields), func(i int) { p.field(&n.Fields[i], namespace) })
	case Enum:
		p.strings("symbols", n.Symbols)
		if n.Fallback != "" && !p.canonical {
			p.member("default", n.Fallback)
		}
	case Fixed:
		p.key("size")
		p.put(strconv.Itoa(n.Size))
	case Array:
		p.key("items")
		p.node(n.Elem, namespace)
	case Map:
		p.key("values")
		p.node(n.Elem, namespace)
	}
}

func (p *printer) field(f *Field, namespace string) {
	p.put("{")
	p.member("name", f.Name)
	p.key("type")
	p.node(f.Type, namespace)
	if f.Default != nil && !p.canonical {
		p.key("default")
		p.out = f.Default.Append(p.out)
	}
	p.extras(f.Doc, f.Aliases, f.Props)
	p.put("}")
}

func (p *printer) extras(doc string, aliases []string, props []jsontree.Value) {
	if p.canonical {
		return
	}
	if p.sorted {
		aliases = slices.Sorted(slices.Values(aliases))
		props = slices.SortedStableFunc(slices.Values(props), func(a, b jsontree.Value) int { return cmp.Compare(a.Key, b.Key) })
	}
	if doc != "" {
		p.member("doc", doc)
	}
	if len(aliases) > 0 {
		p.strings("aliases", aliases)
	}
	for i := range props {
		p.key(props[i].Key)
		p.out = props[i].Append(p.out)
	}
}

// Rabin returns the specification's 64-bit fingerprint of text.
func Rabin(text string) uint64 {
	const empty = 0xc15d213aa4d7a795
	sum := uint64(empty)
	for i := range len(text) {
		sum ^= uint64(text[i])
		for range 8 {
			sum = sum>>1 ^ empty&-(sum&1)
		}
	}
	return sum
}
