package check

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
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
func NewReader(s *schema.Schema, ignoreFormats bool) *Reader {
	r := &Reader{Schema: s, defaults: make([][]fallback, len(s.Nodes))}
	job := Begin(&format.Config{Limits: format.DefaultLimits, IgnoreFormats: ignoreFormats})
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
