package evolution

import (
	"cmp"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/internal/words"
)

const newField = "keep the field as it is, and put the new form in a new field"

// risks finds the changes that keep records readable but may alter what they mean.
func risks(old, next *Schema, diff []format.Change, renames []rename, demand levels.Demand) []Finding {
	var found []Finding
	gone := map[string]bool{}
	for _, r := range renames {
		found, gone[r.Old.Label()] = append(found, r.findings(next.Type, demand)...), true
	}
	for _, d := range diff {
		if d.New != nil && (d.Old == nil || d.Old.BadDefault == nil) {
			found = append(found, Flaws(*d.New)...)
		}
		switch {
		case d.Old != nil && d.New != nil:
			found = append(found, altered(d.Old, d.New)...)
		case d.New == nil:
			if !gone[d.Old.Label()] && !gone[parent(d.Old)] && d.Old.Default != "" && d.Old.Default != "null" {
				found = append(found, warnf(RuleRemoved, d.Old, "keep writing it until no consumer reads it",
					"it is removed, so readers that have it will see the default %s in every new record", d.Old.Default))
			}
			gone[d.Old.Label()] = true
		}
	}
	return append(found, hazards(old, next, found)...)
}

// Flaws finds what is wrong with fields in themselves.
func Flaws(fields ...format.Field) []Finding {
	var found []Finding
	for i, f := range fields {
		if f.BadDefault != nil {
			found = append(found, warnf(RuleDefault, &fields[i], "give it a default of its own type",
				"the default is invalid, so a record that lacks the field cannot be read: %v", f.BadDefault).gravely(true).needing(NoOrder))
		}
	}
	return found
}

func altered(old, next *format.Field) []Finding {
	var found []Finding
	if old.Unit != next.Unit {
		found = append(found, warnf(RuleUnit, next, newField,
			"the unit changes from %s to %s; the registry does not look at units, and a reader that goes by its own would misread every value",
			cmp.Or(old.Unit, "none stated"), cmp.Or(next.Unit, "none stated")).gravely(true).needing(NoOrder))
	}
	exact := old.Kind == format.Integer || old.Kind == format.Decimal
	if money := looksLikeMoney(next); exact && (next.Kind == format.Float || money && next.Kind == format.Mixed) {
		found = append(found, warnf(RuleFloat, next, "keep it an integer; for finer amounts add a field in a smaller unit",
			"it changes from %s to %s, which rounds, and invites values in another unit", old.Type, next.Type).gravely(money))
	}
	if old.Default != "" && old.Default != next.Default {
		found = append(found, warnf(RuleDefault, next, "keep the default",
			"the default changes from %s to %s, so old and new readers will disagree about a record that lacks the field", old.Default, cmp.Or(next.Default, "none")))
	}
	if old.Fallback != "" && old.Fallback != next.Fallback {
		found = append(found, warnf(RuleDefault, next, "keep the enum's default",
			"the enum's default changes from %s to %s, so old and new readers will disagree about a symbol that they lack", old.Fallback, cmp.Or(next.Fallback, "none")))
	}
	if added := without(next.Symbols, old.Symbols); added != "" && old.Symbols != nil {
		found = append(found, warnf(RuleEnum, next, "upgrade every consumer before a producer writes it",
			"new enum symbol %.200s; a reader that lacks it refuses the record or takes it for another", added).needing(ConsumersFirst))
	}
	if dropped := without(old.Symbols, next.Symbols); dropped != "" && next.Symbols != nil {
		found = append(found, warnf(RuleRemoved, next, "keep the symbol for as long as records hold it",
			"the enum symbol %.200s is removed; a new reader refuses an old record that has it, or takes it for another", dropped))
	}
	return found
}

// without lists the symbols that others lacks.
func without(symbols, others []string) string {
	others = slices.Sorted(slices.Values(others))
	return strings.Join(slices.DeleteFunc(slices.Clone(symbols), func(s string) bool {
		_, ok := slices.BinarySearch(others, s)
		return ok
	}), ", ")
}

var moneyWords = words.NewList("cent", "pence", "minor", "price", "amount", "cost", "fee", "tax", "total", "subtotal",
	"balance", "payment", "refund", "revenue", "charge", "discount", "salary", "money", "usd", "eur", "gbp")

// looksLikeMoney reports whether a field's name, or that of a record around it, suggests an amount.
func looksLikeMoney(f *format.Field) bool { return moneyWords.Find("", f.Path) != "" }

// misreads are the hazards after which old records lose their meaning.
var misreads = []string{"LOGICAL_TYPE_MISMATCH", "LOGICAL_TYPE_CHANGED", "INVALID_DEFAULT", "FIELD_NUMBER_CHANGED", "ENUM_CONST_NUMBER_CHANGED"}

// hazards adds what only the format knows, less what has been said of the same field.
func hazards(old, next *Schema, said []Finding) []Finding {
	var found []Finding
	explained := map[string]Severity{}
	for _, f := range said {
		if name := lastName(f.Field); explained[name] != Error {
			explained[name] = f.Severity
		}
	}
	seen := map[string]bool{}
	add := func(breaks []format.Break, lead string, backward bool) {
		for _, b := range breaks {
			f := findingOf(RuleHazard, b, lead).gravely(backward && slices.Contains(misreads, b.Kind)).needing(NoOrder)
			if before := explained[lastName(b.Path)]; !seen[b.Path] && before != Error && before != f.Severity {
				found = append(found, f)
			}
			seen[b.Path] = seen[b.Path] || backward
		}
	}
	add(next.Hazards(old.Schema), "in reading old records", true)
	add(old.Hazards(next.Schema), "for old readers of new records", false)
	return found
}

// lastName returns the field's own name from a path in any format's notation.
func lastName(path string) string {
	path, _, _ = strings.Cut(path[strings.LastIndexAny(path, "./")+1:], "[")
	return path
}
