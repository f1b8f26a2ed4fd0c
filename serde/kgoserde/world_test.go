package kgoserde_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

type event struct {
	N int64 `avro:"n"`
}

type (
	eventCodec  = kgoserde.Codec[string, event]
	eventRecord = kgoserde.Record[string, event]
)

// eventSchema returns a version of event. Each after the first adds a field that takes no bytes.
func eventSchema(version int) string {
	fields := `{"name":"n","type":"long"}`
	for i := 1; i < version; i++ {
		fields += fmt.Sprintf(`,{"name":"extra%d","type":"null","default":null}`, i)
	}
	return `{"type":"record","name":"Event","fields":[` + fields + `]}`
}

// A world is Kafka and a registry that holds version 1 of event, as id v1.
type world struct {
	*kafka
	registry *registrytest.Registry
	url      string
	v1       int32
	hung     sync.Map // request path -> channel that is closed to let it through
}

func newWorld(t testing.TB, partitions int32) *world {
	w := &world{kafka: newKafka(t, partitions), registry: registrytest.New()}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, req *http.Request) {
		if release, ok := w.hung.Load(req.URL.Path); ok {
			select {
			case <-release.(chan struct{}):
			case <-t.Context().Done():
			}
		}
		w.registry.ServeHTTP(rw, req)
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	w.v1 = w.register(1)
	return w
}

func (w *world) registryClient() *registryclient.Client { return must(registryclient.New(w.url)) }

func (w *world) register(version int) int32 {
	id, err := w.registryClient().Register(w.t.Context(), topic+"-value", registryclient.Schema{Type: registryclient.Avro, Text: eventSchema(version)})
	require.NoError(w.t, err)
	return id
}

// hang leaves requests for a schema unanswered until release is called.
func (w *world) hang(id int32) (release func()) {
	released := make(chan struct{})
	w.hung.Store(fmt.Sprint("/schemas/ids/", id), released)
	return func() { close(released) }
}

// eventSide returns a side with cold caches.
func (w *world) eventSide(writing ...serde.Option) kgoserde.Side[event] {
	client, schema := w.registryClient(), avro.MustParse(eventSchema(1))
	return kgoserde.Schema(must(avro.NewSerializer[event](client, schema, writing...)), must(avro.NewDeserializer[event](client, schema)))
}

func (w *world) codec(writing ...serde.Option) *eventCodec {
	return must(kgoserde.NewCodec(kgoserde.String(), w.eventSide(writing...)))
}

// notNegative makes a serializer fail on demand.
var notNegative = serde.WithCheck(func(e *event) error {
	if e.N < 0 {
		return errNegative
	}
	return nil
})

var errNegative = errors.New("n is negative")

func framed(id int32, n int64) []byte { return binary.AppendVarint(wire.Append(nil, id), n) }

func good(partition, id int32, n int64) *kgo.Record {
	return &kgo.Record{Topic: topic, Partition: partition, Key: fmt.Append(nil, n), Value: framed(id, n)}
}

func bad(partition int32, key string) *kgo.Record {
	return &kgo.Record{Topic: topic, Partition: partition, Key: []byte(key), Value: []byte(`{"card":"secret"}`)}
}

// A consumer is a loop that runs in the background.
type consumer struct {
	w      *world
	got    log[int64] // each event's N; -1 for a tombstone
	stalls log[kgoserde.Stall]
	cancel context.CancelFunc
	wait   func() error
}

func (w *world) consume(cl *kgo.Client, codec *eventCodec, opts ...kgoserde.ConsumeOption) *consumer {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	c := &consumer{w: w, cancel: cancel}
	result := make(chan error, 1)
	c.wait = sync.OnceValue(func() error { return <-result })
	go func() {
		result <- kgoserde.Consume(ctx, cl, codec, func(_ context.Context, r eventRecord) error {
			if r.Value == nil {
				c.got.add(-1)
			} else {
				c.got.add(r.Value.N)
			}
			return nil
		}, append(opts, kgoserde.OnStall(c.stalls.add))...)
	}()
	w.t.Cleanup(func() { _ = c.wait() })
	return c
}

func (c *consumer) stop() {
	c.w.t.Helper()
	c.cancel()
	require.NoError(c.w.t, c.wait())
}

func (c *consumer) expect(want ...int64) {
	c.w.t.Helper()
	c.w.eventually(fmt.Sprint("handling ", want), func() bool { return c.got.len() >= len(want) })
	require.Equal(c.w.t, want, c.got.all())
}

func (c *consumer) expectStall(partition int32, offset int64) {
	c.w.t.Helper()
	c.w.eventually("a stall", func() bool {
		return c.stalls.has(func(s kgoserde.Stall) bool { return s.Partition == partition && s.Offset == offset })
	})
}

func requireStoppedAt(t testing.TB, err error, partition int32, offset int64) {
	t.Helper()
	var at *kgoserde.RecordError
	require.ErrorAs(t, err, &at)
	require.Equal(t, []any{topic, partition, offset}, []any{at.Topic, at.Partition, at.Offset}, "%v", err)
}
