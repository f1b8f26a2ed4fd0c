package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A problem is a break in one step. Its path is relative to the step.
type problem struct {
	format.Break
	counted bool // by Java's verdict
	refuses bool // every value of the step
}

// add notes a problem between the step's own two types.
func (s *Step) add(p problem, kind, text, mend string) {
	p.Break = format.Break{Kind: kind, Writer: s.Writer.String(), Reader: s.Reader.String(), Problem: text, Mend: mend}
	s.problems = append(s.problems, p)
}

var (
	fatal    = problem{counted: true, refuses: true}
	lazy     = problem{counted: true}
	unsafely = problem{refuses: true} // Java would read it, wrongly
)

func (s *Step) mismatch() {
	s.Op = Mismatch
	w, r := s.Writer, s.Reader
	alias := fmt.Sprintf("if it was renamed, add an alias %q to the reader's %s", w.Name, w.Kind)
	switch {
	case r.Kind == schema.Union && w.Name != "":
		s.add(fatal, "MISSING_UNION_BRANCH", "the reader's union lacks the branch "+w.Name, "add the branch to the reader or, "+alias)
	case r.Kind == schema.Union:
		s.add(fatal, "MISSING_UNION_BRANCH", "the reader's union lacks the branch "+w.BranchName(), "add the branch to the reader")
	case w.Kind == r.Kind:
		s.add(fatal, "NAME_MISMATCH", "the names differ", alias)
	case w.Kind == schema.Null:
		s.add(fatal, "TYPE_MISMATCH", "the reader does not allow null", "make the reader's type a union with null")
	default:
		s.add(fatal, "TYPE_MISMATCH", "the reader's type cannot hold the writer's", "keep the type, or give the reader a union of both")
	}
}

// stranger returns a step in place of s, a branch that only seems to be the reader's type taken.
func (s *Step) stranger(taken *schema.Node) *Step {
	refusal := &Step{Op: Mismatch, Writer: s.Writer, Reader: s.Reader, broken: s.broken, flawed: true, doomed: true}
	refusal.add(problem{counted: s.broken, refuses: true}, "NAME_MISMATCH",
		"several of the writer's types would be read as "+taken.Name, "add the branch to the reader, or an alias if it has moved")
	return refusal
}

func (s *Step) sizeMismatch() {
	s.add(fatal, "FIXED_SIZE_MISMATCH", "the sizes differ", "keep the size, and put the new one in a new field")
}

func (s *Step) missingSymbols(symbols []string, writing bool) {
	mend := "add the symbols to the reader, or give its enum a default"
	if writing {
		mend = "the reader here is the registered schema, so register a version that has them"
	}
	s.add(lazy, "MISSING_ENUM_SYMBOLS", fmt.Sprintf("the reader's enum lacks %.300s", strings.Join(symbols, ", ")), mend)
}

// MissingSymbol returns the error for a record that uses a symbol that the reader
// lacks; nil if it lacks none.
func (s *Step) MissingSymbol() error {
	if len(s.problems) == 0 {
		return nil
	}
	return format.Faultf(format.ErrStranger, "", "the record uses a symbol that the reader lacks: %s; %s", s.problems[0].Problem, s.problems[0].Mend)
}

func (s *Step) meaningMismatch() {
	s.add(unsafely, "LOGICAL_TYPE_MISMATCH", "the logical types measure different things", "keep the logical type, and put the new one in a new field")
}

func (s *Step) textMismatch() {
	s.add(unsafely, "LOGICAL_TYPE_MISMATCH", "one side is text, and the other a binary number in a unit", "give the reader the writer's type, or a union of both")
}

func (s *Step) unitUnstated() {
	s.add(unsafely, "LOGICAL_TYPE_MISMATCH", "only one side states a unit, so the value could be read in another",
		fmt.Sprintf("give the reader the writer's logical type or, if you know that the stored values agree, add %q: true to the reader's type", AssumeUnit))
}

func (s *Step) unitChanged() {
	s.add(problem{}, "LOGICAL_TYPE_CHANGED", "the unit, scale or precision differs; magicbyte converts or refuses each value, but other clients may misread it",
		fmt.Sprintf("keep the logical type and put the new one in a new field or, if the change is made, add %q: true to the reader's type", ConvertUnit))
}

func (s *Step) missingField(f *schema.Field, renamedFrom string, counted bool) {
	mend := "give the field a default or, if it was renamed, add an alias with its old name"
	if renamedFrom != "" {
		mend = fmt.Sprintf("if it is the writer's %s renamed, add an alias %[1]q to it; if it is new, give the field a default", renamedFrom)
	}
	s.problems = append(s.problems, problem{counted: counted, refuses: true, Break: format.Break{
		Path: "." + f.Name, Kind: "READER_FIELD_MISSING_DEFAULT_VALUE", Writer: "no such field", Reader: f.Type.String(),
		Problem: "the writer lacks this field, and the reader's has no default", Mend: mend,
	}})
}

func (s *Step) badDefault(f *schema.Field, err error) {
	s.problems = append(s.problems, problem{refuses: true, Break: format.Break{
		Path: "." + f.Name, Kind: "INVALID_DEFAULT", Writer: "no such field", Reader: f.Type.String(),
		Problem: fmt.Sprintf("the writer lacks this field, and the reader's default is invalid: %v", err), Mend: "give the field a default of its own type",
	}})
}

// Refuses reports whether every value fails at this very step.
func (s *Step) Refuses() bool {
	return slices.ContainsFunc(s.problems, func(p problem) bool { return p.refuses })
}

// Refusal returns the error of a step that [Step.Refuses], with a relative path.
// A branch of the writer's union that matches nothing is a stranger. Anything
// else is a version of the reader's own type that it cannot read.
func (s *Step) Refusal(isBranch bool) error {
	p := s.problems[slices.IndexFunc(s.problems, func(p problem) bool { return p.refuses })]
	fault := &format.Fault{Class: format.ErrUnreadable, Path: p.Path}
	if isBranch && s.Op == Mismatch {
		fault.Class = format.ErrStranger
	}
	p.Path = ""
	fault.Text = p.String()
	return fault
}
