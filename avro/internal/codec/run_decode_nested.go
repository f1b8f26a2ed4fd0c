package codec

import (
	"reflect"
	"unsafe"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
)

// entryCost is about what a map takes for each entry, beside the value.
const entryCost = 32

func (d *decoder) array(o *operands, p unsafe.Pointer, pos int) int {
	if !d.Enter() {
		return raw.Failed
	}
	s := (*sliceHeader)(p)
	*s = sliceHeader{data: unsafe.Pointer(&nothing)}
	for {
		var count int
		if count, pos = d.Block(o.node, pos); count == 0 {
			d.Leave()
			return pos
		}
		if !d.grow(o, p, count) {
			return raw.Failed
		}
		first := unsafe.Add(s.data, uintptr(s.len)*o.elem.size)
		if ops := o.sub.ops; count >= bulkItems && isNumbers(o) {
			pos = d.numbers(&ops[0], first, pos, count)
		} else {
			pos = d.run(ops, first, pos, count, o.elem.size)
		}
		if pos < 0 {
			d.Failure.WithinElem(o.node, s.len+d.item)
			return pos
		}
		s.len += count
	}
}

// bulkItems is the length from which an array of numbers is worth a loop of its own.
const bulkItems = 4

// isNumbers reports whether an array's items are bare or boxed longs or doubles.
func isNumbers(o *operands) bool {
	ops := o.sub.ops
	return len(ops) == 1 && ops[0].mode&^boxed == 0 && ops[0].path == "" && (ops[0].code == opLong || ops[0].code == opDouble)
}

func (d *decoder) numbers(o *op, p unsafe.Pointer, pos, count int) int {
	words := p
	if o.mode == boxed {
		if words = d.cells(wordSlab, count, 8); words == nil {
			return raw.Failed
		}
		boxes := unsafe.Slice((*eface)(p), count)
		for i := range boxes {
			boxes[i] = eface{o.word, unsafe.Add(words, 8*i)}
		}
	}
	if o.code == opLong {
		d.item, pos = d.Longs(unsafe.Slice((*int64)(words), count), pos)
	} else {
		d.item, pos = d.Doubles(unsafe.Slice((*float64)(words), count), pos)
	}
	return pos
}

// record decodes into a new map[string]any. Its fields' ops each decode into
// one cell, and then copy that to their key.
func (d *decoder) record(o *operands, p unsafe.Pointer, pos int) int {
	if !d.Enter() || !d.Spend(max(len(o.node.Fields), 8), 2*entryCost) {
		return raw.Failed
	}
	outer := d.object
	d.object = make(map[string]any, len(o.node.Fields))
	var cell any
	pos = d.one(o.sub.ops, onStack(unsafe.Pointer(&cell)), pos)
	store(o, p, d.object)
	d.object = outer
	d.Leave()
	return pos
}

// store puts a map at p, in an any if o has no type of its own. A map is one
// pointer, so it needs no cell to be boxed.
func store[V any](o *operands, p unsafe.Pointer, m map[string]V) {
	if o.typ == nil {
		*(*any)(p) = m
	} else {
		*(*map[string]V)(p) = m
	}
}

func (d *decoder) mapping(o *operands, p unsafe.Pointer, pos int) int {
	if !d.Enter() {
		return raw.Failed
	}
	defer d.Leave()
	switch o.elem.Type {
	case anyType:
		return builtinMap[any](d, o, p, pos)
	case stringType:
		return builtinMap[string](d, o, p, pos)
	case int64Type:
		return builtinMap[int64](d, o, p, pos)
	case float64Type:
		return builtinMap[float64](d, o, p, pos)
	}
	var m reflect.Value
	key, value := reflect.New(o.typ.Key()).Elem(), reflect.New(o.elem.Type)
	for left := 0; ; left-- {
		if left == 0 {
			left, pos = d.entries(o, pos)
			if !m.IsValid() {
				m = reflect.MakeMapWithSize(o.typ.Type, left)
				o.typ.value(p).Set(m)
			}
			if left == 0 {
				return pos
			}
		}
		var text string
		if text, pos = d.entry(o, value.UnsafePointer(), pos); pos < 0 {
			return pos
		}
		key.SetString(text)
		m.SetMapIndex(key, value.Elem())
	}
}

// builtinMap is the loop of [decoder.mapping] without reflection.
func builtinMap[V any](d *decoder, o *operands, p unsafe.Pointer, pos int) int {
	left, pos := d.entries(o, pos)
	m := make(map[string]V, left)
	store(o, p, m)
	var key string
	var value V
	for left > 0 {
		if key, pos = d.entry(o, onStack(unsafe.Pointer(&value)), pos); pos < 0 {
			break
		}
		m[key] = value
		if left--; left == 0 {
			left, pos = d.entries(o, pos)
		}
	}
	return pos
}

// entries reads a block's head, and pays for its entries.
func (d *decoder) entries(o *operands, pos int) (count, next int) {
	count, pos = d.Block(o.node, pos)
	if count > 0 && !d.Spend(max(count, 8), entryCost+int(o.elem.size)) {
		return 0, raw.Failed
	}
	return count, pos
}

func (d *decoder) entry(o *operands, value unsafe.Pointer, pos int) (key string, next int) {
	if key, pos = d.text(pos); pos >= 0 {
		pos = d.one(o.sub.ops, value, pos)
	}
	if pos < 0 {
		d.Failure.Within(raw.AnyElem)
	}
	return key, pos
}
