package protobuf_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"

	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

const (
	listVersions = "GET /subjects/{subject}/versions"
	addVersion   = "POST /subjects/{subject}/versions"
)

func TestPlainLookupFindsTheSourceFile(t *testing.T) {
	r := newRegistry(t)
	id := r.register("t-value", testpb.Source("test_order.proto"), r.money("test_money.proto"))
	data, err := must(protobuf.NewSerializer[testpb.Order](r.client)).Serialize(t.Context(), "t", &testpb.Order{Id: "a"})
	require.NoError(t, err)
	assert.Equal(t, record(id, "0202 0a0161"), data)
	assert.Zero(t, r.RequestsByRoute()[listVersions])
	assert.Equal(t, 2, r.RequestsByRoute()[addVersion], "only the test registers")
}

func TestGeneratedCodeIsSentAsPeopleWriteIt(t *testing.T) {
	text := must(protobuf.SchemaOf(&testpb.Order{})).String()
	assert.Contains(t, text, `
  }
  string id = 1;
  int64 customer = 2;
  Status status = 3;
  repeated Line lines = 4;
  map<string, string> labels = 5;
  google.protobuf.Timestamp placed_at = 6;
  Money total = 7;
`)
	money := protobuf.Ref{Name: "test_money.proto", Text: testpb.Source("test_money.proto")}
	_, err := protobuf.Parse(text, money)
	require.NoError(t, err)
	_, err = protobuf.Parse(text)
	require.ErrorContains(t, err, `import "test_money.proto"`)
	_, err = protobuf.Parse(text, money, protobuf.Ref{Name: money.Name})
	assert.ErrorContains(t, err, "two different refs")
}

func TestLookupByMeaning(t *testing.T) {
	source := testpb.Source("test_order.proto")
	const key = "message OrderKey {\n  string id = 1;\n  map<string, string> scope = 2;\n}"
	descriptor := base64.StdEncoding.EncodeToString(must(proto.Marshal(protodesc.ToFileDescriptorProto(testpb.File_test_order_proto))))
	for _, tt := range []struct{ name, text, moneySubject, lineIndexes string }{
		{"full type names", strings.Replace(source, "  Money total", "  .magicbyte.test.Money total", 1), "test_money.proto", "04 02 00"},
		{"other file options", strings.Replace(source, "option go_package", "option java_package", 1), "test_money.proto", "04 02 00"},
		{"messages in another order", strings.Replace(source, key, "", 1) + key, "test_money.proto", "04 00 00"},
		{"import under another subject", source, "common.money", "04 02 00"},
		{"descriptor, whose map entries count", descriptor, "test_money.proto", "04 02 02"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRegistry(t)
			ref := r.money(tt.moneySubject)
			id := r.register("t-value", tt.text, ref)
			r.register("t-value", source+"message Later {}", ref)
			data, err := must(protobuf.NewSerializer[testpb.Order_Line](r.client)).Serialize(t.Context(), "t", &testpb.Order_Line{Quantity: 1})
			require.NoError(t, err)
			assert.Equal(t, record(id, tt.lineIndexes+"1001"), data)
		})
	}
}

func TestLookupMisses(t *testing.T) {
	order, money := testpb.Source("test_order.proto"), testpb.Source("test_money.proto")
	for _, tt := range []struct{ name, order, money, says string }{
		{"a field is missing", strings.Replace(order, "bytes receipt = 8;", "", 1), money, "adds magicbyte.test.Order.receipt"},
		{"a field has another name", strings.Replace(order, "receipt", "stub", 1), money, "removes magicbyte.test.Order.stub"},
		{"a field has another type", strings.Replace(order, "int64 customer", "int32 customer", 1), money, "changes magicbyte.test.Order.customer"},
		{"an enum value is missing", strings.Replace(order, "STATUS_PAID = 1;", "", 1), money, "symbols"},
		{"the import differs", order, strings.Replace(money, "minor_units", "units", 1), `import "test_money.proto"`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRegistry(t)
			r.register("test_money.proto", tt.money)
			r.register("t-value", tt.order, registryclient.Reference{Name: "test_money.proto", Subject: "test_money.proto", Version: 1})
			err := must(protobuf.NewSerializer[testpb.Order](r.client)).Preflight(t.Context(), "t")
			require.ErrorIs(t, err, registryclient.ErrNotRegistered)
			assert.ErrorContains(t, err, tt.says)
		})
	}
}

func TestLookupKeepsToGivenReferences(t *testing.T) {
	r := newRegistry(t)
	used, other := r.money("a"), r.money("b")
	r.register("t-value", testpb.Source("test_order.proto"), used)
	require.NoError(t, must(protobuf.NewSerializer[testpb.Order](r.client, serde.WithReferences(used))).Preflight(t.Context(), "t"))
	err := must(protobuf.NewSerializer[testpb.Order](r.client, serde.WithReferences(other))).Preflight(t.Context(), "t")
	assert.ErrorIs(t, err, registryclient.ErrNotRegistered)
}

func TestSearchThatCannotFinish(t *testing.T) {
	for status, want := range map[int]serde.Action{http.StatusServiceUnavailable: serde.Retry, http.StatusNotFound: serde.Halt} {
		r := newRegistry(t)
		r.register("t-value", file("message Money { int64 minor_units = 2; string currency = 1; }"))
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if strings.HasSuffix(req.URL.Path, "/versions") {
				w.WriteHeader(status)
				return
			}
			r.ServeHTTP(w, req)
		}))
		t.Cleanup(front.Close)
		err := must(protobuf.NewSerializer[testpb.Money](must(registryclient.New(front.URL)))).Preflight(t.Context(), "t")
		assert.Equal(t, want, serde.ActionFor(err), "%v", err)
	}
}

func TestImportsAreRegisteredOnlyUnderAutoRegister(t *testing.T) {
	r := newRegistry(t)
	err := must(protobuf.NewSerializer[testpb.Order](r.client)).Preflight(t.Context(), "t")
	require.ErrorIs(t, err, registryclient.ErrNotRegistered)
	assert.Zero(t, r.RequestsByRoute()[addVersion])

	require.NoError(t, must(protobuf.NewSerializer[testpb.Order](r.client, serde.AutoRegister())).Preflight(t.Context(), "t"))
	assert.Equal(t, 2, r.RequestsByRoute()[addVersion], "the timestamp is built in")
	assert.Equal(t, []registryclient.Reference{{Name: "test_money.proto", Subject: "test_money.proto", Version: 1}},
		must(r.client.Version(t.Context(), "t-value", 1)).References)
}

func TestRecordNameIsTheMessagesFullName(t *testing.T) {
	r := newRegistry(t)
	r.register("magicbyte.test.Order.Line", testpb.Source("test_order.proto"), r.money("test_money.proto"))
	for _, opts := range [][]serde.Option{nil, {serde.UseLatest()}} {
		s := must(protobuf.NewSerializer[testpb.Order_Line](r.client, append(opts, serde.WithSubject(serde.RecordName))...))
		assert.NoError(t, s.Preflight(t.Context(), "t"))
	}
}

func TestRefusedRecordsDoNotHammerTheRegistry(t *testing.T) {
	respelled := file("message Money { int64 minor_units = 2; string currency = 1; }")
	for _, refused := range []int{3, 300} {
		r := newRegistry(t)
		r.register("t-value", file("message Money { string currency = 1; }"))
		s := must(protobuf.NewSerializer[testpb.Money](must(registryclient.New(r.URL))))
		for range refused {
			_, err := s.Serialize(t.Context(), "t", money())
			require.ErrorIs(t, err, registryclient.ErrNotRegistered)
		}
		assert.Less(t, r.Requests(), 60)
		r.register("t-value", respelled)
		if refused == 3 {
			require.NoError(t, s.Preflight(t.Context(), "t"), "the first few refusals are not remembered")
		}
		assert.Eventually(t, func() bool { return s.Preflight(t.Context(), "t") == nil }, time.Minute, 10*time.Millisecond)
	}
}
