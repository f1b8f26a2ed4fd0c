package plan

import (
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

type option struct {
	branch int
	step   *Step
}

// intoUnion adds the options that s does not have yet. The best nearly always
// serves, so the rest wait for [resolver.addOptions].
func (r *resolver) intoUnion(s *Step) {
	s.Op = IntoUnion
	known := len(s.options)
	for rank := exact; rank < unrelated; rank++ {
		for _, i := range r.candidates(s.Writer, s.Reader, rank) {
			b := s.Reader.Branches[i]
			if affinity(s.Writer, b) != rank {
				continue
			}
			if r.exact && rank == related && b.Name != "" && s.Reader.Nullable() == nil {
				continue // a namesake's branch would label the record as another type
			}
			if known--; known >= 0 {
				continue
			}
			if s.options = append(s.options, option{i, r.resolve(s.Writer, b)}); !r.allOptions {
				return
			}
		}
	}
	if len(s.options) == 0 {
		s.mismatch()
	}
}

// addOptions gives each union whose best option is broken its others, and
// reports whether there were any.
func (r *resolver) addOptions() (added bool) {
	r.allOptions = true
	for _, s := range r.steps {
		if s.Op == IntoUnion && s.broken {
			r.intoUnion(s)
			added = added || len(s.options) > 1
		}
	}
	return added
}

// A suitor is the name by which a writer's type could suit a branch at one rank.
// It is empty for the types that have none.
type suitor struct {
	rank int
	name string
}

// fewBranches are the positions of a union that is too small to be worth an index.
var fewBranches = []int{0, 1, 2, 3, 4, 5, 6, 7}

// candidates returns, in order, positions that include every branch that suits writer at rank.
func (r *resolver) candidates(writer, union *schema.Node, rank int) []int {
	if len(union.Branches) <= len(fewBranches) {
		return fewBranches[:len(union.Branches)]
	}
	if r.unions[union] == nil {
		if r.unions == nil {
			r.unions = map[*schema.Node]map[suitor][]int{}
		}
		r.unions[union] = indexBranches(union)
	}
	if rank == related {
		return r.unions[union][suitor{rank, writer.ShortName()}]
	}
	return r.unions[union][suitor{rank, writer.Name}]
}

func indexBranches(union *schema.Node) map[suitor][]int {
	index := make(map[suitor][]int, 2*len(union.Branches))
	for i, b := range union.Branches {
		add := func(s suitor) { index[s] = append(index[s], i) }
		add(suitor{exact, b.Name})
		add(suitor{related, b.ShortName()})
		for _, alias := range b.Aliases {
			add(suitor{aliased, alias})
		}
	}
	return index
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

// partNamesakes refuses each branch of the writer's union that would be read,
// for its short name alone, as the same type as another of its branches.
func (s *Step) partNamesakes() {
	taken := func(b *Step) *schema.Node {
		if b.Op == IntoUnion {
			return b.Elem.Reader
		}
		return b.Reader
	}
	isNamesake := func(b *Step) bool { return b.Writer.Name != "" && affinity(b.Writer, taken(b)) == related }
	if !slices.ContainsFunc(s.Branches, isNamesake) {
		return
	}
	suitors := map[*schema.Node]int{}
	for _, b := range s.Branches {
		if b.Op != Mismatch {
			suitors[taken(b)]++
		}
	}
	for i, b := range s.Branches {
		if isNamesake(b) && suitors[taken(b)] > 1 {
			s.Branches[i] = b.stranger(taken(b))
		}
	}
}
