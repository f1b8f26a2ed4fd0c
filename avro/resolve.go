package avro

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/magicbyte/magicbyte/avro/internal/codec"
	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

var anyType = reflect.TypeFor[any]()

// A Resolution reads one writer's data by one reader. It is safe for concurrent use.
type Resolution struct {
	plan     *plan.Step
	decoders sync.Map // *codec.Decoder by reflect.Type
}

func newResolution(writer, reader *Schema) *Resolution {
	return &Resolution{plan: plan.New(writer.root, reader.root)}
}

// Resolve prepares to read writer's data by reader. It fails if no value could
// be read. An enum symbol or union branch that the reader lacks fails only the
// values that use it; [CheckCompatible] finds those too.
func Resolve(writer, reader *Schema) (*Resolution, error) {
	if writer == nil || reader == nil {
		return nil, errNilSchema
	}
	r := newResolution(writer, reader)
	if err := r.plan.Err(); err != nil {
		return nil, prefixed(err)
	}
	return r, nil
}

// Unmarshal reads data, in Avro's binary encoding with no framing, into the
// value that dst points to. That is untouched on failure.
func (r *Resolution) Unmarshal(data []byte, dst any) error {
	target := reflect.ValueOf(dst)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("avro: the target is a %T; pass a pointer that is not nil", dst)
	}
	t := target.Type().Elem()
	decoder, ok := r.decoders.Load(t)
	if !ok {
		if err := checkTarget(r.plan.Reader, t); err != nil {
			return err
		}
		compiled, err := codec.NewDecoder(r.plan, t, false, &format.DefaultLimits)
		if err != nil {
			return prefixed(err)
		}
		decoder, _ = r.decoders.LoadOrStore(t, compiled)
	}
	return prefixed(decoder.(*codec.Decoder).DecodeValue(data, target))
}

// checkTarget makes sure that t holds every value of reader, including those
// that today's writer does not write.
func checkTarget(reader *schema.Node, t reflect.Type) error {
	if t == anyType {
		return nil
	}
	_, err := codec.NewDecoder(plan.New(reader, reader), t, false, &format.DefaultLimits)
	return prefixed(err)
}

// CheckCompatible reports whether reader can read everything that writer can
// write. It returns nil exactly where Java's SchemaCompatibility, and so the
// registry, says compatible. Otherwise the error wraps a
// [*serde.IncompatibleError] that lists each break with its path and mend.
//
// Java overlooks changed logical types; a deserializer's Preflight does not.
func CheckCompatible(writer, reader *Schema) error {
	if writer == nil || reader == nil {
		return errNilSchema
	}
	return prefixed(format.Incompatible(plan.New(writer.root, reader.root).Breaks()))
}
