package check

import (
	"slices"
	"sync"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A Job is the work on one document. Its errors are [*format.Fault].
type Job struct {
	limits       format.Limits
	doc, adapted tape.Doc
	v, writerV   validator
	a            adapter
}

var jobs = sync.Pool{New: func() any { return new(Job) }}

// Begin returns a job, whose documents last until [Job.End].
func Begin(cfg *format.Config) *Job {
	j := jobs.Get().(*Job)
	j.limits, j.v.ignoreFormats, j.writerV.ignoreFormats = cfg.Limits, cfg.IgnoreFormats, cfg.IgnoreFormats
	return j
}

// End returns the job's memory for reuse.
func (j *Job) End() {
	j.doc.Release()
	j.adapted.Release()
	j.v.memo, j.writerV.memo = nil, nil
	if cap(j.a.out)+cap(j.v.scratch)+cap(j.v.flags) <= 8<<20 {
		jobs.Put(j)
	}
}

// Scan makes data the job's document, if it is well-formed JSON.
func (j *Job) Scan(data []byte) error { return j.doc.Scan(data, j.limits) }

// Doc returns the document as it was scanned.
func (j *Job) Doc() *tape.Doc { return &j.doc }

// Validate returns an ErrInvalid that names a place and a rule, unless the document satisfies s.
func (j *Job) Validate(s *schema.Schema) error {
	if ok, err := j.v.run(&j.doc, s, j.limits); ok || err != nil {
		return err
	}
	return j.fault(format.ErrInvalid, "", "")
}

// ValidateWritten is [Job.Validate] for a document made from a Go value.
func (j *Job) ValidateWritten(s *schema.Schema) error {
	if ok, err := j.v.run(&j.doc, s, j.limits); ok || err != nil {
		return err
	}
	if j.doc.Kind(j.v.failure.at) == tape.Null {
		return j.fault(format.ErrInvalid, "", "; a nil slice, map or pointer is written as null, so set it or tag it omitempty")
	}
	return j.fault(format.ErrInvalid, "", "; correct the value, or change the schema")
}

func (j *Job) fault(class error, before, after string) error {
	f := &j.v.failure
	path := j.v.doc.Pointer(f.at)
	if f.rule == ruleRequired {
		path += tape.Step(f.name)
	}
	return &format.Fault{Class: class, Path: path, Text: before + f.text(j.v.doc) + after}
}

// Choose returns which of a schema's branches the document belongs to, or -1.
func (j *Job) Choose(s *schema.Schema, branches []*schema.Node) int {
	j.v.start(&j.doc, s, j.limits)
	return j.v.choose(branches, 0)
}

// A Plan says how to read one writer's documents.
type Plan struct {
	writer   *schema.Schema
	reader   *Reader // nil if there is nothing to do after the writer's check
	validate bool
	same     bool
	rivals   bool     // see rivalry
	pairings sync.Map // of *pairing, by the writer's and the reader's node
}

// NewPlan returns the plan for a writer and a reader, which may be nil.
func NewPlan(writer *schema.Schema, reader *Reader, validate bool) *Plan {
	p := &Plan{writer: writer, reader: reader, validate: validate, same: reader != nil && writer.Same(reader.Schema)}
	if p.same && !reader.defaulted && validate {
		p.reader = nil
	}
	p.rivals = p.reader != nil && !p.same && slices.ContainsFunc(writer.Nodes, rivalry)
	return p
}

// Read scans a payload and returns it as the reader sees it: validated against
// the writer, without what a closed reader does not declare, with the reader's
// defaults, and validated against the reader.
func (j *Job) Read(p *Plan, payload []byte) (*tape.Doc, error) {
	err := j.Scan(payload)
	if err == nil && p.validate {
		err = j.Validate(p.writer)
	}
	if err != nil || p.reader == nil {
		return &j.doc, err
	}
	if p.validate && !p.reader.defaulted && j.acceptable(p, &j.doc) {
		return &j.doc, nil
	}
	doc, err := j.adapt(p)
	switch {
	case err != nil:
		return nil, err
	case !p.validate, p.same && doc == &j.doc, j.acceptable(p, doc):
		return doc, nil
	case j.v.err != nil:
		return nil, j.v.err
	}
	return j.refuse(p, doc)
}

func (j *Job) acceptable(p *Plan, doc *tape.Doc) bool {
	doc.Unmark()
	ok, _ := j.v.run(doc, p.reader.Schema, j.limits)
	return ok
}

func (j *Job) adapt(p *Plan) (*tape.Doc, error) {
	j.v.start(&j.doc, p.reader.Schema, j.limits)
	text, err := j.a.adapt(&j.v, p.reader, p.reader.Root, j.limits.MaxBytes)
	if text == nil {
		return &j.doc, err
	}
	if j.a.dropped && p.rivals {
		if err := j.lackedBranch(p); err != nil {
			return nil, err
		}
	}
	return &j.adapted, j.adapted.Scan(text, j.limits)
}

// refuse classes the reader's failure on doc.
func (j *Job) refuse(p *Plan, doc *tape.Doc) (*tape.Doc, error) {
	const before = "the record is valid, but not under the reader schema: "
	var err error
	switch f := j.v.failure; {
	case f.rule == ruleEnum || f.rule == ruleConst || f.byTag:
		err = j.fault(format.ErrStranger, before, "; add the value to the reader")
	case f.rule == ruleRequired:
		err = j.fault(format.ErrUnreadable, before, "; give it a default in the reader, or make it optional")
	default:
		err = j.fault(format.ErrUnreadable, before, "; widen the reader")
	}
	// Defaults can break a rule that the record itself keeps, such as maxProperties.
	if doc != &j.doc && j.acceptable(p, &j.doc) {
		return &j.doc, nil
	}
	if lacked := j.lackedBranch(p); lacked != nil {
		return nil, lacked
	}
	return nil, err
}
