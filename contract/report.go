package contract

import (
	"slices"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A Report is the review of some contracts. It marshals as the command's --json does.
type Report struct {
	OK        bool     `json:"ok"` // no finding is an error
	Contracts []Review `json:"contracts"`
	// Steps are what [Apply] does, in order. There are none unless OK.
	Steps []Step `json:"steps"`
}

// A Review is one contract's part of a report.
type Review struct {
	File     string    `json:"file"`
	Topic    string    `json:"topic"`
	Owner    string    `json:"owner,omitempty"`
	Subjects []Subject `json:"subjects"` // each after those that it refers to
}

// A Subject is how one schema file stands against its subject.
type Subject struct {
	Name   string `json:"subject"`
	Role   string `json:"role"` // "key", "value" or "reference"
	Schema string `json:"schema"`
	// Version is the one that holds the schema; 0 if none does yet.
	Version int `json:"version,omitempty"`
	// Latest is the version that Changes start from; 0 for a new subject.
	Latest   int       `json:"latest,omitempty"`
	Changes  []Change  `json:"changes,omitempty"`
	Upgrade  Order     `json:"upgrade,omitempty"` // empty if nothing changes
	Findings []Finding `json:"findings,omitempty"`
}

// A Step is one change to the registry: setting a Level, or registering a Schema.
type Step struct {
	Subject string               `json:"subject"`
	Level   registryclient.Level `json:"level,omitempty"`
	Schema  string               `json:"schema,omitempty"` // the file
	Done    bool                 `json:"done"`
	Version int                  `json:"version,omitempty"` // once Done, if the registry tells
	ID      int32                `json:"id,omitempty"`      // once Done

	pending *version
}

// A Finding is one thing that a reviewer should know. Its fields are Severity,
// Rule, and the strings Field, Problem and Mend.
type Finding = evolution.Finding

// A Change is a field that was added, removed or altered. Its string fields are
// Field, Kind ("added", "removed" or "changed") and Text.
type Change = evolution.Change

// A Rule names a kind of finding, such as "prohibited" or "rename".
type Rule = evolution.Rule

const (
	ruleProhibited  Rule = "prohibited"
	ruleIdempotency Rule = "idempotency"
	ruleEventTime   Rule = "event-time"
	ruleMoney       Rule = "money"
	ruleKey         Rule = "key"
	ruleLevel       Rule = "level"
	ruleHistory     Rule = "history"
	ruleRegistry    Rule = "registry"
	ruleAccept      Rule = "accept"
)

// A Severity says whether a finding fails a check.
type Severity = evolution.Severity

// The severities. Accepted is for a finding that the contract's accept overrules.
const (
	Error    = evolution.Error
	Warning  = evolution.Warning
	Accepted = evolution.Accepted
)

// An Order says who must upgrade first.
type Order = evolution.Order

// The orders. With NoOrder the change breaks readers both ways.
const (
	AnyOrder       = evolution.AnyOrder
	ConsumersFirst = evolution.ConsumersFirst
	ProducersFirst = evolution.ProducersFirst
	NoOrder        = evolution.NoOrder
)

// Findings returns all the findings of a severity.
func (r *Report) Findings(severity Severity) []Finding {
	var found []Finding
	for _, review := range r.Contracts {
		for _, s := range review.Subjects {
			found = append(found, s.Findings...)
		}
	}
	return slices.DeleteFunc(found, func(f Finding) bool { return f.Severity != severity })
}
