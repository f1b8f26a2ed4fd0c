package codec

import (
	"math"
	"unsafe"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
)

func (e *encoder) branch(br *branch, b []byte, p unsafe.Pointer) ([]byte, bool) {
	return e.one(&br.program, raw.AppendLong(b, int64(br.index)), p)
}

func (e *encoder) tagged(o *operands, b []byte, u *Union) ([]byte, bool) {
	i := branchOf(o.node, o.names, u.Branch)
	if i < 0 && u.Branch == "" && u.Value == nil {
		i = o.node.NullBranch()
	}
	if i < 0 {
		return e.invalidf(b, "%s has no branch %.100q", o.node, u.Branch)
	}
	return e.branch(&o.branches[i], b, unsafe.Pointer(&u.Value))
}

// pick writes the one member of a struct of pointers that is set.
func (e *encoder) pick(o *operands, b []byte, p unsafe.Pointer) ([]byte, bool) {
	var set *branch
	for i := range o.branches {
		if br := &o.branches[i]; *(*unsafe.Pointer)(unsafe.Add(p, br.off)) != nil {
			if set != nil {
				return e.invalidf(b, "two branches of %s are set; set one", o.node)
			}
			set = br
		}
	}
	if set != nil {
		return e.branch(set, b, p)
	}
	if null := o.node.NullBranch(); null >= 0 {
		return raw.AppendLong(b, int64(null)), true
	}
	return e.invalidf(b, "no branch of %s is set; set one", o.node)
}

// giveUp is a count of tries that stops all further ones.
const giveUp = math.MaxInt32

// bare writes a value under the one branch that it fits, of the best rank where any does.
func (e *encoder) bare(o *operands, b []byte, p unsafe.Pointer) ([]byte, bool) {
	var fitted *branch
	var first *raw.Failure
	for i := range o.branches {
		br := &o.branches[i]
		if fitted != nil && br.rank > fitted.rank {
			break
		}
		// Unions within unions double the tries at each level.
		if e.tries++; e.tries/64 > 1024+len(b) {
			e.tries = giveUp - 1
			return e.invalidf(b, "too many unions must be told apart by trial; name their branches with avro.Union")
		}
		out, ok := e.branch(br, b, p)
		switch {
		case !ok && e.tries >= giveUp-1:
			return b, false
		case !ok && first == nil:
			first = e.failure
		case ok && fitted != nil:
			return e.invalidf(b, "the value fits both %s and %s; say which with avro.Union", o.node.Branches[fitted.index], o.node.Branches[br.index])
		case ok:
			b, fitted = out, br
		}
	}
	if fitted == nil {
		return e.invalidf(b, "the value fits no branch of %s; as %s: %v", o.node, o.node.Branches[o.branches[0].index], first.Brief())
	}
	return b, true
}

func (e *encoder) wrapped(o *operands, b []byte, p unsafe.Pointer) ([]byte, bool) {
	if m := *(*map[string]any)(p); len(m) == 1 {
		for name, value := range m {
			if i, ok := o.names[name]; ok {
				return e.branch(&o.branches[i], b, onStack(unsafe.Pointer(&value)))
			}
		}
	}
	if o.sub == nil {
		return e.invalidf(b, "a value of %s is a map of one branch's name to the value, as goavro.Union makes", o.node)
	}
	return e.one(o.sub, b, p)
}
