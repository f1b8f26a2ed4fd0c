package kgoserde_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

func TestProduceSync(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	p := kgoserde.NewProducer(w.client(kgo.DefaultProduceTopic(topic)), w.codec())
	require.NoError(t, p.ProduceSync(t.Context(), &kgo.Record{}, new("a"), &event{N: 1}))
	require.ErrorIs(t, p.ProduceSync(t.Context(), &kgo.Record{Topic: letters}, new("b"), &event{}), registryclient.ErrNotRegistered)

	// The subject is that of the topic that the record really goes to.
	p = kgoserde.NewProducer(w.client(kgo.DefaultProduceTopic(topic), kgo.DefaultProduceTopicAlways()), w.codec())
	r := &kgo.Record{Topic: letters}
	require.NoError(t, p.ProduceSync(t.Context(), r, new("c"), &event{N: 2}))
	assert.EqualValues(t, 1, r.Offset)
	assert.Equal(t, []string{"a", "c"}, keysOf(w.read(topic)))
	assert.Empty(t, w.read(letters))
}

func TestProduceCallsEachPromiseOnceAndAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	cl := w.client(kgo.ProducerLinger(0))
	p := kgoserde.NewProducer(cl, w.codec(notNegative))
	outcomes := map[bool]int{} // no lock, as with kgo's own promises
	var e event
	for i := range int64(1000) {
		e.N = i%10 - 1
		err := p.Produce(t.Context(), &kgo.Record{Topic: topic}, new(fmt.Sprint(i)), &e, func(_ *kgo.Record, err error) { outcomes[err == nil]++ })
		require.Equal(t, e.N < 0, err != nil)
	}
	require.NoError(t, cl.Flush(t.Context()))
	assert.Equal(t, map[bool]int{true: 900, false: 100}, outcomes)
	assert.Len(t, w.read(topic), 900)
}

func TestProduceInTransactions(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1)
	cl := w.client(kgo.TransactionalID("t"))
	p := kgoserde.NewProducer(cl, w.codec(notNegative))
	transact := func(ns ...int64) error {
		require.NoError(t, cl.BeginTransaction())
		var first kgo.FirstErrPromise
		for _, n := range ns {
			_ = p.Produce(t.Context(), &kgo.Record{Topic: topic}, new(fmt.Sprint(n)), &event{N: n}, first.Promise())
		}
		require.NoError(t, cl.EndTransaction(t.Context(), first.Err() == nil))
		return first.Err()
	}
	require.ErrorIs(t, transact(1, -1, 2), errNegative)
	require.NoError(t, transact(3, 4))
	assert.Equal(t, []string{"3", "4"}, keysOf(w.read(topic)))
}
