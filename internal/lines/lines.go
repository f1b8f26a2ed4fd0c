// Package lines reads the lines of a stream in constant memory.
package lines

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/magicbyte/magicbyte/internal/textfile"
)

// MaxLength is the most bytes in a line. Kafka's own default limit on a record is 1 MB.
const MaxLength = 128 << 20

// ErrTooLong reports a line past [MaxLength].
var ErrTooLong = fmt.Errorf("it is over %d MiB", MaxLength>>20)

const bufferSize = 256 << 10

// A Reader yields the lines that are not blank.
type Reader struct {
	// Number is that of the latest line, counting blank ones.
	Number int

	raw  *bufio.Reader
	in   *bufio.Reader // raw, as text
	long []byte        // for a line that outgrows the buffer
	rest []byte        // what follows a lone carriage return
}

// NewReader returns a reader of in. It calls idle before each read that may
// block, so that output can be flushed, and gives up on that read when ctx ends.
func NewReader(ctx context.Context, in io.Reader, idle func() error) *Reader {
	raw := bufio.NewReaderSize(interruptible{ctx, in, idle}, bufferSize)
	return &Reader{raw: raw, in: bufio.NewReaderSize(textfile.Decode(raw), bufferSize)}
}

// Peek returns the first byte, or [io.EOF]. It goes before any call of [Reader.Next].
func (r *Reader) Peek() (byte, error) {
	head, err := r.raw.Peek(1)
	if err != nil {
		return 0, err
	}
	return head[0], nil
}

// Rest returns the whole stream as it is, in place of lines.
func (r *Reader) Rest() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r.raw, MaxLength+1))
	if len(data) > MaxLength {
		return nil, ErrTooLong
	}
	return data, err
}

// Next returns the next line, less a byte order mark and the white space around
// it, or [io.EOF]. The line is valid until the next call.
func (r *Reader) Next() ([]byte, error) {
	for {
		r.Number++
		if len(r.rest) == 0 {
			text, err := r.read()
			if err != nil {
				return nil, err
			}
			r.rest = bytes.TrimRight(text, "\r\n")
		}
		var line []byte
		line, r.rest, _ = bytes.Cut(r.rest, []byte("\r"))
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			return line, nil
		}
	}
}

func (r *Reader) read() ([]byte, error) {
	line, err := r.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		r.long = append(r.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = r.in.ReadSlice('\n')
			if r.long = append(r.long, line...); len(r.long) > MaxLength {
				return nil, ErrTooLong
			}
		}
		line = r.long
	}
	if errors.Is(err, io.EOF) && len(line) > 0 {
		err = nil
	}
	return line, err
}

// interruptible reads on another goroutine, since a read of standard input cannot be cancelled.
type interruptible struct {
	ctx  context.Context
	in   io.Reader
	idle func() error
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := errors.Join(context.Cause(r.ctx), r.idle()); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = r.in.Read(p)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-r.ctx.Done():
		return 0, context.Cause(r.ctx)
	}
}
