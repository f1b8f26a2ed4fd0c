package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A proposal is a schema file that is offered to a subject.
type proposal struct {
	*reviewer
	Subject
	history  *history
	next     *version
	previous *version              // the latest, if next is to follow it
	change   *evolution.Comparison // from previous
}

func (p *proposal) result() Subject {
	if p.change != nil {
		p.Changes, p.Upgrade = p.change.Changes, p.change.Order(p.Findings)
	}
	return p.Subject
}

func (p *proposal) note(found ...Finding) { p.Findings = append(p.Findings, found...) }

// place judges the file against the subject's history, and returns the version
// that holds it. If none does, it plans one.
func (p *proposal) place(ctx context.Context, demand levels.Demand) (*version, error) {
	h := p.history
	held, err := h.find(ctx, p.client, p.next)
	if err != nil {
		return nil, err
	}
	if p.next.number = 1; h.latest() != nil {
		p.Latest, p.next.number = h.latest().number, h.latest().number+1
	}
	if held != nil {
		return held, p.review(ctx, held, demand)
	}
	if p.previous = h.latest(); p.previous == nil && h.offline {
		p.note(warnf(ruleHistory, "", "if the subject exists, export the snapshot again", "the snapshot lacks this subject, so the schema is compared with nothing"))
	} else if p.previous != nil && p.previous.pending {
		p.note(warnf(ruleHistory, "", "give each subject one contract", "%s goes to this subject too, and is taken as version %d", p.previous.file.Path, p.Latest))
	}
	if err := p.compare(ctx, demand); err != nil {
		return nil, err
	}
	h.versions = append(h.versions, p.next)
	p.registrations = append(p.registrations, Step{Subject: p.Name, Schema: p.Schema, pending: p.next})
	return p.next, nil
}

// review judges a schema that the subject already holds. A level that was weaker
// then may have let in a version that breaks today's promise.
func (p *proposal) review(ctx context.Context, held *version, demand levels.Demand) error {
	if !held.pending {
		p.Version = held.number
	}
	if p.Role == roleReference {
		return nil
	}
	if held != p.history.latest() {
		p.note(warnf(ruleHistory, "", "name the latest schema in the contract", "the schema is version %d, but the latest is %d", held.number, p.Latest))
	}
	rivals, err := p.rivals(ctx, demand)
	var all breakList
	for _, rival := range rivals {
		if rival.number < held.number {
			all.add(rival, demand, evolution.Breaks(rival.schema, p.next.schema), evolution.Breaks(p.next.schema, rival.schema))
		}
	}
	p.note(all.findings()...)
	return err
}

// rivals fetches the versions that demand holds a schema against, newest first.
func (p *proposal) rivals(ctx context.Context, demand levels.Demand) ([]*version, error) {
	var rivals []*version
	for _, v := range slices.Backward(levels.Rivals(demand, p.history.versions)) {
		switch err := v.fetch(ctx, p.client); {
		case errors.Is(err, errUnparsed):
			p.note(errorf(ruleHistory, "", "mend or delete that version", "version %d: %v", v.number, err))
		case err != nil:
			return nil, err
		default:
			rivals = append(rivals, v)
		}
	}
	return rivals, nil
}

// compare judges a new version.
func (p *proposal) compare(ctx context.Context, demand levels.Demand) error {
	rivals, err := p.rivals(ctx, demand)
	if err != nil {
		return err
	}
	var all breakList
	var risks []Finding
	if len(rivals) == 0 {
		risks = evolution.Flaws(p.next.schema.Fields...)
	}
	for _, rival := range rivals {
		c := evolution.Compare(rival.schema, p.next.schema, demand)
		if all.add(rival, demand, c.Backward, c.Forward); p.change == nil {
			p.change, risks = c, c.Risks
		}
		// An added field may revive, in another sense, one that an older version dropped.
		for _, risk := range c.Risks {
			said := func(f Finding) bool { return f.Field == risk.Field && f.Fails() }
			if c != p.change && risk.Fails() && p.change.Adds(risk.Field) && !slices.ContainsFunc(risks, said) {
				risk.Problem = fmt.Sprintf("against version %d: %s", rival.number, risk.Problem)
				risks = append(risks, risk)
			}
		}
	}
	if p.Role != roleReference { // a reference's fields are judged in the schemas that use it
		p.note(risks...)
	}
	if p.note(all.findings()...); len(all.order) == 0 {
		p.consult(ctx)
	}
	return nil
}

// consult asks the registry too, as its rules may differ from ours and apply
// should not stop half way. Not every registry answers, and ours then stand.
func (p *proposal) consult(ctx context.Context) {
	request, ok := p.next.request()
	if h := p.history; !ok || h.offline || h.latest() != nil && (h.lowered || h.latest().pending) {
		return
	}
	if err := p.client.CheckCompatible(ctx, p.Name, request); errors.Is(err, registryclient.ErrIncompatible) || invalid(err) {
		p.note(errorf(ruleRegistry, "", "", "the registry would refuse it: %v", err))
	}
}

// A breakList holds each break once, with all the versions that it concerns.
type breakList struct {
	order    []directed
	versions map[directed][]string
}

type directed struct {
	format.Break
	forward bool
}

// add takes the versions newest first.
func (l *breakList) add(old *version, demand levels.Demand, backward, forward []format.Break) {
	if l.versions == nil {
		l.versions = map[directed][]string{}
	}
	for i, b := range slices.Concat(backward, forward) {
		d := directed{b, i >= len(backward)}
		if d.forward && !demand.Forward || !d.forward && !demand.Backward {
			continue
		}
		if l.versions[d] == nil {
			l.order = append(l.order, d)
		}
		l.versions[d] = slices.Insert(l.versions[d], 0, strconv.Itoa(old.number))
	}
}

func (l *breakList) findings() []Finding {
	var found []Finding
	for _, d := range l.order {
		numbers := slices.Compact(l.versions[d])
		old := "version " + numbers[0]
		if len(numbers) > 1 {
			old = "versions " + strings.Join(numbers, ", ")
		}
		if d.forward {
			found = append(found, evolution.ForwardFinding(d.Break, old))
		} else {
			found = append(found, evolution.BackwardFinding(d.Break, old))
		}
	}
	return found
}
