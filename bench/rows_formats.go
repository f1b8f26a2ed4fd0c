package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	santhosh "github.com/santhosh-tekuri/jsonschema/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/magicbyte/magicbyte/examples/protobuf/orderpb"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/serde"
)

var formatRows = []func() []row{
	func() []row {
		return slices.Concat(
			jsonRows("progress event", false, workloads.Progress, progressEvent),
			jsonRows("200 events in an array", true, `{"type":"array","items":`+workloads.Progress+`}`, slices.Repeat([]progress{progressEvent}, 200)),
			jsonRows("progress event in a map", true, workloads.Progress, map[string]any{
				"event_id": eventID, "course_id": "course-go-101", "lesson_id": "lesson-7", "event_time": 1767225600123, "event_type": "started",
			}))
	},
	func() []row {
		return slices.Concat(
			protobufRows("two fields", false, &orderpb.Refund{OrderId: "ord-2049117", Cents: 4900}),
			protobufRows("order with a map", false, &orderpb.Order{Id: eventID, TotalCents: 8450, Labels: map[string]string{"channel": "web", "region": "north"}}),
			protobufRows("12 nested messages", true, describedType()))
	},
}

type progress struct {
	EventID  string   `json:"event_id"`
	CourseID string   `json:"course_id"`
	LessonID string   `json:"lesson_id"`
	Time     int64    `json:"event_time"`
	Type     string   `json:"event_type"`
	Percent  float64  `json:"percent"`
	Tags     []string `json:"tags"`
}

var progressEvent = progress{eventID, "course-go-101", "lesson-7", moment.UnixMilli(), "progressed", 62.5, []string{"mobile", "video"}}

func jsonRows[T any](name string, heldOut bool, schema string, value T) []row {
	const group, peer = "JSON Schema, validated", "encoding/json + santhosh"
	topic, parsed := "json."+name, jsonschema.MustParse(schema)
	s, d := must(jsonschema.NewSerializer[T](client(), parsed, serde.AutoRegister())), must(jsonschema.NewDeserializer[T](client(), parsed))
	compiler := santhosh.NewCompiler()
	check(compiler.AddResource("bench://schema", must(santhosh.UnmarshalJSON(strings.NewReader(schema)))))
	compiled := must(compiler.Compile("bench://schema"))
	validate := func(doc []byte) error { return compiled.Validate(must(santhosh.UnmarshalJSON(bytes.NewReader(doc)))) }

	data, dst := must(s.Serialize(ctx, topic, &value)), new(T)
	check(d.Deserialize(ctx, topic, data, dst))
	if want := must(json.Marshal(value)); !bytes.Equal(want, data[5:]) || !bytes.Equal(want, must(json.Marshal(dst))) {
		panic("encoding/json disagrees on " + name)
	}
	buf := make([]byte, 0, 2*len(data))
	return []row{
		{group: group, name: name + ", decode", goal: 4, heldOut: heldOut,
			ours:  each("magicbyte", func() error { return d.Deserialize(ctx, topic, data, dst) }),
			peers: []contender{each(peer, func() error { check(validate(data[5:])); *dst = *new(T); return json.Unmarshal(data[5:], dst) })}},
		{group: group, name: name + ", encode", goal: 4, heldOut: heldOut,
			ours:  each("magicbyte", func() error { _, err := s.Append(ctx, buf, topic, &value); return err }),
			peers: []contender{each(peer, func() error { return validate(must(json.Marshal(&value))) })}},
	}
}

// describedType is a typical message that nobody here designed.
func describedType() *typepb.Type {
	t := &typepb.Type{Name: "example.shop.Order", Oneofs: []string{"payment"}, Syntax: typepb.Syntax_SYNTAX_PROTO3}
	for i := range int32(12) {
		t.Fields = append(t.Fields, &typepb.Field{Kind: typepb.Field_TYPE_STRING, Number: i + 1, Name: fmt.Sprint("field_", i), JsonName: fmt.Sprint("field", i)})
	}
	return t
}

func protobufRows[T any, P interface {
	*T
	proto.Message
}](name string, heldOut bool, value P) []row {
	const group, peer, goal = "Protobuf: against the bare runtime", "proto", 1 / 1.1
	topic := "protobuf." + reflect.TypeFor[T]().Name()
	s, d := must(protobuf.NewSerializer[T, P](client(), serde.AutoRegister())), must(protobuf.NewDeserializer[T, P](client()))
	data, payload, dst := must(s.Serialize(ctx, topic, value)), must(proto.Marshal(value)), new(T)
	if check(d.Deserialize(ctx, topic, data, dst)); !proto.Equal(value, P(dst)) {
		panic("the runtime disagrees on " + name)
	}
	return []row{
		{group: group, name: name + ", decode", goal: goal, heldOut: heldOut,
			ours:  each("magicbyte", func() error { return d.Deserialize(ctx, topic, data, dst) }),
			peers: []contender{each(peer, func() error { return proto.Unmarshal(payload, P(dst)) })}},
		{group: group, name: name + ", encode", goal: goal, heldOut: heldOut,
			ours:  each("magicbyte", func() error { _, err := s.Serialize(ctx, topic, value); return err }),
			peers: []contender{each(peer, func() error { _, err := proto.Marshal(value); return err })}},
	}
}
