package codec

import (
	"reflect"
	"time"
	"unsafe"
)

// An address is where a Go value is. The compile files pass it along unopened.
type address = unsafe.Pointer

// An eface is how the runtime lays out an any.
type eface struct{ typ, data unsafe.Pointer }

// A sliceHeader is how the runtime lays out a slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// typeWord returns what an any that holds a t has as its type.
func typeWord(t reflect.Type) unsafe.Pointer { return (*eface)(unsafe.Pointer(&t)).data }

// at returns the T at p.
func at[T any](p address) *T { return (*T)(p) }

// bytesAt returns the n bytes at p.
func bytesAt(p address, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// stringAt is unsafe.String without its checks, for a length that is known to be in bounds.
func stringAt(p address, n int) string {
	return *(*string)(unsafe.Pointer(&struct {
		data address
		len  int
	}{p, n}))
}

// onStack hides p from escape analysis, so that what it points to can stay on
// the stack. It is for cells of built-in types, whose operations call no user
// code with the address and never store it.
//
// The stack must not move while the address is a bare number, so this may
// contain no call, not even one that an instrumented build would add.
//
//go:nosplit
//go:nocheckptr
//go:norace
func onStack(p unsafe.Pointer) unsafe.Pointer {
	bits := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&bits))
}

// A goType is a type with what is needed to reach its values quickly.
type goType struct {
	reflect.Type
	size    uintptr
	pointer unsafe.Pointer // the type word of a pointer to it
	slab    slabKind
}

func describe(t reflect.Type) *goType {
	g := &goType{Type: t, size: t.Size(), pointer: typeWord(reflect.PointerTo(t)), slab: noSlab}
	switch kind := t.Kind(); {
	case kind >= reflect.Bool && kind <= reflect.Float64:
		g.slab = wordSlab
	case kind == reflect.String:
		g.slab = stringSlab
	case kind == reflect.Slice:
		g.slab = sliceSlab
	case t == timeType:
		g.slab = timeSlab
	case t == unionType:
		g.slab = unionSlab
	case isAny(t):
		g.slab = anySlab
	}
	return g
}

// addr returns p as a pointer to g, in an any.
func (g *goType) addr(p address) (v any) {
	*(*eface)(unsafe.Pointer(&v)) = eface{g.pointer, p}
	return v
}

// value returns the settable value at p.
func (g *goType) value(p address) reflect.Value { return reflect.ValueOf(g.addr(p)).Elem() }

// A slabKind is a layout that many small values share, so that a record's
// pointers and interfaces cost a few allocations in all.
type slabKind uint8

const (
	wordSlab slabKind = iota
	stringSlab
	sliceSlab
	timeSlab
	unionSlab
	anySlab
	noSlab
)

var cellSizes = [noSlab + 1]uint32{
	wordSlab:   8,
	stringSlab: uint32(unsafe.Sizeof("")),
	sliceSlab:  uint32(unsafe.Sizeof(sliceHeader{})),
	timeSlab:   uint32(unsafe.Sizeof(time.Time{})),
	unionSlab:  uint32(unsafe.Sizeof(Union{})),
	anySlab:    uint32(unsafe.Sizeof(eface{})),
	noSlab:     1, // more than its empty slab has left
}

// makeCells allocates n zeroed cells.
func makeCells(kind slabKind, n int) unsafe.Pointer {
	switch kind {
	case wordSlab:
		return unsafe.Pointer(&make([]uint64, n)[0])
	case stringSlab:
		return unsafe.Pointer(&make([]string, n)[0])
	case sliceSlab:
		return unsafe.Pointer(&make([]sliceHeader, n)[0])
	case timeSlab:
		return unsafe.Pointer(&make([]time.Time, n)[0])
	case anySlab:
		return unsafe.Pointer(&make([]any, n)[0])
	}
	return unsafe.Pointer(&make([]Union, n)[0])
}
