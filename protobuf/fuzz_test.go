package protobuf_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
	"github.com/magicbyte/magicbyte/serde"
)

// A subject is one generated type, with its serdes.
type subject struct {
	zero          proto.Message
	write         func(proto.Message) ([]byte, error)
	read, dynamic func(payload []byte) (proto.Message, error)
}

func subjectOf[T any, P codec.Pointer[T]](r *registry) subject {
	ctx := r.t.Context()
	s := must(protobuf.NewSerializer[T, P](r.client, serde.AutoRegister(), serde.WithSubject(serde.RecordName)))
	d, dynamic := must(protobuf.NewDeserializer[T, P](r.client)), must(protobuf.NewDynamicDeserializer(r.client))
	sample := randomMessage(rand.New(rand.NewPCG(0, 0)), P(new(T)).ProtoReflect(), 0)
	framed := must(s.Serialize(ctx, "t", sample.(P)))
	prefix := slices.Clip(framed[:len(framed)-proto.Size(sample)])
	return subject{
		zero: P(new(T)),
		write: func(m proto.Message) ([]byte, error) {
			data, err := s.Serialize(ctx, "t", m.(P))
			return data[min(len(prefix), len(data)):], err
		},
		read: func(payload []byte) (proto.Message, error) {
			dst := new(T)
			return P(dst), d.Deserialize(ctx, "t", append(prefix, payload...), dst)
		},
		dynamic: func(payload []byte) (m proto.Message, err error) {
			err = dynamic.Deserialize(ctx, "t", append(prefix, payload...), &m)
			return m, err
		},
	}
}

func subjects(t testing.TB) []subject {
	r := newRegistry(t)
	return []subject{
		subjectOf[testpb.Kinds](r), subjectOf[testpb.Order](r), subjectOf[testpb.Reading](r), subjectOf[testpb.Ticket](r),
		subjectOf[structpb.Value](r), subjectOf[descriptorpb.FieldDescriptorProto](r),
	}
}

// agree checks that what is accepted is what the runtime reads, and that the
// generated and dynamic readers accept the same records.
func (s subject) agree(t *testing.T, payload []byte) (accepted bool) {
	got, err := s.read(payload)
	dynamic, dynamicErr := s.dynamic(payload)
	if err != nil {
		require.Equal(t, serde.Quarantine, serde.ActionFor(err))
		require.Error(t, dynamicErr, "only the generated reader says %v", err)
		return false
	}
	require.NoError(t, dynamicErr)
	want := s.reread(payload)
	assertSame(t, want, s.reread(must(proto.Marshal(got))))
	assertSame(t, want, s.reread(must(proto.Marshal(dynamic))))
	return true
}

// reread is the runtime's reading, which also respells unknown fields' tags.
func (s subject) reread(payload []byte) proto.Message {
	m := s.zero.ProtoReflect().New().Interface()
	return must(m, proto.Unmarshal(payload, m))
}

func TestRandomMessagesAgreeWithTheRuntime(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, s := range subjects(t) {
		var last []byte
		for range 40 {
			v := randomMessage(rng, s.zero.ProtoReflect().New(), 2)
			payload, err := s.write(v)
			require.NoError(t, err)
			assertSame(t, v, s.reread(payload))
			require.True(t, s.agree(t, payload))
			require.True(t, s.agree(t, slices.Concat(last, payload)), "two messages in a row are merged")
			last = payload
			if damaged := must(proto.MarshalOptions{Deterministic: true}.Marshal(v)); len(damaged) > 0 {
				damaged[rng.IntN(len(damaged))] = byte(rng.Uint32())
				s.agree(t, damaged)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	all, rng := subjects(f), rand.New(rand.NewPCG(3, 4))
	for i, s := range all {
		for range 4 {
			f.Add(uint8(i), must(proto.Marshal(randomMessage(rng, s.zero.ProtoReflect().New(), 1))))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, payload []byte) { all[int(which)%len(all)].agree(t, payload) })
}

func randomMessage(rng *rand.Rand, m protoreflect.Message, depth int) proto.Message {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		if f.Cardinality() != protoreflect.Required && (rng.IntN(2) == 0 || depth == 0 && f.Message() != nil) {
			continue
		}
		if f.Cardinality() != protoreflect.Repeated {
			m.Set(f, randomValue(rng, f, m.NewField(f), depth))
			continue
		}
		for range rng.IntN(6) {
			if all := m.Mutable(f); f.IsList() {
				all.List().Append(randomValue(rng, f, all.List().NewElement(), depth))
			} else {
				key := randomValue(rng, f.MapKey(), f.MapKey().Default(), 0)
				all.Map().Set(key.MapKey(), randomValue(rng, f.MapValue(), all.Map().NewValue(), depth))
			}
		}
	}
	return m.Interface()
}

func randomValue(rng *rand.Rand, f protoreflect.FieldDescriptor, like protoreflect.Value, depth int) protoreflect.Value {
	n := int64(rng.Uint64()) >> rng.IntN(64)
	text := strings.Repeat("aż🐢", rng.IntN(10)*rng.IntN(10))
	if f.Message() != nil {
		randomMessage(rng, like.Message(), max(depth-1, 0))
		return like
	}
	for _, v := range []any{
		n&1 == 1, int32(n), n, uint32(n), uint64(n), float32(n) / 8, math.Cbrt(float64(n)), text, []byte(text), protoreflect.EnumNumber(n & 1),
	} {
		if reflect.TypeOf(v) == reflect.TypeOf(like.Interface()) {
			return protoreflect.ValueOf(v)
		}
	}
	return like
}
