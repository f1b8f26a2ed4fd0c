// Package plan resolves a writer schema against a reader schema. The result is
// data, which the compatibility check, Preflight and the decoders all read.
//
// A mismatch is part of the plan and not an error, so that a union branch or
// enum symbol that the reader lacks fails only the records that use it.
package plan

import (
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// An Op says how a step turns the writer's value into the reader's.
type Op uint8

// The operations.
const (
	Mismatch  Op = iota // the types, or their names, have nothing in common
	Leaf                // a primitive or fixed, perhaps promoted or in another unit
	Enum                // see Symbols
	Record              // see Fields and Defaults
	Container           // an array or map; see Elem
	FromUnion           // the writer has a union; see Branches
	IntoUnion           // only the reader has one; see Branch and Elem
)

// A Step resolves one pair of types. Steps of recursive records form cycles.
type Step struct {
	Op             Op
	Writer, Reader *schema.Node

	Fields   []Field   // one for each of the writer's
	Defaults []Default // for the reader's fields that the writer lacks
	Symbols  []int     // the reader's position for each writer symbol, or -1
	Branches []*Step   // one for each of the writer's
	Branch   int       // the reader's
	Elem     *Step

	// Converts means that a Leaf's sides have different units or scales.
	Converts bool
	// Checked means that a Leaf's reader may not hold every value; see [NewExact].
	Checked bool
	// Same means that the writer's bytes are already the reader's.
	Same bool

	problems []problem
	options  []option // the reader's branches that could serve, best first
	shadows  []Field  // pairs that Java's verdict compares, but that no reader reads
	moved    bool     // some symbol has another position
	broken   bool     // in Java's verdict
	flawed   bool     // it, or a step that it reads by, has a problem
	doomed   bool     // no value can be read
}

// A Field is what becomes of a writer's field. Step is nil if it is skipped.
type Field struct {
	Reader int
	Step   *Step
}

// A Default is the value of a reader's field, in the binary encoding.
type Default struct {
	Reader int
	Data   []byte
	Step   *Step // reads Data
}

// New resolves writer against reader.
func New(writer, reader *schema.Node) *Step { return (&resolver{}).plan(writer, reader) }

// NewExact is [New] for writing under the reader, where no value may change: an
// enum's default stands in for nothing, and what may not fit is Checked.
func NewExact(writer, reader *schema.Node) *Step {
	return (&resolver{exact: true}).plan(writer, reader)
}

type resolver struct {
	exact      bool
	allOptions bool                      // whether to resolve a union's every suitable branch, or only the best
	named      map[[2]*schema.Node]*Step // records and enums already seen, which ends recursion
	unions     map[*schema.Node]map[suitor][]int
	steps      []*Step // each after its children, but for cycles and late options
	slab       []Step
}

func (r *resolver) plan(writer, reader *schema.Node) *Step {
	r.named = map[[2]*schema.Node]*Step{}
	root := r.resolve(writer, reader)
	if judge(r.steps); r.addOptions() {
		judge(r.steps)
	}
	settle(r.steps)
	return root
}

func (r *resolver) resolve(writer, reader *schema.Node) *Step {
	pair := [2]*schema.Node{writer, reader}
	if writer.Kind == schema.Record && r.named[pair] != nil {
		return r.named[pair]
	}
	if len(r.slab) == 0 {
		r.slab = make([]Step, min(8+len(r.steps), 256))
	}
	s := &r.slab[0]
	r.slab = r.slab[1:]
	s.Writer, s.Reader = writer, reader
	switch {
	case writer.Kind == schema.Union:
		s.Op, s.Branches = FromUnion, make([]*Step, len(writer.Branches))
		for i, b := range writer.Branches {
			s.Branches[i] = r.resolve(b, reader)
		}
	case reader.Kind == schema.Union:
		r.intoUnion(s)
	case affinity(writer, reader) == unrelated:
		s.mismatch()
	case writer.Kind == schema.Record:
		r.named[pair] = s
		r.record(s)
	case writer.Kind == schema.Enum:
		r.enum(s)
	case writer.Elem != nil:
		s.Op, s.Elem = Container, r.resolve(writer.Elem, reader.Elem)
	default:
		s.leaf(r.exact)
		s.Checked = r.exact && mayNotFit(writer, reader)
	}
	r.steps = append(r.steps, s)
	return s
}

// How well a reader's type suits a writer's, best first.
const (
	exact = iota
	aliased
	related // by promotion, or by a name in another namespace
	unrelated
)

func affinity(writer, reader *schema.Node) int {
	switch {
	case writer.Kind != reader.Kind:
		if promotes(writer.Kind, reader.Kind) {
			return related
		}
	case writer.Name == reader.Name:
		return exact
	case slices.Contains(reader.Aliases, writer.Name):
		return aliased
	case writer.ShortName() == reader.ShortName():
		return related
	}
	return unrelated
}

func promotes(from, to schema.Kind) bool {
	if from == schema.String || from == schema.Bytes {
		return to == schema.String || to == schema.Bytes
	}
	return from >= schema.Int && from < to && to <= schema.Double
}

func (r *resolver) enum(s *Step) {
	pair := [2]*schema.Node{s.Writer, s.Reader}
	if earlier := r.named[pair]; earlier != nil {
		*s = *earlier // a copy, so that each use is reported
		return
	}
	r.named[pair] = s
	s.Op, s.Symbols = Enum, make([]int, len(s.Writer.Symbols))
	var missing []string
	for i, symbol := range s.Writer.Symbols {
		if s.Symbols[i] = s.Reader.Index(symbol); s.Symbols[i] < 0 && !r.exact {
			s.Symbols[i] = s.Reader.Index(s.Reader.Fallback)
		}
		if s.moved = s.moved || s.Symbols[i] != i; s.Symbols[i] < 0 {
			missing = append(missing, symbol)
		}
	}
	if len(missing) > 0 {
		s.missingSymbols(missing, r.exact)
	}
}
