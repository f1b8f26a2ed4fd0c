package records

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/magicbyte/magicbyte/internal/lines"
	"github.com/magicbyte/magicbyte/internal/progress"
	"github.com/magicbyte/magicbyte/serde"
)

// A Run is one pass over a stream of lines or records.
type Run struct {
	Files []string // to read in turn; none, or "-", is Stdin
	Stdin io.Reader
	// Meter counts the records that went through, and takes the reports of those that did not.
	Meter *progress.Meter
	// Skip goes on past a bad line or record once it is reported.
	Skip bool

	bad int64
}

// A Place is where a line is.
type Place struct {
	File string // empty for standard input
	Line int    // 0 for a whole file
}

func (p Place) String() string {
	switch {
	case p.Line == 0 && p.File == "":
		return "standard input"
	case p.Line == 0:
		return p.File
	case p.File == "":
		return fmt.Sprint("line ", p.Line)
	}
	return fmt.Sprint(p.File, ": line ", p.Line)
}

// Refuse takes the failure of the line or record at a place. It returns nil if
// the run goes on, which it does only where that line or record is itself at fault.
func (r *Run) Refuse(at fmt.Stringer, err error) error {
	switch action := serde.ActionFor(err); {
	case action == serde.Retry: // worded so that no one takes the line for a bad one
		return fmt.Errorf("stopped before %v: %w", at, Plain(err))
	case action != serde.Quarantine || !r.Skip:
		return fmt.Errorf("%v: %w", at, Plain(err))
	}
	r.bad++
	_, err = fmt.Fprintf(r.Meter, "magicbyte: %v: %v\n", at, Plain(err))
	return err
}

// Result adds to the error that ended the run, if any, a count of what was skipped.
func (r *Run) Result(err error) error {
	if r.bad == 0 {
		return err
	}
	return errors.Join(err, fmt.Errorf("skipped %d of %d records; the output leaves them out", r.bad, r.bad+r.Meter.Count()))
}

// EachLine gives every line of the input to handle. idle is called whenever
// reading may have to wait.
func (r *Run) EachLine(ctx context.Context, idle func() error, handle func(line []byte, at Place) error) error {
	return r.eachFile(ctx, idle, func(in *lines.Reader, file string) error { return r.eachLine(in, file, handle) })
}

func (r *Run) eachLine(in *lines.Reader, file string, handle func([]byte, Place) error) error {
	for {
		line, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		at := Place{file, in.Number}
		if err != nil {
			return fmt.Errorf("stopped before %v: %w", Place{file, max(1, at.Line)}, err)
		}
		if err = handle(line, at); err != nil {
			if err = r.Refuse(at, err); err != nil {
				return err
			}
		}
	}
}

func (r *Run) eachFile(ctx context.Context, idle func() error, read func(in *lines.Reader, file string) error) error {
	one := func(name string) error {
		if name == "-" {
			return read(lines.NewReader(ctx, r.Stdin, idle), "")
		}
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close() //nolint:errcheck // it was only read
		return read(lines.NewReader(ctx, f, idle), name)
	}
	if len(r.Files) == 0 {
		return one("-")
	}
	for _, name := range r.Files {
		if err := one(name); err != nil {
			return err
		}
	}
	return nil
}
