package contract

import (
	"fmt"

	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/registryclient"
)

const (
	lowerIt     = "raise the contract's level or, to lower the subject's, pass --allow-weaker"
	applySetsIt = "apply sets it"
)

// settleLevel plans the subject's level, and returns what the schema must then meet.
func (r *reviewer) settleLevel(p *proposal, want registryclient.Level) levels.Demand {
	h := p.history
	has, wants := levels.DemandOf(h.level), levels.DemandOf(want)
	fresh := len(h.versions) == 0
	// BACKWARD on a subject that does not exist yet is the registry's default, and nobody's choice.
	lowers := !wants.Covers(has) && (!fresh || !h.inherited && !h.offline || h.level != registryclient.Backward)
	switch {
	case h.level == "" && !fresh:
		p.note(warnf(ruleLevel, "", "let these credentials read it, or export the snapshot again", "the subject's level cannot be read, so apply will not set it"))
		return wants
	case lowers && !r.AllowWeaker && has.Covers(wants):
		p.note(warnf(ruleLevel, "", lowerIt, "the subject's level is %s, stronger than the contract's %s, and stays so", h.level, want))
		want, wants = h.level, has // as its own, or it would fall with the global one
	case lowers && !r.AllowWeaker:
		p.note(errorf(ruleLevel, "", lowerIt, "the contract's %s would weaken the subject's level, %s", want, h.level))
		return wants
	case want == registryclient.None:
		p.note(warnf(ruleLevel, "", "choose a level", "the contract's level is NONE, so the registry will accept any change"))
	case !fresh || h.level == registryclient.None:
		p.note(h.drift(want, applySetsIt)...)
	}
	// A registry may not say whether a level is inherited, so a new subject always gets its own.
	if h.level != want || h.inherited || fresh {
		r.settings = append(r.settings, Step{Subject: h.subject, Level: want})
		h.lowered = h.lowered || !wants.Covers(has)
		h.level, h.inherited = want, false
	}
	return wants
}

// drift warns of a level that does not keep the contract's promise.
func (s standing) drift(want registryclient.Level, mend string) []Finding {
	level := string(s.level)
	if s.inherited {
		level += ", inherited from the global one"
	}
	mend = fmt.Sprintf("%s to %s", mend, want)
	switch {
	case s.level == "":
	case s.level == registryclient.None && want != registryclient.None:
		return []Finding{warnf(ruleLevel, "", mend, "the subject's level is %s, so the registry accepts any change", level)}
	case !levels.DemandOf(s.level).Covers(levels.DemandOf(want)):
		return []Finding{warnf(ruleLevel, "", mend, "the subject's level is %s, which is weaker than the contract's", level)}
	case s.inherited:
		return []Finding{warnf(ruleLevel, "", mend, "the subject's level is only %s, and would change with it", level)}
	}
	return nil
}
