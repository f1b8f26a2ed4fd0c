package avrojson

import (
	"bytes"
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// readsAs reports whether doc, a bare value that has no lookalike, is read back as branch i of union.
func readsAs(union *schema.Node, i int, doc []byte) bool {
	switch union.Branches[i].Kind {
	case schema.Array, schema.Boolean: // no other branch takes one
		return true
	case schema.Record, schema.Map: // unless its first key seems to name the branch
		key, _, _ := bytes.Cut(doc[min(2, len(doc)):], []byte(`":`))
		return union.Index(string(key)) < 0
	}
	v, err := jsontree.Parse(string(doc))
	p := parser{dialect: Plain, work: baseWork}
	if err != nil || p.bare(union, v) != nil {
		return false
	}
	index, _ := raw.Varint(p.out, 0)
	return index == int64(i)
}

// hasLookalike reports whether another branch of union could take the object
// that a record or map is printed as. It goes by names alone, since trying the
// value would repeat the work at each level of nesting.
func hasLookalike(union, branch *schema.Node) bool {
	isObject := func(n *schema.Node) bool { return n.Kind == schema.Record || n.Kind == schema.Map }
	return isObject(branch) && slices.ContainsFunc(union.Branches, func(other *schema.Node) bool {
		if other == branch || !isObject(other) {
			return other.Logical == schema.Duration // which is printed as an object too
		}
		return other.Kind == schema.Map || branch.Kind == schema.Map ||
			!slices.ContainsFunc(branch.Fields, func(f schema.Field) bool { return other.Index(f.Name) < 0 }) &&
				!slices.ContainsFunc(other.Fields, func(f schema.Field) bool { return f.Default == nil && branch.Index(f.Name) < 0 })
	})
}
