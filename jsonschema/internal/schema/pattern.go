package schema

import (
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// PatternTime is how long patterns that need backtracking may take on a record.
const PatternTime = time.Second

// A Pattern is a regular expression. It runs in linear time unless it needs
// backtracking, as a lookahead or a backreference does.
type Pattern struct {
	source       string
	linear       *regexp.Regexp
	ascii        func() *automaton // made at first use; nil where linear must serve
	backtracking *regexp2.Regexp
}

func compilePattern(source string) (p *Pattern, err error) {
	p = &Pattern{source: source}
	if p.linear, err = regexp.Compile(source); err == nil {
		p.ascii = sync.OnceValue(func() *automaton { return newAutomaton(source) })
		return p, nil
	}
	if p.backtracking, err = regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode); err != nil {
		if p.backtracking, err = regexp2.Compile(source, regexp2.RE2); err != nil { // Java's forms, such as (?i) and (?>x)
			return nil, err
		}
	}
	p.backtracking.MatchTimeout = PatternTime
	return p, nil
}

func (p *Pattern) String() string { return p.source }

// Match reports whether text holds a match, and how long backtracking took.
// Where that gave up, the time is over any allowance.
func (p *Pattern) Match(text []byte) (matched bool, spent time.Duration) {
	if p.linear != nil {
		if a := p.ascii(); a != nil {
			if matched, answered := a.match(text); answered {
				return matched, 0
			}
		}
		return p.linear.Match(text), 0
	}
	start := time.Now()
	matched, err := p.backtracking.MatchString(string(text))
	if err != nil {
		return false, 24 * time.Hour
	}
	return matched, time.Since(start)
}

// MatchString is what the library calls.
func (p *Pattern) MatchString(text string) bool {
	matched, _ := p.Match([]byte(text))
	return matched
}
