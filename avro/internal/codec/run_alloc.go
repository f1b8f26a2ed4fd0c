package codec

import (
	"reflect"
	"unsafe"
)

const (
	// windowSize is how much of a record is copied at once for its strings and
	// bytes to point into, and so the most that a small one, if kept, can pin.
	windowSize = 4096
	// maxCells is the most values that share one slab.
	maxCells = 128
)

// A window is a private copy of part of the record.
type window struct {
	base       unsafe.Pointer
	start, end int
}

// own returns the address of a private copy of Data[start:end], which is not
// empty. Reads only go forward, so no two results overlap. Nil is a failure.
func (d *decoder) own(start, end int) unsafe.Pointer {
	if end > d.window.end && !d.slide(start, end) {
		return nil
	}
	return unsafe.Add(d.window.base, start-d.window.start)
}

func (d *decoder) slide(start, end int) bool {
	switch {
	case len(d.Data)-start <= windowSize:
		end = len(d.Data)
	case end-start <= windowSize/4:
		end = start + windowSize
	}
	if !d.Spend(1, end-start) {
		return false
	}
	source := d.Data[start:end]
	private := make([]byte, len(source))
	copy(private, source)
	d.window = window{unsafe.Pointer(unsafe.SliceData(private)), start, end}
	return true
}

// text reads a string.
func (d *decoder) text(pos int) (string, int) {
	start, end := d.Span(pos)
	if start >= end { // empty, or a failure
		return "", end
	}
	p := d.own(start, end)
	if p == nil {
		return "", -1
	}
	return unsafe.String((*byte)(p), end-start), end
}

// A slab hands out its cells from the last, so that it never points past them.
type slab struct {
	base       unsafe.Pointer
	left, size int32
}

// alloc returns a new zero value of t. Nil is a failure.
func (d *decoder) alloc(t *goType) unsafe.Pointer {
	if t.slab == noSlab {
		if !d.Spend(1, int(t.size)) {
			return nil
		}
		return reflect.New(t.Type).UnsafePointer()
	}
	s := &d.slabs[t.slab]
	if s.left == 0 {
		s.size = min(max(2*s.size, d.cells[t.slab], 1), maxCells)
		if !d.Spend(int(s.size), int(cellSizes[t.slab])) {
			return nil
		}
		s.base, s.left = makeCells(t.slab, int(s.size)), s.size
	}
	s.left--
	return unsafe.Add(s.base, uintptr(s.left)*cellSizes[t.slab])
}

// nothing is what empty slices point to, so that they are not nil, which is null.
var nothing uint64

// grow makes room in the slice at p for count more items.
func (d *decoder) grow(o *operands, p unsafe.Pointer, count int) bool {
	s := (*sliceHeader)(p)
	switch {
	case !d.Spend(count, int(o.elem.size)):
		return false
	case s.len > 0 || o.elem.slab == noSlab && !isAny(o.elem.Type):
		o.typ.value(p).Grow(count)
	case o.elem.slab == noSlab:
		*(*[]any)(p) = make([]any, 0, count)
	default:
		cell := int(cellSizes[o.elem.slab])
		s.data, s.cap = makeCells(o.elem.slab, (count*int(o.elem.size)+cell-1)/cell), count
	}
	return true
}
