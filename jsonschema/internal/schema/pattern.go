package schema

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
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
	source = respellJavaClasses(source)
	if p.linear, err = regexp.Compile(source); err == nil {
		p.ascii = sync.OnceValue(func() *automaton { return newAutomaton(source) })
		return p, nil
	}
	if p.backtracking, err = compileBacktracking(source, source != p.source); err != nil {
		return nil, err
	}
	p.backtracking.MatchTimeout = PatternTime
	return p, nil
}

const (
	// maxSource bounds the patterns whose parsing can take time by the square of their length.
	maxSource = 16 << 10
	// maxStack is in ints. A repeated group takes about ten for each turn.
	maxStack = 1 << 24
)

// compileBacktracking reads source as ECMAScript if it can, unless it is known to be Java's.
func compileBacktracking(source string, java bool) (*regexp2.Regexp, error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("a pattern that needs backtracking may have at most %d bytes", maxSource)
	}
	stack := regexp2.OptionMaxBacktrackingStackSize(maxStack)
	if compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode, stack); err == nil && !java {
		return compiled, nil
	}
	return regexp2.Compile(source, regexp2.RE2, stack) // Java's forms, such as (?i) and (?>x)
}

var javaClassOrBracket = regexp.MustCompile(`\\[pP]\{(Alnum|Blank|Cntrl|Digit|Graph|Print|Punct|XDigit)\}|\\.|[\[\]]`)

// respellJavaClasses turns \p{Alnum} and its like, which only Java knows, into [[:alnum:]].
func respellJavaClasses(source string) string {
	inSet := false
	return javaClassOrBracket.ReplaceAllStringFunc(source, func(token string) string {
		name, named := strings.CutSuffix(token[min(3, len(token)):], "}")
		if !named {
			inSet = token == "[" || inSet && token != "]"
			return token
		}
		if name = strings.ToLower(name); token[1] == 'P' {
			name = "^" + name
		}
		if inSet {
			return "[:" + name + ":]"
		}
		return "[[:" + name + ":]]"
	})
}

// isPattern is the test of the format "regex". It does not expand repeats, as compiling would.
func isPattern(text []byte) bool {
	if len(text) > maxSource {
		return false
	}
	_, err := syntax.Parse(string(text), syntax.Perl)
	if err != nil {
		_, err = compileBacktracking(string(text), false)
	}
	return err == nil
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
