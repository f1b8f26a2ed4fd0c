package codec

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
)

func (e *encoder) nested(o *op, b []byte, p unsafe.Pointer) (_ []byte, ok bool) {
	switch o.code {
	case opNothing:
		return b, true
	case opTagged:
		return e.tagged(o.operands, b, (*Union)(p))
	case opPick:
		return e.pick(o.operands, b, p)
	case opUnion:
		return e.bare(o.operands, b, p)
	case opWrapped:
		return e.wrapped(o.operands, b, p)
	case opClear:
		if o.typ.value(p).IsZero() {
			return append(b, o.constant...), true
		}
		return e.one(o.sub, b, p)
	}
	if !e.enter() {
		return b, false
	}
	if o.code == opMap {
		b, ok = e.mapping(o.operands, b, p)
	} else {
		b, ok = e.one(o.sub, b, p)
	}
	e.depth--
	return b, ok
}

// enter goes one level deeper, and reports whether that is allowed.
func (e *encoder) enter() bool {
	e.depth++
	return e.depth <= e.limits.MaxDepth || e.tooDeep()
}

func (e *encoder) tooDeep() bool {
	e.tries = giveUp
	e.failure = raw.Invalidf("the value nests more than %d deep, or holds itself; if it is real, raise serde.Limits.MaxDepth", e.limits.MaxDepth)
	return false
}

func (e *encoder) array(o *operands, b []byte, s *sliceHeader) (_ []byte, ok bool) {
	if s.len == 0 {
		return append(b, 0), true
	}
	b = raw.AppendLong(b, int64(s.len))
	done := 0
	if s.len >= bulkItems && isNumbers(o) {
		b, done = numbers(&o.sub.ops[0], b, s)
	}
	if done < s.len {
		if !e.enter() {
			return b, false
		}
		b, ok = e.run(o.sub, b, unsafe.Add(s.data, uintptr(done)*o.elem.size), s.len-done, o.elem.size)
		if e.depth--; !ok {
			e.failure.WithinElem(o.node, done+e.item)
			return b, false
		}
	}
	return append(b, 0), true
}

// numbers appends an array's longs or doubles, up to the first any that holds another type.
func numbers(o *op, b []byte, s *sliceHeader) (_ []byte, done int) {
	switch {
	case o.mode == 0 && o.code == opLong:
		return raw.AppendLongs(b, unsafe.Slice((*int64)(s.data), s.len)), s.len
	case o.mode == 0:
		return raw.AppendDoubles(b, unsafe.Slice((*float64)(s.data), s.len)), s.len
	}
	word, isLong := o.word, o.code == opLong
	for i, item := range unsafe.Slice((*eface)(s.data), s.len) {
		switch {
		case item.typ != word:
			return b, i
		case isLong:
			b = raw.AppendLong(b, *(*int64)(item.data))
		default:
			b = raw.AppendDouble(b, *(*float64)(item.data))
		}
	}
	return b, s.len
}

// record writes a map[string]any, and refuses it if a key is no field. That is
// reported before a missing field, which it is likely to be a misspelling of.
func (e *encoder) record(o *operands, b []byte, p unsafe.Pointer) (_ []byte, ok bool) {
	if !e.enter() {
		return b, false
	}
	m, outer := *(*map[string]any)(p), e.found
	e.found = 0
	b, ok = e.run(o.sub, b, p, 1, 0)
	e.depth--
	found := e.found
	if e.found = outer; ok && found == len(m) {
		return b, true
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if o.node.Index(key) < 0 {
			return e.invalidf(b, "%s has no field %.64q; remove the key, or add the field to the schema", o.node, key)
		}
	}
	return b, ok
}

func (e *encoder) mapping(o *operands, b []byte, p unsafe.Pointer) (_ []byte, ok bool) {
	if !e.SortMaps {
		switch o.elem.Type {
		case anyType:
			return encodeMap(e, o, b, *(*map[string]any)(p))
		case stringType:
			return encodeMap(e, o, b, *(*map[string]string)(p))
		case int64Type:
			return encodeMap(e, o, b, *(*map[string]int64)(p))
		case float64Type:
			return encodeMap(e, o, b, *(*map[string]float64)(p))
		}
	}
	var boxed any
	*(*eface)(unsafe.Pointer(&boxed)) = eface{typeWord(o.typ.Type), *(*unsafe.Pointer)(p)}
	m := reflect.ValueOf(boxed)
	if m.Len() == 0 {
		return append(b, 0), true
	}
	b = raw.AppendLong(b, int64(m.Len()))
	key, value := reflect.New(o.typ.Key()).Elem(), reflect.New(o.elem.Type)
	var sorted []reflect.Value
	if e.SortMaps {
		sorted = slices.SortedFunc(slices.Values(m.MapKeys()), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	}
	for i, iter := 0, m.MapRange(); iter.Next(); i++ {
		if sorted != nil {
			key.Set(sorted[i])
			value.Elem().Set(m.MapIndex(key))
		} else {
			key.SetIterKey(iter)
			value.Elem().SetIterValue(iter)
		}
		if b, ok = e.entry(o, b, key.String(), value.UnsafePointer()); !ok {
			return b, false
		}
	}
	return append(b, 0), true
}

// encodeMap is the loop of [encoder.mapping] without reflection. It hands the
// entries to the table in batches.
func encodeMap[V any](e *encoder, o *operands, b []byte, m map[string]V) (_ []byte, ok bool) {
	if len(m) > 0 {
		b = raw.AppendLong(b, int64(len(m)))
	}
	var batch [8]entry[V]
	n, left := 0, len(m)
	for key, value := range m {
		batch[n] = entry[V]{key, value}
		if n, left = n+1, left-1; n == len(batch) || left == 0 {
			if b, ok = e.run(o.entry, b, onStack(unsafe.Pointer(&batch)), n, unsafe.Sizeof(batch[0])); !ok {
				e.failure.Within(raw.AnyElem)
				return b, false
			}
			n = 0
		}
	}
	return append(b, 0), true
}

var keyTable = &program{single(opString, 0, operands{})}

func (e *encoder) entry(o *operands, b []byte, key string, value unsafe.Pointer) (_ []byte, ok bool) {
	if b, ok = e.one(keyTable, b, onStack(unsafe.Pointer(&key))); ok {
		b, ok = e.one(o.sub, b, value)
	}
	if !ok {
		e.failure.Within(raw.AnyElem)
	}
	return b, ok
}
