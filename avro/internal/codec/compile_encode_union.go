package codec

import (
	"reflect"
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

func (c *encodeCompiler) union(n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	switch {
	case t == unionType:
		branches, err := c.anyBranches(n)
		return single(opTagged, off, operands{node: n, branches: branches, names: foldedBranches(n)}), err
	case t == objectType && c.Goavro:
		return c.wrapped(n, off)
	case t.Kind() == reflect.Pointer && (n.Nullable() == nil || c.holdsUnion(t.Elem())):
		ops, err := c.pointer(n, t, off)
		if err != nil {
			return nil, err
		}
		return c.nilIsNull(n, t, off, ops), nil
	case n.Nullable() != nil && isNilable(t):
		ops, err := c.compile(n.Nullable(), t, off)
		if err == nil {
			makeNullable(&ops[0], n)
		}
		return ops, err
	}
	var structErr error
	if t.Kind() == reflect.Struct && n.Nullable() == nil {
		ops, err := attempt(c, func() ([]op, error) { return c.unionStruct(n, t, off) })
		if err == nil && !c.isBranch(n, t) {
			return ops, nil
		}
		if t.NumField() > 1 && t.Field(0).IsExported() && isNilable(t.Field(0).Type) {
			structErr = err
		}
	}
	ops, err := c.bare(n, t, off)
	switch {
	case err != nil && structErr != nil:
		return nil, structErr
	case err == nil && isNilable(t):
		ops = c.nilIsNull(n, t, off, ops)
	}
	return ops, err
}

// holdsUnion reports whether a t behind a pointer stands for a whole nullable
// union. A slice or map does not: there the pointer says null, and nil is empty.
func (c *encodeCompiler) holdsUnion(t reflect.Type) bool {
	return t == unionType || t.Kind() == reflect.Pointer || isAny(t) || t == objectType && c.Goavro
}

// isBranch reports whether a struct is one of n's records, which it may be
// even though it would also pass for a struct of pointers.
func (c *encodeCompiler) isBranch(n *schema.Node, t reflect.Type) bool {
	members, err := membersOf(t)
	return err == nil && slices.ContainsFunc(n.Branches, func(b *schema.Node) bool {
		return b.Kind == schema.Record && len(b.Fields) == len(members) &&
			!slices.ContainsFunc(members, func(m member) bool { return b.Index(m.name) < 0 })
	})
}

// nilIsNull writes null for a nil t, if n has a null; otherwise it runs ops.
func (c *encodeCompiler) nilIsNull(n *schema.Node, t reflect.Type, off uintptr, ops []op) []op {
	if n.NullBranch() < 0 {
		return ops
	}
	for i := range ops {
		ops[i].off -= off
	}
	return single(opClear, off, operands{typ: c.describe(t), constant: raw.AppendLong(nil, int64(n.NullBranch())), sub: &program{ops}})
}

func (c *encodeCompiler) anyBranches(n *schema.Node) (branches []branch, err error) {
	branches = make([]branch, len(n.Branches))
	for i, b := range n.Branches {
		if branches[i].ops, err = c.boxed(b, 0); err != nil {
			return nil, err
		}
		branches[i].index = i
	}
	return branches, nil
}

// wrapped takes goavro's spelling of a union, whose branch names may end in a logical type.
func (c *encodeCompiler) wrapped(n *schema.Node, off uintptr) (_ []op, err error) {
	x := operands{node: n, names: map[string]int{}}
	if x.branches, err = c.anyBranches(n); err != nil {
		return nil, err
	}
	for i, b := range n.Branches {
		x.names[b.BranchName()] = i
		if logicalType := b.Prop("logicalType").Text; logicalType != "" && b.Name == "" {
			x.names[b.BranchName()+"."+logicalType] = i
		}
	}
	if ops, err := c.bare(n, objectType, 0); err == nil {
		x.sub = &program{ops}
	}
	return single(opWrapped, off, x), nil
}

func (c *encodeCompiler) unionStruct(n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	members, err := unionMembers(n, t)
	if err != nil {
		return nil, err
	}
	x := operands{node: n}
	for i, m := range members {
		if m == nil {
			continue
		}
		ops, err := c.compile(n.Branches[i], m.typ, m.off)
		if err != nil {
			return nil, err
		}
		x.branches = append(x.branches, branch{program: program{ops}, index: i, off: m.off})
	}
	return single(opPick, off, x), nil
}

// bare writes a t under whichever branch can hold it. Where several might,
// each value is tried against them.
func (c *encodeCompiler) bare(n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	x := operands{node: n}
	var failure error
	for i, b := range n.Branches {
		if b.Kind == schema.Null {
			continue
		}
		ops, err := attempt(c, func() ([]op, error) { return c.compile(b, t, 0) })
		if failure = err; err == nil {
			x.branches = append(x.branches, branch{program: program{ops}, index: i, rank: rank(b, t)})
		}
	}
	switch {
	case len(x.branches) == 0 && n.Nullable() != nil:
		return nil, failure
	case len(x.branches) == 0:
		return nil, misfit("Go type %v fits no branch of %s", t, n)
	case len(x.branches) > 1:
		slices.SortStableFunc(x.branches, func(a, b branch) int { return a.rank - b.rank })
		return single(opUnion, off, x), nil
	}
	only := x.branches[0]
	for i := range only.ops {
		only.ops[i].off += off
	}
	return append(single(opLiteral, off, operands{constant: raw.AppendLong(nil, int64(only.index))}), only.ops...), nil
}

// rank is 0 for a branch's natural type, 1 for one of its sort, and 2 for one
// that merely converts, as an integer does to a double.
func rank(n *schema.Node, t reflect.Type) int {
	var alike bool
	switch n.Kind {
	case schema.Int, schema.Long:
		alike = !isFloat(t)
	case schema.Float, schema.Double:
		alike = isFloat(t)
	case schema.String, schema.Enum:
		alike = t.Kind() == reflect.String
	default:
		alike = t.Kind() != reflect.String
	}
	switch {
	case t == natural(n) || reflect.PointerTo(t) == natural(n):
		return 0
	case alike:
		return 1
	}
	return 2
}
