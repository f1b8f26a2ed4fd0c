package codec

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoiface"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/compat"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

type vtEncoder interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
}

// Locate finds a message in the registered file.
func Locate(registered *schema.File, name protoreflect.FullName) (schema.Place, error) {
	var names []protoreflect.FullName
	for _, place := range registered.Places() {
		if place.Message.FullName() == name {
			return place, nil
		}
		names = append(names, place.Message.FullName())
	}
	return schema.Place{}, format.Faultf(format.ErrUnreadable, "",
		"the registered file has no message %s; it has %v", name, names[:min(len(names), 10)])
}

// GeneratedEncoder writes generated code under a registered file. It refuses
// one whose readers would lose or misread anything that T can hold.
func GeneratedEncoder[T any, P Pointer[T]](registered *schema.File, cfg *format.Config) (format.Encoder[T], error) {
	zero := P(new(T))
	local := zero.ProtoReflect().Descriptor()
	place, err := Locate(registered, local.FullName())
	if err != nil {
		return format.Encoder[T]{}, err
	}
	if err := format.Incompatible(compat.Resolve(local, place.Message).Losses()); err != nil {
		return format.Encoder[T]{}, fmt.Errorf("its %s cannot hold the local one, which is the writer here: %w", local.FullName(), err)
	}
	deepest := height(local, map[protoreflect.MessageDescriptor]int{})
	e := &generatedEncoder[T, P]{
		limits: cfg.Limits,
		plan:   (&planner{text: true}).plan(local, local),
		deep:   deepest > cfg.Limits.MaxDepth,
		// Equal keys must be equal bytes, or they land in different partitions.
		marshal: proto.MarshalOptions{Deterministic: cfg.Key},
	}
	if isPlain(local) && !cfg.Key {
		_, e.vt = any(zero).(vtEncoder)
		if methods := zero.ProtoReflect().ProtoMethods(); methods != nil && deepest <= shallow {
			e.unsized = methods.Marshal
		}
	}
	return format.Encoder[T]{Indexes: place.Spelled, Append: e.append}, nil
}

const (
	// shallow is the depth up to which sizing each nested message where it is
	// written costs no more than sizing the whole record first.
	shallow = 3
	// roomy is the spare capacity that marks a buffer as reused, so unlikely to grow.
	roomy = 64
)

type generatedEncoder[T any, P Pointer[T]] struct {
	limits  format.Limits
	plan    *plan
	deep    bool // whether a value can be too deep
	marshal proto.MarshalOptions
	vt      bool
	unsized func(protoiface.MarshalInput) (protoiface.MarshalOutput, error)
}

func (e *generatedEncoder[T, P]) append(dst []byte, v *T) (out []byte, err error) {
	if e.deep && !withinDepth(P(v).ProtoReflect(), e.limits.MaxDepth) {
		return nil, tooDeep(e.plan.desc)
	}
	switch {
	case e.vt:
		return e.appendVT(dst, any(v).(vtEncoder))
	case e.unsized != nil && cap(dst)-len(dst) >= roomy:
		var result protoiface.MarshalOutput
		result, err = e.unsized(protoiface.MarshalInput{Message: P(v).ProtoReflect(), Buf: dst})
		out = result.Buf
	default:
		out, err = e.marshal.MarshalAppend(dst, P(v))
	}
	if err != nil {
		if path := invalidText(P(v).ProtoReflect()); path != "" && isPlain(e.plan.desc) {
			return nil, &format.Fault{Class: format.ErrInvalid, Path: path, Text: notUTF8, Cause: err}
		}
		return nil, refused(e.plan.desc, err)
	}
	if len(out)-len(dst) > e.limits.MaxBytes {
		return nil, e.plan.tooLarge()
	}
	return out, nil
}

// appendVT scans what vtprotobuf wrote, since that does not check strings.
func (e *generatedEncoder[T, P]) appendVT(dst []byte, v vtEncoder) ([]byte, error) {
	size := v.SizeVT()
	out := slices.Grow(dst, size)[:len(dst)+size]
	if _, err := v.MarshalToSizedBufferVT(out[len(dst):]); err != nil {
		return nil, refused(e.plan.desc, err)
	}
	var s scan
	if fault := s.run(e.plan, out[len(dst):], &e.limits); fault != nil {
		return nil, fault
	}
	return out, nil
}
