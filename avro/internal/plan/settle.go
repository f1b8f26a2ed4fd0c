package plan

import (
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// settle works out what depends on a step's descendants. Cycles need more than
// one pass: each property starts hopeful, and can only turn one way.
func settle(steps []*Step) {
	untilStable(steps, func(s *Step) bool {
		was := s.broken
		s.broken = s.isBroken()
		return s.broken != was
	})
	for _, s := range steps {
		if s.Same = true; s.Op == IntoUnion {
			s.choose()
		}
	}
	untilStable(steps, func(s *Step) bool {
		doomed, same := s.doomed, s.Same
		s.doomed, s.Same = s.isDoomed(), s.isSame()
		return s.doomed != doomed || s.Same != same
	})
}

func untilStable(steps []*Step, update func(*Step) (changed bool)) {
	for again := true; again; {
		again = false
		for _, s := range steps {
			again = update(s) || again
		}
	}
}

// choose picks the reader's branch. One of the writer's very name is taken even
// if it is broken: reading the record as another type would be wrong.
func (s *Step) choose() {
	best := s.options[0]
	if i := slices.IndexFunc(s.options, func(o option) bool { return !o.step.broken }); i > 0 && affinity(s.Writer, best.step.Reader) != exact {
		best = s.options[i]
	}
	s.Branch, s.Elem = best.branch, best.step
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
		return !s.Converts && (s.Writer.Kind == s.Reader.Kind || s.Reader.Kind != schema.Float && s.Reader.Kind != schema.Double)
	case Container:
		return s.Elem.Same
	case IntoUnion:
		return false
	}
	same := len(s.Defaults) == 0
	for i, symbol := range s.Symbols {
		same = same && symbol == i
	}
	for i, f := range s.Fields {
		same = same && f.Step != nil && f.Reader == i && f.Step.Same
	}
	for i, b := range s.Branches {
		same = same && b.Op == IntoUnion && b.Branch == i && b.Elem.Same
	}
	return same
}
