package codec

import "unsafe"

// A walk takes a table's ops in turn, for each of several values. It has too
// many fields to be kept in registers, which leaves those to the ops' own work.
type walk struct {
	first, last *op
	value       unsafe.Pointer
	stride      uintptr
	item, count int
}

// start returns the first op for count values, stride bytes apart; nil if there is none.
func (w *walk) start(ops []op, p unsafe.Pointer, count int, stride uintptr) *op {
	if len(ops) == 0 {
		return nil
	}
	w.first, w.last, w.value, w.stride, w.count = &ops[0], &ops[len(ops)-1], p, stride, count
	return &ops[0]
}

// after returns the op that follows o, perhaps for the next value; nil at the end.
func (w *walk) after(o *op) *op {
	if o != w.last {
		return (*op)(unsafe.Add(unsafe.Pointer(o), unsafe.Sizeof(op{})))
	}
	if w.item++; w.item == w.count {
		return nil
	}
	w.value = unsafe.Add(w.value, w.stride)
	return w.first
}
