package bind

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/codec"
	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/avro/internal/transcode"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

// An Encode function appends one value in the binary encoding.
type Encode[T any] = func(dst []byte, v *T) ([]byte, error)

// Writer writes values of T by local, whose text is what the registry is asked
// about. A nil local writes them by the pinned schema itself.
func Writer[T any](local *schema.Node, text string, opts codec.EncoderOptions, cfg *format.Config) (format.Writer[T], error) {
	opts.SortMaps = cfg.Key // equal keys must reach the same partition
	opts.FillDefaults = local == nil
	compile := func(n *schema.Node) (Encode[T], error) {
		c, err := codec.NewEncoder(n, reflect.TypeFor[T](), opts, &cfg.Limits)
		return func(dst []byte, v *T) ([]byte, error) { return codec.Encode(c, dst, v) }, err
	}
	if local == nil {
		return Pinned(compile), nil
	}
	encode, err := compile(local)
	if err != nil {
		return format.Writer[T]{}, fmt.Errorf("avro: %w", err)
	}
	w := format.Writer[T]{Bind: func(format.Source) (format.Encoder[T], error) { return payload(local, encode), nil }}
	if cfg.Pinned() {
		w = Pinned(func(registered *schema.Node) (Encode[T], error) {
			return convert(encode, plan.NewExact(local, registered), &cfg.Limits)
		})
	}
	w.Type, w.Local = registryclient.Avro, &format.Local{Name: RecordName(local), Text: text}
	return w, nil
}

// Pinned writes by whatever schema UseLatest or UseID gives.
func Pinned[T any](compile func(registered *schema.Node) (Encode[T], error)) format.Writer[T] {
	return format.Writer[T]{Type: registryclient.Avro, Bind: func(src format.Source) (format.Encoder[T], error) {
		registered, err := Parse(src)
		if err != nil {
			return format.Encoder[T]{}, err
		}
		encode, err := compile(registered)
		return payload(registered, encode), err
	}}
}

// payload drops the length of a top-level bytes, as the wire format does.
func payload[T any](n *schema.Node, encode Encode[T]) format.Encoder[T] {
	if n.Kind != schema.Bytes {
		return format.Encoder[T]{Append: encode}
	}
	return format.Encoder[T]{Append: func(dst []byte, v *T) ([]byte, error) {
		out, err := encode(dst, v)
		if err != nil {
			return dst, err
		}
		_, length := binary.Varint(out[len(dst):])
		return append(out[:len(dst)], out[len(dst)+length:]...), nil
	}}
}

// convert makes encode, which writes s's writer, write s's reader. It refuses
// a reader that would drop a field, and a value that the reader would change.
func convert[T any](encode Encode[T], s *plan.Step, limits *format.Limits) (Encode[T], error) {
	if err := s.Err(); err != nil {
		return nil, fmt.Errorf("as a reader of the local schema: %w", err)
	}
	if dropped := s.Dropped(); len(dropped) > 0 {
		return nil, fmt.Errorf("it would drop %s; register the local schema, or pin a version that has every field", strings.Join(dropped, ", "))
	}
	if s.Same {
		return encode, nil
	}
	if s.Op == plan.IntoUnion && s.Elem.Same {
		return func(dst []byte, v *T) ([]byte, error) { return encode(raw.AppendLong(dst, int64(s.Branch)), v) }, nil
	}
	return func(dst []byte, v *T) ([]byte, error) {
		both, err := encode(dst, v)
		end := len(both)
		if err == nil {
			both, err = transcode.Append(both, s, both[len(dst):], limits)
		}
		if err != nil {
			return dst, err
		}
		return append(both[:len(dst)], both[end:]...), nil
	}, nil
}
