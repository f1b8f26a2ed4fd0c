package registryclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// sameSchema reports whether two schemas read and write the same records, as
// far as can be told with no knowledge of their language. When in doubt they differ.
func (home schemaContext) sameSchema(a, b *Schema) bool {
	return a.Type == b.Type && sameText(a.Text, b.Text) && home.sameReferences(a.References, b.References) && sameJSON(a.RuleSet, b.RuleSet)
}

func sameContract(a, b *Schema) bool {
	return sameJSON(a.Metadata, b.Metadata) && sameJSON(a.RuleSet, b.RuleSet)
}

// sameJSON takes nil and empty for the same, as the registry does.
func sameJSON[T any](a, b *T) bool {
	x, _ := json.Marshal(cmp.Or(a, new(T))) // strings and their collections cannot fail
	y, _ := json.Marshal(cmp.Or(b, new(T)))
	return bytes.Equal(x, y)
}

func (home schemaContext) sameReferences(a, b []Reference) bool {
	byName := func(x, y Reference) int { return cmp.Compare(x.Name, y.Name) }
	return slices.EqualFunc(slices.SortedFunc(slices.Values(a), byName), slices.SortedFunc(slices.Values(b), byName), func(x, y Reference) bool {
		return x.Name == y.Name && x.Version == y.Version && home.shorten(x.Subject) == home.shorten(y.Subject)
	})
}

// sameText overlooks white space and key order in JSON, and elsewhere
// indentation, line endings and blank lines.
func sameText(a, b string) bool {
	if a == b {
		return true
	}
	if json.Valid([]byte(a)) && json.Valid([]byte(b)) {
		return reflect.DeepEqual(jsonValue(a), jsonValue(b))
	}
	return slices.Equal(filledLines(a), filledLines(b))
}

func jsonValue(valid string) any {
	var value any
	dec := json.NewDecoder(strings.NewReader(valid))
	dec.UseNumber()
	_ = dec.Decode(&value)
	return value
}

func filledLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
