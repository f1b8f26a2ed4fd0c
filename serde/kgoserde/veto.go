package kgoserde

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A veto is a produce hook's refusal of a record.
//
// A hook cannot return an error. But kgo fails a record that has no topic once
// its hooks have run, and fails no other with it. So a hook takes the topic
// away, and leaves the veto in the record's context.
type veto struct {
	record *kgo.Record // the context may be passed on to other records
	topic  string
	err    error
}

type vetoKey struct{}

func vetoOf(r *kgo.Record) *veto {
	if r != nil && r.Context != nil {
		if v, ok := r.Context.Value(vetoKey{}).(*veto); ok && v.record == r && v.err != nil {
			return v
		}
	}
	return nil
}

// A gate is a produce hook that encodes what is attached to a record, and then
// applies its check. Whichever gate comes first encodes, so their order is free.
type gate struct {
	check func(*kgo.Record) error // may be nil
}

// OnProduceRecordBuffered implements [kgo.HookProduceRecordBuffered].
func (g *gate) OnProduceRecordBuffered(r *kgo.Record) {
	if r.Topic == "" { // kgo will fail it, perhaps for an earlier gate
		return
	}
	if earlier := vetoOf(r); earlier != nil { // the record is being tried again
		earlier.err = nil
	}
	err := encodeAttached(r)
	if err == nil && g.check != nil {
		err = g.check(r)
	}
	if err != nil {
		r.Context = context.WithValue(r.Context, vetoKey{}, &veto{record: r, topic: r.Topic, err: err})
		r.Topic = ""
	}
}

// OnProduceRecordUnbuffered implements [kgo.HookProduceRecordUnbuffered]. It
// gives the topic back, or a retry would go to the client's default topic.
func (*gate) OnProduceRecordUnbuffered(r *kgo.Record, _ error) {
	if r.Topic == "" {
		if v := vetoOf(r); v != nil {
			r.Topic = v.topic
		}
	}
}

func realError(r *kgo.Record, err error) error {
	if err != nil {
		if v := vetoOf(r); v != nil {
			return v.err
		}
	}
	return err
}

// Promise wraps a promise for [kgo.Client.Produce], so that a record which
// [EncodeHook] or [Guard] stopped fails with the real error. Without it the
// record fails all the same, with kgo's error for a record that has no topic.
func Promise(promise func(*kgo.Record, error)) func(*kgo.Record, error) {
	if promise == nil {
		return nil
	}
	return func(r *kgo.Record, err error) { promise(r, realError(r, err)) }
}

// Results is [Promise] for [kgo.Client.ProduceSync]. It changes results in place and returns them.
func Results(results kgo.ProduceResults) kgo.ProduceResults {
	for i, result := range results {
		results[i].Err = realError(result.Record, result.Err)
	}
	return results
}
