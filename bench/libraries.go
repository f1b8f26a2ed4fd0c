package main

import (
	"bytes"
	"fmt"

	hamba "github.com/hamba/avro/v2"
	"github.com/linkedin/goavro/v2"
	twmb "github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/magicbyte/magicbyte/avro"
)

// A library is a peer's codec for one schema, without framing.
type library struct {
	name   string
	decode func(data []byte, dst any) error
	append func(dst []byte, v any) ([]byte, error)
}

// hambaAPI lifts the default cap on a string's length, which a 1 MiB record can pass.
var hambaAPI = hamba.Config{MaxByteSliceSize: -1}.Freeze()

func parseHamba(schema string) hamba.Schema {
	return must(hamba.ParseWithCache(schema, "", &hamba.SchemaCache{}))
}

func withHamba(writer, reader string) library {
	schema := parseHamba(reader)
	if writer != reader {
		schema = must(hamba.NewSchemaCompatibility().Resolve(schema, parseHamba(writer)))
	}
	w := hamba.NewWriter(nil, 512, hamba.WithWriterConfig(hambaAPI)) // reused, which is faster than Marshal
	return library{"hamba",
		func(data []byte, dst any) error { return hambaAPI.Unmarshal(schema, data, dst) },
		func(dst []byte, v any) ([]byte, error) {
			w.Reset(nil)
			w.WriteVal(schema, v)
			return append(dst, w.Buffer()...), w.Error
		}}
}

func withTwmb(writer, reader string) library {
	schema := twmb.MustParse(reader)
	if writer != reader {
		schema = must(twmb.Resolve(twmb.MustParse(writer), schema))
	}
	return library{"twmb",
		func(data []byte, dst any) error { _, err := schema.Decode(data, dst); return err },
		func(dst []byte, v any) ([]byte, error) { return schema.AppendEncode(dst, v) }}
}

// withGoavro works on *any only.
func withGoavro(schema string) library {
	codec := must(goavro.NewCodec(schema))
	return library{"goavro",
		func(data []byte, dst any) (err error) { *dst.(*any), _, err = codec.NativeFromBinary(data); return err },
		func(dst []byte, v any) ([]byte, error) { return codec.BinaryFromNative(dst, *v.(*any)) }}
}

// frame registers l with s for values of *T, as franz-go's manual advises.
func frame[T any](s *sr.Serde, l library, id int32) *sr.Serde {
	s.Register(int(id), new(T), sr.DecodeFn(l.decode), sr.AppendEncodeFn(l.append))
	return s
}

// agree panics unless two framed records hold the same value of a schema.
func agree(who, schema string, want, got []byte) {
	s := avro.MustParse(schema)
	var ordered [2][]byte
	for i, framed := range [][]byte{want, got} {
		var v any
		check(s.Unmarshal(framed[5:], &v))
		ordered[i] = must(s.Marshal(v))
	}
	if !bytes.Equal(want[:5], got[:5]) || !bytes.Equal(ordered[0], ordered[1]) {
		panic(fmt.Sprintf("%s disagrees on %.60s", who, schema))
	}
}
