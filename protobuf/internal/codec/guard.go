package codec

import (
	"iter"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/protobuf/internal/compat"
)

// An occurrence is one field on the wire.
type occurrence struct {
	number protowire.Number
	typ    protowire.Type
	value  []byte // without its length
}

// occurrences stops at malformed bytes, which the scan then reports.
func occurrences(b []byte) iter.Seq[occurrence] {
	return func(yield func(occurrence) bool) {
		for len(b) > 0 {
			number, t, n := protowire.ConsumeField(b)
			if n < 0 {
				return
			}
			_, _, tagSize := protowire.ConsumeTag(b)
			o := occurrence{number, t, b[tagSize:n]}
			if t == protowire.BytesType {
				o.value, _ = protowire.ConsumeBytes(o.value)
			}
			if b = b[n:]; !yield(o) {
				return
			}
		}
	}
}

func count(b []byte, number protowire.Number) (n int) {
	for o := range occurrences(b) {
		if o.number == number {
			n++
		}
	}
	return n
}

// passes reports whether the message in b is clear of a guard's risk.
func passes(g *compat.Guard, b []byte) bool {
	number := g.Reader.Number()
	switch g.Risk {
	case compat.Absent:
		return count(b, number) > 0
	case compat.Rivals:
		return !hasRivals(g.Reader.ContainingOneof(), b)
	}
	seen := false
	for o := range occurrences(b) {
		if o.number != number {
			continue
		}
		packed := o.typ == protowire.BytesType && wireType(g.Reader.Kind()) != protowire.BytesType
		if g.Risk == compat.Several && (seen || packed) ||
			g.Risk == compat.NotText && o.typ == protowire.BytesType && !utf8.Valid(o.value) ||
			g.Risk == compat.Narrowed && (o.typ == wireType(g.Writer.Kind()) || packed && g.Writer.IsList()) && !keepsValues(g, o.value) {
			return false
		}
		seen = true
	}
	return true
}

func hasRivals(oneof protoreflect.OneofDescriptor, b []byte) bool {
	var set protowire.Number
	for o := range occurrences(b) {
		if o.number != set && oneof.Fields().ByNumber(o.number) != nil {
			if set != 0 {
				return true
			}
			set = o.number
		}
	}
	return false
}

// keepsValues reports whether each integer in b is the same to writer and reader.
func keepsValues(g *compat.Guard, b []byte) bool {
	for len(b) > 0 {
		raw, n := consumeInteger(wireType(g.Writer.Kind()), b)
		if n < 0 {
			break
		}
		if integerOf(g.Writer.Kind(), raw) != integerOf(g.Reader.Kind(), raw) {
			return false
		}
		b = b[n:]
	}
	return true
}

func consumeInteger(t protowire.Type, b []byte) (uint64, int) {
	switch t {
	case protowire.Fixed32Type:
		v, n := protowire.ConsumeFixed32(b)
		return uint64(v), n
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(b)
	}
	return protowire.ConsumeVarint(b)
}

// An integer is a value of any of Protobuf's integer types.
type integer struct {
	negative bool
	bits     uint64
}

func integerOf(k protoreflect.Kind, raw uint64) integer {
	var v int64
	switch k {
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return integer{false, raw}
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		v = int64(uint32(raw))
	case protoreflect.BoolKind:
		v = int64(min(raw, 1))
	case protoreflect.Int32Kind, protoreflect.Sfixed32Kind, protoreflect.EnumKind:
		v = int64(int32(raw))
	case protoreflect.Sint32Kind:
		v = protowire.DecodeZigZag(uint64(uint32(raw)))
	case protoreflect.Sint64Kind:
		v = protowire.DecodeZigZag(raw)
	default:
		v = int64(raw)
	}
	return integer{v < 0, uint64(v)}
}
