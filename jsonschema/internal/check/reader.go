package check

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A Reader is a schema made ready to adapt documents to.
type Reader struct {
	*schema.Schema
	defaults  [][]fallback // by node
	defaulted bool
}

// A fallback is the member that stands in for a missing property.
type fallback struct {
	property int
	member   []byte // the name, a colon and the value
}

// NewReader works out the defaults of s. One that its own schema refuses is
// left out: it would make every record that lacks the property unreadable.
func NewReader(s *schema.Schema) *Reader {
	r := &Reader{Schema: s, defaults: make([][]fallback, len(s.Nodes))}
	job := Begin(format.DefaultLimits)
	defer job.End()
	// A default that is an object takes its own schema's defaults in turn, a level each round.
	for range maxNestedDefaults {
		next := make([][]fallback, len(s.Nodes))
		for _, n := range s.Nodes {
			for i, p := range n.Properties {
				if value := r.defaultOf(job, p.Schema); value != nil {
					name, _ := jsontext.AppendQuote(nil, p.Name) // it was read from JSON
					next[n.ID], r.defaulted = append(next[n.ID], fallback{i, slices.Concat(name, []byte(":"), value)}), true
				}
			}
		}
		if r.defaults = next; !r.defaulted {
			break
		}
	}
	return r
}

const (
	maxNestedDefaults = 4
	maxDefaultGrowth  = 16 << 10
)

// defaultOf returns n's default, adapted as a record would be, or nil.
func (r *Reader) defaultOf(job *Job, n *schema.Node) []byte {
	if n == nil || n.Default() == "" {
		return nil
	}
	value := []byte(n.Default())
	if job.Scan(value) != nil {
		return nil
	}
	job.v.start(&job.doc, r.Schema, job.limits)
	if adapted, _ := job.a.adapt(&job.v, r, n, len(value)+maxDefaultGrowth); adapted != nil {
		if value = adapted; job.Scan(value) != nil {
			return nil
		}
	}
	if job.v.start(&job.doc, r.Schema, job.limits); !job.v.valid(n, 0, nil) {
		return nil
	}
	return value
}

// lacking returns the first value from t on that took a branch of the writer's
// union for which the reader has no counterpart, or -1. It runs on both schemas' nodes.
func (j *Job) lacking(w, r *schema.Node, t int) int {
	if w == nil || r == nil || j.v.err != nil {
		return -1
	}
	wBranch, rBranch := w, r
	ours, theirs := w.Alternatives(), r.Alternatives()
	if chosen := j.writerV.choose(ours, t); chosen >= 0 {
		wBranch = ours[chosen]
		if rBranch = counterpart(wBranch, ours, theirs); rBranch == nil {
			if len(ours) > 1 && !j.v.valid(r, t, nil) {
				return t
			}
			return -1
		}
	}
	d := &j.doc
	for i, child := 0, t+1; child < d.Next(t); i, child = i+1, d.Next(child) {
		wChild, rChild := wBranch.Item(i), rBranch.Item(i)
		if d.Kind(t) == tape.Object {
			name := string(d.Text(child))
			wChild, rChild = memberOf(name, wBranch, w), memberOf(name, rBranch, r)
			child++
		}
		if at := j.lacking(wChild, rChild, child); at >= 0 {
			return at
		}
	}
	return -1
}

func memberOf(name string, branch, parent *schema.Node) *schema.Node {
	if n := branch.Member(name); n != nil {
		return n
	}
	if n := parent.Member(name); n != nil {
		return n
	}
	return branch.MapValue()
}

// counterpart returns the reader's branch that is most like one of the
// writer's, among those that are not more like another, or nil.
func counterpart(branch *schema.Node, ours, theirs []*schema.Node) (best *schema.Node) {
	most := -1.0
	for _, candidate := range theirs {
		likeness := schema.Likeness(branch, candidate)
		rival := func(other *schema.Node) bool { return other != branch && schema.Likeness(other, candidate) > likeness }
		if likeness > most && !slices.ContainsFunc(ours, rival) {
			best, most = candidate, likeness
		}
	}
	return best
}
