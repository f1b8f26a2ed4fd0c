package format

import (
	"fmt"
	"strings"
)

// A Break is one reason why a reader cannot read what a writer writes.
type Break struct {
	Path    string // such as "PurchaseLine.currency"
	Kind    string // the registry's name for it, such as READER_FIELD_MISSING_DEFAULT_VALUE
	Writer  string // what the writer has there
	Reader  string // what the reader has there
	Problem string
	Mend    string
}

func (b Break) String() string {
	text := b.Problem
	if b.Path != "" {
		text = b.Path + ": " + text
	}
	if b.Writer != "" || b.Reader != "" {
		text += fmt.Sprintf(" (writer: %s; reader: %s)", b.Writer, b.Reader)
	}
	if b.Mend != "" {
		text += "; " + b.Mend
	}
	return text
}

// An IncompatibleError lists every break between a writer and a reader.
type IncompatibleError struct {
	_      struct{}
	Breaks []Break
}

// Incompatible returns an [*IncompatibleError], or nil for no breaks.
func Incompatible(breaks []Break) error {
	if len(breaks) == 0 {
		return nil
	}
	return &IncompatibleError{Breaks: breaks}
}

func (e *IncompatibleError) Error() string {
	lines := make([]string, len(e.Breaks))
	for i, b := range e.Breaks {
		lines[i] = b.String()
	}
	return strings.Join(lines, "\n")
}

func (e *IncompatibleError) Unwrap() error { return ErrUnreadable }
