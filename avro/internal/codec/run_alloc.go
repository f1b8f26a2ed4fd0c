package codec

import (
	"math/bits"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
)

const (
	// windowSize is how much of a record is copied at once for its strings and
	// bytes to point into, and so the most that a small one, if kept, can pin.
	windowSize = 4096
	// slabSize is the most bytes of small values that share one allocation.
	slabSize = 2048
)

// A window is a private copy of part of the record.
type window struct {
	base       unsafe.Pointer
	start, end int
}

// at returns the address of the record's byte at pos. Reads only go forward,
// so no two results overlap.
func (w *window) at(pos int) unsafe.Pointer { return unsafe.Add(w.base, pos-w.start) }

// slide moves the window to cover Data[start:end], and reports whether that is allowed.
func (d *decoder) slide(start, end int) bool {
	if len(d.Data)-start <= windowSize {
		end = len(d.Data)
	} else if end-start <= windowSize/4 {
		// A long string may be next, and would be copied twice; so windows start small.
		end = max(end, start+min(max(4*(d.window.end-d.window.start), windowSize/16), windowSize))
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
	n, start := raw.Varint(d.Data, pos)
	end := start + int(n)
	if uint64(n-1) >= uint64(len(d.Data)-start) { // empty, long-winded or wrong
		if start, end = d.Span(pos); start >= end {
			return "", end
		}
	}
	if end > d.window.end && !d.slide(start, end) {
		return "", raw.Failed
	}
	return stringAt(d.window.at(start), end-start), end
}

// A slab hands out its bytes from the end, so that it never points past them.
type slab struct {
	base       unsafe.Pointer
	left, made uint32 // made counts all of this record's slabs of the kind
}

// alloc returns a new zero value for o's pointer or interface. Nil is a failure.
func (d *decoder) alloc(o *op) unsafe.Pointer {
	if o.slab != noSlab {
		return d.take(o.slab, uint32(o.cell))
	}
	if !d.Spend(1, int(o.target.size)) {
		return nil
	}
	return reflect.New(o.target.Type).UnsafePointer()
}

// take returns size zeroed bytes, a whole number of cells. Nil is a failure.
func (d *decoder) take(kind slabKind, size uint32) unsafe.Pointer {
	s := &d.slabs[kind]
	if s.left < size {
		want := s.made // doubling, once the guess has proved short
		if s.made == 0 {
			want = d.guesses[kind].Load()
		}
		cells := max(min(want, slabSize), size) / cellSizes[kind]
		if s.left = cells * cellSizes[kind]; !d.Spend(1, int(s.left)) {
			return nil
		}
		s.base, s.made = makeCells(kind, int(cells)), min(s.made+s.left, 1<<30)
		d.slabbed |= 1 << kind
	}
	s.left -= size
	return unsafe.Add(s.base, s.left)
}

// learn adjusts the guesses at a record's slabs to what this one used. Only a
// few of the records that disagree write, to keep the guesses' cache line shared.
func (d *decoder) learn() {
	for kinds := d.slabbed; kinds != 0; kinds &= kinds - 1 {
		kind := bits.TrailingZeros8(kinds)
		used, guess := min(d.slabs[kind].made-d.slabs[kind].left, slabSize), d.guesses[kind].Load()
		if (used > guess || used < guess*3/4) && (guess == 0 || rand.Uint32()%16 == 0) {
			d.guesses[kind].Store(used)
		}
	}
}

// nothing is what empty slices point to, so that they are not nil, which is null.
var nothing uint64

// cells returns zeroed memory for count items that are laid out like a slab's
// cells, or are smaller. Nil is a failure.
func (d *decoder) cells(kind slabKind, count int, size uintptr) unsafe.Pointer {
	cell := cellSizes[kind]
	if count <= slabSize && uintptr(count)*size <= slabSize/8 {
		bytes := uint32(count) * uint32(size)
		if kind == wordSlab {
			bytes = (bytes + 7) &^ 7
		}
		return d.take(kind, bytes)
	}
	if !d.Spend(count, int(size)) {
		return nil
	}
	return makeCells(kind, (count*int(size)+int(cell)-1)/int(cell))
}

// grow makes room in the slice at p for count more items.
func (d *decoder) grow(o *operands, p unsafe.Pointer, count int) bool {
	s := (*sliceHeader)(p)
	if s.len == 0 && o.elem.slab != noSlab {
		s.data, s.cap = d.cells(o.elem.slab, count, o.elem.size), count
		return s.data != nil
	}
	if !d.Spend(count, int(o.elem.size)) {
		return false
	}
	o.typ.value(p).Grow(count)
	return true
}
