package contract

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/internal/schemafile"
	"github.com/magicbyte/magicbyte/registryclient"
)

// Options adjust [Check] and [Apply]. The zero value is the safe one.
type Options struct {
	// AllowWeaker lets a contract lower the level of a subject.
	AllowWeaker bool
	// Strict makes every warning an error, but for one that [Apply] is about to mend.
	Strict bool
	// DryRun has [Apply] plan its steps, and carry none out.
	DryRun bool
	_      struct{}
}

// Check reviews contracts against a registry or a snapshot, and changes nothing.
// Each is judged as if those before it had been applied. What is wrong with
// them is in the report; an error means that the review could not be made.
func Check(ctx context.Context, client *registryclient.Client, opts Options, contracts ...*Contract) (*Report, error) {
	return (&reviewer{client: client, Options: opts}).report(ctx, contracts)
}

func (r *reviewer) report(ctx context.Context, contracts []*Contract) (*Report, error) {
	r.histories = map[string]*history{}
	report := &Report{Contracts: []Review{}, Steps: []Step{}}
	for _, c := range contracts {
		review, err := r.review(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.path, err)
		}
		report.Contracts = append(report.Contracts, *review)
	}
	if report.OK = len(report.Findings(Error)) == 0; report.OK {
		report.Steps = append(append(report.Steps, r.settings...), r.registrations...)
	}
	return report, nil
}

// A reviewer plans the steps for some contracts.
type reviewer struct {
	Options
	applying                bool
	client                  *registryclient.Client
	histories               map[string]*history
	settings, registrations []Step
}

func (r *reviewer) review(ctx context.Context, c *Contract) (*Review, error) {
	review := &Review{File: c.path, Topic: c.topic, Owner: c.owner}
	for _, s := range c.sides() {
		sr := sideReview{reviewer: r, contract: c, side: s, review: review, placed: map[string]*version{}}
		if err := sr.run(ctx); err != nil {
			return nil, err
		}
	}
	for _, subject := range review.Subjects {
		for i, f := range subject.Findings {
			if mended := r.applying && strings.HasPrefix(f.Mend, applySetsIt); r.Strict && f.Severity == Warning && !mended {
				subject.Findings[i].Severity = Error
			}
		}
		evolution.Sort(subject.Findings)
	}
	return review, nil
}

func (r *reviewer) history(ctx context.Context, subject string) (h *history, err error) {
	if r.histories[subject] == nil {
		if h, err = readHistory(ctx, r.client, subject); err != nil {
			return nil, err
		}
		r.histories[subject] = h
	}
	return r.histories[subject], nil
}

// A sideReview is the review of a key or a value, with its references.
type sideReview struct {
	*reviewer
	contract *Contract
	side     *side
	review   *Review
	placed   map[string]*version // the references, by name
}

func (sr *sideReview) run(ctx context.Context) error {
	s, c := sr.side, sr.contract
	p, err := sr.propose(ctx, s.subject, s.name(), s.schema)
	if err != nil {
		return err
	}
	p.note(c.promises(s, s.Schema)...)
	demand := sr.settleLevel(p, c.level).With(demandOf(c.upgrade))
	if _, err := p.place(ctx, demand); err != nil {
		return err
	}
	var latest *evolution.Schema
	if p.previous != nil {
		latest = p.previous.schema
	}
	if p.previous != nil && s.isKey {
		p.note(warnf(ruleKey, "", "keep the key's schema as it is, docs included, or partition by the key's fields",
			"a new version changes the id in every key's bytes, so a key moves to another partition and is not compacted with its past"))
	}
	for _, reader := range s.readers {
		p.note(evolution.ReaderFindings(reader.name, reader.Schema, latest, s.Schema, s.message)...)
	}
	p.overrule(s.accept)
	sr.review.Subjects = append(sr.review.Subjects, p.result())
	return nil
}

func demandOf(upgrade Order) levels.Demand {
	return levels.Demand{Backward: upgrade == ConsumersFirst || upgrade == AnyOrder, Forward: upgrade == ProducersFirst || upgrade == AnyOrder}
}

func (r *reviewer) offer(subject, role string, s *schema) *proposal {
	return &proposal{
		reviewer: r, Subject: Subject{Name: subject, Role: role, Schema: s.file.Path},
		next: &version{subject: subject, schema: s.Schema, file: s.file, pending: true},
	}
}

// propose reviews a schema's references, and returns its own review to be filled in.
func (sr *sideReview) propose(ctx context.Context, subject, role string, s *schema) (p *proposal, err error) {
	p = sr.offer(subject, role, s)
	for _, imported := range s.file.Imports {
		if sr.placed[imported.Name] == nil {
			if sr.placed[imported.Name], err = sr.reference(ctx, imported); err != nil {
				return nil, fmt.Errorf("reference %q: %w", imported.Name, err)
			}
		}
		p.next.uses = append(p.next.uses, sr.placed[imported.Name])
	}
	p.history, err = sr.history(ctx, subject)
	return p, err
}

const roleReference = "reference"

// reference reviews an imported file under its subject's own level, which other contracts may share.
func (sr *sideReview) reference(ctx context.Context, imported schemafile.Import) (placed *version, err error) {
	s, err := schemaOf(imported.File)
	if err != nil {
		return nil, err
	}
	var p *proposal
	if ref := sr.side.reference(imported.Name); ref.version != 0 {
		p = sr.offer(ref.subject, roleReference, s)
		placed, err = p.pin(ctx, ref.version)
	} else if p, err = sr.propose(ctx, ref.subject, roleReference, s); err == nil {
		placed, err = p.place(ctx, levels.DemandOf(p.history.level))
	}
	if err != nil {
		return nil, err
	}
	sr.review.Subjects = append(sr.review.Subjects, p.result())
	return placed, nil
}

// pin tests that a file is the version that the contract says it is.
func (p *proposal) pin(ctx context.Context, number int) (*version, error) {
	pinned := &version{subject: p.Name, number: number}
	err := pinned.fetch(ctx, p.client)
	switch {
	case errors.Is(err, registryclient.ErrNotRegistered), errors.Is(err, errUnparsed):
		p.note(errorf(ruleHistory, "", "correct the reference's subject and version", "%v", err))
	case err != nil:
		return nil, err
	case !sameSchema(pinned.schema, p.next.schema):
		p.note(errorf(ruleHistory, "", "copy that version into the file, or correct the reference", "the file differs from version %d, to which the contract pins it", number))
	default:
		p.Version = number
		return pinned, nil
	}
	return p.next, nil
}

// overrule marks the findings that the contract accepts. An entry that outlives
// its change is called out, since it would let the next one through.
func (p *proposal) overrule(accept map[string][]Rule) {
	used := map[named]bool{}
	for i, f := range p.Findings {
		if slices.Contains(accept[f.Field], f.Rule) {
			p.Findings[i].Severity, p.Findings[i].Mend, used[named{f.Field, string(f.Rule)}] = Accepted, "", true
		} else if f.Fails() && slices.Contains(evolution.Acceptable, f.Rule) {
			p.Findings[i].Mend += fmt.Sprintf("; if it is meant, add accept: {%q: %s} to the %s", f.Field, f.Rule, p.Role)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(accept)) {
		for _, rule := range accept[field] {
			if p.change != nil && !used[named{field, string(rule)}] {
				p.note(warnf(ruleAccept, field, "remove the entry", "the contract accepts %s, which this change does not need", rule))
			}
		}
	}
}
