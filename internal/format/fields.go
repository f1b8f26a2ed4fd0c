package format

import (
	"fmt"
	"slices"
)

// MaxFields bounds [Schema.Fields], since a few reused types can spell out
// exponentially many paths.
const MaxFields = 100_000

// ErrTooManyFields is the error for a schema past [MaxFields].
var ErrTooManyFields = fmt.Errorf("the schema has more than %d field paths", MaxFields)

// A Kind is what a field holds, inside any list, map or nullable wrapper.
type Kind int

// The kinds. Mixed is for unions of several, and for fields of no stated type.
const (
	Mixed Kind = iota
	Boolean
	Integer
	Float
	Decimal
	Time
	Text
	Bytes
	Enum
	Record
)

// A Field describes one field of a schema in terms that all languages share.
type Field struct {
	// Path is the dotted field names from the root, such as "after.id". Lists,
	// maps and nullable wrappers add nothing to it. Where a schema offers
	// several record types in one place, their fields may share a path.
	Path string
	// Owner names the top-level type that holds the field, where a schema has
	// several: a Protobuf message, a branch of a top-level union. Otherwise empty.
	Owner    string
	Name     string
	Aliases  []string // other names it answers to; Protobuf's JSON name
	Number   int      // Protobuf only
	Type     string   // for people, such as "null or string"; names a record but not its fields
	Kind     Kind
	Unit     string // such as "timestamp-millis" or "decimal scale 2"
	Optional bool   // may be null or absent
	Repeated bool   // is a list or a map
	Default  string // as JSON; empty if none
	Symbols  []string
	Fallback string // what an Avro enum reads an unknown symbol as
	// BadDefault is why Default is no value of the field's type, if so. Avro only.
	BadDefault error
}

// Label is the field's path, after its owner if it has one.
func (f *Field) Label() string {
	if f.Owner == "" {
		return f.Path
	}
	return f.Owner + "." + f.Path
}

// A Change is a field that was added (Old is nil), removed (New is nil) or altered.
type Change struct{ Old, New *Field }

// Diff pairs two versions' fields by label, and returns those that differ:
// the added and altered ones in the new order, then the removed ones.
func Diff(before, after []Field) []Change {
	unpaired := map[string][]*Field{}
	for i := range before {
		f := &before[i]
		unpaired[f.Label()] = append(unpaired[f.Label()], f)
	}
	var changes []Change
	for i := range after {
		c := Change{New: &after[i]}
		if same := unpaired[c.New.Label()]; len(same) > 0 {
			c.Old, unpaired[c.New.Label()] = same[0], same[1:]
		}
		if c.Old == nil || c.Old.describe() != c.New.describe() || !slices.Equal(c.Old.Symbols, c.New.Symbols) {
			changes = append(changes, c)
		}
	}
	for i := range before {
		if f := &before[i]; slices.Contains(unpaired[f.Label()], f) {
			changes = append(changes, Change{Old: f})
		}
	}
	return changes
}

func (c Change) String() string {
	switch {
	case c.Old == nil:
		return fmt.Sprintf("adds %s (%s)", c.New.Label(), c.New.describe())
	case c.New == nil:
		return fmt.Sprintf("removes %s (%s)", c.Old.Label(), c.Old.describe())
	case c.Old.describe() == c.New.describe():
		return fmt.Sprintf("changes the symbols of %s from %v to %v", c.New.Label(), c.Old.Symbols, c.New.Symbols)
	}
	return fmt.Sprintf("changes %s from (%s) to (%s)", c.New.Label(), c.Old.describe(), c.New.describe())
}

func (f *Field) describe() string {
	text := f.Type
	if f.Number != 0 {
		text += fmt.Sprint(", number ", f.Number)
	}
	if f.Optional {
		text += ", optional"
	}
	if f.Fallback != "" {
		text += ", unknown symbols as " + f.Fallback
	}
	if f.Default != "" {
		text += ", default " + f.Default
	}
	return text
}
