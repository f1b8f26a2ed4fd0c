package codec

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/magicbyte/magicbyte/avro/internal/avrojson"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// EncoderOptions adjust how values are written.
type EncoderOptions struct {
	// SortMaps makes equal values give equal bytes.
	SortMaps bool
	// FillDefaults lets a struct leave out fields that have a default.
	FillDefaults bool
	// Goavro also accepts goavro's native values.
	Goavro bool
}

// An Encoder writes one Go type as one schema's records. It is safe for concurrent use.
type Encoder struct {
	EncoderOptions
	table  program
	root   *schema.Node
	limits *format.Limits
}

// NewEncoder compiles a schema for t. A struct must match it field for field.
func NewEncoder(n *schema.Node, t reflect.Type, opts EncoderOptions, limits *format.Limits) (*Encoder, error) {
	c := &encodeCompiler{EncoderOptions: opts, programs: map[encodeKey]*program{}}
	ops, err := c.compile(n, t, 0)
	if err != nil {
		return nil, raw.Fail(err).Err(n)
	}
	return &Encoder{EncoderOptions: opts, table: program{ops}, root: n, limits: limits}, nil
}

type typedNode struct {
	node *schema.Node
	typ  reflect.Type
}

type encodeKey struct {
	typedNode
	entry bool // whether the table is for a map's key and value
}

// An encodeCompiler outlives NewEncoder, for the types that turn up in an any.
type encodeCompiler struct {
	EncoderOptions
	types
	mu       sync.Mutex // held while compiling such a type
	programs map[encodeKey]*program
	added    []encodeKey // in order, so that a failed attempt can be undone
	inlined  int         // levels of structs in the table being built
}

// shared returns the one table for a node and a type, which recursion may
// reach again before build has finished.
func (c *encodeCompiler) shared(key encodeKey, build func() ([]op, error)) (p *program, err error) {
	if p = c.programs[key]; p == nil {
		p = &program{}
		c.programs[key], c.added = p, append(c.added, key)
		outer := c.inlined
		c.inlined = 0
		p.ops, err = build()
		c.inlined = outer
	}
	return p, err
}

func (c *encodeCompiler) program(n *schema.Node, t reflect.Type) (*program, error) {
	return c.shared(encodeKey{typedNode: typedNode{n, t}}, func() ([]op, error) { return c.compile(n, t, 0) })
}

// attempt runs a compilation whose failure is not the end.
func attempt[T any](c *encodeCompiler, build func() (T, error)) (T, error) {
	mark := len(c.added)
	result, err := build()
	if err != nil {
		for _, key := range c.added[mark:] {
			delete(c.programs, key)
		}
		c.added = c.added[:mark]
	}
	return result, err
}

// compile returns the ops that encode the t at off as an n. For an any it
// returns exactly one.
func (c *encodeCompiler) compile(n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	switch {
	case isAny(t):
		return c.boxed(n, off)
	case n.Kind == schema.Union:
		return c.union(n, t, off)
	case n.Kind == schema.Null:
		return c.null(n, t, off)
	case t.Kind() == reflect.Pointer:
		return c.pointer(n, t, off)
	case n.Kind == schema.Record && isObject(t):
		return c.object(n, off)
	case n.Kind == schema.Record && t.Kind() == reflect.Struct:
		return c.structure(n, t, off)
	case n.Kind == schema.Array && t.Kind() == reflect.Slice:
		return c.container(opArray, n, t, off)
	case n.Kind == schema.Map && isStringMap(t):
		return c.container(opMap, n, t, off)
	}
	code, custom := c.leaf(n, t)
	if code == opNothing {
		return nil, wrongType(n, t)
	}
	return single(code, off, operands{node: n, custom: custom}), nil
}

var errNotNull = errors.New("the schema allows only null here; leave the value nil")

func (c *encodeCompiler) null(n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	if t.Size() == 0 || t.Kind() == reflect.Pointer && t.Elem().Size() == 0 {
		return single(opNothing, off, operands{}), nil
	}
	if !isNilable(t) {
		return nil, wrongType(n, t)
	}
	return single(opCustom, off, operands{custom: func(dst []byte, p address) ([]byte, error) {
		if *at[address](p) != nil {
			return dst, errNotNull
		}
		return dst, nil
	}}), nil
}

func (c *encodeCompiler) pointer(n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	if t.Elem().Kind() == reflect.Pointer && t.Elem().Elem().Kind() == reflect.Pointer {
		return nil, wrongType(n, t)
	}
	if n.Kind == schema.Record || n.Kind == schema.Union {
		sub, err := c.program(n, t.Elem())
		return []op{{code: opCall, mode: pointed, off: off, operands: &operands{sub: sub}}}, err
	}
	ops, err := c.compile(n, t.Elem(), 0)
	if err != nil {
		return nil, err
	}
	o := nest(ops)
	o.mode, o.off = pointed, off
	return []op{o}, nil
}

func (c *encodeCompiler) container(code opcode, n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	x := operands{node: n, typ: c.describe(t), elem: c.describe(t.Elem())}
	var err error
	if x.sub, err = c.program(n.Elem, t.Elem()); err == nil && code == opMap && slices.Contains(builtinValues, t.Elem()) {
		x.entry, err = c.shared(encodeKey{typedNode{n.Elem, t.Elem()}, true}, func() ([]op, error) {
			value, err := c.compile(n.Elem, t.Elem(), stringType.Size())
			return append(single(opString, 0, operands{}), value...), err
		})
	}
	return single(code, off, x), within(raw.AnyElem, err)
}

func (c *encodeCompiler) structure(n *schema.Node, t reflect.Type, off uintptr) ([]op, error) {
	if c.inlined == maxInlined {
		sub, err := c.program(n, t)
		return single(opCall, off, operands{sub: sub}), err
	}
	c.inlined++
	defer func() { c.inlined-- }()
	members, err := recordMembers(n, t, func(f *schema.Field) bool { return c.FillDefaults && f.Default != nil })
	if err != nil {
		return nil, err
	}
	table := make([]op, 0, len(members))
	for i, m := range members {
		ops, err := c.field(&n.Fields[i], m, off)
		if err != nil {
			return nil, within("."+n.Fields[i].Name, err)
		}
		table = append(table, under(n.Fields[i].Name, ops)...)
	}
	return table, nil
}

func (c *encodeCompiler) field(f *schema.Field, m *member, off uintptr) (ops []op, err error) {
	switch {
	case m == nil:
		constant, err := fallback(f)
		return single(opLiteral, 0, operands{constant: constant}), err
	case m.omitZero && f.Type.NullBranch() >= 0:
		ops, err = c.compile(f.Type, m.typ, 0)
		null := raw.AppendLong(nil, int64(f.Type.NullBranch()))
		ops = single(opClear, m.offset(off), operands{typ: c.describe(m.typ), constant: null, sub: &program{ops}})
	default:
		ops, err = c.compile(f.Type, m.typ, m.offset(off))
	}
	return throughHops(m.hops, off, pointed, ops), err
}

var errMissing = errors.New("the value lacks this field, which has no default; set it")

// fallback returns what is written for a field that the value lacks.
func fallback(f *schema.Field) ([]byte, error) {
	if f.Default == nil {
		return nil, errMissing
	}
	constant, err := avrojson.Default(f)
	if err != nil {
		return nil, raw.Invalidf("the value lacks this field, and its default is invalid: %v; set it", err).Err(&schema.Node{})
	}
	return constant, nil
}

// object encodes a map[string]any as a record.
func (c *encodeCompiler) object(n *schema.Node, off uintptr) ([]op, error) {
	sub, err := c.shared(encodeKey{typedNode: typedNode{node: n}}, func() ([]op, error) {
		table := make([]op, len(n.Fields))
		for i := range n.Fields {
			f := &n.Fields[i]
			ops, err := c.boxed(f.Type, 0)
			if err != nil {
				return nil, err
			}
			table[i] = under(f.Name, ops)[0]
			table[i].mode |= keyed
			table[i].key = f.Name
			table[i].fallback, table[i].err = fallback(f)
		}
		return table, nil
	})
	return single(opObject, off, operands{node: n, sub: sub}), err
}
