package records

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/magicbyte/magicbyte/internal/lines"
	"github.com/magicbyte/magicbyte/serde"
)

// NewOutput returns the buffer for a run's output.
func NewOutput(w io.Writer) *bufio.Writer { return bufio.NewWriterSize(w, 64<<10) }

// CheckLine refuses the first line of a document that spans several, whose
// other lines could pass for documents of their own.
func CheckLine(line []byte) error {
	if len(line) == 1 && (line[0] == '{' || line[0] == '[') {
		return errors.New("a JSON document must be on one line; pass the input through jq -c, or an array of records through jq -c '.[]'")
	}
	return nil
}

// Encode writes each JSON line as a record in the given encoding. With
// tombstones, the line null is one; without, it is a value like any other.
func (r *Run) Encode(ctx context.Context, s *serde.Serializer[[]byte], w io.Writer, to Encoding, tombstones bool) error {
	out := NewOutput(w)
	var doc, buf []byte
	err := r.EachLine(ctx, out.Flush, func(line []byte, _ Place) (err error) {
		if to == Raw && r.Meter.Count() > 0 {
			return errors.New("raw output holds only one record, as nothing would mark its end; use hex or base64")
		}
		var record []byte
		if doc = line; !tombstones || string(line) != Null {
			if err := CheckLine(line); err != nil {
				return err
			}
			if buf, err = s.Append(ctx, buf[:0], "", &doc); err != nil {
				return err
			}
			record = buf
		}
		r.Meter.Add()
		_, err = out.Write(to.appendLine(out.AvailableBuffer(), record))
		return err
	})
	return r.Result(cmp.Or(err, out.Flush()))
}

// Decode writes each record as a JSON line, and a tombstone as null.
func (r *Run) Decode(ctx context.Context, d *serde.Deserializer[[]byte], from Encoding, w io.Writer) error {
	out := NewOutput(w)
	var doc, buf []byte
	emit := func(doc []byte) error {
		r.Meter.Add()
		_, _ = out.Write(doc) // a failure sticks
		return out.WriteByte('\n')
	}
	record := func(data []byte) error {
		if err := d.Deserialize(ctx, "", data, &doc); err != nil {
			return err
		}
		return emit(doc)
	}
	line := func(line []byte, _ Place) (err error) {
		if string(line) == Null || string(line) == "NULL" {
			return emit([]byte(Null))
		}
		if buf, err = from.parse(buf[:0], line); err != nil {
			return err
		}
		return record(nonNil(buf))
	}
	err := r.eachFile(ctx, out.Flush, func(in *lines.Reader, file string) error {
		first, err := in.Peek()
		if from != Raw && (err != nil || from != Auto || first > 1) {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return r.eachLine(in, file, line)
		}
		data, err := in.Rest()
		if err == nil {
			err = record(data)
		}
		if err != nil {
			return r.Refuse(Place{File: file}, err)
		}
		return nil
	})
	return r.Result(cmp.Or(err, out.Flush()))
}

// nonNil keeps an empty record from being taken for a tombstone.
func nonNil(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
