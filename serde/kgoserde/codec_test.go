package kgoserde_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

func (w *world) keySide(writing ...serde.Option) kgoserde.Side[string] {
	client, schema := w.registryClient(), avro.MustParse(`"string"`)
	ser := must(avro.NewSerializer[string](client, schema, append(writing, serde.ForKey(), serde.AutoRegister())...))
	return kgoserde.Schema(ser, must(avro.NewDeserializer[string](client, schema, serde.ForKey())))
}

func TestCodecRoundTrip(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	codec := must(kgoserde.NewCodec(w.keySide(), w.eventSide()))
	for name, tt := range map[string]struct {
		value *event
		want  []byte
	}{
		"a value":     {&event{N: 3}, []byte{0, 0, 0, 0, 1, 6}},
		"a tombstone": {nil, nil},
	} {
		r := &kgo.Record{Topic: topic, Value: []byte("old")}
		require.NoError(t, codec.Encode(t.Context(), r, new("k"), tt.value), name)
		assert.Equal(t, []byte{0, 0, 0, 0, 2, 2, 'k'}, r.Key, name)
		assert.Equal(t, tt.want, r.Value, name)
		assert.Equal(t, eventRecord{Key: new("k"), Value: tt.value, Raw: r}, must(codec.Decode(t.Context(), r)), name)
	}
}

func TestNilKey(t *testing.T) {
	r := &kgo.Record{Topic: topic}
	require.ErrorIs(t, plainCodec().Encode(t.Context(), r, nil, &[]byte{1}), kgoserde.ErrNilKey)
	_, err := plainCodec().Decode(t.Context(), r)
	require.ErrorIs(t, err, kgoserde.ErrNilKey)
	assert.Equal(t, serde.Quarantine, serde.ActionFor(err))

	bytesKey := must(kgoserde.NewCodec(kgoserde.Bytes(), kgoserde.String()))
	require.ErrorIs(t, bytesKey.Encode(t.Context(), r, new([]byte), nil), kgoserde.ErrNilKey)
	require.NoError(t, bytesKey.Encode(t.Context(), r, &[]byte{}, new("")))
	assert.Equal(t, [][]byte{{}, {}}, [][]byte{r.Key, r.Value}, "empty is not nil")

	keyless := plainCodec(kgoserde.AllowNilKey())
	require.NoError(t, keyless.Encode(t.Context(), r, nil, &[]byte{1}))
	assert.Equal(t, plainRecord{Value: &[]byte{1}, Raw: r}, must(keyless.Decode(t.Context(), r)))
}

func TestHeaderFormAndProducingAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	trace := kgo.RecordHeader{Key: "trace", Value: []byte("1")}
	byHeader := must(kgoserde.NewCodec(w.keySide(serde.GUIDHeader()), w.eventSide(serde.GUIDHeader())))
	byPrefix := must(kgoserde.NewCodec(w.keySide(), w.eventSide()))

	r := &kgo.Record{Topic: topic, Headers: []kgo.RecordHeader{trace}}
	for range 2 {
		require.NoError(t, byHeader.Encode(t.Context(), r, new("k"), &event{N: 3}))
	}
	require.Len(t, r.Headers, 3)
	assert.Equal(t, []byte{6}, r.Value)
	assert.Equal(t, &event{N: 3}, must(byPrefix.Decode(t.Context(), r)).Value)
	shared := slices.Clone(r.Headers)

	again := *r
	require.NoError(t, byPrefix.Encode(t.Context(), &again, new("j"), &event{N: 4}))
	assert.Equal(t, []kgo.RecordHeader{trace}, again.Headers)
	assert.Equal(t, &event{N: 4}, must(byHeader.Decode(t.Context(), &again)).Value)

	// The key's bytes pass through with their header; the value's header is stale.
	again = *r
	plain := must(kgoserde.NewCodec(kgoserde.Bytes(), kgoserde.String()))
	require.NoError(t, plain.Encode(t.Context(), &again, &r.Key, new("text")))
	assert.Equal(t, []kgo.RecordHeader{trace, shared[1]}, again.Headers)
	assert.Equal(t, wire.KeyHeader, shared[1].Key)
	assert.Equal(t, shared, r.Headers, "the first record's headers are untouched")
}

func TestFailuresLeaveNothingHalfDone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	r := bad(0, "old")
	require.ErrorIs(t, w.codec(notNegative).Encode(t.Context(), r, new("new"), &event{N: -1}), errNegative)
	assert.Equal(t, bad(0, "old"), r)
	got, err := w.codec().Decode(t.Context(), r)
	require.ErrorIs(t, err, wire.ErrFraming)
	assert.Equal(t, eventRecord{Raw: r}, got)
}

func TestCodecRefusesWrongSides(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	_, err := kgoserde.NewCodec(w.eventSide(), w.eventSide())
	require.ErrorContains(t, err, "the key's side would use the other side's subject")
	_, err = kgoserde.NewCodec(w.keySide(), w.keySide())
	require.ErrorContains(t, err, "the value's side would use the other side's subject")
	_, err = kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema[event](nil, nil))
	require.ErrorContains(t, err, "is empty")

	schema := avro.MustParse(eventSchema(1))
	reads := must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(nil, must(avro.NewDeserializer[event](w.registryClient(), schema)))))
	require.ErrorContains(t, reads.Encode(t.Context(), &kgo.Record{Topic: topic}, new("k"), &event{}), "a serializer")
	writes := must(kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(must(avro.NewSerializer[event](w.registryClient(), schema)), nil)))
	require.ErrorContains(t, w.consume(w.member(), writes).wait(), "a deserializer")
	require.ErrorContains(t, writes.Encode(t.Context(), &kgo.Record{}, new("k"), &event{}), "no topic")
}
