package schema

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// An automaton matches a pattern against ASCII text with one table look-up for
// each byte, which is many times faster than package regexp on short strings.
type automaton struct {
	next    [][utf8.RuneSelf]uint8 // by state; the start is 0
	accepts []bool                 // whether text may end in the state
}

// Larger patterns are left to package regexp.
const (
	maxStates       = 128
	maxInstructions = 400
)

// newAutomaton returns nil for a pattern that is too large, or that looks at
// line or word boundaries.
func newAutomaton(source string) *automaton {
	parsed, err := syntax.Parse(`(?s:.*)(?:`+source+`)(?s:.*)`, syntax.Perl)
	if err != nil {
		return nil
	}
	prog, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(prog.Inst) > maxInstructions || slices.ContainsFunc(prog.Inst, looksAround) {
		return nil
	}
	// A state is the set of instructions that the text so far has led to.
	a, states, known := &automaton{}, [][]uint32{{uint32(prog.Start)}}, map[string]uint8{}
	for at := syntax.EmptyBeginText; len(a.next) < len(states); at = 0 {
		state := states[len(a.next)]
		live := closure(prog, state, at)
		var row [utf8.RuneSelf]uint8
		var previous []uint32
		for c := range row {
			after := step(prog, live, rune(c))
			if c > 0 && slices.Equal(after, previous) {
				row[c] = row[c-1]
				continue
			}
			key := fmt.Sprint(after)
			if _, seen := known[key]; !seen {
				if len(states) == maxStates {
					return nil
				}
				known[key], states = uint8(len(states)), append(states, after)
			}
			row[c], previous = known[key], after
		}
		matched := func(pc uint32) bool { return prog.Inst[pc].Op == syntax.InstMatch }
		a.next, a.accepts = append(a.next, row), append(a.accepts, slices.ContainsFunc(closure(prog, state, at|syntax.EmptyEndText), matched))
	}
	return a
}

func looksAround(inst syntax.Inst) bool {
	return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
}

// closure returns all that is reached from some instructions without reading a character.
func closure(prog *syntax.Prog, from []uint32, at syntax.EmptyOp) []uint32 {
	var reached []uint32
	seen := make([]bool, len(prog.Inst))
	for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
		pc := pending[0]
		if seen[pc] {
			continue
		}
		seen[pc], reached = true, append(reached, pc)
		switch inst := &prog.Inst[pc]; {
		case inst.Op == syntax.InstAlt || inst.Op == syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case inst.Op == syntax.InstCapture || inst.Op == syntax.InstNop, inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^at == 0:
			pending = append(pending, inst.Out)
		}
	}
	return reached
}

func step(prog *syntax.Prog, live []uint32, c rune) (after []uint32) {
	for _, pc := range live {
		if inst := &prog.Inst[pc]; inst.Op >= syntax.InstRune && inst.MatchRune(c) {
			after = append(after, inst.Out)
		}
	}
	slices.Sort(after)
	return slices.Compact(after)
}

// match has no answer for text beyond ASCII.
func (a *automaton) match(text []byte) (matched, answered bool) {
	var state uint8
	for _, c := range text {
		if c >= utf8.RuneSelf {
			return false, false
		}
		state = a.next[state][c]
	}
	return a.accepts[state], true
}
