package evolution

import (
	"fmt"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
)

// ReaderFindings says how a deployed reader would fail on the records of next.
// latest is the version that it reads today, or nil. record names the Protobuf
// message that the topic carries.
func ReaderFindings(name string, reader, latest, next *Schema, record string) []Finding {
	var found []Finding
	broken := map[string]bool{}
	add := func(b format.Break, verb string) {
		f := findingOf(RuleReader, b, fmt.Sprintf("the reader %q %s new records", name, verb))
		if !broken[b.Path] {
			f.Mend = fmt.Sprintf("upgrade %s first and update its schema here, or keep what it reads as it is", name)
			found = append(found, f)
		}
		broken[b.Path], broken[lastName(b.Path)] = true, true
	}
	for _, b := range Breaks(next, reader) {
		if b.Kind != "MESSAGE_REMOVED" || b.Path == record { // a reader needs only the messages that it reads
			add(b, "cannot read")
		}
	}
	if reader.Type != next.Type {
		return found
	}
	for _, b := range reader.Hazards(next.Schema) {
		if slices.Contains(misreads, b.Kind) {
			add(b, "may misread")
		}
	}
	if latest == nil {
		return found
	}
	had, has := supplies(latest), supplies(next)
	for i := range reader.Fields {
		if f := &reader.Fields[i]; had(f) && !has(f) {
			if !broken[f.Name] && !broken[parent(f)] {
				add(format.Break{Path: f.Label(), Problem: "the field is no longer written, so it will " + missed(f)}, "would misread")
			}
			broken[f.Label()] = true
		}
	}
	return found
}

// supplies returns a test of whether writer has a field that a reader's would be read from.
func supplies(writer *Schema) func(reader *format.Field) bool {
	type source struct {
		parent, name string
		number       int
	}
	all := map[source]bool{}
	for i := range writer.Fields {
		f := &writer.Fields[i]
		all[source{parent: parent(f), name: f.Name}], all[source{parent: parent(f), number: f.Number}] = true, true
	}
	return func(f *format.Field) bool {
		if f.Number != 0 {
			return all[source{parent: parent(f), number: f.Number}]
		}
		return slices.ContainsFunc(append([]string{f.Name}, f.Aliases...), func(name string) bool { return all[source{parent: parent(f), name: name}] })
	}
}
