package schema

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// samples use every part of the language. Each is in the printer's order.
var samples = map[string]string{
	"proto3": `syntax = "proto3"; package a.b; // a comment
		import "confluent/meta.proto"; import public "google/type/date.proto";
		option java_package = "x\"\\\n;é"; option (confluent.file_meta) = { doc: "d", params: { key: "k", value: "v" }, tags: "a", tags: "b" };
		message M { reserved 5, 7 to max; reserved "old";
			M string = 1 [json_name = "other", (confluent.field_meta).tags = "PII"]; .google.type.Date d = 2; map<int32, M.E> m = 3;
			optional bool on = 6; oneof o { bytes x = 4; }
			message M { .a.b.M outer = 1; enum E { option allow_alias = true; reserved -3 to -1; Z = 0; Y = 0 [deprecated = true]; } }
			message google {} }
		message string { .a.b.string s = 1; M M = 2; }
		service S { rpc M(stream .a.b.M) returns (.a.b.M) { option deprecated = true; } }`,
	"proto2": `import "google/protobuf/descriptor.proto";
		message T { extensions 10 to 20; enum E { A = 1; B = 2; }
			required bytes b = 1 [default = "\xff\000a"]; optional double d = 2 [default = -inf]; optional float f = 3 [default = 1e-7];
			optional E e = 4 [default = B]; repeated int32 p = 5 [packed = true, (weight) = 0.5];
			repeated group G = 6 { optional uint64 u = 7 [default = 18446744073709551615]; } }
		extend T { optional T more = 10; } extend google.protobuf.FieldOptions { optional double weight = 50000; }`,
	"edition": `edition = "2023"; option features.field_presence = IMPLICIT;
		message M { reserved old; int32 a = 1 [features.field_presence = LEGACY_REQUIRED]; M m = 2 [features.message_encoding = DELIMITED]; }`,
	"undeclared options": `syntax = "proto3"; option (a).b = -1; option plain = x;
		message M { int32 a = 1 [(confluent.field_meta) = { params: [{ key: "connect.type", value: "int8" }] }, (s) = "x", (f) = 1.5]; }`,
	"spelled entry": `syntax = "proto3";
		message M { message ByNameEntry { option map_entry = true; string key = 1; M value = 2; } repeated ByNameEntry by_name = 1; }`,
}

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := Parse(text, nil)
	require.NoError(t, err, text)
	return f
}

func encoded(t *testing.T, f *File) string {
	raw, err := proto.Marshal(protodesc.ToFileDescriptorProto(f.Desc))
	require.NoError(t, err)
	return base64.StdEncoding.EncodeToString(raw)
}

// checkPrinting checks that each way of spelling a file gives the same file.
func checkPrinting(t *testing.T, f *File) {
	assert.Equal(t, f.Text(false), mustParse(t, f.Text(false)).Text(false))
	for _, text := range []string{f.Text(false), f.Text(true), Generated(f.Desc).Text(false), encoded(t, f)} {
		again := mustParse(t, text)
		assert.Equal(t, f.Text(true), again.Text(true))
		assert.Equal(t, f.Meaning(), again.Meaning())
	}
}

func TestPrintingLosesNothing(t *testing.T) {
	for name, text := range samples {
		t.Run(name, func(t *testing.T) {
			f := mustParse(t, text)
			checkPrinting(t, f)
			want, got := protodesc.ToFileDescriptorProto(f.Desc), protodesc.ToFileDescriptorProto(mustParse(t, f.Text(false)).Desc)
			options := proto.MarshalOptions{Deterministic: true}
			wantRaw, _ := options.Marshal(want)
			gotRaw, _ := options.Marshal(got)
			assert.Equal(t, wantRaw, gotRaw, "want %v\n got %v", want, got)
		})
	}
}

func TestPrintingGeneratedCode(t *testing.T) {
	for path, desc := range wellKnown {
		f := Generated(desc)
		assert.Equal(t, f.Meaning(), mustParse(t, f.Text(false)).Meaning(), path)
	}
}

func TestBuiltInImports(t *testing.T) {
	text := `syntax = "proto3";`
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(layouts)), maps.Keys(wellKnown)) {
		text += `import "` + path + `";`
	}
	f := mustParse(t, text+"message M { google.type.DateTime a = 1; confluent.type.Decimal b = 2; google.protobuf.Api c = 3; }")
	assert.Equal(t, 30, f.Desc.Imports().Len())
	_, err := protoregistry.GlobalTypes.FindMessageByName("google.type.DateTime")
	assert.ErrorIs(t, err, protoregistry.NotFound, "a program's own copy must have nothing to clash with")
}

func TestARegisteredCopyOfABuiltInFileWins(t *testing.T) {
	f, err := Parse(`import "google/type/date.proto"; message M { optional google.type.Date d = 1; }`,
		map[string]string{"google/type/date.proto": "package google.type; message Date { optional int32 era = 4; }"})
	require.NoError(t, err)
	assert.Contains(t, f.Meaning(), "era")
}

func TestSpelledEntries(t *testing.T) {
	for body, isMap := range map[string]bool{
		"repeated AEntry a = 1; message AEntry { option map_entry = true; string key = 1; string value = 2; }":                   true,
		"repeated AEntry a = 1; message AEntry { option map_entry = true; optional string key = 1; optional string value = 2; }": true,
		"repeated Pair a = 1; message Pair { option map_entry = true; string key = 1; string value = 2; }":                       false,
	} {
		f := mustParse(t, `syntax = "proto3"; message M { `+body+" }")
		assert.Equal(t, isMap, f.Message("M").Fields().Get(0).IsMap(), body)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := mustParse(t, samples["proto3"])
	for _, text := range []string{samples["proto3"], encoded(t, clean)} {
		for _, saved := range []string{"\ufeff" + text, "\n\n" + text + "\r\n", strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")} {
			assert.Equal(t, clean.Text(true), mustParse(t, saved).Text(true))
		}
	}
}

func TestParseRefuses(t *testing.T) {
	imports := map[string]string{"a.proto": `import "b.proto";`, "b.proto": `import "a.proto";`, "bad.proto": "message {"}
	for _, tt := range []struct{ name, text, says string }{
		{"empty", " \n", "empty"},
		{"a word", "text", "line 1"},
		{"Avro", `{"type":"record"}`, "line 1"},
		{"syntax error", "message M {\n optional int32 a = ; }", "line 2"},
		{"unknown type", "message M { optional N a = 1; }", "unknown type N"},
		{"number used twice", "message M { optional int32 a = 1; optional int32 b = 1; }", "same tag"},
		{"default of another type", `message M { optional int32 a = 1 [default = "x"]; }`, "default"},
		{"missing import", `import "schema_test.go";`, "add a reference"},
		{"import cycle", `import "a.proto";`, "imports itself"},
		{"bad import", `import "bad.proto";`, `import "bad.proto": line 1`},
		{"deep option", "option (a) = " + strings.Repeat("{a:", 1000) + "1" + strings.Repeat("}", 1000) + ";", "nests"},
		{"too long", strings.Repeat(" ", maxText) + "message M {}", "MiB"},
		{"UTF-16", "\xff\xfem\x00e\x00", "UTF-8"},
	} {
		_, err := Parse(tt.text, imports)
		assert.ErrorContains(t, err, tt.says, tt.name)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Add("EgRzaG9wIhYKBU1vbmV5Eg0KBWNlbnRzGAEgASgDYgZwcm90bzM=")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(text, nil)
		if err != nil {
			return
		}
		_, _ = file.Fields()
		file.Places()
		if printed := file.Text(false); decodeDescriptor(strings.TrimSpace(text)) == nil {
			assert.Equal(t, file.Meaning(), mustParse(t, printed).Meaning())
		}
	})
}
