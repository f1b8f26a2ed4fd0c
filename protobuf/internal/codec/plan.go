// Package codec reads and writes Protobuf payloads.
//
// A scan of the bytes comes before the Protobuf runtime or vtprotobuf's methods,
// and refuses what they would let through: a field of the wrong wire type, a
// value that the reader's version would cut short, and a record past a limit.
// For most generated structs a fill does both jobs in one pass, and leaves any
// record that it doubts to the scan and the runtime.
package codec

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/protobuf/internal/compat"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// A step is what the scan does with the bytes after a tag.
type step uint8

const (
	stepOther step = iota // an unknown field, a group, or the wrong wire type
	stepVarint
	stepFixed32
	stepFixed64
	stepBytes // this and the later steps start with a length
	stepText
	stepMessage
	stepVarints
	stepFixed32s
	stepFixed64s
)

// denseNumbers are the field numbers that a plan finds without a map.
const denseNumbers = 256

// A plan is how to scan one message of the reader, as one of the writer wrote it.
type plan struct {
	desc   protoreflect.MessageDescriptor
	steps  []step  // by tag
	inner  []*plan // by number
	sparse map[protowire.Number]*plan
	guards []compat.Guard
	cost   int  // about the bytes that one such message takes in memory
	text   bool // whether the scan checks UTF-8, or leaves it to the decoder
	// boxed is set for the entry of a map of messages. vtprotobuf reads one that
	// has no value as a nil message.
	boxed bool
}

// A planner makes each plan once.
type planner struct {
	resolution *compat.Resolution // nil if the reader is the writer
	text       bool
	dynamic    bool
	plans      map[[2]protoreflect.MessageDescriptor]*plan
}

func (pl *planner) plan(writer, reader protoreflect.MessageDescriptor) *plan {
	key := [2]protoreflect.MessageDescriptor{writer, reader}
	if p := pl.plans[key]; p != nil {
		return p
	}
	p := &plan{desc: reader, text: pl.text, cost: 48 + 16*reader.Fields().Len(), sparse: map[protowire.Number]*plan{}}
	if pl.plans == nil {
		pl.plans = map[[2]protoreflect.MessageDescriptor]*plan{}
	}
	pl.plans[key] = p
	if pl.dynamic {
		p.cost = 256
	}
	if pl.resolution != nil {
		p.guards = pl.resolution.Guards(writer, reader)
	}
	for f := range schema.All(reader.Fields()) {
		var inner *plan
		if m := f.Message(); m != nil {
			if written := writer.Fields().ByNumber(f.Number()); written != nil {
				inner = pl.plan(written.Message(), m)
			} else {
				inner = pl.plan(m, m)
			}
			p.boxed = reader.IsMapEntry()
		}
		p.add(f, inner)
	}
	return p
}

func (p *plan) add(f protoreflect.FieldDescriptor, inner *plan) {
	n := int(f.Number())
	if n >= denseNumbers {
		p.sparse[f.Number()] = inner
		return
	}
	if missing := n + 1 - len(p.inner); missing > 0 {
		p.inner = append(p.inner, make([]*plan, missing)...)
		p.steps = append(p.steps, make([]step, missing<<3)...)
	}
	p.inner[n] = inner
	for t := range protowire.Fixed32Type + 1 {
		p.steps[n<<3|int(t)] = p.stepFor(f, t)
	}
}

func (p *plan) innerOf(n protowire.Number) *plan {
	if int(n) < len(p.inner) {
		return p.inner[n]
	}
	return p.sparse[n]
}

func (p *plan) stepFor(f protoreflect.FieldDescriptor, t protowire.Type) step {
	own := wireType(f.Kind())
	switch {
	case t == protowire.BytesType && f.Kind() == protoreflect.MessageKind:
		return stepMessage
	case t == protowire.BytesType && f.Kind() == protoreflect.StringKind && p.text:
		return stepText
	case t == own:
		return singleSteps[t]
	case t == protowire.BytesType && f.IsList():
		return packedSteps[own]
	}
	return stepOther
}

var (
	singleSteps = [8]step{protowire.VarintType: stepVarint, protowire.Fixed32Type: stepFixed32, protowire.Fixed64Type: stepFixed64, protowire.BytesType: stepBytes}
	packedSteps = [8]step{protowire.VarintType: stepVarints, protowire.Fixed32Type: stepFixed32s, protowire.Fixed64Type: stepFixed64s}
)

func wireType(k protoreflect.Kind) protowire.Type {
	switch k {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	}
	return protowire.VarintType
}

// plain reports whether a message and all that it holds are proto3, with no
// required field, extension or group, and with every string in UTF-8.
func plain(m protoreflect.MessageDescriptor, seen map[protoreflect.MessageDescriptor]bool) bool {
	if seen[m] {
		return true
	}
	seen[m] = true
	for f := range schema.All(m.Fields()) {
		if f.Message() != nil && !plain(f.Message(), seen) {
			return false
		}
	}
	return m.Syntax() == protoreflect.Proto3
}

func isPlain(m protoreflect.MessageDescriptor) bool {
	return plain(m, map[protoreflect.MessageDescriptor]bool{})
}
