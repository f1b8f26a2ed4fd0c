package format

import (
	"errors"
	"fmt"
)

// The classes of failure. serde exports and documents them.
var (
	ErrInvalid    = errors.New("invalid record")
	ErrStranger   = errors.New("record of a type that the reader does not know")
	ErrUnreadable = errors.New("the schema does not fit this program")
)

// A Fault is a failure with its class and its place in the record.
type Fault struct { //nolint:errname // read as format.Fault
	Class error  // ErrInvalid, ErrStranger or ErrUnreadable
	Path  string // such as "PurchaseLine.currency", or a JSON pointer
	Text  string // what is wrong and what to do; never a record's value
	Cause error  // reachable by errors.Is and As but not printed, as it may quote a value
}

// Faultf returns a [Fault] with a formatted text.
func Faultf(class error, path, text string, args ...any) *Fault {
	return &Fault{Class: class, Path: path, Text: fmt.Sprintf(text, args...)}
}

func (f *Fault) Error() string {
	if f.Path == "" {
		return f.Text
	}
	return f.Path + ": " + f.Text
}

func (f *Fault) Unwrap() []error {
	if f.Cause == nil {
		return []error{f.Class}
	}
	return []error{f.Class, f.Cause}
}
