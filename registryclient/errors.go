package registryclient

import (
	"errors"
	"fmt"
)

// The classes of failure, for [errors.Is]. An error is in at most one.
var (
	// ErrUnavailable means no usable answer: a refused connection, a timeout,
	// 5xx, 408, 429, a cut body, or a page that is not the registry's. Try again.
	ErrUnavailable = errors.New("schema registry unavailable")
	// ErrUnknownID means that the registry itself said it has no such id or
	// GUID, and said so again on a re-check.
	ErrUnknownID = errors.New("unknown schema id")
	// ErrUnauthorized means that the credentials were refused: 401 or 403.
	ErrUnauthorized = errors.New("schema registry refused the credentials")
	// ErrNotRegistered means no such subject, version, or schema under the subject.
	ErrNotRegistered = errors.New("not registered")
	// ErrIncompatible means that the subject's compatibility level forbids the schema.
	ErrIncompatible = errors.New("incompatible schema")
	// ErrBrokenReference means that a schema's references are missing,
	// circular or past the limits.
	ErrBrokenReference = errors.New("broken schema reference")
	// ErrUnsupported means that this registry lacks the call, as many lack GUIDs.
	ErrUnsupported = errors.New("not supported by this schema registry")
	// ErrSnapshotMismatch means that the live registry and the snapshot
	// disagree about what an id stands for.
	ErrSnapshotMismatch = errors.New("the registry contradicts the snapshot")
)

// An Error is a reply that refused a request or could not be used.
type Error struct {
	_       struct{}
	Status  int    // the HTTP status
	Code    int    // the registry's error_code; 0 if there was none
	Message string // the registry's message, or what came in its place

	class error
}

func (e *Error) Error() string {
	text := fmt.Sprint("HTTP ", e.Status)
	if e.Code != 0 && e.Code != e.Status {
		text += fmt.Sprint(", error ", e.Code)
	}
	if e.Message != "" {
		text += ": " + e.Message
	}
	if e.class != nil {
		text = e.class.Error() + ": " + text
	}
	return text
}

// Unwrap returns the error's class, such as [ErrUnavailable], if it has one.
func (e *Error) Unwrap() error { return e.class }
