package codec

import (
	"reflect"

	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// fromUnion reads the writer's branch index, and then that branch.
func (c *decodeCompiler) fromUnion(s *plan.Step, t reflect.Type, off uintptr, zeroIsNull bool) (_ []op, err error) {
	branches := make([]branch, len(s.Branches))
	for i, b := range s.Branches {
		switch {
		case b.Refuses():
			branches[i].ops = single(opFail, 0, operands{err: b.Refusal(true)})
		case b.Op == plan.IntoUnion:
			branches[i].ops, err = c.intoUnion(b, t, 0, zeroIsNull)
		default:
			branches[i].ops, err = c.compile(b, t, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	if s.Writer.Nullable() != nil {
		null := s.Writer.NullBranch()
		ifNull, ifSome := branches[null].ops, branches[1-null].ops
		if len(ifNull) == 1 && ifNull[0].code == opClear && ifNull[0].mode == 0 && len(ifSome) == 1 && ifSome[0].off == 0 && ifSome[0].path == "" &&
			ifSome[0].mode&^(pointed|boxed) == 0 && (ifSome[0].mode != pointed || t.Kind() == reflect.Pointer) {
			o := ifSome[0] // the common case needs no op of its own
			o.mode, o.off, o.null, o.slot = o.mode|nullable, off, byte(2*null), ifNull[0].typ
			return []op{o}, nil
		}
	}
	return single(opUnion, off, operands{branches: branches}), nil
}

// intoUnion stores one branch of the reader's union.
func (c *decodeCompiler) intoUnion(s *plan.Step, t reflect.Type, off uintptr, zeroIsNull bool) ([]op, error) {
	union, chosen := s.Reader, s.Reader.Branches[s.Branch]
	isNull := chosen.Kind == schema.Null
	switch {
	case isNull && (isNilable(t) || len(union.Branches) == 1 && t.Size() == 0):
		return c.null(union, t, off, true)
	case t == unionType, isAny(t) && union.Nullable() == nil:
		return c.tagged(s, t, off)
	case union.Nullable() == nil && (len(union.Branches) > 1 || isUnionStruct(union, t)):
		return c.unionStruct(s, t, off)
	case !isNull:
		return c.compile(s.Elem, t, off)
	case c.project && !zeroIsNull:
		return single(opFail, off, operands{err: format.Faultf(format.ErrStranger, "", "the value is null, which Go type %v cannot hold; make it a pointer", t)}), nil
	}
	return c.null(union, t, off, zeroIsNull)
}

// isUnionStruct tells a struct of pointers from the one branch of a union itself.
func isUnionStruct(union *schema.Node, t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	members, err := unionMembers(union, t)
	return err == nil && members[0] != nil && branchOf(union, foldedBranches(union), members[0].name) == 0
}

func (c *decodeCompiler) tagged(s *plan.Step, t reflect.Type, off uintptr) ([]op, error) {
	sub, err := c.program(s.Elem, anyType)
	ops := single(opTagged, off, operands{text: s.Elem.Reader.BranchName(), sub: sub, word: typeWord(unionType)})
	if t != unionType {
		ops = c.indirect(ops[0], boxed, unionType, off)
	}
	return ops, err
}

// unionStruct clears a struct of pointers, and sets the branch's.
func (c *decodeCompiler) unionStruct(s *plan.Step, t reflect.Type, off uintptr) ([]op, error) {
	if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct {
		ops, err := c.intoUnion(s, t.Elem(), 0, false)
		if err != nil {
			return nil, err
		}
		return c.indirect(nest(ops), pointed, t.Elem(), off), nil
	}
	key := typedNode{s.Reader, t}
	members := c.members[key]
	if members == nil {
		var err error
		if members, err = unionMembers(s.Reader, t); err != nil {
			return nil, err
		}
		c.members[key] = members
	}
	table := single(opClear, off, operands{typ: c.describe(t)})
	if m := members[s.Branch]; s.Elem.Reader.Kind != schema.Null {
		ops, err := c.inField(m.goName, func() ([]op, error) { return c.compile(s.Elem, m.typ, off+m.off) })
		return append(table, ops...), err
	}
	return table, nil
}
