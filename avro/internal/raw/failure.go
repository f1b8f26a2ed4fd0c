package raw

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A Failure is an error on its way out of a nested value, gathering its path.
type Failure struct {
	fault    format.Fault
	segments []string // innermost first
	elided   bool
}

// Invalidf returns the failure for bytes or a value that do not fit their schema.
func Invalidf(text string, args ...any) *Failure {
	return &Failure{fault: format.Fault{Class: format.ErrInvalid, Text: fmt.Sprintf(text, args...)}}
}

// Fail returns a failure for err, which is a [*format.Fault] or else means invalid data.
func Fail(err error) *Failure {
	fault, ok := errors.AsType[*format.Fault](err)
	if !ok {
		return Invalidf("%v", err)
	}
	return &Failure{fault: *fault}
}

// Within notes that the failure is inside segment, such as ".field" or "[3]".
// The middle of a long path is left out.
func (f *Failure) Within(segment string) *Failure {
	const kept = 8 // at each end
	if segment == "" {
		return f
	}
	if len(f.segments) == 2*kept {
		f.segments, f.elided = slices.Delete(f.segments, kept, kept+1), true
	}
	f.segments = append(f.segments, segment)
	return f
}

// WithinElem is [Failure.Within] for item i of an array or map.
func (f *Failure) WithinElem(container *schema.Node, i int) *Failure {
	if container.Kind == schema.Map {
		return f.Within(AnyElem) // keys are data, and stay out of errors
	}
	return f.Within(fmt.Sprint("[", i, "]"))
}

// AnyElem is the path segment for some item of an array or map.
const AnyElem = "[*]"

// Err returns the finished error, with its path starting at root.
func (f *Failure) Err(root *schema.Node) error {
	segments := slices.Clone(f.segments)
	if f.elided {
		segments = slices.Insert(segments, len(segments)/2, "...")
	}
	slices.Reverse(segments)
	fault := f.fault
	fault.Path = strings.TrimPrefix(root.ShortName()+strings.Join(segments, "")+fault.Path, ".")
	return &fault
}

// Brief returns the failure as a short clause for another's message.
func (f *Failure) Brief() string { return fmt.Sprintf("%.300s", f.Err(&schema.Node{})) }
