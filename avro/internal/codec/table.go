package codec

import (
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// An op is one row of a table: what to do with the value at an offset.
// Decoding and encoding have their own tables, in the same terms.
type op struct {
	code opcode
	mode mode
	// null and some are the index bytes of a nullable union's two branches.
	null, some byte
	// slab is where decoding takes the cell behind a pointer or interface from.
	slab slabKind
	cell uint8 // its size
	off  uintptr
	*operands
}

// A program is a table. Recursive types refer to theirs before it is complete.
type program struct{ ops []op }

type opcode uint8

const (
	opNothing opcode = iota

	// The Go type is laid out as the Avro type's natural one.
	opBool
	opInt
	opLong
	opFloat
	opDouble
	opString
	opBytes
	opFixed // a byte array
	opEnum  // a string
	opMillis
	opMicros
	opWideInt // an Avro int in 64 bits

	// A function converts the value.
	opInteger
	opReal
	opContent
	opSymbol
	opCustom

	opCall   // run sub
	opArray  // a slice, with sub for each item
	opMap    // a map, with sub for each value
	opObject // a record in a map[string]any, with sub for its fields
	opUnion  // one of branches: by the index read, or the one that the value fits
	opTagged // a Union, with sub or branches for its Value
	opFail

	// Decoding only.
	opSkip
	opClear
	opDefault // run sub on constant
	opConstString
	opConstAny
	opConstBytes // the bytes of a value that holds no pointer
	opRenew      // replace an embedded pointer's target with a copy

	// Encoding only.
	opLiteral // append constant
	opPick    // a struct of pointers, one for each of branches
	opWrapped // goavro's map of one branch name to the value, or else sub
)

// A mode is what happens before or after an op's own work.
type mode uint8

const (
	// nullable: a branch index comes first, and null is the Go value's nil.
	nullable mode = 1 << iota
	// pointed: the offset holds a pointer to the value; decoding allocates it.
	pointed
	// boxed: the offset holds an any that holds the value.
	boxed
	// embedded: the offset holds a pointer that an earlier opRenew has set.
	embedded
	// keyed: the value is the entry named key in the record's map.
	keyed
)

// operands are the parts of an op that only some ops, or only failures, need.
type operands struct {
	path string // from the table's own value, for errors
	key  string
	node *schema.Node

	slot   *goType // the type at the offset, where null clears it
	target *goType // the type behind the pointer or interface
	word   address // the type word of the interface
	typ    *goType // the type that the op itself works on
	elem   *goType

	sub      *program
	entry    *program // a key and a value of a built-in type, laid out as an entry
	branches []branch
	symbols  []string // by the writer's index; empty where the reader lacks it
	skipped  []schema.Field
	constant []byte
	fallback []byte // the default for a missing key
	text     string
	value    any
	err      error

	integer func(int64, address) error
	real    func(float64, address) error
	content func([]byte, address) error
	custom  func(dst []byte, p address) ([]byte, error)
	dynamic *dynamic
	names   map[string]int // other names for the branches: goavro's, or the folded ones
}

// A branch is the table for one of a union's branches.
type branch struct {
	program
	// Encoding only; ops do not write the index.
	index int
	off   uintptr // of its member, in a struct of pointers
	rank  int     // how well it suits a bare value; lower is better
}

// An entry is a map's key and value, for one table to work on.
type entry[V any] struct {
	key   string
	value V
}

// single returns a table of one op.
func single(code opcode, off uintptr, x operands) []op {
	return []op{{code: code, off: off, operands: &x}}
}

// maxInlined is how many levels of structs share one table. Each level copies
// the ops of all below it, so deeper ones are called.
const maxInlined = 8

// nest returns ops, which work at offset 0, as one op that has no mode yet.
func nest(ops []op) op {
	if len(ops) == 1 && ops[0].mode == 0 && ops[0].off == 0 {
		return ops[0]
	}
	return op{code: opCall, operands: &operands{sub: &program{ops}}}
}

// under prefixes the paths of a field's ops.
func under(name string, ops []op) []op {
	for i := range ops {
		ops[i].path = "." + name + ops[i].path
	}
	return ops
}

// throughHops makes ops reach their field through embedded pointers.
func throughHops(hops []hop, base uintptr, m mode, ops []op) []op {
	for i := len(hops) - 1; i >= 0; i-- {
		off := hops[i].off
		if i == 0 {
			off += base
		}
		ops = []op{{code: opCall, mode: m, off: off, operands: &operands{sub: &program{ops}}}}
	}
	return ops
}

// offset is where a member's ops work, in a struct at base.
func (m *member) offset(base uintptr) uintptr {
	if len(m.hops) > 0 {
		return m.off
	}
	return base + m.off
}
