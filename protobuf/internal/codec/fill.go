package codec

import (
	"encoding/binary"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/runtime/protoiface"
)

// This is the only file of the package to use unsafe.

// A fill checks and decodes in one pass, which spares a sound record the scan.
// It never says what is wrong: at the first doubt it gives up, and the scan and
// the runtime start again.
type fill struct {
	payload []byte
	room    int // what is left of MaxBytes
	// text is a copy of the payload from textAt on, from which strings are cut.
	text   string
	textAt int
}

// textChunk is how much of a record one short string may keep alive.
const textChunk = 512

// fillInto reports whether it has decoded all of payload into the empty *dst,
// whose layout l is.
func fillInto[T any](dst *T, l *layout, payload []byte, depth, room int) bool {
	f := fill{payload: payload, room: room - len(payload)}
	return f.message(l, unsafe.Pointer(dst), 0, len(payload), depth) && f.room >= 0
}

func (f *fill) message(l *layout, m unsafe.Pointer, i, end, depth int) bool {
	if f.room -= l.plan.cost; f.room < 0 || depth <= 0 {
		return false
	}
	for b := f.payload[:end]; i < len(b); {
		start := i
		tag := uint64(b[i])
		if i++; tag >= 0x80 {
			if tag, i = varintAt(b, start); i < 0 {
				return false
			}
		}
		if tag >= uint64(len(l.slots)) || l.slots[tag].store == storeByRuntime {
			if i = f.byRuntime(l, m, b, start, depth); i < 0 {
				return false
			}
			continue
		}
		s := &l.slots[tag]
		var v uint64
		switch {
		case s.store == storeFixed32 && len(b)-i >= 4:
			v, i = uint64(binary.LittleEndian.Uint32(b[i:])), i+4
		case s.store == storeFixed64 && len(b)-i >= 8:
			v, i = binary.LittleEndian.Uint64(b[i:]), i+8
		case s.store == storeFixed32 || s.store == storeFixed64 || i == len(b):
			return false
		case b[i] < 0x80:
			v, i = uint64(b[i]), i+1
		default:
			if v, i = varintAt(b, i); i < 0 {
				return false
			}
		}
		if s.store < storeString {
			s.putNumber(m, v)
			continue
		}
		if v > uint64(len(b)-i) {
			return false
		}
		from := i
		i += int(v)
		if s.store == storePacked {
			// A list in several parts is left to the scan, which bounds the cost of joining them.
			if f.room -= 8 * min(int(v), f.room/8+1); f.room < 0 || s.isSet(m) || !l.merge(m, b[start:i], depth) {
				return false
			}
		} else if !f.body(s, m, from, i, depth) {
			return false
		}
	}
	return true
}

// varintAt returns the varint at i and where it ends, which is negative if it is malformed.
func varintAt(b []byte, i int) (uint64, int) {
	v, n := protowire.ConsumeVarint(b[i:])
	if n < 0 {
		return 0, -1
	}
	return v, i + n
}

func (s *slot) putNumber(m unsafe.Pointer, v uint64) {
	switch s.store {
	case storeBool:
		put(s, m, v != 0)
	case storeVarint32, storeFixed32:
		put(s, m, uint32(v))
	case storeZigzag32:
		put(s, m, int32(protowire.DecodeZigZag(uint64(uint32(v)))))
	case storeZigzag64:
		put(s, m, protowire.DecodeZigZag(v))
	default:
		put(s, m, v)
	}
}

// body stores the string, bytes or message at payload[from:to].
func (f *fill) body(s *slot, m unsafe.Pointer, from, to, depth int) bool {
	switch s.store {
	case storeString:
		f.room -= 16
		text := f.cut(from, to)
		put(s, m, text)
		return f.room >= 0 && utf8.ValidString(text)
	case storeBytes:
		f.room -= 16
		put(s, m, append([]byte{}, f.payload[from:to]...))
		return f.room >= 0
	case storeTextEntry:
		return depth > 1 && f.textEntry((*map[string]string)(unsafe.Add(m, s.offset)), from, to) // an entry is a level
	}
	if s.shape != shapeList && s.isSet(m) {
		return false // a second occurrence, which may have to be merged
	}
	inner := reflect.New(s.inner.typ).UnsafePointer()
	put(s, m, inner)
	return f.message(s.inner, inner, from, to, depth-1)
}

// textEntry stores a map entry that is a key and then a value, as every writer spells it.
func (f *fill) textEntry(m *map[string]string, at, end int) bool {
	var texts [2]string
	for i := range texts {
		if at == end || uint64(f.payload[at]) != protowire.EncodeTag(protowire.Number(i+1), protowire.BytesType) {
			return false
		}
		text, n := protowire.ConsumeBytes(f.payload[at+1 : end])
		if at += 1 + n; n < 0 || !utf8.Valid(text) {
			return false
		}
		texts[i] = f.cut(at-len(text), at)
	}
	if *m == nil {
		*m, f.room = map[string]string{}, f.room-8*textEntryCost
	}
	(*m)[texts[0]], f.room = texts[1], f.room-textEntryCost
	return at == end && f.room >= 0
}

// textEntryCost is about what a map takes for each entry. The smallest has room for eight.
const textEntryCost = 48

// isSet reports whether a pointer, a slice or a oneof is not nil, which each shows in its first word.
func (s *slot) isSet(m unsafe.Pointer) bool {
	return *(*unsafe.Pointer)(unsafe.Add(m, s.offset)) != nil
}

// cut returns payload[from:to] as a string. Neighbours share one allocation.
func (f *fill) cut(from, to int) string {
	if from == to {
		return ""
	}
	if to > f.textAt+len(f.text) {
		f.text, f.textAt = string(f.payload[from:max(to, from+min(textChunk, len(f.payload)-from))]), from
	}
	return f.text[from-f.textAt : to-f.textAt]
}

// put stores v in a slot whose Go type has V's size and pointers.
func put[V any](s *slot, m unsafe.Pointer, v V) {
	at := unsafe.Add(m, s.offset)
	switch s.shape {
	case shapeValue:
		*(*V)(at) = v
	case shapePointer:
		*(**V)(at) = new(v)
	case shapeList:
		list := (*[]V)(at)
		if *list == nil {
			*list = make([]V, 0, 4)
		}
		*list = append(*list, v)
	case shapeMember:
		member := s.empty
		member.data = reflect.New(s.wrapper).UnsafePointer()
		*(*V)(member.data) = v
		*(*interfaceWords)(at) = member
	}
}

// interfaceWords is a value of an interface type that holds a pointer.
type interfaceWords struct{ table, data unsafe.Pointer }

// emptied returns the words of an addressable interface, with a nil pointer in it.
func emptied(v reflect.Value) interfaceWords {
	return interfaceWords{table: (*interfaceWords)(v.Addr().UnsafePointer()).table}
}

// byRuntime scans the run of fields from start on that have no slot, and has
// the runtime decode them. It returns where they end, or a negative number.
func (f *fill) byRuntime(l *layout, m unsafe.Pointer, b []byte, start, depth int) int {
	end := start
	for end < len(b) {
		tag, _ := protowire.ConsumeVarint(b[end:])
		if tag < uint64(len(l.slots)) && l.slots[tag].store != storeByRuntime {
			break
		}
		_, _, n := protowire.ConsumeField(b[end:])
		if n < 0 {
			return -1
		}
		end += n
	}
	s := scan{room: f.room, size: len(f.payload)}
	// A later run could continue a packed list of this one, which only a whole scan sees.
	if s.message(l.plan, b[start:end], depth) != nil || s.room < 0 || s.packs && end < len(b) || !l.merge(m, b[start:end], depth) {
		return -1
	}
	f.room = s.room
	return end
}

func (l *layout) merge(at unsafe.Pointer, fields []byte, depth int) bool {
	m := reflect.NewAt(l.typ, at).Interface().(proto.Message).ProtoReflect()
	_, err := m.ProtoMethods().Unmarshal(protoiface.UnmarshalInput{
		Message: m, Buf: fields, Resolver: protoregistry.GlobalTypes, Depth: depth, Flags: protoiface.UnmarshalNoLazyDecoding,
	})
	return err == nil
}
