package jsonschema_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

// A registry is an empty one on loopback, with a client.
type registry struct {
	*registrytest.Server
	t        testing.TB
	client   *registryclient.Client
	subjects int
}

func newRegistry(t testing.TB) *registry {
	server := registrytest.NewServer()
	t.Cleanup(server.Close)
	client, err := registryclient.New(server.URL)
	require.NoError(t, err)
	return &registry{Server: server, t: t, client: client}
}

func (r *registry) register(subject, text string, refs ...registryclient.Reference) int32 {
	r.t.Helper()
	id, err := r.client.Register(r.t.Context(), subject, registryclient.Schema{Type: registryclient.JSON, Text: text, References: refs})
	require.NoError(r.t, err)
	return id
}

// record registers writer under a new subject, and frames payload with its id.
func (r *registry) record(writer, payload string, refs ...registryclient.Reference) []byte {
	r.t.Helper()
	r.subjects++
	return framed(r.register(fmt.Sprint("subject-", r.subjects), writer, refs...), payload)
}

func framed(id int32, payload string) []byte { return append(wire.Append(nil, id), payload...) }

// parse gives a nil schema for an empty text.
func parse(t testing.TB, text string) *jsonschema.Schema {
	t.Helper()
	if text == "" {
		return nil
	}
	s, err := jsonschema.Parse(text)
	require.NoError(t, err)
	return s
}

func deserializer[T any](r *registry, reader string, opts ...serde.Option) *serde.Deserializer[T] {
	r.t.Helper()
	d, err := jsonschema.NewDeserializer[T](r.client, parse(r.t, reader), opts...)
	require.NoError(r.t, err)
	return d
}

func serializer[T any](r *registry, writer string, opts ...serde.Option) *serde.Serializer[T] {
	r.t.Helper()
	s, err := jsonschema.NewSerializer[T](r.client, parse(r.t, writer), opts...)
	require.NoError(r.t, err)
	return s
}

// read decodes a payload that was written under writer.
func read[T any](r *registry, writer, reader, payload string, opts ...serde.Option) (v T, err error) {
	r.t.Helper()
	err = deserializer[T](r, reader, opts...).Deserialize(r.t.Context(), "topic", r.record(writer, payload), &v)
	return v, err
}

type Progress struct {
	EventID   string   `json:"event_id"`
	CourseID  string   `json:"course_id"`
	LessonID  string   `json:"lesson_id"`
	EventTime int64    `json:"event_time"`
	EventType string   `json:"event_type"`
	Percent   *float64 `json:"percent,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

var progress = Progress{
	EventID: "7f9c2ba4-e88f-4a1b-9d3e-5c1f0a6b8d27", CourseID: "course-4821", LessonID: "lesson-17",
	EventTime: 1767225600123, EventType: "progressed", Percent: new(62.5), Tags: []string{"mobile", "offline"},
}
