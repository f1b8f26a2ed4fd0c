package check

import (
	"cmp"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// lackedBranch returns an ErrStranger if the document holds a value of a
// branch of the writer's that the reader has no counterpart for, and refuses.
func (j *Job) lackedBranch(p *Plan) error {
	j.writerV.start(&j.doc, p.writer, j.limits)
	j.v.start(&j.doc, p.reader.Schema, j.limits)
	if at := j.lacking(p, p.writer.Root, p.reader.Root, 0); at >= 0 && j.v.err == nil {
		return format.Faultf(format.ErrStranger, j.doc.Pointer(at), "the value is of a oneOf or anyOf branch that the reader lacks; add the branch to the reader")
	}
	return j.v.err
}

// lacking returns the first such value within t, or -1, given t's node in each schema.
func (j *Job) lacking(p *Plan, w, r *schema.Node, t int) int {
	if w == nil || r == nil || j.v.err != nil {
		return -1
	}
	wBranch, rBranch := w, r
	if w.Branched() || r.Branched() {
		pair := p.pairing(w, r)
		chosen := j.writerV.choose(pair.writers, t)
		if chosen < 0 {
			return -1
		}
		if wBranch, rBranch = pair.writers[chosen], pair.readers[chosen]; rBranch == nil {
			if len(pair.writers) > 1 && !j.v.valid(r, t, nil) {
				return t
			}
			return -1
		}
	}
	d := &j.doc
	for i, child := 0, t+1; child < d.Next(t); i, child = i+1, d.Next(child) {
		wChild, rChild := wBranch.Item(i), rBranch.Item(i)
		if d.Kind(t) == tape.Object {
			wChild, rChild = memberOf(d.Text(child), wBranch, w), memberOf(d.Text(child), rBranch, r)
			child++
		}
		if at := j.lacking(p, wChild, rChild, child); at >= 0 {
			return at
		}
	}
	return -1
}

func memberOf(name []byte, branch, parent *schema.Node) *schema.Node {
	if declared := branch.Member(string(name)); declared != nil {
		return declared
	}
	return cmp.Or(parent.Member(string(name)), branch.MapValue())
}

// A pairing gives each of a writer node's alternatives its counterpart, or nil.
type pairing struct{ writers, readers []*schema.Node }

func (p *Plan) pairing(w, r *schema.Node) *pairing {
	key := [2]*schema.Node{w, r}
	if known, ok := p.pairings.Load(key); ok {
		return known.(*pairing)
	}
	pair, theirs := &pairing{writers: w.Alternatives()}, r.Alternatives()
	for _, branch := range pair.writers {
		pair.readers = append(pair.readers, schema.Counterpart(branch, pair.writers, theirs))
	}
	p.pairings.Store(key, pair)
	return pair
}

// rivalry reports whether n is a union of several kinds of object, of which
// dropping members could turn one into another.
func rivalry(n *schema.Node) bool {
	objects := 0
	for _, branch := range n.Alternatives() {
		if branch.Admits()&tape.Object != 0 {
			objects++
		}
	}
	return objects > 1
}
