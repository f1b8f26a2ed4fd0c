package compat

import (
	"cmp"
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// Breaks is the registry's verdict on reading writer's records with reader.
// Every type in the file counts, used or not.
func Breaks(writer, reader protoreflect.FileDescriptor) []format.Break {
	c := checker{writer: writer, reader: reader, broken: map[pair]bool{}}
	if writer.Package() != reader.Package() {
		c.add(format.Break{
			Kind: "PACKAGE_CHANGED", Writer: cmp.Or(string(writer.Package()), "none"), Reader: cmp.Or(string(reader.Package()), "none"),
			Problem: "the package differs", Mend: "keep the package, or use a new subject",
		})
	}
	c.scope(writer, reader)
	return c.breaks
}

type checker struct {
	writer, reader protoreflect.FileDescriptor
	broken         map[pair]bool // for the pairs met so far
	breaks         []format.Break
}

func (c *checker) add(b format.Break) { c.breaks = append(c.breaks, b) }

func (c *checker) scope(w, r schema.Scope) {
	groups := map[message]bool{}
	if m, ok := w.(message); ok {
		for f := range schema.All(m.Fields()) {
			groups[f.Message()] = groups[f.Message()] || schema.IsGroup(f)
		}
	}
	for old := range schema.All(w.Messages()) {
		switch now := r.Messages().ByName(old.Name()); {
		case old.IsMapEntry() || groups[old]:
		case now == nil:
			c.add(format.Break{
				Path: string(old.FullName()), Kind: "MESSAGE_REMOVED",
				Problem: "the message was removed or renamed", Mend: "keep it, even if nothing uses it",
			})
		default:
			c.message(old, now)
		}
	}
}

// message reports whether the pair has a break.
func (c *checker) message(w, r message) bool {
	if broken, met := c.broken[pair{w, r}]; met {
		return broken
	}
	c.broken[pair{w, r}] = false
	before := len(c.breaks)
	for old := range schema.All(w.Fields()) {
		switch now := compared(r, old.Number()); {
		case schema.IsGroup(old):
		case now != nil:
			c.field(old, now)
		case required(old):
			c.add(fieldBreak("REQUIRED_FIELD_REMOVED", old, nil, "a required field was removed", "keep it"))
		}
	}
	for now := range schema.All(r.Fields()) {
		if required(now) && !schema.IsGroup(now) && compared(w, now.Number()) == nil {
			c.add(fieldBreak("REQUIRED_FIELD_ADDED", nil, now, "a required field was added", "make it optional"))
		}
	}
	c.lostMembers(w, r)
	c.joinedMembers(w, r)
	c.scope(w, r)
	c.broken[pair{w, r}] = len(c.breaks) > before
	return len(c.breaks) > before
}

// compared returns the field of a number, unless it is a group, which the registry does not see.
func compared(m message, n protoreflect.FieldNumber) field {
	if f := m.Fields().ByNumber(n); f != nil && !schema.IsGroup(f) {
		return f
	}
	return nil
}

func (c *checker) field(w, r field) {
	switch kind := typeChange(w, r); {
	case kind != "":
		c.add(typeBreak(kind, w, r))
	case w.IsMap():
		c.field(w.MapKey(), r.MapKey())
		c.field(w.MapValue(), r.MapValue())
	case w.Message() != nil:
		local := w.Message().ParentFile() == c.writer && r.Message().ParentFile() == c.reader
		if !local && c.message(w.Message(), r.Message()) {
			c.add(fieldBreak("FIELD_NAMED_TYPE_CHANGED", w, r, "the imported message changed incompatibly", "refer to a compatible version of the import"))
		}
	case family(w.Kind()) == protoreflect.BytesKind || w.ContainingMessage().IsMapEntry():
	case schema.Label(w) != "" && schema.Label(r) != "" && schema.Label(w) != schema.Label(r):
		c.add(fieldBreak("FIELD_NUMERIC_LABEL_CHANGED", w, r, "a numeric field's label changed", newNumber))
	}
}

// lostMembers allows a oneof to go only as a whole: its name and all its numbers.
func (c *checker) lostMembers(w, r message) {
	for o := range schema.All(w.Oneofs()) {
		var lost []field
		for f := range schema.All(o.Fields()) {
			if r.Fields().ByNumber(f.Number()) == nil {
				lost = append(lost, f)
			}
		}
		if o.IsSynthetic() || len(lost) == o.Fields().Len() && r.Oneofs().ByName(o.Name()) == nil {
			continue
		}
		for _, f := range lost {
			c.add(fieldBreak("ONEOF_FIELD_REMOVED", f, nil, fmt.Sprintf("a member of oneof %s was removed", o.Name()), "keep it, marked deprecated"))
		}
	}
}

func (c *checker) joinedMembers(w, r message) {
	for o := range schema.All(r.Oneofs()) {
		plain, oneofs := origins(w, o)
		if plain+oneofs < 2 {
			continue
		}
		b := joinBreak("FIELD_MOVED_TO_EXISTING_ONEOF", o)
		if plain > 1 {
			b.Kind = "MULTIPLE_FIELDS_MOVED_TO_ONEOF"
		}
		c.add(b)
	}
}

// origins counts the writer's plain fields and oneofs that a reader's oneof draws on.
func origins(w message, o protoreflect.OneofDescriptor) (plain, oneofs int) {
	from := map[protoreflect.OneofDescriptor]bool{}
	for f := range schema.All(o.Fields()) {
		switch old := w.Fields().ByNumber(f.Number()); {
		case old == nil:
		case schema.Oneof(old) == nil:
			plain++
		default:
			from[schema.Oneof(old)] = true
		}
	}
	return plain, len(from)
}

func joinBreak(kind string, o protoreflect.OneofDescriptor) format.Break {
	return format.Break{
		Path: string(o.FullName()), Kind: kind,
		Problem: "the oneof joins fields that the writer can set together, and would keep only one", Mend: "give the oneof new field numbers",
	}
}
