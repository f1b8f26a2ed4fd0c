package protobuf_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

func kindsOf(breaks []serde.Break) string {
	var kinds []string
	for _, b := range breaks {
		kinds = append(kinds, b.Kind)
	}
	return strings.Join(kinds, " ")
}

func verdict(writer, reader *protobuf.Schema) string {
	if all, ok := errors.AsType[*serde.IncompatibleError](protobuf.CheckCompatible(writer, reader)); ok {
		return kindsOf(all.Breaks)
	}
	return ""
}

func m(fields string) string { return "message M { " + fields + " }" }

func m2(fields string) string { return proto2(m(fields)) }

func TestCheckCompatible(t *testing.T) {
	const entry = "message AEntry { option map_entry = true; string key = 1; int32 value = 2; }"
	for _, tt := range []struct{ name, old, now, want string }{
		{"package", m(""), `syntax = "proto3"; message M {}`, "PACKAGE_CHANGED"},
		{"message added and moved", m(""), "message A {} " + m(""), ""},
		{"message removed", m("") + "message Unused {}", m(""), "MESSAGE_REMOVED"},
		{"nested message renamed", m("message A {}"), m("message B {}"), "MESSAGE_REMOVED"},
		{"enums", "enum A { X = 0; Y = 1; } enum B { Z = 0; }", "enum A { W = 0; V = 2; } enum C { U = 0; }", ""},
		{"fields added, removed, renamed", m("int32 a = 1; int32 b = 2;"), m("int32 c = 1; int32 d = 3;"), ""},
		{"required added", m2(""), m2("required int32 a = 1;"), "REQUIRED_FIELD_ADDED"},
		{"required removed", m2("required int32 a = 1;"), m2(""), "REQUIRED_FIELD_REMOVED"},
		{"scalar to message", m("bytes a = 1;"), m("M a = 1;"), "FIELD_KIND_CHANGED"},
		{"map to message", m("map<string, M> a = 1;"), m("repeated M a = 1;"), "FIELD_KIND_CHANGED"},
		{"scalar to enum", m("int64 a = 1;"), m("E a = 1; enum E { Z = 0; }"), ""},
		{"other message", m("M a = 1; message N {}"), m("N a = 1; message N {}"), "FIELD_NAMED_TYPE_CHANGED"},
		{"local message breaks once", m("N a = 1;") + "message N { bool b = 1; }", m("N a = 1;") + "message N { float b = 1; }", "FIELD_SCALAR_KIND_CHANGED"},
		{"string label", m2("optional string a = 1;"), m2("repeated string a = 1;"), ""},
		{"numeric label", m2("optional int32 a = 1;"), m2("repeated int32 a = 1;"), "FIELD_NUMERIC_LABEL_CHANGED"},
		{"numeric label, proto3", m("optional int32 a = 1;"), m("repeated int32 a = 1;"), "FIELD_NUMERIC_LABEL_CHANGED"},
		{"label on one side", m("int32 a = 1;"), m("repeated int32 a = 1;"), ""},
		{"message label", m2("optional M a = 1;"), m2("repeated M a = 1;"), ""},
		{"optional removed", m("optional int32 a = 1;"), m(""), ""},
		{"oneof grows", m("oneof o { int32 a = 1; }"), m("oneof o { int32 a = 1; int32 b = 2; }"), ""},
		{"oneof deleted", m("oneof o { int32 a = 1; int32 b = 2; }"), m(""), ""},
		{"oneof split", m("oneof o { int32 a = 1; int32 b = 2; }"), m("oneof p { int32 a = 1; } oneof q { int32 b = 2; }"), ""},
		{"member made plain", m("oneof o { int32 a = 1; int32 b = 2; }"), m("oneof o { int32 a = 1; } int32 b = 2;"), ""},
		{"member removed", m("oneof o { int32 a = 1; int32 b = 2; }"), m("oneof o { int32 a = 1; }"), "ONEOF_FIELD_REMOVED"},
		{"member removed in a rename", m("oneof o { int32 a = 1; int32 b = 2; }"), m("oneof p { int32 a = 1; }"), "ONEOF_FIELD_REMOVED"},
		{"members replaced", m("oneof o { int32 a = 1; }"), m("oneof o { int32 b = 2; }"), "ONEOF_FIELD_REMOVED"},
		{"member's type", m("oneof o { int32 a = 1; }"), m("oneof p { string a = 1; }"), "FIELD_SCALAR_KIND_CHANGED"},
		{"one field joins", m("int32 a = 1;"), m("oneof o { int32 a = 1; int32 b = 2; }"), ""},
		{"two fields join", m("int32 a = 1; optional int32 b = 2;"), m("oneof o { int32 a = 1; int32 b = 2; }"), "MULTIPLE_FIELDS_MOVED_TO_ONEOF"},
		{"a field joins members", m("oneof o { int32 a = 1; } int32 b = 2;"), m("oneof o { int32 a = 1; int32 b = 2; }"), "FIELD_MOVED_TO_EXISTING_ONEOF"},
		{"oneofs merged", m("oneof p { int32 a = 1; } oneof q { int32 b = 2; }"), m("oneof o { int32 a = 1; int32 b = 2; }"), "FIELD_MOVED_TO_EXISTING_ONEOF"},
		{"map renamed and widened", m("map<string, int32> a = 1;"), m("map<string, int64> b = 1;"), ""},
		{"map key", m("map<string, int32> a = 1;"), m("map<int32, int32> a = 1;"), "FIELD_SCALAR_KIND_CHANGED"},
		{"map value", m("map<string, int32> a = 1;"), m("map<string, M> a = 1;"), "FIELD_KIND_CHANGED"},
		{"entry folded", m("repeated AEntry a = 1; " + entry), m("map<string, int32> a = 1;"), ""},
		{"entry removed", m("repeated AEntry a = 1; " + entry), m(""), ""},
		{"groups", m2("required group G = 1 { optional int32 a = 2; }"), m2("required group H = 3 {}"), ""},
		{"syntax, defaults, reservations", m2("optional int32 a = 1 [default = 4]; reserved 2;"), m("int32 a = 1; int32 b = 2;"), ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, verdict(protobuf.MustParse(file(tt.old)), protobuf.MustParse(file(tt.now))))
		})
	}
}

func TestScalarGroups(t *testing.T) {
	groups := map[string]int{
		"int32": 0, "int64": 0, "uint32": 0, "uint64": 0, "bool": 0, "sint32": 1, "sint64": 1, "string": 2, "bytes": 2,
		"fixed32": 3, "sfixed32": 3, "fixed64": 4, "sfixed64": 4, "float": 5, "double": 6,
	}
	for old, a := range groups {
		for now, b := range groups {
			err := protobuf.CheckCompatible(protobuf.MustParse(file(m(old+" a = 1;"))), protobuf.MustParse(file(m(now+" a = 1;"))))
			assert.Equal(t, a == b, err == nil, "%s to %s", old, now)
		}
	}
}

func TestImportedMessagesAreCompared(t *testing.T) {
	using := func(pkg, field string) *protobuf.Schema {
		return protobuf.MustParse(file(`import "n.proto"; `+m(pkg+".N n = 1;")),
			protobuf.Ref{Name: "n.proto", Text: `syntax = "proto3"; package ` + pkg + "; message N { " + field + " N next = 2; }"})
	}
	assert.Empty(t, verdict(using("a", "int32 x = 1;"), using("b", "int64 x = 1;")))
	assert.Equal(t, "FIELD_SCALAR_KIND_CHANGED FIELD_NAMED_TYPE_CHANGED", verdict(using("a", "int32 x = 1;"), using("a", "string x = 1;")))
}

func TestRegistrytestEnforcesTheRules(t *testing.T) {
	r := newRegistry(t)
	r.register("s", file(m("int64 cents = 1;")))
	_, err := r.client.Register(t.Context(), "s", registryclient.Schema{Type: registryclient.Protobuf, Text: file(m("string cents = 1;"))})
	require.ErrorIs(t, err, registryclient.ErrIncompatible)
	assert.ErrorContains(t, err, "magicbyte.test.M.cents")
}

func TestHazards(t *testing.T) {
	for _, tt := range []struct{ old, now, want string }{
		{m("int32 a = 1; string b = 2;"), m("int64 renamed = 1; bytes c = 3;"), ""},
		{m("int64 a = 1;"), m("string a = 1;"), ""}, // a break, so no hazard
		{m("int64 a = 1;"), m("int32 a = 1;"), "FIELD_RANGE_NARROWED"},
		{m("bytes a = 1;"), m("string a = 1;"), "FIELD_BYTES_TO_STRING"},
		{m("repeated int32 a = 1;"), m("int32 a = 1;"), "FIELD_NO_LONGER_REPEATED"},
		{m("int32 a = 1;"), m("int32 a = 2;"), "FIELD_NUMBER_CHANGED"},
		{m2("optional string a = 1;"), m2("required string a = 1;"), "FIELD_NOW_REQUIRED"},
		{m2("optional int32 a = 1;"), m2("optional int32 a = 1 [default = 3];"), "FIELD_DEFAULT_CHANGED"},
		{m2("optional int32 a = 1 [default = 3];"), m2("optional int64 a = 1 [default = 3];"), ""},
		{m2(`optional string a = 1 [default = "x"];`), m2(`optional bytes a = 1 [default = "x"];`), ""},
		{m("E e = 1; enum E { Z = 0; A = 1; }"), m("E e = 1; enum E { Z = 0; A = 2; }"), "ENUM_CONST_NUMBER_CHANGED"},
	} {
		assert.Equal(t, tt.want, kindsOf(parsed(tt.now).Hazards(parsed(tt.old))), "%s to %s", tt.old, tt.now)
	}
}
