package jsonschema

import (
	"cmp"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
)

// recognize decides whether n, one of the writer's record types, is the reader's.
// A title is a record's name, but a registry lets it change freely, so where
// titles differ the rest of the two schemas must settle it. If they cannot, the
// consumer halts: it neither dead-letters good data nor delivers another type.
func recognize[T any](v *format.Variant[T], n *schema.Node, writer, reader *schema.Schema) {
	wanted := cmp.Or(reader.Root.Title(), schema.Describe(reader.Root))
	doubt := format.Faultf(format.ErrUnreadable, "", "the record's schema has the title %q, and it is not clear whether that is a version of %q or another type; "+
		"read it with a reader of that title, beside the others under serde.Dispatch", n.Title(), wanted)
	switch kinship(n, writer, reader) {
	case schema.Unrelated:
		v.Decode, v.Err = nil, format.Faultf(format.ErrStranger, "", "the record's schema has the title %q and is not a version of the reader's, %q; read several types with serde.Dispatch", n.Title(), wanted)
	case schema.Unsure:
		v.Decode, v.Err = nil, doubt
	case schema.Alike:
		v.Doubt = doubt
	}
}

func kinship(n *schema.Node, writer, reader *schema.Schema) schema.Kinship {
	siblings, wanted := writer.Types, reader.Types
	whole := reader.Root.Title() != "" && reader.Root.Title() == writer.Root.Title() && (len(siblings) == 1 || len(wanted) == 1)
	named := func(w *schema.Node) bool {
		return w.Title() == n.Title() || w.Title() == "" && w.Admits()&n.Admits() != 0
	}
	if n.Title() == "" || whole || slices.ContainsFunc(wanted, named) {
		return schema.Same
	}
	best := schema.Unrelated
	for _, w := range wanted {
		if w.Title() == "" || slices.ContainsFunc(siblings, func(s *schema.Node) bool { return s.Title() == w.Title() }) {
			continue
		}
		kin := schema.Kin(n, w)
		if kin > schema.Unsure && slices.ContainsFunc(siblings, func(s *schema.Node) bool { return s != n && schema.Kin(s, w) >= kin }) {
			kin = schema.Unsure
		}
		best = max(best, kin)
	}
	return best
}
