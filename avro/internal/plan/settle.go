package plan

import (
	"maps"
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// judge works out Java's verdict on each step.
func judge(steps []*Step) {
	spread(steps, func(s *Step) *bool { return &s.broken }, true, (*Step).isBroken)
}

// settle works out the rest of what depends on a step's descendants.
func settle(steps []*Step) {
	for _, s := range steps {
		if s.Op == IntoUnion {
			s.choose()
		}
	}
	for _, s := range steps {
		s.partNamesakes()
	}
	spread(steps, func(s *Step) *bool { return &s.flawed }, true, (*Step).isFlawed)
	spread(steps, func(s *Step) *bool { return &s.doomed }, true, (*Step).isDoomed)
	spread(steps, func(s *Step) *bool { return &s.Same }, false, (*Step).isSame)
}

// spread sets a property that starts hopeful, and can only turn bad. Without
// cycles one sweep does it; with them, each turn is passed on to the parents.
func spread(steps []*Step, property func(*Step) *bool, bad bool, compute func(*Step) bool) {
	for _, s := range steps {
		*property(s) = !bad
	}
	sweep := func(steps []*Step) (turned []*Step) {
		for _, s := range steps {
			if p := property(s); *p != bad && compute(s) == bad {
				*p, turned = bad, append(turned, s)
			}
		}
		return turned
	}
	if len(sweep(steps)) == 0 {
		return
	}
	var parents map[*Step][]*Step
	for turned := sweep(steps); len(turned) > 0; {
		if parents == nil {
			parents = parentsOf(steps)
		}
		next := map[*Step]bool{}
		for _, s := range turned {
			for _, parent := range parents[s] {
				next[parent] = true
			}
		}
		turned = sweep(slices.Collect(maps.Keys(next)))
	}
}

func parentsOf(steps []*Step) map[*Step][]*Step {
	parents := make(map[*Step][]*Step, len(steps))
	for _, s := range steps {
		children := []*Step{s.Elem}
		for _, b := range s.Branches {
			children = append(children, b, b.Elem) // isSame looks through the branch
		}
		for _, f := range slices.Concat(s.Fields, s.shadows) {
			children = append(children, f.Step)
		}
		for _, o := range s.options {
			children = append(children, o.step)
		}
		for _, child := range children {
			parents[child] = append(parents[child], s)
		}
	}
	return parents
}

func anyField(fields []Field, test func(*Step) bool) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Step != nil && test(f.Step) })
}

func (s *Step) isBroken() bool {
	if s.Op == IntoUnion {
		return !slices.ContainsFunc(s.options, func(o option) bool { return !o.step.broken })
	}
	broken := func(s *Step) bool { return s.broken }
	return slices.ContainsFunc(s.problems, func(p problem) bool { return p.counted }) ||
		s.Elem != nil && s.Elem.broken || slices.ContainsFunc(s.Branches, broken) ||
		anyField(s.Fields, broken) || anyField(s.shadows, broken)
}

func flawed(s *Step) bool { return s != nil && s.flawed }

func (s *Step) isFlawed() bool {
	return len(s.problems) > 0 || flawed(s.Elem) || slices.ContainsFunc(s.Branches, flawed) || anyField(s.Fields, flawed)
}

func (s *Step) isDoomed() bool {
	switch s.Op {
	case IntoUnion:
		return s.Elem.doomed
	case FromUnion:
		return len(s.Branches) > 0 && !slices.ContainsFunc(s.Branches, func(b *Step) bool { return !b.doomed })
	}
	return s.Refuses() || anyField(s.Fields, func(f *Step) bool { return f.doomed })
}

func (s *Step) isSame() bool {
	if s.Refuses() {
		return false
	}
	switch s.Op {
	case Leaf:
		return !s.Converts && !s.Checked && (s.Writer.Kind == s.Reader.Kind || s.Reader.Kind != schema.Float && s.Reader.Kind != schema.Double)
	case Container:
		return s.Elem.Same
	case IntoUnion:
		return false
	}
	same := len(s.Defaults) == 0 && !s.moved
	for i, f := range s.Fields {
		same = same && f.Step != nil && f.Reader == i && f.Step.Same
	}
	for i, b := range s.Branches {
		same = same && b.Op == IntoUnion && b.Branch == i && b.Elem.Same
	}
	return same
}
