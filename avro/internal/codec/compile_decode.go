package codec

import (
	"reflect"
	"sync/atomic"

	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A Decoder reads one writer schema's records into one Go type. It is safe for concurrent use.
type Decoder struct {
	ops    []op
	root   *schema.Node
	limits *format.Limits
	units  []storedUnit
	// guesses are how many bytes of each slab the next record will use.
	guesses [noSlab]atomic.Uint32
}

// NewDecoder compiles a plan for t. A struct must match the reader field for
// field, unless project is set: then it may leave fields out, and a null that
// it cannot hold fails only the records that have it.
func NewDecoder(s *plan.Step, t reflect.Type, project bool, limits *format.Limits) (*Decoder, error) {
	c := decodeCompiler{project: project, programs: map[decodeKey]*program{},
		members: map[typedNode][]*member{}, symbols: map[[2]*schema.Node][]string{}}
	ops, err := c.inField(t.String(), func() ([]op, error) { return c.compile(s, t, 0) })
	if err != nil {
		return nil, raw.Fail(err).Err(s.Reader)
	}
	return &Decoder{ops: ops, root: s.Reader, limits: limits, units: c.units}, nil
}

type decodeKey struct {
	step *plan.Step
	typ  reflect.Type
}

type decodeCompiler struct {
	types
	unitNotes
	project  bool
	programs map[decodeKey]*program
	inlined  int // levels of structs in the table being built

	// These spare each branch of a union, and each use of an enum, the work for all.
	members map[typedNode][]*member
	symbols map[[2]*schema.Node][]string
}

// shared returns the one table for a step and a type, which recursion may
// reach again before build has finished.
func (c *decodeCompiler) shared(s *plan.Step, t reflect.Type, build func() ([]op, error)) (p *program, err error) {
	key := decodeKey{s, t}
	if p = c.programs[key]; p == nil {
		p = &program{}
		c.programs[key] = p
		outer := c.inlined
		c.inlined = 0
		p.ops, err = build()
		c.inlined = outer
	}
	return p, err
}

func (c *decodeCompiler) program(s *plan.Step, t reflect.Type) (*program, error) {
	return c.shared(s, t, func() ([]op, error) { return c.compile(s, t, 0) })
}

// compile returns the ops that decode a step into the t at off. For an any it
// returns exactly one.
func (c *decodeCompiler) compile(s *plan.Step, t reflect.Type, off uintptr) ([]op, error) {
	switch {
	case s.Refuses():
		return single(opFail, off, operands{err: s.Refusal(false)}), nil
	case s.Op == plan.FromUnion:
		return c.fromUnion(s, t, off, false)
	case s.Op == plan.IntoUnion:
		return c.intoUnion(s, t, off, false)
	case s.Reader.Kind == schema.Null:
		return c.null(s.Reader, t, off, t.Size() == 0)
	case isAny(t):
		return c.boxed(s, off)
	case t.Kind() == reflect.Pointer:
		return c.pointer(s, t, off)
	case s.Op == plan.Record && isObject(t):
		return c.object(s, c.describe(t), off)
	case s.Op == plan.Record && t.Kind() == reflect.Struct:
		return c.structure(s, t, off)
	case s.Op == plan.Container:
		return c.container(s, t, off)
	case s.Op == plan.Record:
		return nil, wrongType(s.Reader, t)
	}
	c.noteUnit(s, t)
	code, x, err := c.leaf(s, t)
	return single(code, off, x), err
}

// null clears the t at off, if its zero value can stand for null.
func (c *decodeCompiler) null(n *schema.Node, t reflect.Type, off uintptr, zeroIsNull bool) ([]op, error) {
	if !isNilable(t) && !zeroIsNull {
		return nil, wrongType(n, t)
	}
	return single(opClear, off, operands{typ: c.clearing(t)}), nil
}

// clearing returns the operand by which an op zeroes a t.
func (c *decodeCompiler) clearing(t reflect.Type) *goType {
	if isAny(t) {
		return nil
	}
	return c.describe(t)
}

// indirect makes o work on a new value of target, which a pointer or an any at off then holds.
func (c *decodeCompiler) indirect(o op, m mode, target reflect.Type, off uintptr) []op {
	o.mode, o.off, o.target = m, off, c.describe(target)
	o.slab, o.cell = o.target.slab, uint8(cellSizes[o.target.slab])
	if m == boxed && o.slab == timeSlab { // a time in UTC holds no pointer, and nobody can change one in an any
		o.slab, o.cell = wordSlab, (o.cell+7)&^7
	}
	return []op{o}
}

func (c *decodeCompiler) pointer(s *plan.Step, t reflect.Type, off uintptr) ([]op, error) {
	if t.Elem().Kind() == reflect.Pointer {
		return nil, wrongType(s.Reader, t)
	}
	if s.Op == plan.Record {
		sub, err := c.program(s, t.Elem())
		return c.indirect(op{code: opCall, operands: &operands{sub: sub}}, pointed, t.Elem(), off), err
	}
	ops, err := c.compile(s, t.Elem(), 0)
	if err != nil {
		return nil, err
	}
	return c.indirect(nest(ops), pointed, t.Elem(), off), nil
}

func (c *decodeCompiler) boxed(s *plan.Step, off uintptr) ([]op, error) {
	if s.Op == plan.Record {
		return c.object(s, nil, off)
	}
	t := natural(s.Reader)
	target := t
	if t.Kind() == reflect.Pointer {
		target = t.Elem()
	}
	ops, err := c.inAny(func() ([]op, error) { return c.compile(s, target, 0) })
	if err != nil {
		return nil, err
	}
	if t == objectType { // a map boxes itself
		ops[0].off, ops[0].typ = off, nil
		return ops, nil
	}
	ops[0].word = typeWord(t)
	return c.indirect(ops[0], boxed, target, off), nil
}

func (c *decodeCompiler) container(s *plan.Step, t reflect.Type, off uintptr) ([]op, error) {
	code := opArray
	if s.Reader.Kind == schema.Map {
		code = opMap
	}
	if code == opMap && !isStringMap(t) || code == opArray && t.Kind() != reflect.Slice {
		return nil, wrongType(s.Reader, t)
	}
	sub, err := c.program(s.Elem, t.Elem())
	return single(code, off, operands{node: s.Writer, typ: c.describe(t), elem: c.describe(t.Elem()), sub: sub}), within(raw.AnyElem, err)
}
