package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/wire"
)

// The groups that the goal of a 2x geometric mean covers.
const (
	structDecode  = "Avro: Deserialize into a struct"
	structEncode  = "Avro: Append a struct"
	dynamicDecode = "Avro: Deserialize into any"
	dynamicEncode = "Avro: Append an any"

	leastAvroRatio = 1.3
)

var avroRows = []func() []row{
	func() []row { return shapeRows(tinyKey) },
	func() []row { return shapeRows(purchaseLine) },
	func() []row { return shapeRows(flat) },
	func() []row { return shapeRows(logEntry) },
	func() []row { return shapeRows(trades) },
	func() []row { return shapeRows(nested) },
	func() []row { return shapeRows(tree()) },
	func() []row { return shapeRows(numeric()) },
	func() []row { return shapeRows(debezium()) },
	func() []row { return shapeRows(orderOf("order of 50 items", 50, false)) },
	func() []row { return shapeRows(maps()) },
	func() []row { return shapeRows(longText) },
	func() []row { return shapeRows(decimals) },
	func() []row { return shapeRows(unions) },
	func() []row { return shapeRows(orderOf("1 MiB order", 19_000, true)) },
	func() []row {
		return []row{
			resolvedRow[lineV2]("purchase line, v1 resolved to v2", false, purchaseLine.schema, oldLine.value, oldLine.schema),
			resolvedRow[keyChange]("Debezium, reading 2 fields", false, keyChangeSchema, debezium().value, debezium().schema),
			topicsRow(),
		}
	},
	func() []row {
		return []row{
			resolvedRow[lineV2]("50 writer versions interleaved", true, purchaseLine.schema, oldLine.value, versions(50)...),
			addedField(flat, "country"), addedField(logEntry, "host"), addedField(trades, "venue"),
		}
	},
}

// A fixture is a registered shape and one record of it.
type fixture struct {
	topic string
	id    int32
	data  []byte
}

func register(schema string, value any) fixture {
	topic, id := newTopic(schema)
	return fixture{topic, id, append(wire.Append(nil, id), must(avro.MustParse(schema).Marshal(value))...)}
}

func shapeRows[T any](s shape[T]) []row {
	f := register(s.schema, s.value)
	typed := []library{withHamba(s.schema, s.schema), withTwmb(s.schema, s.schema)}
	rows := slices.Concat(
		bothWays(structDecode, structEncode, s.schema, f, &s.value, typed),
		bothWays[any](dynamicDecode, dynamicEncode, s.schema, f, nil, append(typed, withGoavro(s.schema))))
	for i := range rows {
		rows[i].name, rows[i].heldOut, rows[i].goal = s.name, s.heldOut, leastAvroRatio
	}
	return rows
}

// bothWays times decoding and encoding. Every library starts each record from a
// zero target, since the peers leave stale data in a reused one. Each writes
// value or, if that is nil, what it has itself decoded.
func bothWays[T any](decoding, encoding, schema string, f fixture, value *T, peers []library) []row {
	decode, encode := row{group: decoding}, row{group: encoding}
	prepare := func(name string, read func(*T) error, write func([]byte, *T) ([]byte, error)) (dst, v *T, buf []byte) {
		dst, v = new(T), new(T)
		check(read(v))
		agree(name, schema, f.data, must(write(nil, v)))
		if value != nil {
			v = value
		}
		buf = must(write(nil, v))
		agree(name, schema, f.data, buf)
		return dst, v, slices.Grow(buf[:0], len(buf)+64)
	}

	parsed := avro.MustParse(schema)
	s, d := must(avro.NewSerializer[T](client(), parsed)), must(avro.NewDeserializer[T](client(), parsed))
	dst, v, buf := prepare("magicbyte", func(dst *T) error { return d.Deserialize(ctx, f.topic, f.data, dst) },
		func(buf []byte, v *T) ([]byte, error) { return s.Append(ctx, buf, f.topic, v) })
	decode.ours = each("magicbyte", func() error { *dst = *new(T); return d.Deserialize(ctx, f.topic, f.data, dst) })
	encode.ours = each("magicbyte", func() error { _, err := s.Append(ctx, buf, f.topic, v); return err })

	for _, l := range peers {
		framed := frame[T](sr.NewSerde(), l, f.id)
		dst, v, buf := prepare(l.name, func(dst *T) error { return framed.Decode(f.data, dst) },
			func(buf []byte, v *T) ([]byte, error) { return framed.AppendEncode(buf, v) })
		decode.peers = append(decode.peers, each(l.name, func() error { *dst = *new(T); return framed.Decode(f.data, dst) }))
		encode.peers = append(encode.peers, each(l.name, func() error { _, err := framed.AppendEncode(buf, v); return err }))
	}
	return []row{decode, encode}
}

// versions returns n writer schemas that differ from the old purchase line by a doc.
func versions(n int) (schemas []string) {
	for i := range n {
		schemas = append(schemas, strings.Replace(oldLine.schema, "{", fmt.Sprintf(`{"doc":"version %d",`, i), 1))
	}
	return schemas
}

// addedField reads records that were written before a shape's string field was added.
func addedField[T any](s shape[T], field string) row {
	spelled := fmt.Sprintf(`{"name":%q,"type":"string"`, field)
	writer, reader := strings.Replace(s.schema, spelled+"},", "", 1), strings.Replace(s.schema, spelled, spelled+`,"default":"none"`, 1)
	var old map[string]any
	check(avro.MustParse(s.schema).Unmarshal(register(s.schema, s.value).data[5:], &old))
	delete(old, field)
	return resolvedRow[T](s.name+", resolved", s.heldOut, reader, old, writer)
}

// resolvedRow reads value, written by each writer in turn, through reader.
func resolvedRow[T any](name string, heldOut bool, reader string, value any, writers ...string) row {
	var records [][]byte
	peers := map[string]*sr.Serde{"hamba": sr.NewSerde(), "twmb": sr.NewSerde()}
	for _, writer := range writers {
		f := register(writer, value)
		records = append(records, f.data)
		for _, l := range []library{withHamba(writer, reader), withTwmb(writer, reader)} {
			peers[l.name].Register(int(f.id), ownType(len(records)), sr.DecodeFn(l.decode))
		}
	}
	parsed := avro.MustParse(reader)
	d := must(avro.NewDeserializer[T](client(), parsed))
	var want []byte
	reading := func(name string, decode func([]byte, *T) error) contender {
		dst := new(T)
		for _, data := range records {
			check(decode(data, dst))
			got := append(wire.Append(nil, 0), must(parsed.Marshal(dst))...)
			if want == nil {
				want = got
			}
			agree(name, reader, want, got)
		}
		return contender{name, func(n int) {
			for next := 0; n > 0; n-- {
				*dst = *new(T)
				check(decode(records[next], dst))
				if next++; next == len(records) {
					next = 0
				}
			}
		}}
	}
	r := row{group: structDecode, name: name, goal: leastAvroRatio, heldOut: heldOut}
	r.ours = reading("magicbyte", func(data []byte, dst *T) error { return d.Deserialize(ctx, "t", data, dst) })
	for _, peer := range []string{"hamba", "twmb"} {
		framed := peers[peer]
		r.peers = append(r.peers, reading(peer, func(data []byte, dst *T) error { return framed.Decode(data, dst) }))
	}
	return r
}

// ownType returns a value of a type that no other n has, since sr.Serde keeps one id for a type.
func ownType(n int) any { return reflect.New(reflect.ArrayOf(n, reflect.TypeFor[byte]())).Interface() }

// topicsRow writes to eight topics in turn. A peer needs an sr.Serde for each, found by topic.
func topicsRow() row {
	s := purchaseLine
	ours := must(avro.NewSerializer[lineV2](client(), avro.MustParse(s.schema)))
	var names [8]string
	var id int32
	for i := range names {
		names[i], id = newTopic(s.schema)
	}
	buf, turn := make([]byte, 0, 256), 0
	r := row{group: structEncode, name: "purchase line, 8 topics in turn", goal: leastAvroRatio, heldOut: true}
	r.ours = each("magicbyte", func() error { turn++; _, err := ours.Append(ctx, buf, names[turn%8], &s.value); return err })
	for _, l := range []library{withHamba(s.schema, s.schema), withTwmb(s.schema, s.schema)} {
		byTopic := map[string]*sr.Serde{}
		for _, topic := range names {
			byTopic[topic] = frame[lineV2](sr.NewSerde(), l, id)
		}
		r.peers = append(r.peers, each(l.name, func() error { turn++; _, err := byTopic[names[turn%8]].AppendEncode(buf, &s.value); return err }))
	}
	return r
}
