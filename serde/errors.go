package serde

import (
	"errors"
	"fmt"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/wire"
)

var (
	// ErrTombstone reports that a record's data was nil. The target is untouched.
	ErrTombstone = errors.New("serde: the record is a tombstone")

	// ErrInvalid is wrapped when a payload is malformed, past a limit or against
	// its schema, and when a value cannot be written or fails a check.
	ErrInvalid = format.ErrInvalid

	// ErrStranger is wrapped when a record is well formed but of a kind that the
	// reader lacks: another format, record name, union branch or enum symbol.
	ErrStranger = format.ErrStranger

	// ErrUnreadable is wrapped when a schema does not fit the program, as when a
	// version of the reader's own record lacks a field that has no default.
	ErrUnreadable = format.ErrUnreadable

	// ErrRule is wrapped when a schema has a rule that we cannot run; see [IgnoreRules].
	ErrRule = errors.New("the schema has a rule that magicbyte cannot run")
)

// An Error reports which record failed, and where in it.
type Error struct {
	Topic string
	Key   bool   // whether it was the key, not the value
	ID    int32  // of the schema; 0 if not known
	Path  string // within the record; empty if the failure has no one place
	Err   error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("serde: %s of topic %q", sideName(e.Key), e.Topic)
	if e.ID != 0 {
		text += fmt.Sprint(", schema id ", e.ID)
	}
	return fmt.Sprint(text, ": ", e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func newError(topic string, key bool, id int32, err error) error {
	e := &Error{Topic: topic, Key: key, ID: id, Err: err}
	if fault, ok := errors.AsType[*format.Fault](err); ok {
		e.Path = fault.Path
	} else if all, ok := errors.AsType[*IncompatibleError](err); ok && len(all.Breaks) > 0 {
		e.Path = all.Breaks[0].Path
	}
	return e
}

// An IncompatibleError lists, in its Breaks field, every reason why a reader
// cannot read what a writer writes. Each format's CheckCompatible returns one.
type IncompatibleError = format.IncompatibleError

// A Break is one such reason. Its string fields are Path, Kind (the registry's
// name for it), Writer and Reader (what each has there), Problem and Mend.
type Break = format.Break

func sideName(key bool) string {
	if key {
		return "key"
	}
	return "value"
}

func headerName(key bool) string {
	if key {
		return wire.KeyHeader
	}
	return wire.ValueHeader
}
