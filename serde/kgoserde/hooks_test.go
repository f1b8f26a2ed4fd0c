package kgoserde_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

func attached(t *testing.T, hook *kgoserde.EncodeHook[string, event], e *event) *kgo.Record {
	r := &kgo.Record{Topic: topic}
	require.NoError(t, hook.Attach(t.Context(), r, new(fmt.Sprint(e.N)), e))
	return r
}

// kgo does not document that a hook can stop a record by clearing its topic.
// This test fails if a new version of kgo stops honouring that.
func TestVetoStopsOnlyItsRecord(t *testing.T) {
	t.Parallel()
	for name, opts := range map[string][]kgo.Opt{
		"no default topic":         nil,
		"a default topic":          {kgo.DefaultProduceTopic(letters)},
		"always the default topic": {kgo.DefaultProduceTopic(topic), kgo.DefaultProduceTopicAlways()},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1)
			hook := kgoserde.NewEncodeHook(w.codec(notNegative))
			cl := w.client(append(opts, kgo.WithHooks(hook))...)
			var records []*kgo.Record
			for _, n := range []int64{-1, 1, -2, 2, -3} { // first, mid-batch and last
				records = append(records, attached(t, hook, &event{N: n}))
			}
			failed := 0
			for _, result := range kgoserde.Results(cl.ProduceSync(t.Context(), records...)) {
				assert.Equal(t, topic, strings.Fields(result.Record.Topic)[0])
				if result.Err != nil {
					failed++
					require.ErrorIs(t, result.Err, errNegative)
				}
			}
			assert.Equal(t, 3, failed)
			require.Error(t, cl.ProduceSync(t.Context(), records[0]).FirstErr(), "tried again")

			written := w.read(topic)
			assert.Equal(t, []string{"1", "2"}, keysOf(written))
			assert.Equal(t, framed(w.v1, 2), written[1].Value)
			assert.Empty(t, w.read(letters))
		})
	}
}

func TestEncodeHookEncodesOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	encodings := 0
	hook := kgoserde.NewEncodeHook(w.codec(notNegative, serde.WithCheck(func(*event) error { encodings++; return nil })))
	cl := w.client(kgo.WithHooks(kgoserde.Guard(topic), hook, kgoserde.NewEncodeHook(plainCodec())))

	e := &event{N: -1}
	r := attached(t, hook, e)
	errs := make(chan error, 1)
	produce := func(r *kgo.Record) error {
		cl.Produce(t.Context(), r, kgoserde.Promise(func(_ *kgo.Record, err error) { errs <- err }))
		return <-errs
	}
	require.ErrorIs(t, produce(r), errNegative)
	e.N = 5
	require.NoError(t, produce(r), "mended and tried again")
	require.NoError(t, produce(r), "produced a second time")
	other := good(0, w.v1, 6)
	other.Context = r.Context
	require.NoError(t, produce(other), "another record with the same context")

	assert.Equal(t, 1, encodings)
	var values [][]byte
	for _, r := range w.read(topic) {
		values = append(values, r.Value)
	}
	assert.Equal(t, [][]byte{framed(w.v1, 5), framed(w.v1, 5), framed(w.v1, 6)}, values)
}

func TestEncodeHookMisuseWritesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	hook := kgoserde.NewEncodeHook(w.codec())
	require.ErrorContains(t, hook.Attach(t.Context(), &kgo.Record{}, new("k"), &event{}), "kgo.WithHooks")

	cl := w.client(kgo.WithHooks(hook))
	r := attached(t, hook, &event{})
	r.Context = t.Context()
	require.ErrorContains(t, kgoserde.Results(cl.ProduceSync(t.Context(), r)).FirstErr(), "Context was replaced")
	assert.Empty(t, w.read(topic))
}

func TestAnAttachedRecordFailsOnAClientWithNoHook(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	hook := kgoserde.NewEncodeHook(w.codec(notNegative))
	hooked := w.client(kgo.WithHooks(hook), kgo.DefaultProduceTopic(topic))

	named, unnamed, refused := attached(t, hook, &event{N: 1}), new(kgo.Record), attached(t, hook, &event{N: -1})
	require.NoError(t, hook.Attach(t.Context(), unnamed, new("old"), &event{}))
	require.NoError(t, hook.Attach(t.Context(), unnamed, new("2"), &event{N: 2}))
	require.Error(t, hooked.ProduceSync(t.Context(), refused).FirstErr())
	for _, bare := range []*kgo.Client{w.client(), w.client(kgo.DefaultProduceTopic(topic))} {
		for _, result := range bare.ProduceSync(t.Context(), named, unnamed, refused) {
			require.Error(t, result.Err)
		}
	}
	require.NoError(t, hooked.ProduceSync(t.Context(), named, unnamed).FirstErr())
	assert.Equal(t, []string{"1", "2"}, keysOf(w.read(topic)))

	w.client(kgo.WithHooks(hook), kgo.DefaultProduceTopic(letters))
	require.ErrorContains(t, hook.Attach(t.Context(), new(kgo.Record), new("k"), &event{}), "no topic", "the clients' defaults differ")
}

func TestAProducerGivesAGuardsError(t *testing.T) {
	t.Parallel()
	p := kgoserde.NewProducer(newKafka(t, 1).client(kgo.WithHooks(kgoserde.Guard())), plainCodec())
	key, value, errs := new("k"), new([]byte("text")), make(chan error, 1)
	require.ErrorIs(t, p.ProduceSync(t.Context(), &kgo.Record{Topic: topic}, key, value), kgoserde.ErrGuarded)
	require.NoError(t, p.Produce(t.Context(), &kgo.Record{Topic: topic}, key, value, func(_ *kgo.Record, err error) { errs <- err }))
	require.ErrorIs(t, <-errs, kgoserde.ErrGuarded)
}

func TestGuard(t *testing.T) {
	t.Parallel()
	k := newKafka(t, 1)
	values, keys := k.client(kgo.WithHooks(kgoserde.Guard(topic))), k.client(kgo.WithHooks(kgoserde.GuardKeys()))
	byHeader := []kgo.RecordHeader{{Key: wire.ValueHeader, Value: wire.AppendGUID(nil, wire.GUID{1})}}
	for _, tt := range []struct {
		name   string
		client *kgo.Client
		record *kgo.Record
		passes bool
	}{
		{"framed", values, good(0, 1, 1), true},
		{"tombstone", values, &kgo.Record{Topic: topic, Key: []byte("gone")}, true},
		{"header form", values, &kgo.Record{Topic: topic, Key: []byte("header"), Value: []byte{6}, Headers: byHeader}, true},
		{"another topic", values, &kgo.Record{Topic: letters, Value: []byte("text")}, true},
		{"JSON", values, bad(0, "json"), false},
		{"empty", values, &kgo.Record{Topic: topic, Value: []byte{}}, false},
		{"plain key", keys, good(0, 1, 2), false},
		{"framed key", keys, &kgo.Record{Topic: letters, Key: framed(1, 1)}, true},
	} {
		err := kgoserde.Results(tt.client.ProduceSync(t.Context(), tt.record)).FirstErr()
		if tt.passes {
			require.NoError(t, err, tt.name)
		} else {
			require.ErrorIs(t, err, wire.ErrFraming, tt.name)
			assert.NotContains(t, err.Error(), "secret")
		}
	}
	assert.Equal(t, []string{"1", "gone", "header"}, keysOf(k.read(topic)))
}

func TestWarmHookNeverBlocksTheFetch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	v2 := w.register(2)
	release := w.hang(v2)
	for n := range int64(200) {
		w.writer.Produce(t.Context(), good(0, v2, n), nil)
	}
	w.write(bad(0, "unframed"), good(0, w.v1, 200))

	de := must(avro.NewDeserializer[event](w.registryClient(), avro.MustParse(eventSchema(1))))
	warm := func(id int32) func() bool {
		return func() bool { return de.Warm(serde.Message{Data: framed(id, 0)}) }
	}
	before := w.registry.Requests()
	cl := w.client(kgo.ConsumeTopics(topic), kgo.WithHooks(kgoserde.WarmHook(must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(nil, de))))))
	for polled := 0; polled < 202; {
		polled += cl.PollFetches(t.Context()).NumRecords()
	}
	w.eventually("warming version 1", warm(w.v1))
	assert.False(t, warm(v2)())
	release()
	w.eventually("warming version 2", warm(v2))
	assert.Equal(t, 2, w.registry.Requests()-before)
}
