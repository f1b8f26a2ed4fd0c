package avro_test

import (
	"encoding/hex"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/avro/internal/avrotest"
	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/transcode"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ptr[T any](v T) *T { return &v }

// held returns what dst points to.
func held(dst any) any { return reflect.ValueOf(dst).Elem().Interface() }

func unhex(text string) []byte { return must(hex.DecodeString(strings.ReplaceAll(text, " ", ""))) }

// quoted lets schemas be written with single quotes.
func quoted(text string) string { return strings.ReplaceAll(text, "'", `"`) }

// record returns the schema R with these fields.
func record(fields string) string {
	return quoted(`{'type':'record','name':'R','fields':[` + fields + `]}`)
}

// field returns the schema R with one field, f.
func field(typ string) string { return record(`{'name':'f','type':` + typ + `}`) }

// registry returns a client of a new registry that holds each schema under t-value, with ids from 1.
func registry(t *testing.T, schemas ...string) *registryclient.Client {
	t.Helper()
	server := registrytest.NewServer()
	t.Cleanup(server.Close)
	client := must(registryclient.New(server.URL))
	require.NoError(t, client.SetLevel(t.Context(), "", registryclient.None))
	for _, text := range schemas {
		must(client.Register(t.Context(), "t-value", registryclient.Schema{Text: text}))
	}
	return client
}

// targets returns a new any and a new value of the reader's static type.
func targets(reader string) map[string]any {
	return map[string]any{"any": new(any), "static": reflect.New(avrotest.GoType(avrotest.Node(reader))).Interface()}
}

func resolve(writer, reader string, data []byte, dst any) error {
	r, err := avro.Resolve(avro.MustParse(writer), avro.MustParse(reader))
	if err != nil {
		return err
	}
	return r.Unmarshal(data, dst)
}

func transcoded(writer, reader string, data []byte) ([]byte, error) {
	return transcode.Append(nil, plan.New(avrotest.Node(writer), avrotest.Node(reader)), data, &format.DefaultLimits)
}

// spelled returns a value as text that ignores map order, block sizes and NaN's bits.
func spelled(t require.TestingT, s *avro.Schema, v any) string {
	data, err := s.Marshal(v)
	require.NoError(t, err)
	if doc, err := s.ToJSON(v, avro.AvroJSON); err == nil {
		return string(doc)
	}
	return string(data) // a string is not UTF-8
}

func unmarshal(t require.TestingT, s *avro.Schema, data []byte) (v any) {
	require.NoError(t, s.Unmarshal(data, &v))
	return v
}
