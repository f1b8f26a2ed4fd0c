package evolution

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/internal/words"
	"github.com/magicbyte/magicbyte/registryclient"
)

// An evidence is why a removed field and an added one are taken for the same.
type evidence int

const (
	unrelated evidence = iota
	sameType
	samePlace
	likeName
	sameName // moved, or respelled
	linked   // by an alias or a field number, so that readers follow it
)

// A rename pairs a removed field with an added one.
type rename struct {
	format.Change
	evidence evidence
}

// maxPairs bounds the search. A change past it is a rewrite, in which only the first fields are paired.
const maxPairs = 250_000

// findRenames pairs the fields on the best evidence first, and each at most once.
func findRenames(old, next *Schema, diff []format.Change) []rename {
	var added, removed []*candidate
	before, after := candidates(old), candidates(next)
	for _, d := range diff {
		if d.Old == nil {
			added = append(added, after(d.New))
		} else if d.New == nil {
			removed = append(removed, before(d.Old))
		}
	}
	var all []rename
	for _, r := range removed[:min(len(removed), maxPairs/max(len(added), 1))] {
		for _, a := range added {
			if e := weigh(r, a); e != unrelated {
				all = append(all, rename{format.Change{Old: r.Field, New: a.Field}, e})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b rename) int { return cmp.Compare(b.evidence, a.evidence) })
	from, to := map[string]string{}, map[string]bool{}
	all = slices.DeleteFunc(all, func(r rename) bool {
		if from[r.Old.Label()] != "" || to[r.New.Label()] {
			return true
		}
		from[r.Old.Label()], to[r.New.Label()] = r.New.Label(), true
		return false
	})
	// The fields of a renamed record go with it.
	return slices.DeleteFunc(all, func(r rename) bool {
		return r.Old.Name == r.New.Name && from[parent(r.Old)] != "" && from[parent(r.Old)] == parent(r.New)
	})
}

// A candidate is a field with what pairing goes by.
type candidate struct {
	*format.Field
	parent string
	place  int // among its siblings
	words  []string
	folded string
}

func candidates(s *Schema) func(*format.Field) *candidate {
	places, counts := map[*format.Field]int{}, map[string]int{}
	for i := range s.Fields {
		f := &s.Fields[i]
		places[f] = counts[parent(f)]
		counts[parent(f)]++
	}
	return func(f *format.Field) *candidate {
		return &candidate{Field: f, parent: parent(f), place: places[f], words: words.Split(f.Name), folded: words.Fold(f.Name)}
	}
}

func weigh(old, next *candidate) evidence {
	siblings, alike := old.parent == next.parent, old.Kind == next.Kind && old.Repeated == next.Repeated
	switch {
	case old.Owner != next.Owner:
	case siblings && (old.Number != 0 && old.Number == next.Number || old.Number == 0 && slices.Contains(next.Aliases, old.Name)):
		return linked
	case old.folded == next.folded && (siblings || alike):
		return sameName
	case !siblings:
	case (alike || numeric(old.Kind) && numeric(next.Kind)) && related(old, next):
		return likeName
	case alike && old.place == next.place:
		return samePlace
	case alike:
		return sameType
	}
	return unrelated
}

func numeric(k format.Kind) bool {
	return k == format.Integer || k == format.Float || k == format.Decimal || k == format.Time
}

// fillers are words too common to link two names.
var fillers = []string{"id", "is", "has", "at", "of", "to", "by", "name", "code", "type"}

func related(a, b *candidate) bool {
	shared := slices.ContainsFunc(a.words, func(w string) bool { return slices.Contains(b.words, w) && !slices.Contains(fillers, w) })
	return shared || abbreviates(a.folded, b.folded) || abbreviates(b.folded, a.folded) ||
		looksLikeMoney(a.Field) && looksLikeMoney(b.Field) && numeric(a.Kind) || words.Nearest(a.folded, []string{b.folded}) != ""
}

// abbreviates reports whether short is long with letters left out, as qty is quantity.
func abbreviates(short, long string) bool {
	if len(short) < 3 || long == "" || short[0] != long[0] {
		return false
	}
	for _, r := range short {
		var found bool
		if _, long, found = strings.Cut(long, string(r)); !found {
			return false
		}
	}
	return true
}

func (r rename) findings(t registryclient.Type, demand levels.Demand) []Finding {
	old := r.Old.Path
	if r.evidence != linked {
		mend := fmt.Sprintf("keep %s, or write both fields", old)
		if t == registryclient.Avro && !demand.Forward && parent(r.Old) == parent(r.New) {
			mend = fmt.Sprintf("keep %s, or add the alias %q to the new field", old, r.Old.Name)
		}
		how, effect := "likely", "nothing links the two, so neither side reads the other's values"
		if r.evidence == sameType {
			how = "perhaps"
		}
		if r.New.Default != "" {
			effect = fmt.Sprintf("the default hides it, so every old record would read as %s", r.New.Default)
		}
		return []Finding{warnf(RuleRename, r.New, mend, "%s a rename of %s; %s", how, old, effect).gravely(r.evidence > sameType).needing(NoOrder)}
	}
	found := altered(r.Old, r.New)
	if was, is := UnitOf(r.Old.Name), UnitOf(r.New.Name); was != is && was != "" && is != "" {
		found = append(found, warnf(RuleUnit, r.New, newField, "it takes over the values of %s, so %s would be read as %s", old, was, is).gravely(true).needing(NoOrder))
	}
	if t == registryclient.Protobuf {
		return append(found, warnf(RuleRename, r.New, "if it means something else, give it a new number and reserve the old one",
			"a rename of %s, which keeps number %d and so its values; the name in JSON and in generated code changes", old, r.New.Number))
	}
	return append(found, warnf(RuleRename, r.New, fmt.Sprintf("keep %s, or upgrade every consumer first under a BACKWARD level", old),
		"a rename of %s; the alias serves new readers only, and old ones will %s", old, missed(r.Old)).gravely(demand.Forward).needing(ConsumersFirst))
}

// missed says what a reader does about a field that a record lacks.
func missed(f *format.Field) string {
	if f.Default == "" {
		return "not find it"
	}
	return "see the default " + f.Default
}

var unitWords = map[string]string{
	"cents": "cents", "dollars": "dollars", "euros": "euros", "pence": "pence", "pounds": "pounds",
	"nanos": "nanos", "ns": "nanos", "micros": "micros", "us": "micros", "millis": "millis", "ms": "millis",
	"seconds": "seconds", "secs": "seconds", "sec": "seconds", "minutes": "minutes", "hours": "hours", "days": "days",
}

// UnitOf returns the unit that ends a name, if one does.
func UnitOf(name string) string {
	if all := words.Split(name); len(all) > 0 {
		return unitWords[all[len(all)-1]]
	}
	return ""
}
