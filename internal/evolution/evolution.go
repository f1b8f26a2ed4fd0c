// Package evolution compares two versions of a schema as a reviewer would: what
// changed, what the registry would refuse, and what it would accept but should not.
package evolution

import (
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/internal/schemafile"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A Schema is one version, with its fields listed.
type Schema struct {
	format.Schema
	Type   registryclient.Type
	Fields []format.Field
}

// NewSchema lists a parsed schema's fields.
func NewSchema(t registryclient.Type, s format.Schema) (*Schema, error) {
	fields, err := s.Fields()
	if err != nil {
		return nil, err
	}
	return &Schema{Schema: s, Type: t, Fields: fields}, nil
}

// FromFile is [NewSchema] for a file.
func FromFile(f *schemafile.File) (*Schema, error) {
	s, err := NewSchema(f.Source.Type, f.Schema)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return s, nil
}

// Breaks is the registry's verdict on reading writer's records with reader.
func Breaks(writer, reader *Schema) []format.Break {
	if writer.Type != reader.Type {
		return []format.Break{{
			Kind: "SCHEMA_TYPE_CHANGED", Problem: "the formats differ", Writer: string(writer.Type), Reader: string(reader.Type),
			Mend: "keep the format, or use a new topic",
		}}
	}
	return reader.Breaks(writer.Schema)
}

// An Order says who must upgrade first.
type Order string

// The orders.
const (
	AnyOrder       Order = "any"
	ConsumersFirst Order = "consumers-first"
	ProducersFirst Order = "producers-first"
	NoOrder        Order = "none" // no order is safe
)

// A Comparison is a change from an old schema to a new one.
type Comparison struct {
	Changes  []Change
	Backward []format.Break // why the new schema cannot read old records
	Forward  []format.Break // why the old schema cannot read new records
	Risks    []Finding      // what a registry does not look at

	diff []format.Change
}

// Compare compares two schemas. demand is what must hold between them, which
// decides how grave some risks are.
func Compare(old, next *Schema, demand levels.Demand) *Comparison {
	c := &Comparison{Backward: Breaks(old, next), Forward: Breaks(next, old)}
	if old.Type != next.Type {
		return c
	}
	c.diff = format.Diff(old.Fields, next.Fields)
	renames := findRenames(old, next, c.diff)
	c.Changes, c.Risks = describe(c.diff), risks(old, next, c.diff, renames, demand)
	// A rename's own finding has the mend. The usual one, a default, would only hide it.
	for _, r := range renames {
		for _, breaks := range [][]format.Break{c.Backward, c.Forward} {
			for i, b := range breaks {
				if name := lastName(b.Path); b.Kind == missingField && r.evidence > sameType && (name == r.Old.Name || name == r.New.Name) {
					breaks[i].Mend = ""
				}
			}
		}
	}
	return c
}

// missingField is the kind of break for an Avro field that the writer lacks.
const missingField = "READER_FIELD_MISSING_DEFAULT_VALUE"

// Order says who must upgrade first, given the findings as review has left them.
func (c *Comparison) Order(findings []Finding) Order {
	backward, forward := len(c.Backward) == 0, len(c.Forward) == 0
	for _, f := range findings {
		backward = backward && (f.order != NoOrder || !f.Fails())
		forward = forward && f.order != ConsumersFirst && (f.order != NoOrder || !f.Fails())
	}
	switch {
	case backward && forward:
		return AnyOrder
	case backward:
		return ConsumersFirst
	case forward:
		return ProducersFirst
	}
	return NoOrder
}

// Adds reports whether the new schema has a field of this label that the old one lacks.
func (c *Comparison) Adds(label string) bool {
	return slices.ContainsFunc(c.diff, func(d format.Change) bool { return d.Old == nil && d.New.Label() == label })
}

// A Change is one field that was added, removed or altered.
type Change struct {
	Field string `json:"field"`
	Kind  string `json:"kind"` // "added", "removed" or "changed"
	Text  string `json:"text"`
}

// describe leaves out the fields inside a record that came or went as a whole.
func describe(diff []format.Change) []Change {
	var changes []Change
	whole := map[string]string{}
	for _, d := range diff {
		f, kind := d.New, "changed"
		if d.Old == nil {
			kind = "added"
		} else if d.New == nil {
			f, kind = d.Old, "removed"
		}
		if whole[f.Label()] = kind; kind == "changed" || whole[parent(f)] != kind {
			changes = append(changes, Change{Field: f.Label(), Kind: kind, Text: d.String()})
		}
	}
	return changes
}

// parent returns the label of what holds f.
func parent(f *format.Field) string {
	return strings.TrimSuffix(strings.TrimSuffix(f.Label(), f.Name), ".")
}

// A Verdict is a comparison with no level to go by, so both directions must hold.
type Verdict struct {
	OK       bool      `json:"ok"`
	Backward bool      `json:"backward"`
	Forward  bool      `json:"forward"`
	Upgrade  Order     `json:"upgrade"`
	Changes  []Change  `json:"changes,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// Judge compares two schemas. A break in a direction that demand lacks is a warning.
func Judge(old, next *Schema, demand levels.Demand) Verdict {
	c := Compare(old, next, demand)
	v := Verdict{Backward: len(c.Backward) == 0, Forward: len(c.Forward) == 0, Upgrade: c.Order(c.Risks), Changes: c.Changes, Findings: c.Risks}
	for _, b := range c.Backward {
		v.Findings = append(v.Findings, BackwardFinding(b, "the old schema").gravely(demand.Backward))
	}
	for _, b := range c.Forward {
		v.Findings = append(v.Findings, ForwardFinding(b, "the old schema").gravely(demand.Forward))
	}
	Sort(v.Findings)
	v.OK = !slices.ContainsFunc(v.Findings, Finding.Fails)
	return v
}

// BackwardFinding words a break in reading the records of old, such as "version 2".
func BackwardFinding(b format.Break, old string) Finding {
	return findingOf(RuleBackward, b, fmt.Sprintf("the new schema cannot read records of %s", old))
}

// ForwardFinding words a break in old's reading of new records.
func ForwardFinding(b format.Break, old string) Finding {
	return findingOf(RuleForward, turned(b), fmt.Sprintf("readers on %s cannot read new records", old))
}

// turned rewords a break for the case where the writer is what changed, and the
// reader, being deployed, cannot be mended.
func turned(b format.Break) format.Break {
	switch b.Kind {
	case "MESSAGE_REMOVED":
		b.Problem = "the old schema lacks this message, and a registry counts every message in the file"
	case "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL":
		b.Problem = "the reader is closed here, and does not declare it"
	case "REQUIRED_FIELD_ADDED", "REQUIRED_FIELD_REMOVED":
		b.Problem = "only one side has this required field"
	}
	switch {
	case b.Mend == "", b.Kind == "SCHEMA_TYPE_CHANGED":
	case b.Kind == missingField:
		b.Mend = "keep the field for as long as a reader needs it"
	case b.Kind == "MISSING_UNION_BRANCH" && !strings.Contains(b.Path, "."): // at the root, where there are no fields
		b.Mend = "a topic that gains record types needs the level BACKWARD_TRANSITIVE; upgrade every consumer first"
	case b.Kind == "TYPE_MISMATCH", b.Kind == "MISSING_UNION_BRANCH":
		b.Mend = "keep the type, and put the new one in a new field with a default"
	default:
		b.Mend = "undo this change or, if only this direction breaks, upgrade every consumer first under a BACKWARD level"
	}
	return b
}
