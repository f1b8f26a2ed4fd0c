package tape

import (
	"bytes"
	"cmp"

	"github.com/magicbyte/magicbyte/internal/format"
)

// A SyntaxError is the cause of the fault for text that is not JSON.
type SyntaxError struct {
	Offset  int
	Problem string
}

func (e *SyntaxError) Error() string { return e.Problem }

func (d *Doc) malformed(at int, problem string) int {
	problem = cmp.Or(d.slip(at), problem)
	fault := format.Faultf(format.ErrInvalid, "", "malformed JSON at byte %d: %s", at, problem)
	fault.Cause, d.err = &SyntaxError{at, problem}, fault
	return failed
}

// TooLarge returns the fault for a record past Limits.MaxBytes.
func TooLarge() error {
	return format.Faultf(format.ErrInvalid, "", "the document needs more memory than the limit; raise MaxBytes with serde.WithLimits if it is real")
}

// slip names a common mistake at an offset, or returns "".
func (d *Doc) slip(at int) string {
	if at >= len(d.data) {
		return "the text ends too soon"
	}
	switch rest := d.data[at:]; {
	case rest[0] == '/' || rest[0] == '#':
		return "JSON has no comments"
	case rest[0] == '\'':
		return "JSON has no single quotes"
	case bytes.HasPrefix(rest, []byte("```")):
		return "the text has a Markdown fence"
	case bytes.HasPrefix(rest, []byte("NaN")) || bytes.HasPrefix(rest, []byte("Infinity")):
		return "JSON has no NaN or Infinity"
	case (rest[0] == '}' || rest[0] == ']') && bytes.HasSuffix(bytes.TrimSpace(d.data[:at]), []byte(",")):
		return "JSON has no trailing commas"
	}
	return ""
}
