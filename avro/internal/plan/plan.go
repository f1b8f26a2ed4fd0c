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
	// Same means that the writer's bytes are already the reader's.
	Same bool

	problems []problem
	options  []option // the reader's branches that could serve, best first
	shadows  []Field  // pairs that Java's verdict compares, but that no reader reads
	broken   bool     // in Java's verdict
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

type option struct {
	branch int
	step   *Step
}

// New resolves writer against reader.
func New(writer, reader *schema.Node) *Step {
	r := resolver{records: map[[2]*schema.Node]*Step{}}
	root := r.resolve(writer, reader)
	settle(r.steps)
	return root
}

type resolver struct {
	records map[[2]*schema.Node]*Step // pairs already seen, which ends recursion
	steps   []*Step                   // each after its children, but for cycles
	slab    []Step
}

func (r *resolver) resolve(writer, reader *schema.Node) *Step {
	pair := [2]*schema.Node{writer, reader}
	if writer.Kind == schema.Record && r.records[pair] != nil {
		return r.records[pair]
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
		r.records[pair] = s
		r.record(s)
	case writer.Kind == schema.Enum:
		s.enum()
	case writer.Elem != nil:
		s.Op, s.Elem = Container, r.resolve(writer.Elem, reader.Elem)
	default:
		s.leaf()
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

func (r *resolver) intoUnion(s *Step) {
	for rank := exact; rank < unrelated; rank++ {
		for i, b := range s.Reader.Branches {
			if affinity(s.Writer, b) == rank {
				s.options = append(s.options, option{i, r.resolve(s.Writer, b)})
			}
		}
	}
	if s.Op = IntoUnion; len(s.options) == 0 {
		s.mismatch()
	}
}

func (s *Step) enum() {
	s.Op, s.Symbols = Enum, make([]int, len(s.Writer.Symbols))
	var missing []string
	for i, symbol := range s.Writer.Symbols {
		if s.Symbols[i] = s.Reader.Index(symbol); s.Symbols[i] < 0 {
			s.Symbols[i] = s.Reader.Index(s.Reader.Fallback)
		}
		if s.Symbols[i] < 0 {
			missing = append(missing, symbol)
		}
	}
	if len(missing) > 0 {
		s.missingSymbols(missing)
	}
}
