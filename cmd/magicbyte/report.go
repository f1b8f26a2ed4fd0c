package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/internal/evolution"
)

// A page is a report being written.
type page struct{ strings.Builder }

// linef adds one line. A schema's or a registry's text cannot start another, or drive the terminal.
func (p *page) linef(depth int, text string, args ...any) {
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(text, args...))
	p.WriteString(strings.Repeat("  ", depth) + line + "\n")
}

func (p *page) print(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

var upgrades = map[contract.Order]string{
	contract.AnyOrder:       "producers and consumers in any order",
	contract.ConsumersFirst: "consumers first",
	contract.ProducersFirst: "producers first, and consumers once the old records are read",
	contract.NoOrder:        "no order is safe",
}

func (p *page) change(depth int, changes []contract.Change, upgrade contract.Order, findings []contract.Finding) {
	for _, c := range changes {
		p.linef(depth, "%s", c.Text)
	}
	if upgrade != "" {
		if len(changes) == 0 && upgrade != contract.NoOrder {
			p.linef(depth, "no field is added, removed or retyped")
		}
		p.linef(depth, "upgrade: %s", upgrades[upgrade])
	}
	for _, f := range findings {
		p.linef(depth, "%s [%s] %s", f.Severity, f.Rule, strings.TrimPrefix(f.Field+": "+f.Problem, ": "))
		if f.Mend != "" {
			p.linef(depth+1, "mend: %s", f.Mend)
		}
	}
}

// printReport prints a check's report and, for apply, its steps.
func printReport(w io.Writer, r *contract.Report, applying, dry bool) error {
	var p page
	for _, review := range r.Contracts {
		p.linef(0, "%s: topic %s", review.File, strings.TrimSuffix(review.Topic+", owner "+review.Owner, ", owner "))
		for _, s := range review.Subjects {
			p.linef(1, "%s: %s %s", s.Name, s.Schema, position(s))
			p.change(2, s.Changes, s.Upgrade, s.Findings)
		}
	}
	counts := counted(len(r.Findings(contract.Error)), "error") + ", " + counted(len(r.Findings(contract.Warning)), "warning")
	switch {
	case !r.OK && applying:
		p.linef(0, "check failed: %s; nothing was changed", counts)
	case !r.OK:
		p.linef(0, "check failed: %s", counts)
	case len(r.Steps) == 0:
		p.linef(0, "check passed: %s; the registry is up to date", counts)
	default:
		p.linef(0, "check passed: %s", counts)
	}
	if applying {
		for _, s := range r.Steps {
			p.step(s, dry)
		}
	}
	return p.print(w)
}

func position(s contract.Subject) string {
	switch {
	case s.Version != 0:
		return fmt.Sprint("is version ", s.Version)
	case s.Latest != 0:
		return fmt.Sprint("is new, after version ", s.Latest)
	}
	return "is new"
}

func (p *page) step(s contract.Step, dry bool) {
	undone := "did not"
	if dry {
		undone = "would"
	}
	switch {
	case s.Level != "" && s.Done:
		p.linef(0, "set %s to %s", s.Subject, s.Level)
	case s.Level != "":
		p.linef(0, "%s set %s to %s", undone, s.Subject, s.Level)
	case s.Done && s.Version == 0:
		p.linef(0, "registered %s in %s: id %d", s.Schema, s.Subject, s.ID)
	case s.Done:
		p.linef(0, "registered %s in %s: version %d, id %d", s.Schema, s.Subject, s.Version, s.ID)
	default:
		p.linef(0, "%s register %s in %s", undone, s.Schema, s.Subject)
	}
}

// printVerdict prints compat's report.
func printVerdict(w io.Writer, v evolution.Verdict) error {
	var p page
	p.change(0, v.Changes, v.Upgrade, v.Findings)
	holds := map[bool]string{true: "compatible", false: "incompatible"}
	p.linef(0, "backward (new reads old): %s", holds[v.Backward])
	p.linef(0, "forward (old reads new): %s", holds[v.Forward])
	if !v.OK && v.Backward && v.Forward {
		p.linef(0, "failed: a registry would accept this change, but values would be misread")
	}
	return p.print(w)
}
