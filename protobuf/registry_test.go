package protobuf_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/testpb"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func jsonReader(c *registryclient.Client, reader format.Schema, opts ...serde.Option) *serde.Deserializer[[]byte] {
	cfg := must(format.Configure(registryclient.Protobuf, format.Reading, opts))
	return must(serde.NewDeserializer(c, cfg, must(must(format.LanguageOf(registryclient.Protobuf)).JSONReader(reader, cfg))))
}

func jsonWriter(c *registryclient.Client, name string, opts ...serde.Option) *serde.Serializer[[]byte] {
	cfg := must(format.Configure(registryclient.Protobuf, format.Writing, opts))
	return must(serde.NewSerializer(c, cfg, must(format.LanguageOf(registryclient.Protobuf)).JSONWriter(name, cfg)))
}

// A registry is registrytest with a client.
type registry struct {
	*registrytest.Server
	client *registryclient.Client
	t      testing.TB
	loose  int
}

func newRegistry(t testing.TB) *registry {
	server := registrytest.NewServer()
	t.Cleanup(server.Close)
	return &registry{Server: server, client: must(registryclient.New(server.URL)), t: t}
}

func (r *registry) register(subject, text string, refs ...registryclient.Reference) int32 {
	r.t.Helper()
	id, err := r.client.Register(r.t.Context(), subject, registryclient.Schema{Type: registryclient.Protobuf, Text: text, References: refs})
	require.NoError(r.t, err)
	return id
}

// add registers a proto3 file of the tests' package under a subject of its own.
func (r *registry) add(body string) int32 {
	r.t.Helper()
	r.loose++
	return r.register(fmt.Sprint("loose-", r.loose), file(body))
}

// money registers the import of test_order.proto.
func (r *registry) money(subject string) registryclient.Reference {
	r.register(subject, testpb.Source("test_money.proto"))
	return registryclient.Reference{Name: "test_money.proto", Subject: subject, Version: 1}
}

func file(body string) string {
	if strings.HasPrefix(body, "syntax") {
		return body
	}
	return `syntax = "proto3"; package magicbyte.test; ` + body
}

func proto2(body string) string { return `syntax = "proto2"; package magicbyte.test; ` + body }

// record frames indexes and a payload that are given in hexadecimal.
func record(id int32, rest string) []byte {
	return must(hex.AppendDecode(wire.Append(nil, id), []byte(strings.ReplaceAll(rest, " ", ""))))
}

func parsed(body string) format.Schema {
	return must(format.Parse(format.Source{Schema: &registryclient.Schema{Type: registryclient.Protobuf, Text: file(body)}}))
}

func assertSame(t *testing.T, want, got proto.Message) {
	t.Helper()
	assert.True(t, proto.Equal(want, got), "want %v\n got %v", want, got)
}

// assertRefused checks an error's action and the field that it names.
func assertRefused(t *testing.T, err error, action serde.Action, path string) {
	t.Helper()
	var e *serde.Error
	require.ErrorAs(t, err, &e)
	assert.Equal(t, action, serde.ActionFor(err), "%v", err)
	assert.Equal(t, path, strings.TrimPrefix(e.Path, "magicbyte.test."), "%v", err)
}
