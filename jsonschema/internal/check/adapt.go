package check

import (
	"slices"

	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// An adapter copies a document without the members that a reader's closed
// objects do not declare, and with the reader's defaults.
type adapter struct {
	*validator
	reader  *Reader
	maxSize int

	out     []byte
	copied  int  // how much of the document out stands for
	edited  bool // if not, out is unused
	dropped bool // whether any member was left out

	nodes []*schema.Node // a stack: those that apply to each open value
	added []string
}

// adapt returns the adapted document, or nil if it needs no change.
func (a *adapter) adapt(v *validator, reader *Reader, root *schema.Node, maxSize int) ([]byte, error) {
	a.validator, a.reader, a.maxSize = v, reader, maxSize
	a.out, a.copied, a.edited, a.dropped, a.nodes = a.out[:0], 0, false, false, append(a.nodes[:0], root)
	if a.value(0, 0); !a.edited || v.err != nil {
		return nil, v.err
	}
	a.out = append(a.out, v.doc.Bytes()[a.copied:]...)
	return a.out, nil
}

// cut leaves out a span of the document. What is appended to out next takes its place.
func (a *adapter) cut(start, end int) {
	a.out, a.copied, a.edited = append(a.out, a.doc.Bytes()[a.copied:start]...), end, true
}

// value adapts t to a.nodes[from:], and takes those off the stack.
func (a *adapter) value(t, from int) {
	if kind := a.doc.Kind(t); kind >= tape.Array && a.err == nil && slices.ContainsFunc(a.nodes[from:], adapts) {
		if a.expand(t, from); kind == tape.Array {
			a.items(t, a.nodes[from:])
		} else {
			a.members(t, a.nodes[from:])
		}
	}
	a.nodes = a.nodes[:from]
}

func adapts(n *schema.Node) bool { return n.Adapts }

func (a *adapter) push(from int, n *schema.Node) {
	if n != nil && !slices.Contains(a.nodes[from:], n.Target()) {
		a.nodes = append(a.nodes, n.Target())
	}
}

// expand pushes the other nodes that apply to t.
func (a *adapter) expand(t, from int) {
	for i := from; i < len(a.nodes); i++ {
		n := a.nodes[i]
		if !n.InPlace {
			continue
		}
		for _, part := range n.Parts[1:] {
			a.push(from, part)
		}
		if n.Dynamic != nil {
			a.push(from, resolve(n.Dynamic, a.nodes))
		}
		for _, branches := range [...][]*schema.Node{n.OneOf, n.AnyOf} {
			if chosen := a.choose(branches, t); chosen >= 0 {
				a.push(from, branches[chosen])
			}
		}
		if n.If != nil {
			a.push(from, a.consequence(n, t, nil))
		}
		for _, d := range n.Dependents {
			if a.doc.Member(t, d.Name) >= 0 {
				a.push(from, d.Schema)
			}
		}
	}
}

func (a *adapter) items(t int, nodes []*schema.Node) {
	for i, item := 0, t+1; item < a.doc.Next(t); i, item = i+1, a.doc.Next(item) {
		if a.doc.Kind(item) < tape.Array {
			continue
		}
		from := len(a.nodes)
		for _, n := range nodes {
			if i < len(n.Tuple) {
				a.push(from, n.Tuple[i])
			} else {
				a.push(from, n.Items)
			}
		}
		a.value(item, from)
	}
}

func (a *adapter) members(t int, nodes []*schema.Node) {
	d := a.doc
	kept, previousEnd, guess := 0, 0, 0
	for k, last := t+1, d.Next(t); k < last; k = d.Next(k + 1) {
		from := len(a.nodes)
		start, _ := d.Span(k)
		_, end := d.Span(k + 1)
		if a.keeps(k, nodes, &guess) {
			a.value(k+1, from)
			kept++
		} else {
			// A member goes with the comma before it or, if it has none, the one after.
			if next := d.Next(k + 1); kept > 0 {
				start = previousEnd
			} else if next < last {
				end, _ = d.Span(next)
			}
			a.cut(start, end)
			a.nodes, a.dropped = a.nodes[:from], true
		}
		previousEnd = end
	}
	a.added = a.added[:0]
	for _, n := range nodes {
		if a.reader.defaults[n.ID] != nil {
			a.fill(n, t, kept)
		}
	}
}

// keeps reports whether the member named by k stays, and pushes the nodes for its value.
func (a *adapter) keeps(k int, nodes []*schema.Node, guess *int) bool {
	from, closed := len(a.nodes), false
	for _, n := range nodes {
		if n.Checked&tape.Object == 0 {
			continue
		}
		declared := false
		if at := n.Index(a.doc.Text(k), *guess); at >= 0 && n.Properties[at].Schema != nil {
			a.push(from, n.Properties[at].Schema)
			declared, *guess = true, at+1
		}
		for _, p := range n.Patterns {
			if a.matches(p.Pattern, k) {
				a.push(from, p.Schema)
				declared = true
			}
		}
		if !declared {
			if n.Additional.False() {
				return false
			}
			a.push(from, n.Additional)
		}
		closed = closed || n.UnevaluatedProperties.False()
	}
	return !closed || len(a.nodes) > from || a.mayEvaluate(k, nodes)
}

// mayEvaluate reports whether a node that is not on the stack may evaluate the
// member named by k: an if, or one more branch of an anyOf.
func (a *adapter) mayEvaluate(k int, nodes []*schema.Node) bool {
	declares := func(n *schema.Node) bool {
		return n != nil && (n.Member(string(a.doc.Text(k))) != nil || n.Target().Cover(string(a.doc.Text(k))) != nil)
	}
	return slices.ContainsFunc(nodes, func(n *schema.Node) bool { return declares(n.If) || slices.ContainsFunc(n.AnyOf, declares) })
}

// fill adds n's defaults for the members that the object t lacks.
func (a *adapter) fill(n *schema.Node, t, kept int) {
	mark := len(a.flags)
	has := a.set(len(n.Properties))
	for k, at := t+1, -1; k < a.doc.Next(t); k = a.doc.Next(k + 1) {
		if at = n.Index(a.doc.Text(k), at+1); at >= 0 {
			has[at] = true
		}
	}
	_, end := a.doc.Span(t)
	byOthers := a.added
	for _, d := range a.reader.defaults[n.ID] {
		name := n.Properties[d.property].Name
		if has[d.property] || slices.Contains(byOthers, name) {
			continue
		}
		if a.cut(end-1, end-1); kept+len(a.added) > 0 {
			a.out = append(a.out, ',')
		}
		a.out, a.added = append(a.out, d.member...), append(a.added, name)
	}
	if a.flags = a.flags[:mark]; len(a.out) > a.maxSize {
		a.err = tape.TooLarge()
	}
}
