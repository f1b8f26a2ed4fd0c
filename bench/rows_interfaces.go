package main

import (
	"slices"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	confluent "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/linkedin/goavro/v2"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/avro/goavroserde"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

var interfaceRows = []func() []row{
	otherCalls,
	func() []row {
		return slices.Concat(confluentRows(purchaseLine), confluentRows(orderOf("order of 50 items", 50, false)))
	},
	func() []row {
		return slices.Concat(goavroRows(purchaseLine), goavroRows(debezium()), goavroRows(orderOf("order of 50 items", 50, true)))
	},
}

// otherCalls times the calls beside Append and Deserialize. The peers have no
// header form, so they do the same record in the prefix form.
func otherCalls() []row {
	const group = "Avro: other calls, on the purchase line"
	s := purchaseLine
	f, schema := register(s.schema, s.value), avro.MustParse(s.schema)
	plain, headed := must(avro.NewSerializer[lineV2](client(), schema)), must(avro.NewSerializer[lineV2](client(), schema, serde.GUIDHeader()))
	d := must(avro.NewDeserializer[lineV2](client(), schema))
	events := must(serde.Dispatch[any](d, must(avro.NewDeserializer[key](client(), avro.MustParse(tinyKey.schema)))))
	m := serde.Message{Topic: f.topic}
	check(headed.Encode(ctx, &m, &s.value))
	agree("the header form", s.schema, f.data, append(wire.Append(nil, f.id), m.Data...))

	dst, event := new(lineV2), new(any)
	rows := []row{
		{name: "Serialize", ours: each("magicbyte", func() error { _, err := plain.Serialize(ctx, f.topic, &s.value); return err })},
		{name: "Encode, header form", ours: each("magicbyte", func() error { return headed.Encode(ctx, &serde.Message{Topic: f.topic}, &s.value) })},
		{name: "Decode, header form", ours: each("magicbyte", func() error { _, err := d.Decode(ctx, m, dst); return err })},
		{name: "Dispatch to a new value", ours: each("magicbyte", func() error { return events.Deserialize(ctx, f.topic, f.data, event) })},
	}
	for _, l := range []library{withHamba(s.schema, s.schema), withTwmb(s.schema, s.schema)} {
		framed := sr.NewSerde()
		framed.Register(int(f.id), &lineV2{}, sr.DecodeFn(l.decode), sr.AppendEncodeFn(l.append), sr.GenerateFn(func() any { return new(lineV2) }))
		encode := func() error { _, err := framed.AppendEncode(make([]byte, 0, len(f.data)), &s.value); return err }
		for i, op := range []func() error{
			encode, encode,
			func() error { return framed.Decode(f.data, dst) },
			func() error { _, err := framed.DecodeNew(f.data); return err },
		} {
			rows[i].group, rows[i].goal, rows[i].peers = group, leastAvroRatio, append(rows[i].peers, each(l.name, op))
		}
	}
	return rows
}

// confluentRows sets confluent-kafka-go up as it must be with auto-register off.
func confluentRows[T any](s shape[T]) []row {
	const group, name = "Avro: against confluent-kafka-go", "confluent"
	f, schema := register(s.schema, s.value), avro.MustParse(s.schema)
	registryClient := must(schemaregistry.NewClient(schemaregistry.NewConfig(registry().URL)))
	writing, reading := avrov2.NewSerializerConfig(), avrov2.NewDeserializerConfig()
	writing.AutoRegisterSchemas, writing.UseLatestVersion = false, true
	writing.SubjectNameStrategyType, reading.SubjectNameStrategyType = confluent.TopicNameStrategyType, confluent.TopicNameStrategyType
	theirS := must(avrov2.NewSerializer(registryClient, confluent.ValueSerde, writing))
	theirD := must(avrov2.NewDeserializer(registryClient, confluent.ValueSerde, reading))
	ourS, ourD := must(avro.NewSerializer[T](client(), schema, serde.UseLatest())), must(avro.NewDeserializer[T](client(), schema))
	dst := new(T)
	check(theirD.DeserializeInto(f.topic, f.data, dst))
	agree(name, s.schema, f.data, must(theirS.Serialize(f.topic, dst)))
	return []row{
		{group: group, name: s.name + ", decode", goal: 5,
			ours:  each("magicbyte", func() error { *dst = *new(T); return ourD.Deserialize(ctx, f.topic, f.data, dst) }),
			peers: []contender{each(name, func() error { *dst = *new(T); return theirD.DeserializeInto(f.topic, f.data, dst) })}},
		{group: group, name: s.name + ", encode", goal: 5,
			ours:  each("magicbyte", func() error { _, err := ourS.Serialize(ctx, f.topic, &s.value); return err }),
			peers: []contender{each(name, func() error { _, err := theirS.Serialize(f.topic, &s.value); return err })}},
	}
}

// goavroRows sets goavroserde beside goavro with no framing, checks or resolution.
func goavroRows[T any](s shape[T]) []row {
	const group, name, goal = "goavroserde: against bare goavro", "goavro", 1 / 1.5
	f, codec := register(s.schema, s.value), must(goavro.NewCodec(s.schema))
	ourS, ourD := must(goavroserde.NewSerializer(client(), codec)), must(goavroserde.NewDeserializer(client(), codec))
	native, dst, buf := new(any), new(any), make([]byte, 0, 2*len(f.data))
	check(ourD.Deserialize(ctx, f.topic, f.data, native))
	agree(name, s.schema, must(ourS.Serialize(ctx, f.topic, native)), must(codec.BinaryFromNative(wire.Append(nil, f.id), *native)))
	return []row{
		{group: group, name: s.name + ", decode", goal: goal, heldOut: s.heldOut,
			ours:  each("magicbyte", func() error { return ourD.Deserialize(ctx, f.topic, f.data, dst) }),
			peers: []contender{each(name, func() (err error) { *dst, _, err = codec.NativeFromBinary(f.data[5:]); return err })}},
		{group: group, name: s.name + ", encode", goal: goal, heldOut: s.heldOut,
			ours:  each("magicbyte", func() error { _, err := ourS.Append(ctx, buf, f.topic, native); return err }),
			peers: []contender{each(name, func() error { _, err := codec.BinaryFromNative(buf, *native); return err })}},
	}
}
