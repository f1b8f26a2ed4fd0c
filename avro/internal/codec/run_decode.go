package codec

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
)

// A decoder is the state of one record's decoding. It lives on the stack.
type decoder struct {
	raw.Cursor
	window window
	object map[string]any // the record that keyed ops fill
	cells  *[noSlab]int32
	slabs  [noSlab]slab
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
	d.Data, d.Limits, d.cells = data, c.limits, &c.cells
	if pos := d.run(c.ops, p, 0); pos != len(data) {
		return d.Finish(c.root, pos)
	}
	return nil
}

// run decodes the value at pos into the memory at p, and returns where it ends.
func (d *decoder) run(ops []op, p unsafe.Pointer, pos int) int {
	data := d.Data
	for i := range ops {
		o := &ops[i]
		q := unsafe.Add(p, o.off)
		if o.mode != 0 {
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
						continue
					}
					zero(o.slot, q)
					goto done
				}
			}
			if o.mode&(pointed|boxed) != 0 {
				cell := d.alloc(o.target)
				if cell == nil {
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

		switch o.code {
		case opString:
			if n, ok := raw.Small(data, pos); ok && n > 0 && pos+int(n) < d.window.end {
				*(*string)(q) = unsafe.String((*byte)(unsafe.Add(d.window.base, pos+1-d.window.start)), n)
				pos += 1 + int(n)
			} else {
				*(*string)(q), pos = d.text(pos)
			}
		case opLong:
			if v, ok := raw.Small(data, pos); ok {
				*(*int64)(q), pos = v, pos+1
			} else {
				*(*int64)(q), pos = d.Long(pos)
			}
		case opInt, opWideInt:
			v, ok := raw.Small(data, pos)
			if ok {
				pos++
			} else {
				v, pos = d.Int(pos)
			}
			if o.code == opInt {
				*(*int32)(q) = int32(v)
			} else {
				*(*int64)(q) = v
			}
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
			} else {
				_, pos = d.Bool(pos)
			}
		case opEnum:
			if v, ok := raw.Small(data, pos); ok && uint64(v) < uint64(len(o.symbols)) && o.symbols[v] != "" {
				*(*string)(q), pos = o.symbols[v], pos+1
			} else {
				*(*string)(q), pos = d.symbol(o, pos)
			}
		case opMillis:
			var v int64
			v, pos = d.Long(pos)
			*(*time.Time)(q) = time.UnixMilli(v).UTC()
		case opMicros:
			var v int64
			v, pos = d.Long(pos)
			*(*time.Time)(q) = time.UnixMicro(v).UTC()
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
			pos = d.run(o.sub.ops, q, pos)
			d.Leave()
		case opArray:
			pos = d.array(o.operands, q, pos)
		case opMap:
			pos = d.mapping(o.operands, q, pos)
		case opObject:
			pos = d.record(o.operands, q, pos)
		case opUnion:
			var index int
			if index, pos = d.Index(len(o.branches), pos); pos >= 0 {
				pos = d.run(o.branches[index].ops, q, pos)
			}
		case opTagged:
			(*Union)(q).Branch = o.text
			pos = d.run(o.sub.ops, unsafe.Pointer(&(*Union)(q).Value), pos)
		case opClear:
			zero(o.typ, q)
		default:
			pos = d.rare(o, q, pos)
		}
		if pos < 0 {
			goto failed
		}
	done:
		if o.mode&keyed != 0 {
			d.object[o.key] = *(*any)(p)
		}
		continue
	failed:
		d.Failure.Within(o.path)
		return raw.Failed
	}
	return pos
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
		if content, pos = d.Content(o.node, pos); pos >= 0 {
			err = o.content(content, p)
		}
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
		end := d.run(o.sub.ops, p, 0)
		d.Return(saved)
		if d.window = outer; end < 0 {
			return end
		}
	case opRenew:
		fresh := d.alloc(o.typ)
		if fresh == nil {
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
		if private = d.own(end-len(content), end); private == nil {
			return raw.Failed
		}
	}
	*(*[]byte)(p) = bytesAt(private, len(content))
	return end
}
