package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/words"
	"github.com/magicbyte/magicbyte/registryclient"
)

// ErrBroken is wrapped when a schema, a deployment or a record breaks a contract.
var ErrBroken = errors.New("the contract is broken")

// Verify tests the contract's promises against its own schemas, with no
// registry. Its error wraps [ErrBroken], and names each field at fault.
func (c *Contract) Verify() error {
	var found []Finding
	for _, s := range c.sides() {
		found = append(found, c.promises(s, s.Schema)...)
	}
	return c.broken(found)
}

// broken returns the findings that are errors as one, or nil.
func (c *Contract) broken(found []Finding) error {
	var lines []string
	for _, f := range found {
		if f.Fails() {
			lines = append(lines, f.String())
		}
	}
	if lines == nil {
		return nil
	}
	return fmt.Errorf("%s: %w: %s", c.path, ErrBroken, strings.Join(lines, "\n"))
}

func errorf(rule Rule, field, mend, problem string, args ...any) Finding {
	return Finding{Severity: Error, Rule: rule, Field: field, Problem: fmt.Sprintf(problem, args...), Mend: mend}
}

func warnf(rule Rule, field, mend, problem string, args ...any) Finding {
	f := errorf(rule, field, mend, problem, args...)
	f.Severity = Warning
	return f
}

// promises tests a schema that is to serve as one side.
func (c *Contract) promises(s *side, schema *evolution.Schema) []Finding {
	found := c.prohibitedIn(schema)
	if s.isKey {
		return found
	}
	for _, record := range s.records(schema) {
		for _, path := range c.idempotency {
			found = append(found, record.always(ruleIdempotency, path, identifies)...)
		}
		if c.eventTime != "" {
			found = append(found, record.always(ruleEventTime, c.eventTime, dates)...)
		}
	}
	return append(found, c.moneyIn(s.records(schema))...)
}

func (c *Contract) prohibitedIn(schema *evolution.Schema) []Finding {
	var found []Finding
	list, reported := words.NewList(c.prohibited...), map[string]bool{}
	for _, f := range schema.Fields {
		if c.exempts(f.Label()) {
			continue
		}
		holder := strings.TrimSuffix(strings.TrimSuffix(f.Path, f.Name), ".")
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if term := list.Find(holder, name); term != "" && !reported[f.Label()] {
				reported[f.Label()] = true
				found = append(found, errorf(ruleProhibited, f.Label(),
					fmt.Sprintf("remove the field or, if it holds no such data, add %s to exempt", f.Label()),
					"the name %q matches the prohibited %q", name, term))
			}
		}
	}
	return found
}

// exempts reports whether an exemption names the field, alone or after the records around it.
func (c *Contract) exempts(label string) bool {
	return slices.ContainsFunc(c.exempt, func(name string) bool { return label == name || strings.HasSuffix(label, "."+name) })
}

// A record is one of the types that a topic carries.
type record struct {
	owner    string
	fields   []format.Field
	language registryclient.Type
}

// records returns the branches of a top-level union, or the side's Protobuf message.
func (s *side) records(schema *evolution.Schema) []record {
	owners := ownersOf(schema)
	if schema.Type == registryclient.Protobuf {
		owners = []string{s.message}
	}
	records := make([]record, len(owners))
	for i, owner := range owners {
		fields := slices.DeleteFunc(slices.Clone(schema.Fields), func(f format.Field) bool { return f.Owner != owner })
		records[i] = record{owner, fields, schema.Type}
	}
	return records
}

func (r record) at(path string) []format.Field {
	return slices.DeleteFunc(slices.Clone(r.fields), func(f format.Field) bool { return f.Path != path })
}

func (r record) lacks(rule Rule, path string) Finding {
	var paths []string
	for _, f := range r.fields {
		paths = append(paths, f.Path)
	}
	mend := "keep the field, or correct the contract"
	if nearest := words.Nearest(path, paths); nearest != "" {
		mend = fmt.Sprintf("did you mean %s? If not, %s", nearest, mend)
	}
	missing := format.Field{Owner: r.owner, Path: path}
	return errorf(rule, missing.Label(), mend, "the contract promises this field, and the schema has none")
}

// A need is the kinds that may serve a promise.
type need struct {
	kinds []format.Kind
	text  string
}

var (
	identifies = need{[]format.Kind{format.Text, format.Integer, format.Bytes, format.Enum, format.Time}, "a string, an integer, bytes, an enum or a time"}
	dates      = need{[]format.Kind{format.Time, format.Integer}, "a timestamp or an integer"}
)

// always tests that every record has exactly one value at path. Protobuf cannot
// say so of a field, so there only the producer's check can.
func (r record) always(rule Rule, path string, n need) []Finding {
	if len(r.at(path)) == 0 {
		return []Finding{r.lacks(rule, path)}
	}
	for _, f := range r.fields {
		switch {
		case f.Path != path && !strings.HasPrefix(path, f.Path+"."):
		case f.Repeated:
			return []Finding{errorf(rule, f.Label(), "name a field that holds one value", "a list or a map, but %s must be one value in every record", path)}
		case f.Optional && r.language != registryclient.Protobuf:
			return []Finding{errorf(rule, f.Label(), "make it required", "it may be null or absent, but %s must be in every record", path)}
		case f.Path == path && !slices.Contains(n.kinds, f.Kind):
			return []Finding{errorf(rule, f.Label(), "make it "+n.text, "its type is %s, which cannot serve", f.Type)}
		}
	}
	return nil
}

var minorUnits = words.NewList("cent", "pence", "minor_unit")

// moneyIn tests the money fields, each of which at least one of the records must have.
func (c *Contract) moneyIn(records []record) []Finding {
	var found []Finding
	declared := map[string]bool{}
	for _, m := range c.money {
		var fields []format.Field
		for _, r := range records {
			fields = append(fields, r.at(m.name)...)
		}
		if declared[m.name] = true; fields == nil {
			found = append(found, records[0].lacks(ruleMoney, m.name))
		}
		for _, f := range fields {
			if f.Kind != format.Integer {
				found = append(found, errorf(ruleMoney, f.Label(), "make it an integer", "money is a whole number of %s, but its type is %s", m.value, f.Type))
			} else if unit, stated := evolution.UnitOf(f.Name), evolution.UnitOf(m.value); unit != stated && unit != "" && stated != "" {
				found = append(found, errorf(ruleMoney, f.Label(), "put another unit in a new field", "its name says %s, but the contract says %s", unit, m.value))
			}
		}
	}
	for _, r := range records {
		for _, f := range r.fields {
			if f.Kind == format.Float && !declared[f.Path] && minorUnits.Find("", f.Name) != "" {
				found = append(found, warnf(evolution.RuleFloat, f.Label(), "make it an integer, and list it under money", "it looks like money, but its type is %s", f.Type))
			}
		}
	}
	return found
}
