package codec

import (
	"encoding/binary"
	"reflect"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
)

// A decoder is the state of one record's decoding. It lives on the stack.
type decoder struct {
	raw.Cursor
	window window
	object map[string]any // the record that keyed ops fill

	guesses *[noSlab]atomic.Uint32
	slabs   [noSlab + 1]slab // the last stays empty
	slabbed uint8            // a bit for each kind in use
	item    int              // which of its values the last run failed in
}

// Decode reads data into *dst, which is untouched on failure. T is the type
// that c was compiled for.
func Decode[T any](c *Decoder, data []byte, dst *T) error {
	old := *dst // a full copy: decoding writes to nothing that *dst points to
	err := c.decode(data, unsafe.Pointer(dst))
	if err != nil {
		*dst = old
	}
	return err
}

// DecodeValue is [Decode] for a pointer in a reflect.Value.
func (c *Decoder) DecodeValue(data []byte, dst reflect.Value) error {
	fresh := reflect.New(dst.Type().Elem())
	fresh.Elem().Set(dst.Elem())
	err := c.decode(data, fresh.UnsafePointer())
	if err == nil {
		dst.Elem().Set(fresh.Elem())
	}
	return err
}

func (c *Decoder) decode(data []byte, p unsafe.Pointer) error {
	var d decoder
	d.Data, d.Limits, d.guesses = data, c.limits, &c.guesses
	if pos := d.run(c.ops, p, 0, 1, 0); pos != len(data) {
		return d.Finish(c.root, pos)
	}
	if d.slabbed != 0 {
		d.learn()
	}
	return nil
}

// one decodes the value at pos into the memory at p, and returns where it ends.
func (d *decoder) one(ops []op, p unsafe.Pointer, pos int) int { return d.run(ops, p, pos, 1, 0) }

// run is [decoder.one] for count values, stride bytes apart. It is one long
// function because a call for each field would cost as much as the field.
func (d *decoder) run(ops []op, p unsafe.Pointer, pos, count int, stride uintptr) int {
	data := d.Data
	var w walk
	for row := w.start(ops, p, count, stride); row != nil; row = w.after(row) {
		o, q := row, w.value
	follow:
		q = unsafe.Add(q, o.off)
		if o.mode&^keyed != 0 {
			if o.mode&nullable != 0 {
				var index byte
				if uint(pos) < uint(len(data)) && data[pos]&^2 == 0 {
					index, pos = data[pos], pos+1
				} else if index, pos = d.longIndex(pos); pos < 0 {
					goto failed
				}
				if index == o.null {
					if o.mode&pointed != 0 {
						*(*unsafe.Pointer)(q) = nil
					} else {
						zero(o.slot, q)
					}
					goto done
				}
			}
			if o.mode&(pointed|boxed) != 0 {
				var cell unsafe.Pointer
				if s := &d.slabs[o.slab]; s.left >= uint32(o.cell) {
					s.left -= uint32(o.cell)
					cell = unsafe.Add(s.base, s.left)
				} else if cell = d.alloc(o); cell == nil {
					goto failed
				}
				if o.mode&boxed != 0 {
					*(*eface)(q) = eface{o.word, cell}
				} else {
					*(*unsafe.Pointer)(q) = cell
				}
				q = cell
			} else if o.mode&embedded != 0 {
				q = *(*unsafe.Pointer)(q)
			}
		}

		if o.code == opString { // the commonest op comes before the switch, as a branch costs less than its jump
			if n, ok := raw.Small(data, pos); ok && n > 0 && pos+int(n) < d.window.end {
				*(*string)(q) = stringAt(d.window.at(pos+1), int(n))
				pos += 1 + int(n)
				goto done
			}
		}
		switch o.code {
		case opString:
			*(*string)(q), pos = d.text(pos)
		case opLong, opMillis, opMicros:
			v, end := raw.Varint(data, pos)
			if end == pos {
				v, end = d.Long(pos)
			}
			switch pos = end; o.code {
			case opLong:
				*(*int64)(q) = v
			case opMillis:
				*(*time.Time)(q) = time.UnixMilli(v).UTC()
			default:
				*(*time.Time)(q) = time.UnixMicro(v).UTC()
			}
		case opInt:
			v, ok := raw.Small(data, pos)
			if ok {
				pos++
			} else {
				v, pos = d.Int(pos)
			}
			*(*int32)(q) = int32(v)
		case opWideInt:
			*(*int64)(q), pos = d.Int(pos)
		case opDouble:
			if len(data)-pos < 8 {
				d.Cut()
				goto failed
			}
			*(*uint64)(q), pos = binary.LittleEndian.Uint64(data[pos:]), pos+8
		case opFloat:
			if len(data)-pos < 4 {
				d.Cut()
				goto failed
			}
			*(*uint32)(q), pos = binary.LittleEndian.Uint32(data[pos:]), pos+4
		case opBool:
			if uint(pos) < uint(len(data)) && data[pos] <= 1 {
				*(*byte)(q), pos = data[pos], pos+1
				goto done
			}
			_, pos = d.Bool(pos)
		case opEnum:
			if v, ok := raw.Small(data, pos); ok && uint64(v) < uint64(len(o.symbols)) && o.symbols[v] != "" {
				*(*string)(q), pos = o.symbols[v], pos+1
				goto done
			}
			*(*string)(q), pos = d.symbol(o, pos)
		case opConstString:
			*(*string)(q) = o.text
		case opConstAny:
			*(*any)(q) = o.value
		case opSkip:
			pos = d.SkipFields(o.skipped, pos)
		case opCall:
			if !d.Enter() {
				goto failed
			}
			pos = d.run(o.sub.ops, q, pos, 1, 0)
			d.Leave()
		case opArray:
			pos = d.array(o.operands, q, pos)
		case opMap:
			pos = d.mapping(o.operands, q, pos)
		case opObject:
			pos = d.record(o.operands, q, pos)
		case opUnion:
			index, ok := raw.Small(data, pos)
			if ok && uint64(index) < uint64(len(o.branches)) && len(o.branches[index].ops) == 1 {
				o, pos = &o.branches[index].ops[0], pos+1
				goto follow
			}
			pos = d.branch(o.operands, q, pos)
		case opTagged:
			(*Union)(q).Branch = o.text
			o, q = &o.sub.ops[0], unsafe.Pointer(&(*Union)(q).Value)
			goto follow
		case opClear:
			zero(o.typ, q)
		default:
			pos = d.rare(o, q, pos)
		}
		if pos < 0 {
			goto failed
		}
	done:
		if row.mode&keyed != 0 {
			d.object[row.key] = *(*any)(w.value)
		}
		continue
	failed:
		if d.item = w.item; o != row {
			d.Failure.Within(o.path)
		}
		d.Failure.Within(row.path)
		return raw.Failed
	}
	return pos
}

func (d *decoder) branch(o *operands, p unsafe.Pointer, pos int) int {
	i, pos := d.Index(len(o.branches), pos)
	if pos < 0 {
		return pos
	}
	return d.one(o.branches[i].ops, p, pos)
}

// longIndex reads a nullable union's index that is not in its usual one byte.
func (d *decoder) longIndex(pos int) (byte, int) {
	i, pos := d.Index(2, pos)
	return byte(2 * i), pos
}

func (d *decoder) symbol(o *op, pos int) (string, int) {
	i, pos := d.Index(len(o.symbols), pos)
	switch {
	case pos < 0:
		return "", pos
	case o.symbols[i] == "":
		return "", d.Fail(o.err)
	}
	return o.symbols[i], pos
}

// zero sets the t at p to its zero value. An interface is the common case.
func zero(t *goType, p unsafe.Pointer) {
	if t == nil {
		*(*any)(p) = nil
	} else {
		t.value(p).SetZero()
	}
}

// rare runs the ops that are kept out of the loop, to keep that small.
func (d *decoder) rare(o *op, p unsafe.Pointer, pos int) int {
	var err error
	switch o.code {
	case opBytes:
		return d.bytes(o, p, pos)
	case opFixed:
		var content []byte
		content, pos = d.Content(o.node, pos)
		copy(bytesAt(p, o.node.Size), content)
	case opInteger:
		var v int64
		if v, pos = d.Integer(o.node, pos); pos >= 0 {
			err = o.integer(v, p)
		}
	case opReal:
		var v float64
		if v, pos = d.Real(o.node, pos); pos >= 0 {
			err = o.real(v, p)
		}
	case opContent:
		var content []byte
		if content, pos = d.Content(o.node, pos); pos < 0 || !d.Spend(1, logical.Footprint(o.node, content)) {
			return raw.Failed
		}
		err = o.content(content, p)
	case opSymbol:
		var symbol string
		if symbol, pos = d.symbol(o, pos); pos >= 0 {
			err = o.content([]byte(symbol), p)
		}
	case opConstBytes:
		copy(bytesAt(p, len(o.constant)), o.constant)
	case opDefault:
		saved, outer := d.Detour(o.constant), d.window
		d.window = window{}
		end := d.one(o.sub.ops, p, 0)
		d.Return(saved)
		if d.window = outer; end < 0 {
			return end
		}
	case opRenew:
		fresh := reflect.New(o.typ.Type).UnsafePointer()
		if !d.Spend(1, int(o.typ.size)) {
			return raw.Failed
		}
		if old := *(*unsafe.Pointer)(p); old != nil {
			o.typ.value(fresh).Set(o.typ.value(old))
		}
		*(*unsafe.Pointer)(p) = fresh
	case opFail:
		err = o.err
	}
	if err != nil {
		return d.Fail(err)
	}
	return pos
}

func (d *decoder) bytes(o *op, p unsafe.Pointer, pos int) int {
	content, end := d.Content(o.node, pos)
	private := unsafe.Pointer(&nothing)
	if len(content) > 0 {
		if end > d.window.end && !d.slide(end-len(content), end) {
			return raw.Failed
		}
		private = d.window.at(end - len(content))
	}
	*(*[]byte)(p) = bytesAt(private, len(content))
	return end
}
