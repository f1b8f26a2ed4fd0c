package serde

import (
	"context"
	"errors"
	"strconv"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/wire"
)

// An Action is what to do with a record, given its error.
type Action int

const (
	// Proceed means deliver the record. It may be a tombstone.
	Proceed Action = iota
	// Retry means that the record is fine: try it again later.
	Retry
	// Quarantine means that the record will never decode: keep its bytes and go on.
	Quarantine
	// Halt means that the deployment is wrong: going on would set good data aside.
	Halt
)

func (a Action) String() string {
	if a < Proceed || a > Halt {
		return "Action(" + strconv.Itoa(int(a)) + ")"
	}
	return [...]string{"Proceed", "Retry", "Quarantine", "Halt"}[a]
}

// actions is in order of precedence: an error of several classes gets the
// action that risks no data.
var actions = []struct {
	action Action
	errs   []error
}{
	{Halt, []error{
		registryclient.ErrUnauthorized, registryclient.ErrNotRegistered, registryclient.ErrIncompatible,
		registryclient.ErrBrokenReference, registryclient.ErrUnsupported, registryclient.ErrSnapshotMismatch,
		ErrUnreadable, ErrRule,
	}},
	{Retry, []error{registryclient.ErrUnavailable, context.Canceled, context.DeadlineExceeded}},
	{Quarantine, []error{wire.ErrFraming, registryclient.ErrUnknownID, ErrInvalid, ErrStranger}},
	{Proceed, []error{ErrTombstone}},
}

// ActionFor classifies an error from this module. Any that it does not know is a [Halt].
func ActionFor(err error) Action {
	if err == nil {
		return Proceed
	}
	for _, class := range actions {
		for _, target := range class.errs {
			if errors.Is(err, target) {
				return class.action
			}
		}
	}
	return Halt
}
