package codec

import (
	"encoding/binary"
	"reflect"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
)

// An encoder is the state of one record's encoding. It lives on the stack.
// Its methods return the grown buffer, and whether they succeeded.
type encoder struct {
	*Encoder
	failure *raw.Failure
	depth   int
	found   int // how many of the current map's keys were fields
	item    int // which of its values the last run failed in
	tries   int // at bare union values
}

// Encode appends *v to dst. T is the type that c was compiled for.
func Encode[T any](c *Encoder, dst []byte, v *T) ([]byte, error) {
	e := encoder{Encoder: c}
	out, ok := e.run(&c.table, dst, unsafe.Pointer(v), 1, 0)
	if !ok {
		return dst, e.failure.Err(c.root)
	}
	return out, nil
}

func (e *encoder) fail(b []byte, err error) ([]byte, bool) {
	e.failure = raw.Fail(err)
	return b, false
}

func (e *encoder) invalidf(b []byte, text string, args ...any) ([]byte, bool) {
	e.failure = raw.Invalidf(text, args...)
	return b, false
}

// safeSeconds is within what an int64 of microseconds can hold.
const safeSeconds = 9e12

// one appends the value at p.
func (e *encoder) one(sub *program, b []byte, p unsafe.Pointer) ([]byte, bool) {
	return e.run(sub, b, p, 1, 0)
}

// run is [encoder.one] for count values, stride bytes apart. It is one long
// function because a call for each field would cost as much as the field.
func (e *encoder) run(table *program, b []byte, p unsafe.Pointer, count int, stride uintptr) ([]byte, bool) {
	var entry any
	var w walk
	for o := w.start(table.ops, p, count, stride); o != nil; o = w.after(o) {
		q := unsafe.Add(w.value, o.off)
		ok := true
		if o.mode != 0 {
			if o.mode&keyed != 0 {
				if entry, ok = (*(*map[string]any)(w.value))[o.key]; !ok {
					b, ok = e.missing(o, b)
					goto next
				}
				e.found++
				q = onStack(unsafe.Pointer(&entry))
			}
			switch {
			case o.mode&boxed != 0:
				switch v := (*eface)(q); {
				case v.typ == nil && o.mode&nullable != 0:
					b = append(b, o.null)
					continue
				case v.typ != o.word || v.data == nil:
					b, ok = e.dynamic(o.dynamic, b, *(*any)(q))
					goto next
				case o.code == opObject || o.code == opMap: // the word is the map itself
					q = unsafe.Pointer(&v.data)
				default:
					q = v.data
				}
			case *(*unsafe.Pointer)(q) == nil: // a pointer, slice or map
				if o.mode&nullable != 0 {
					b = append(b, o.null)
					continue
				}
				b, ok = e.invalidf(b, "the pointer is nil, and the schema does not allow null")
				goto next
			case o.mode&pointed != 0:
				q = *(*unsafe.Pointer)(q)
			}
			if o.mode&nullable != 0 {
				b = append(b, o.some)
			}
		}

		// The two commonest ops come before the switch, as a branch costs less than its jump.
		if o.code == opString {
			s := *(*string)(q)
			if n := len(s); n < 64 && n < cap(b)-len(b) {
				// Copy a short string by words, looking for a byte outside ASCII on the way.
				src, dst := unsafe.Pointer(unsafe.StringData(s)), unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), len(b))
				*(*byte)(dst) = byte(2 * n)
				var seen uint64
				switch {
				case n >= 8:
					seen = move8(dst, src, 0) | move8(dst, src, n-8)
					for at := 8; at < n-8; at += 8 {
						seen |= move8(dst, src, at)
					}
				case n >= 4:
					seen = move4(dst, src, 0) | move4(dst, src, n-4)
				case n > 0:
					seen = move1(dst, src, 0) | move1(dst, src, n/2) | move1(dst, src, n-1)
				}
				if seen&0x8080808080808080 == 0 {
					b = b[:len(b)+1+n]
					continue
				}
			}
			b, ok = e.text(b, s)
			goto next
		}
		if o.code == opLong {
			b = raw.AppendLong(b, *(*int64)(q))
			continue
		}
		switch o.code {
		case opInt:
			b = raw.AppendLong(b, int64(*(*int32)(q)))
		case opDouble:
			b = binary.LittleEndian.AppendUint64(b, *(*uint64)(q))
		case opFloat:
			b = binary.LittleEndian.AppendUint32(b, *(*uint32)(q))
		case opBool:
			b = append(b, *(*byte)(q))
		case opEnum:
			b, ok = e.symbol(o.operands, b, *(*string)(q))
		case opMillis, opMicros:
			t := (*time.Time)(q)
			switch seconds := t.Unix(); {
			case seconds > safeSeconds || seconds < -safeSeconds:
				b, ok = e.convert(o, b, q)
			case o.code == opMillis:
				b = raw.AppendLong(b, t.UnixMilli())
			default:
				b = raw.AppendLong(b, t.UnixMicro())
			}
		case opWideInt:
			if v := *(*int64)(q); raw.FitsInt(v) {
				b = raw.AppendLong(b, v)
			} else {
				b, ok = e.convert(o, b, q)
			}
		case opBytes:
			b = raw.AppendSpan(b, *(*[]byte)(q))
		case opFixed:
			b = append(b, bytesAt(q, o.node.Size)...)
		case opLiteral:
			b = append(b, o.constant...)
		case opCustom:
			b, ok = e.convert(o, b, q)
		case opArray:
			b, ok = e.array(o.operands, b, (*sliceHeader)(q))
		case opObject:
			b, ok = e.record(o.operands, b, q)
		default:
			b, ok = e.nested(o, b, q)
		}
	next:
		if !ok {
			e.item = w.item
			e.failure.Within(o.path)
			return b, false
		}
	}
	return b, true
}

// The move functions copy from src+at to one past dst+at, and return what they copied.

func move8(dst, src unsafe.Pointer, at int) uint64 {
	v := binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(src, at))[:])
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(dst, at+1))[:], v)
	return v
}

func move4(dst, src unsafe.Pointer, at int) uint64 {
	v := binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(src, at))[:])
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(dst, at+1))[:], v)
	return uint64(v)
}

func move1(dst, src unsafe.Pointer, at int) uint64 {
	v := *(*byte)(unsafe.Add(src, at))
	*(*byte)(unsafe.Add(dst, at+1)) = v
	return uint64(v)
}

func (e *encoder) text(b []byte, s string) ([]byte, bool) {
	if !utf8.ValidString(s) {
		return e.fail(b, errNotUTF8)
	}
	return raw.AppendSpan(b, s), true
}

func (e *encoder) symbol(o *operands, b []byte, s string) ([]byte, bool) {
	if i := o.node.Index(s); i >= 0 {
		return raw.AppendLong(b, int64(i)), true
	}
	return e.fail(b, notSymbol(o.node))
}

func (e *encoder) convert(o *op, b []byte, p unsafe.Pointer) ([]byte, bool) {
	out, err := o.custom(b, p)
	if err != nil {
		return e.fail(b, err)
	}
	return out, true
}

// missing writes the default of a field that a map lacks.
func (e *encoder) missing(o *op, b []byte) ([]byte, bool) {
	if o.err != nil {
		return e.fail(b, o.err)
	}
	return append(b, o.fallback...), true
}

// dynamic writes a value that is not of its schema's natural type.
func (e *encoder) dynamic(d *dynamic, b []byte, v any) ([]byte, bool) {
	t := reflect.TypeOf(v)
	typed := d.first.Load()
	if typed == nil || typed.typ != t {
		typed = d.compiled(t)
	}
	p := (*eface)(unsafe.Pointer(&v)).data
	switch {
	case typed.err != nil:
		return e.fail(b, typed.err)
	case t == nil:
	case typed.layout == inWord:
		word := p
		return e.one(&typed.program, b, onStack(unsafe.Pointer(&word)))
	case typed.layout == needsCopy:
		cell := reflect.New(t)
		cell.Elem().Set(reflect.ValueOf(v))
		p = cell.UnsafePointer()
	}
	return e.one(&typed.program, b, p)
}
