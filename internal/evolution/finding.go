package evolution

import (
	"fmt"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
)

// A Severity says whether a finding fails a check.
type Severity string

// The severities.
const (
	Error    Severity = "error"
	Warning  Severity = "warning"
	Accepted Severity = "accepted"
)

// A Rule names a kind of finding.
type Rule string

// The rules about a change.
const (
	RuleBackward Rule = "backward"
	RuleForward  Rule = "forward"
	RuleReader   Rule = "reader"
	RuleRename   Rule = "rename"
	RuleRemoved  Rule = "removed"
	RuleUnit     Rule = "unit"
	RuleFloat    Rule = "float"
	RuleEnum     Rule = "new-symbol"
	RuleDefault  Rule = "default"
	RuleHazard   Rule = "hazard"
)

// Acceptable are the rules whose findings a reviewer may overrule.
var Acceptable = []Rule{RuleRename, RuleRemoved, RuleUnit, RuleFloat, RuleEnum, RuleDefault, RuleHazard}

// A Finding is one thing that a reviewer should know, and its mend.
type Finding struct {
	Severity Severity `json:"severity"`
	Rule     Rule     `json:"rule"`
	Field    string   `json:"field,omitempty"`
	Problem  string   `json:"problem"`
	Mend     string   `json:"mend,omitempty"`

	order Order // what it asks of an upgrade, beyond what the registry sees
}

// Fails reports whether f is an error.
func (f Finding) Fails() bool { return f.Severity == Error }

func (f Finding) String() string {
	return format.Break{Path: f.Field, Problem: f.Problem, Mend: f.Mend}.String()
}

// Sort puts the errors first, and the accepted findings last.
func Sort(findings []Finding) {
	order := []Severity{Error, Warning, Accepted}
	slices.SortStableFunc(findings, func(a, b Finding) int { return slices.Index(order, a.Severity) - slices.Index(order, b.Severity) })
}

// gravely returns f as an error if grave, and otherwise as a warning.
func (f Finding) gravely(grave bool) Finding {
	if f.Severity = Warning; grave {
		f.Severity = Error
	}
	return f
}

// needing returns f as a finding that asks for an order of upgrade.
func (f Finding) needing(order Order) Finding {
	f.order = order
	return f
}

func findingOf(rule Rule, b format.Break, lead string) Finding {
	detail := format.Break{Problem: b.Problem, Writer: b.Writer, Reader: b.Reader}
	if b.Kind == missingField { // the problem says it all
		detail = format.Break{Problem: b.Problem}
	}
	return Finding{Severity: Error, Rule: rule, Field: b.Path, Problem: fmt.Sprint(lead, ": ", detail), Mend: b.Mend}
}

func warnf(rule Rule, f *format.Field, mend, problem string, args ...any) Finding {
	return Finding{Severity: Warning, Rule: rule, Field: f.Label(), Problem: fmt.Sprintf(problem, args...), Mend: mend}
}
