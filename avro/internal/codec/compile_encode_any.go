package codec

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// boxed returns the op for an any. It writes n's natural type itself, and
// leaves every other type to a table compiled when that is first met.
func (c *encodeCompiler) boxed(n *schema.Node, off uintptr) ([]op, error) {
	held := n
	if n.Nullable() != nil {
		held = n.Nullable()
	}
	t := natural(held)
	ops := single(opNothing, 0, operands{})
	if t != nil && (!c.Goavro || n.Kind != schema.Union) {
		word := typeWord(t)
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		var err error
		if ops, err = c.compile(held, t, 0); err != nil {
			return nil, err
		}
		ops[0].word = word
	}
	o := &ops[0]
	o.mode, o.off, o.dynamic = boxed, off, &dynamic{compiler: c, node: n}
	if held != n {
		makeNullable(o, n)
	}
	return ops, nil
}

func makeNullable(o *op, union *schema.Node) {
	o.mode |= nullable
	o.null = byte(2 * union.NullBranch())
	o.some = 2 - o.null
}

// A dynamic holds the tables for the types that have turned up in one any.
type dynamic struct {
	compiler *encodeCompiler
	node     *schema.Node
	first    atomic.Pointer[typedTable] // usually the only one
	byType   sync.Map
}

type typedTable struct {
	typ reflect.Type // nil for a nil any
	program
	err    error
	layout layout
}

// A layout says how to reach the value in an any.
type layout uint8

const (
	behindWord layout = iota // its data word points to the value
	inWord                   // its data word is the value: a pointer or map, which ops only load
	needsCopy                // it could be either, or a method could change it
)

func (d *dynamic) compiled(t reflect.Type) *typedTable {
	if typed, ok := d.byType.Load(t); ok {
		return typed.(*typedTable)
	}
	c := d.compiler
	c.mu.Lock()
	defer c.mu.Unlock()
	typed := &typedTable{typ: t}
	switch null := d.node.NullBranch(); {
	case t != nil:
		typed.layout = layoutOf(t)
		if typed.ops, typed.err = attempt(c, func() ([]op, error) { return c.compile(d.node, t, 0) }); typed.err != nil {
			typed.err = raw.Invalidf("%v", typed.err).Err(&schema.Node{}) // this value's fault, not the program's
		}
	case null >= 0:
		typed.ops = single(opLiteral, 0, operands{constant: raw.AppendLong(nil, int64(null))})
	case d.node.Kind != schema.Null:
		typed.err = raw.Invalidf("the value is nil, and %s does not allow null", d.node).Err(&schema.Node{})
	}
	d.byType.Store(t, typed)
	if t != nil {
		d.first.CompareAndSwap(nil, typed)
	}
	return typed
}

func layoutOf(t reflect.Type) layout {
	switch {
	case has(t, marshalerType) && t != timeType:
		return needsCopy
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Map:
		return inWord
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Array:
		if t.Size() == objectType.Size() {
			return needsCopy
		}
	}
	return behindWord
}
