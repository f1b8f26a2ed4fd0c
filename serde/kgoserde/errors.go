package kgoserde

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/serde"
)

var (
	// ErrNoDeadLetters is wrapped when a record is to be quarantined and there is nowhere to keep it.
	ErrNoDeadLetters = errors.New("the record cannot be read and there is nowhere to keep it; pass kgoserde.DeadLetterTopic")

	// ErrQuarantineRun is wrapped when too many records in a row cannot be read; see [MaxQuarantineRun].
	// It is a [serde.Halt], whatever the records' own errors are.
	ErrQuarantineRun error = format.Faultf(serde.ErrUnreadable, "", "too many records in a row cannot be read; check the registry's URL and the reader, "+
		"or raise kgoserde.MaxQuarantineRun if the data is at fault")

	errOwnLetters = errors.New("the client consumes its own dead-letter topic, which would never end; give the letters another topic")
)

// A RecordError reports the record at which [Consume], [ConsumeBatches] or
// [Redrive] stopped. That record is not committed.
type RecordError struct {
	_         struct{}
	Topic     string
	Partition int32
	Offset    int64 // for a batch, of its first record
	Err       error
}

func (e *RecordError) Error() string {
	return fmt.Sprintf("kgoserde: stopped at topic %q, partition %d, offset %d: %v", e.Topic, e.Partition, e.Offset, e.Err)
}

func (e *RecordError) Unwrap() error { return e.Err }

func stoppedAt(r *kgo.Record, err error) error {
	return &RecordError{Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, Err: err}
}
