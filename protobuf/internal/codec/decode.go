package codec

import (
	"fmt"
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/compat"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// A Pointer is a pointer to a generated message.
type Pointer[T any] interface {
	*T
	proto.Message
}

// vtDecoder is vtprotobuf's copying decoder. Its UnmarshalVTUnsafe aliases the input.
type vtDecoder interface{ UnmarshalVT([]byte) error }

// Stranger is the variant of a message that the reader has no use for.
func Stranger[T any](written protoreflect.MessageDescriptor, reads string) format.Variant[T] {
	return format.Variant[T]{Err: format.Faultf(format.ErrStranger, "",
		"the record is a %s, and the deserializer reads %s; read a topic of several types with serde.Dispatch", written.FullName(), reads)}
}

// resolve returns a variant that lacks only its Decode, and the plan for that.
// The plan is nil if no record can be read.
func resolve[T any](writer, reader protoreflect.MessageDescriptor, pl planner) (v format.Variant[T], p *plan) {
	pl.resolution = compat.Resolve(writer, reader)
	if err := format.Incompatible(pl.resolution.Fatal); err != nil {
		v.Err = fmt.Errorf("this version of %s cannot be read: %w", writer.FullName(), err)
		return v, nil
	}
	gaps := format.Incompatible(pl.resolution.Gaps)
	v.Gaps = func() error { return gaps }
	return v, pl.plan(writer, reader)
}

// GeneratedVariant reads one of a writer's messages into generated code.
func GeneratedVariant[T any, P Pointer[T]](writer protoreflect.MessageDescriptor, limits format.Limits) format.Variant[T] {
	zero := P(new(T))
	reader := zero.ProtoReflect().Descriptor()
	if writer.FullName() != reader.FullName() {
		return Stranger[T](writer, string(reader.FullName()))
	}
	_, vt := any(zero).(vtDecoder)
	d := &generatedDecoder[T, P]{runtime: runtimeFor(limits), plain: isPlain(reader)}
	d.vt = vt && d.plain
	v, p := resolve[T](writer, reader, planner{text: d.vt})
	if p == nil {
		return v
	}
	if d.plan, v.Decode = p, d.decode; !d.vt && v.Gaps() == nil {
		d.layout = layoutOf(reflect.TypeFor[T]())
	}
	return v
}

type generatedDecoder[T any, P Pointer[T]] struct {
	runtime
	plan      *plan
	layout    *layout // nil if every record needs the scan
	plain, vt bool
}

func (d *generatedDecoder[T, P]) decode(payload []byte, dst *T) error {
	var zero T
	*dst = zero
	if d.layout != nil {
		if fillInto(dst, d.layout, payload, d.limits.MaxDepth, d.limits.MaxBytes) && (d.plain || proto.CheckInitialized(P(dst)) == nil) {
			return nil
		}
		*dst = zero
	}
	var s scan
	if fault := s.run(d.plan, payload, &d.limits); fault != nil {
		return fault
	}
	var err error
	if d.vt && !s.irregular {
		err = any(dst).(vtDecoder).UnmarshalVT(payload)
	} else {
		err = d.options.Unmarshal(payload, P(dst))
	}
	if err != nil {
		*dst = zero
		return d.explain(d.plan, payload, err)
	}
	return nil
}

// runtime decodes into an empty message with the Protobuf runtime.
type runtime struct {
	limits  format.Limits
	options proto.UnmarshalOptions
}

func runtimeFor(limits format.Limits) runtime {
	return runtime{limits, proto.UnmarshalOptions{Merge: true, RecursionLimit: limits.MaxDepth, NoLazyDecoding: true}}
}

// explain turns the runtime's error, which quotes no value, into a fault. A
// second scan finds the field, if a string is to blame.
func (r *runtime) explain(p *plan, payload []byte, err error) error {
	if isPlain(p.desc) {
		var s scan
		if fault := s.run((&planner{text: true}).plan(p.desc, p.desc), payload, &r.limits); fault != nil {
			return fault
		}
	}
	return refused(p.desc, err)
}

func refused(m protoreflect.MessageDescriptor, err error) error {
	return &format.Fault{Class: format.ErrInvalid, Path: string(m.FullName()), Text: "the message is not valid: " + err.Error(), Cause: err}
}

// A Dynamic makes variants that read into messages built at run time.
type Dynamic struct {
	runtime
	reader  *schema.File
	planner planner
}

// NewDynamic returns a Dynamic whose messages are those of reader.
func NewDynamic(reader *schema.File, limits format.Limits) *Dynamic {
	d := &Dynamic{runtime: runtimeFor(limits), reader: reader, planner: planner{dynamic: true}}
	d.options.Resolver = reader.Types
	return d
}

// Variant reads one of a writer's messages as the reader's of the same name.
func (d *Dynamic) Variant(writer protoreflect.MessageDescriptor) (v format.Variant[proto.Message]) {
	var p *plan
	switch reader := d.reader.Message(writer.FullName()); reader {
	case nil:
		return Stranger[proto.Message](writer, "a schema with no such message")
	case writer:
		p = d.planner.plan(writer, writer)
	default:
		if v, p = resolve[proto.Message](writer, reader, planner{dynamic: true}); p == nil {
			return v
		}
	}
	v.Decode = func(payload []byte, dst *proto.Message) error {
		var s scan
		if fault := s.run(p, payload, &d.limits); fault != nil {
			return fault
		}
		m := dynamicpb.NewMessage(p.desc)
		if err := d.options.Unmarshal(payload, m); err != nil {
			return d.explain(p, payload, err)
		}
		*dst = m
		return nil
	}
	return v
}
