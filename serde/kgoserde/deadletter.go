package kgoserde

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/serde"
)

// A dead letter's own headers follow the record's, and start with the version.
const (
	letterPrefix    = "magicbyte.dlq."
	headerVersion   = letterPrefix + "version"
	headerTopic     = letterPrefix + "topic"
	headerPartition = letterPrefix + "partition"
	headerOffset    = letterPrefix + "offset"
	headerTimestamp = letterPrefix + "timestamp"
	headerSchemaID  = letterPrefix + "schema_id"
	headerReason    = letterPrefix + "reason"

	letterVersion = "1"
	maxReason     = 1024
)

// A DeadLetter is a quarantined record, with where it came from and why.
type DeadLetter struct {
	_ struct{}

	// These are the record's, untouched.
	Key, Value []byte
	Headers    []kgo.RecordHeader
	Timestamp  time.Time
	Topic      string
	Partition  int32
	Offset     int64

	SchemaID int32  // that the failing side names; 0 if it names none
	Reason   string // the error's text, cut to 1 KiB
}

func newDeadLetter(r *kgo.Record, cause error) DeadLetter {
	reason := cause.Error()
	d := DeadLetter{
		Key: r.Key, Value: r.Value, Headers: r.Headers, Timestamp: r.Timestamp,
		Topic: r.Topic, Partition: r.Partition, Offset: r.Offset,
		Reason: strings.ToValidUTF8(reason[:min(len(reason), maxReason)], ""),
	}
	if e, ok := errors.AsType[*serde.Error](cause); ok {
		d.SchemaID = e.ID
	}
	return d
}

// Record returns d as a record for a dead-letter topic: the original key, value
// and headers, and then headers named magicbyte.dlq.* for the rest. It has no
// timestamp yet, so that the topic's retention counts from when it is produced.
func (d DeadLetter) Record(topic string) *kgo.Record {
	return &kgo.Record{Topic: topic, Key: d.Key, Value: d.Value, Headers: slices.Concat(d.Headers, []kgo.RecordHeader{
		{Key: headerVersion, Value: []byte(letterVersion)},
		{Key: headerTopic, Value: []byte(d.Topic)},
		{Key: headerPartition, Value: fmt.Append(nil, d.Partition)},
		{Key: headerOffset, Value: fmt.Append(nil, d.Offset)},
		{Key: headerTimestamp, Value: fmt.Append(nil, d.Timestamp.UnixMilli())},
		{Key: headerSchemaID, Value: fmt.Append(nil, d.SchemaID)},
		{Key: headerReason, Value: []byte(d.Reason)},
	})}
}

// ParseDeadLetter undoes [DeadLetter.Record].
func ParseDeadLetter(r *kgo.Record) (DeadLetter, error) {
	headers, own := splitHeaders(r.Headers)
	if version, ok := own[headerVersion]; !ok {
		return DeadLetter{}, fmt.Errorf("not a dead letter: it has no %s header; check the topic's name", headerVersion)
	} else if version != letterVersion {
		return DeadLetter{}, fmt.Errorf("the dead letter's format is not version %s; read it with a newer magicbyte", letterVersion)
	}
	var damaged []string
	number := func(name string, bits int) int64 {
		n, err := strconv.ParseInt(own[name], 10, bits)
		if err != nil {
			damaged = append(damaged, name)
		}
		return n
	}
	d := DeadLetter{
		Key: r.Key, Value: r.Value, Headers: headers, Timestamp: time.UnixMilli(number(headerTimestamp, 64)),
		Topic: own[headerTopic], Partition: int32(number(headerPartition, 32)), Offset: number(headerOffset, 64),
		SchemaID: int32(number(headerSchemaID, 32)), Reason: own[headerReason],
	}
	if d.Topic == "" {
		damaged = append(damaged, headerTopic)
	}
	if damaged != nil {
		return DeadLetter{}, fmt.Errorf("the dead letter's headers %v are missing or malformed; copy letters with all their headers", damaged)
	}
	return d, nil
}

// splitHeaders takes the last set of a letter's own headers from the rest,
// which may hold an earlier set, and what a tracing hook has added.
func splitHeaders(all []kgo.RecordHeader) (rest []kgo.RecordHeader, own map[string]string) {
	start := len(all)
	for i, h := range all {
		if h.Key == headerVersion {
			start = i
		}
	}
	own = map[string]string{}
	for i, h := range all {
		if i >= start && strings.HasPrefix(h.Key, letterPrefix) {
			own[h.Key] = string(h.Value)
		} else {
			rest = append(rest, h)
		}
	}
	return rest, own
}

func topicSink(cl *kgo.Client, topic string) func(context.Context, DeadLetter) error {
	return func(ctx context.Context, d DeadLetter) error {
		return produceAll(ctx, cl, d.Record(topic))
	}
}

// produceAll is ProduceSync, except that it returns when ctx ends: kgo waits
// for a record that it has sent, however long the broker is away.
func produceAll(ctx context.Context, cl *kgo.Client, records ...*kgo.Record) error {
	result := make(chan error, 1)
	go func() {
		defer close(result)
		for _, r := range Results(cl.ProduceSync(ctx, records...)) {
			if r.Err != nil {
				result <- fmt.Errorf("topic %q: %w", r.Record.Topic, r.Err)
				return
			}
		}
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// letterMend says what to do about a write that no retry will get through. It
// is empty for any other error.
func letterMend(err error) string {
	switch {
	case isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge):
		return "raise the dead-letter topic's max.message.bytes and the client's kgo.ProducerBatchMaxBytes to 2 KiB above the source topic's limit"
	case isAny(err, kerr.UnknownTopicOrPartition, kerr.InvalidTopicException):
		return "create the dead-letter topic"
	case isAny(err, kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed):
		return "allow this client to write to the dead-letter topic"
	case isAny(err, kerr.InvalidRecord):
		return "give the dead-letter topic cleanup.policy=delete and no schema validation"
	case isAny(err, ErrGuarded):
		return "take the dead-letter topic out of kgoserde.Guard"
	}
	return ""
}
