package codec

import (
	"encoding/binary"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/compat"
)

const notUTF8 = "the string is not valid UTF-8; use a bytes field for binary data"

// A scan is one pass over one payload.
type scan struct {
	room      int  // what is left of MaxBytes
	size      int  // of the payload
	packs     bool // whether it met a packed list
	unknown   bool // whether it met a field that the reader lacks
	irregular bool // whether it met something that vtprotobuf reads unlike the runtime
}

// run checks a whole payload.
func (s *scan) run(p *plan, b []byte, limits *format.Limits) *format.Fault {
	s.room, s.size = limits.MaxBytes-len(b), len(b)
	if fault := s.message(p, b, limits.MaxDepth); fault != nil {
		return fault
	}
	if s.room < 0 {
		return p.tooLarge()
	}
	return nil
}

// message is the hot loop, so it reads one-byte tags and lengths in line.
func (s *scan) message(p *plan, b []byte, depth int) *format.Fault {
	if s.room -= p.cost; s.room < 0 || depth <= 0 || p.guards != nil || p.boxed {
		if fault := s.admit(p, b, depth); fault != nil {
			return fault
		}
	}
	steps, seen := p.steps, uint64(0) // seen has a bit for each field number, modulo 64
	for i := 0; i < len(b); {
		at, tag := i, uint64(b[i])
		if i++; tag >= 0x80 {
			var n int
			if tag, n = binary.Uvarint(b[i-1:]); n <= 0 {
				return p.malformed(0)
			}
			i += n - 1
		}
		bit := uint64(1) << (tag >> 3 & 63)
		if s.packs && seen&bit != 0 && !s.affords(p, tag, b[:at]) {
			return p.invalid(tag, "the field is split into so many parts that joining them would copy more than MaxBytes; have the producer write it once")
		}
		seen |= bit
		var next step
		if tag < uint64(len(steps)) {
			next = steps[tag]
		}
		if next == stepOther {
			var n int
			var fault *format.Fault
			if next, n, fault = s.other(p, tag, b[i:], depth); fault != nil {
				return fault
			}
			if i += n; next == stepOther {
				continue
			}
		}
		if next < stepBytes {
			switch {
			case next != stepVarint:
				i += 4 << (next - stepFixed32)
			case i < len(b) && b[i] < 0x80:
				i++
			default:
				i = skipVarint(b, i)
			}
			if i > len(b) {
				return p.malformed(tag)
			}
			continue
		}
		if i >= len(b) {
			return p.malformed(tag)
		}
		size, n := uint64(b[i]), 1
		if size >= 0x80 {
			size, n = binary.Uvarint(b[i:])
		}
		if i += n; n <= 0 || size > uint64(len(b)-i) {
			return p.malformed(tag)
		}
		start := i
		i += int(size)
		switch next {
		case stepBytes:
			s.room -= 16
		case stepMessage:
			if fault := s.message(p.innerOf(protowire.Number(tag>>3)), b[start:i], depth-1); fault != nil {
				return fault
			}
		case stepText:
			if s.room -= 16; !utf8.Valid(b[start:i]) {
				return p.invalid(tag, notUTF8)
			}
		default:
			if !s.packed(next, b[start:i]) {
				return p.malformed(tag)
			}
		}
	}
	return nil
}

// skipVarint returns where the varint at i ends, or past the end of b if it is malformed.
func skipVarint(b []byte, i int) int {
	for last := i + binary.MaxVarintLen64 - 1; i < len(b); i++ {
		if c := b[i]; i == last && c > 1 {
			break
		} else if c < 0x80 {
			return i + 1
		}
	}
	return len(b) + 1
}

// affords charges for a field that may continue a packed list, at any depth,
// which is among the fields before it. The runtime copies the whole list for
// each part, and would so take time by the square of the payload's size.
func (s *scan) affords(p *plan, tag uint64, before []byte) bool {
	number, t := protowire.DecodeTag(tag)
	if t != protowire.BytesType && t != protowire.StartGroupType {
		return true
	}
	f := p.desc.Fields().ByNumber(number)
	if f == nil {
		return true
	}
	merged, packed := f.Message() != nil && f.Cardinality() != protoreflect.Repeated, f.IsList() && wireType(f.Kind()) != t
	if !merged && !packed || count(before, number) == 0 {
		return true
	}
	s.room -= 8 * min(s.size, s.room/8+1)
	return s.room >= 0
}

func (s *scan) packed(kind step, b []byte) bool {
	if s.packs = true; kind != stepVarints {
		return len(b)%(4<<(kind-stepFixed32s)) == 0
	}
	i := 0
	for ; i < len(b) && s.room >= 0; s.room -= 8 {
		i = skipVarint(b, i)
	}
	return i <= len(b)
}

// admit makes the checks on a whole message that few messages need.
func (s *scan) admit(p *plan, b []byte, depth int) *format.Fault {
	switch {
	case depth <= 0:
		return tooDeep(p.desc)
	case s.room < 0:
		return p.tooLarge()
	}
	if p.boxed && count(b, 2) != 1 {
		s.irregular = true
	}
	for i := range p.guards {
		if g := &p.guards[i]; !passes(g, b) {
			return format.Faultf(format.ErrUnreadable, g.Break.Path, "this record would be misread: %v", withoutPath(g.Break))
		}
	}
	return nil
}

func withoutPath(b format.Break) format.Break {
	b.Path = ""
	return b
}

// other handles a tag that is not in the plan's table. It returns either the
// step to take, or how many bytes it has checked itself.
func (s *scan) other(p *plan, tag uint64, b []byte, depth int) (step, int, *format.Fault) {
	number, t := protowire.DecodeTag(tag)
	if number < protowire.MinValidNumber || number > protowire.MaxValidNumber {
		return 0, 0, p.malformed(0)
	}
	f := p.desc.Fields().ByNumber(number)
	if f != nil {
		if next := p.stepFor(f, t); next != stepOther {
			return next, 0, nil
		}
		if t != wireType(f.Kind()) {
			return 0, 0, p.invalid(tag, "the field is not encoded as the type that its schema gives it; the producer may have used another schema's id")
		}
	}
	n := protowire.ConsumeFieldValue(number, t, b)
	if n < 0 {
		return 0, 0, p.malformed(tag)
	}
	if f == nil {
		s.unknown = true
		s.irregular = s.irregular || p.desc.IsMapEntry() || t == protowire.StartGroupType
		return stepOther, n, nil
	}
	group, _ := protowire.ConsumeGroup(number, b)
	s.room -= len(group) // each level of groups is read again to find its end, so this bounds the time too
	return stepOther, n, s.message(p.innerOf(number), group, depth-1)
}

func (p *plan) invalid(tag uint64, text string) *format.Fault {
	path := string(p.desc.FullName())
	if f := p.desc.Fields().ByNumber(protowire.Number(tag >> 3)); f != nil {
		path = compat.Path(f)
	}
	return &format.Fault{Class: format.ErrInvalid, Path: path, Text: text}
}

func (p *plan) malformed(tag uint64) *format.Fault {
	return p.invalid(tag, "the payload is cut short, or is not Protobuf")
}

func (p *plan) tooLarge() *format.Fault {
	return p.invalid(0, "the record would take more memory than MaxBytes; raise it with serde.WithLimits if such records are real")
}

func tooDeep(m protoreflect.MessageDescriptor) *format.Fault {
	return format.Faultf(format.ErrInvalid, string(m.FullName()), "messages nest deeper than MaxDepth; raise it with serde.WithLimits if such records are real")
}
