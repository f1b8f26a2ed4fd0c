package registryclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// The classes of failure, for [errors.Is]. An error is in at most one. One in
// none is a request that was refused for another reason, such as a bad schema.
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
	// Reasons is why [Client.CheckCompatible] found a schema incompatible.
	// Message holds them too, as it does for a refused registration.
	Reasons []string

	class error
}

func (e *Error) Error() string {
	if e.Status == http.StatusOK && errors.Is(e.class, ErrIncompatible) {
		return e.class.Error() + ": " + e.Message
	}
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

// reclassified returns a reply's error in another class. Any other error is only quoted.
func reclassified(err, class error) error {
	reply, ok := errors.AsType[*Error](err)
	if !ok {
		return fmt.Errorf("%w: %s", class, err.Error())
	}
	other := *reply
	other.class = class
	return &other
}

// abandoned is the error for a caller whose context has ended.
func abandoned(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w: %w", ErrUnavailable, ctx.Err())
	}
	return ctx.Err()
}

// during says what the client was doing when it met err. Nil stays nil.
func during(err error, action string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("registryclient: %s: %w", fmt.Sprintf(action, args...), err)
}

var (
	errNoSubject = errors.New("the subject is empty")
	errNoURL     = fmt.Errorf("%w: the client has only a snapshot, which cannot answer this; give it a URL, or export the whole subject", ErrUnsupported)
	errNotHeld   = fmt.Errorf("%w: it is not in the snapshot, and the client has no URL; export the snapshot again", ErrNotRegistered)
)
