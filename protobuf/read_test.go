package protobuf_test

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// A readFunc decodes a record into a new message.
type readFunc func(r *registry, data []byte, opts ...serde.Option) (proto.Message, error)

func read[T any, P codec.Pointer[T]](r *registry, data []byte, opts ...serde.Option) (proto.Message, error) {
	dst := new(T)
	return P(dst), must(protobuf.NewDeserializer[T, P](r.client, opts...)).Deserialize(r.t.Context(), "t", data, dst)
}

func readDynamic(r *registry, data []byte, opts ...serde.Option) (m proto.Message, err error) {
	err = must(protobuf.NewDynamicDeserializer(r.client, opts...)).Deserialize(r.t.Context(), "t", data, &m)
	return m, err
}

func TestIndexesNameTheMessage(t *testing.T) {
	r := newRegistry(t)
	two := r.add("enum E { Z = 0; } message A {} message B { enum F { Y = 0; } message C {} }")
	const members = "message First { string s = 1; } message Second { int32 n = 1; }"
	implied := r.add("message M { map<string, string> m = 1; " + members + "}")
	spelled := r.add("message M { repeated MEntry m = 1; message MEntry { option map_entry = true; string key = 1; string value = 2; } " + members + "}")
	for _, tt := range []struct {
		name       string
		id         int32
		rest, want string
	}{
		{"first", two, "00", "A"},
		{"first, in full", two, "0200", "A"},
		{"second", two, "0202", "B"},
		{"nested", two, "040200", "B.C"},
		{"padded varint", two, "028200", "B"},
		{"padded zero count", two, "8000", "A"},
		{"negative", two, "0201", ""},
		{"past the end", two, "0204", ""},
		{"below a leaf", two, "040000", ""},
		{"missing", two, "", ""},
		{"huge count", two, "feffffff0f00", ""},
		{"no messages", r.add("enum E { Z = 0; }"), "00", ""},
		{"map<> does not count", implied, "040000 0a0161", "M.First"},
		{"map<> does not count, second", implied, "040002 0801", "M.Second"},
		{"both fit, so the registry's count wins", implied, "040002", "M.Second"},
		{"only a compiler's count fits", implied, "040002 0a0161", "M.First"},
		{"only a compiler's count is in range", implied, "040004 0801", "M.Second"},
		{"a compiler's count that does not fit", implied, "040004 1001", ""},
		{"a spelled entry counts", spelled, "040002", "M.First"},
		{"an entry is no record", spelled, "040000", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m, err := readDynamic(r, record(tt.id, tt.rest))
			if tt.want == "" {
				assertRefused(t, err, serde.Quarantine, "")
				return
			}
			require.NoError(t, err)
			assert.EqualValues(t, "magicbyte.test."+tt.want, proto.MessageName(m))
		})
	}
}

func TestAnotherMessageIsAStranger(t *testing.T) {
	r := newRegistry(t)
	const fields = "{ string currency = 1; int64 minor_units = 2; }"
	d := must(protobuf.NewDeserializer[testpb.Money](r.client))
	for name, data := range map[string][]byte{
		"of the same file":   record(r.add("message Money "+fields+" message Debt "+fields), "0202 1001"),
		"of another package": record(r.add(`syntax = "proto3"; package other; message Money `+fields), "00 1001"),
		"of another format":  record(must(r.client.Register(t.Context(), "avro", registryclient.Schema{Type: registryclient.JSON, Text: `{}`})), "00"),
	} {
		dst := money()
		require.ErrorIs(t, d.Deserialize(t.Context(), "t", data, dst), serde.ErrStranger, name)
		assertSame(t, money(), dst)
	}
}

func TestReadingOtherVersions(t *testing.T) {
	r := newRegistry(t)
	kinds, ticket := read[testpb.Kinds], read[testpb.Ticket]
	for _, tt := range []struct {
		name, writer, payload string
		read                  readFunc
		want                  proto.Message // nil if the record is a Halt
		path                  string
	}{
		{"renamed", "message Kinds { int32 old = 3; }", "1807", kinds, &testpb.Kinds{OneInt32: 7}, ""},
		{"widened", "message Kinds { int32 n = 4; }", "20ffffffffffffffffff01", kinds, &testpb.Kinds{OneInt64: -1}, ""},
		{"now a list", "message Kinds { string s = 24; }", "c2010161", kinds, &testpb.Kinds{ManyString: []string{"a"}}, ""},
		{"string to int", "message Kinds { string s = 3; }", "", kinds, nil, "Kinds.one_int32"},
		{"zigzag to plain", "message Kinds { sint32 n = 3; }", "1802", kinds, nil, "Kinds.one_int32"},
		{"float to fixed", "message Kinds { float f = 9; }", "4d0000803f", kinds, nil, "Kinds.one_fixed32"},
		{"bytes to message", "message Kinds { bytes b = 29; }", "ea0100", kinds, nil, "Kinds.inner"},
		{"another message", "message Kinds { Other o = 29; } message Other {}", "ea0100", kinds, nil, "Kinds.inner"},
		{"a map's key", "message Kinds { map<string, Kinds> m = 28; }", "", kinds, nil, "Kinds.by_number"},
		{"names exchanged", "message Kinds { int32 one_int64 = 3; int32 one_int32 = 4; }", "1801", kinds, nil, "Kinds.one_int64"},
		{"a name reused", "message Kinds { int32 one_int64 = 3; }", "1801", kinds, &testpb.Kinds{OneInt32: 1}, ""},
		{"enum values exchanged", "message Order { Status s = 3; } enum Status { STATUS_PAID = 0; STATUS_UNSPECIFIED = 1; }", "", read[testpb.Order], nil, "Status.STATUS_PAID"},
		{"deep inside", "message Order { repeated Line lines = 4; message Line { double quantity = 2; } }", "", read[testpb.Order], nil, "Order.Line.quantity"},
		{"narrowed, fits", "message Kinds { int64 n = 3; }", "18ffffffffffffffffff01", kinds, &testpb.Kinds{OneInt32: -1}, ""},
		{"narrowed, overflows", "message Kinds { int64 n = 3; }", "188080808008", kinds, nil, "Kinds.one_int32"},
		{"negative to unsigned", "message Kinds { int64 n = 6; }", "30ffffffffffffffffff01", kinds, nil, "Kinds.one_uint64"},
		{"high bit to signed", "message Kinds { fixed32 n = 11; }", "5d00000080", kinds, nil, "Kinds.one_sfixed32"},
		{"2 to bool", "message Kinds { int32 n = 13; }", "6802", kinds, nil, "Kinds.one_bool"},
		{"packed, fits", "message Reading { repeated sint64 d = 5; }", "2a020102", read[testpb.Reading], &testpb.Reading{Deltas: []int32{-1, 1}}, ""},
		{"packed, overflows", "message Reading { repeated sint64 d = 5; }", "2a06018080808010", read[testpb.Reading], nil, "Reading.deltas"},
		{"a map's key overflows", "message Kinds { map<sint64, Kinds> m = 28; }", "e20106088080808010", kinds, nil, "Kinds.by_number"},
		{"bytes that are text", "message Kinds { bytes b = 14; }", "720161", kinds, &testpb.Kinds{OneString: "a"}, ""},
		{"bytes that are not", "message Kinds { bytes b = 14; }", "7201ff", kinds, nil, "Kinds.one_string"},
		{"a list of one", "message Kinds { repeated string s = 14; }", "720161", kinds, &testpb.Kinds{OneString: "a"}, ""},
		{"a list of two", "message Kinds { repeated string s = 14; }", "720161720162", kinds, nil, "Kinds.one_string"},
		{"a packed list", "message Kinds { repeated int32 n = 3; }", "1a0101", kinds, nil, "Kinds.one_int32"},
		{"one of a new oneof", "message Kinds { bool a = 30; bytes b = 31; }", "f00101", kinds, &testpb.Kinds{Choice: &testpb.Kinds_ChosenBool{ChosenBool: true}}, ""},
		{"two of a new oneof", "message Kinds { bool a = 30; bytes b = 31; }", "f00101fa010161", kinds, nil, "Kinds.choice"},
		{"required, never written", proto2("message Ticket {}"), "", ticket, nil, "Ticket.id"},
		{"required, set", proto2("message Ticket { optional int64 id = 1; }"), "0801", ticket, &testpb.Ticket{Id: proto.Int64(1)}, ""},
		{"required, unset", proto2("message Ticket { optional int64 id = 1; }"), "", ticket, nil, "Ticket.id"},
		{"message to group", proto2("message Ticket { required int64 id = 1; optional Note note = 3; message Note {} }"), "0801", ticket, nil, "Ticket.note"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := tt.read(r, record(r.add(tt.writer), "00"+tt.payload))
			if tt.want == nil {
				assertRefused(t, err, serde.Halt, tt.path)
				return
			}
			require.NoError(t, err)
			assertSame(t, tt.want, got)
		})
	}
}

func TestNewFieldsAndEnumValuesAreKept(t *testing.T) {
	r := newRegistry(t)
	id := r.add("message Order { Status status = 3; string note = 15; } enum Status { A = 0; NEW = 9; }")
	got, err := read[testpb.Order](r, record(id, "00 1809 7a0161"))
	require.NoError(t, err)
	assert.Equal(t, "18097a0161", hex.EncodeToString(must(proto.Marshal(got))))
}

func TestPreflightNamesEachVersionThatItCannotRead(t *testing.T) {
	r := newRegistry(t)
	require.NoError(t, r.client.SetLevel(t.Context(), "t-value", registryclient.None))
	d := must(protobuf.NewDeserializer[testpb.Money](r.client))
	r.register("t-value", file("message Other {} message Money { string currency = 1; }"))
	require.NoError(t, d.Preflight(t.Context(), "t"))
	r.register("t-value", file("message Money { uint64 units = 2; }"))
	r.register("t-value", file("message Money { double units = 2; }"))
	err := d.Preflight(t.Context(), "t")
	require.ErrorIs(t, err, serde.ErrUnreadable)
	assert.Regexp(t, `(?s)version 2 .*cannot hold every value.*version 3 .*double units = 2`, err.Error())
}

func TestMalformedPayloads(t *testing.T) {
	r := newRegistry(t)
	const body = " { string device = 1; int64 at = 2; repeated Sample samples = 3; map<string, Sample> peaks = 4; repeated sint32 deltas = 5; }" +
		"message Sample { string channel = 1; }"
	vt, plain := r.add("message Reading"+body), r.register("kinds", testpb.Source("test_kinds.proto"))
	legacy := r.register("legacy", testpb.Source("test_legacy.proto"))
	readers := map[int32]readFunc{vt: read[testpb.Reading], plain: read[testpb.Kinds], legacy: read[testpb.Ticket]}
	secret := hex.EncodeToString([]byte("secret\xff"))
	for _, tt := range []struct {
		name          string
		id            int32
		payload, path string
	}{
		{"cut string", plain, "1801 720561", "Kinds.one_string"},
		{"cut varint", plain, "1880", "Kinds.one_int32"},
		{"cut double", plain, "090000", "Kinds.one_double"},
		{"varint of 65 bits", plain, "20ffffffffffffffffff02", "Kinds.one_int64"},
		{"huge length", plain, "7affffffffffffffff7f", "Kinds.one_bytes"},
		{"field zero", plain, "1801 0000", "Kinds"},
		{"stray end of group", plain, "a406", "Kinds"},
		{"ragged packed list", plain, "da0103000000", "Kinds.packed_fixed64"},
		{"wrong wire type", plain, "1a0101", "Kinds.one_int32"},
		{"wrong wire type, nested", plain, "ea0102 7001", "Kinds.one_string"},
		{"wrong wire type, far", plain, "f8ffffff0f01", "Kinds.far"},
		{"wrong wire type in a map", plain, "e20103 0a0161", "Kinds.by_number"},
		{"not UTF-8", plain, "1801 7207" + secret, "Kinds.one_string"},
		{"vt, not UTF-8", vt, "1001 0a07" + secret, "Reading.device"},
		{"vt, not UTF-8, nested", vt, "1a09 0a07" + secret, "Sample.channel"},
		{"vt, not UTF-8, a map's key", vt, "2209 0a07" + secret, "Reading.peaks"},
		{"vt, cut packed varint", vt, "2a0180", "Reading.deltas"},
		{"required field missing", legacy, "120161", "Ticket"},
		{"wrong wire type in a group", legacy, "0801 1b 2001 1c", "Ticket.Note.text"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := readers[tt.id](r, record(tt.id, "00"+tt.payload))
			assertRefused(t, err, serde.Quarantine, tt.path)
			assert.NotContains(t, err.Error(), "secret")
			assert.Zero(t, proto.Size(got), "the target is not half read")

			got, err = readDynamic(r, record(tt.id, "00"+tt.payload))
			assertRefused(t, err, serde.Quarantine, tt.path)
			assert.Nil(t, got)
		})
	}
}

func TestReusedTarget(t *testing.T) {
	t.Run("plain", func(t *testing.T) {
		checkReuse(t, order(), &testpb.Order{Lines: []*testpb.Order_Line{{Sku: "x"}}, Receipt: []byte{9}})
	})
	t.Run("vt", func(t *testing.T) { checkReuse(t, reading(), &testpb.Reading{Deltas: []int32{9}, Raw: []byte{9}}) })
}

func checkReuse[T any, P codec.Pointer[T]](t *testing.T, first, second P) {
	first.ProtoReflect().SetUnknown([]byte{0xf8, 0x01, 0x01})
	s, d, data := warm[T, P](t, first)
	dst := new(T)
	require.NoError(t, d.Deserialize(t.Context(), "t", data, dst))
	copy(data, bytes.Repeat([]byte{'#'}, len(data)))
	kept := *dst
	require.NoError(t, d.Deserialize(t.Context(), "t", must(s.Serialize(t.Context(), "t", second)), dst))
	assertSame(t, second, P(dst))
	assertSame(t, first, P(&kept))
}

func TestDispatch(t *testing.T) {
	r := newRegistry(t)
	id := r.register("t-value", testpb.Source("test_order.proto"), r.money("test_money.proto"))
	d := must(serde.Dispatch[proto.Message](
		must(protobuf.NewDeserializer[testpb.Order](r.client)), must(protobuf.NewDeserializer[testpb.Order_Line](r.client))))
	var got proto.Message
	require.NoError(t, d.Deserialize(t.Context(), "t", record(id, "0202 0a0161"), &got))
	assertSame(t, &testpb.Order{Id: "a"}, got)
	require.NoError(t, d.Deserialize(t.Context(), "t", record(id, "040200 0a0161"), &got))
	assertSame(t, &testpb.Order_Line{Sku: "a"}, got)
	assert.ErrorIs(t, d.Deserialize(t.Context(), "t", record(id, "00"), &got), serde.ErrStranger)
}

func TestOneImportCostsTwoRequests(t *testing.T) {
	r := newRegistry(t)
	id := r.register("t-value", testpb.Source("test_order.proto"), r.money("test_money.proto"))
	d, before := must(protobuf.NewDynamicDeserializer(must(registryclient.New(r.URL)))), r.Requests()
	for range 1000 {
		require.NoError(t, d.Deserialize(t.Context(), "t", record(id, "0202 3a021001"), new(proto.Message)))
	}
	assert.Equal(t, 2, r.Requests()-before)
}

func TestConstructionNeedsGeneratedCode(t *testing.T) {
	client := must(registryclient.New("http://127.0.0.1"))
	_, err := protobuf.NewDeserializer[dynamicpb.Message](client)
	require.ErrorContains(t, err, "NewDynamicDeserializer")
	_, err = protobuf.NewSerializer[dynamicpb.Message](client)
	require.ErrorContains(t, err, "not a generated message")
	_, err = protobuf.NewDeserializer[struct{ *testpb.Money }](client)
	require.ErrorContains(t, err, "not a generated message")
	_, err = protobuf.NewDynamicDeserializer(client, serde.AutoRegister())
	assert.ErrorContains(t, err, "AutoRegister")
}

func TestTextWithNoSyntaxLine(t *testing.T) {
	r := newRegistry(t)
	for _, label := range []string{"optional ", ""} {
		text := "package magicbyte.test; message Money { " + label + "string currency = 1; }"
		got, err := read[testpb.Money](r, record(r.register("s"+label, text), "00 0a0161"))
		require.NoError(t, err, label)
		assertSame(t, &testpb.Money{Currency: "a"}, got)
	}
	_, err := protobuf.Parse("message M { required string a = 1; string b = 2; }")
	assert.ErrorContains(t, err, "no label")
}

func TestCountMapEntriesSettlesIndexesThatFitBothWays(t *testing.T) {
	r := newRegistry(t)
	id := r.add("message M { map<string, string> m = 1; message A { string s = 1; } message B { string s = 1; } } message N {}")
	for rest, want := range map[string]string{"040002 0a0161": "M.A", "040004 0a0161": "M.B", "040000 0a0161": "M.A", "0202": "N"} {
		m, err := readDynamic(r, record(id, rest), protobuf.CountMapEntries())
		require.NoError(t, err)
		assert.EqualValues(t, "magicbyte.test."+want, proto.MessageName(m), rest)
	}
}

func TestAStrangerThatMayBeMiscountedSaysSo(t *testing.T) {
	r := newRegistry(t)
	id := r.add("message Order { map<string, string> m = 1; message Line { string sku = 1; } message Note { string text = 1; } }")
	_, err := read[testpb.Order_Line](r, record(id, "040002 0a0161"))
	require.ErrorIs(t, err, serde.ErrStranger)
	require.ErrorContains(t, err, "CountMapEntries")
}

func TestOtherwiseTakesNothingThatMayBeACases(t *testing.T) {
	r := newRegistry(t)
	client := must(registryclient.New(r.URL))
	lines := must(protobuf.NewDeserializer[testpb.Order_Line](client))
	d := must(serde.Dispatch[any](lines, serde.Otherwise(func(name string) *string { return &name })))
	id := r.add("message Order { map<string, string> m = 1; message Line { string sku = 1; } message Note { string text = 1; } } message Line {} message Refund {}")
	var got any
	require.NoError(t, d.Deserialize(t.Context(), "t", record(id, "0204"), &got))
	assert.Equal(t, new("magicbyte.test.Refund"), got)
	require.ErrorIs(t, d.Deserialize(t.Context(), "t", record(id, "0202"), &got), serde.ErrStranger, "a namesake")
	require.ErrorIs(t, d.Deserialize(t.Context(), "t", record(id, "040002 0a0161"), &got), serde.ErrStranger, "a Line, as Python counts")

	_, err := serde.Dispatch[any](lines, must(protobuf.NewDeserializer[testpb.Order](client, protobuf.CountMapEntries())))
	require.ErrorContains(t, err, "CountMapEntries")
}
