package bind

import (
	"reflect"
	"strings"
	"sync"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A Decoder fills values of T from scanned documents. It departs from
// encoding/json only to keep data right: 1.0 and 1e2 are integers, numbers in
// an any are [encoding/json.Number], an exact name beats one in another letter case, and
// a Go array that is too short is an error, as is a null that would read as 0.
type Decoder[T any] struct {
	decode   decodeFunc
	maxBytes int
	pool     sync.Pool // of *scratch[T]
}

type scratch[T any] struct {
	value T
	state
	target reflect.Value
}

// NewDecoder compiles the decoder of T.
func NewDecoder[T any](limits format.Limits) *Decoder[T] {
	d := &Decoder[T]{decode: compiler{}.decoder(reflect.TypeFor[T]()), maxBytes: limits.MaxBytes}
	d.pool.New = func() any {
		s := new(scratch[T])
		s.target = reflect.ValueOf(&s.value).Elem()
		return s
	}
	return d
}

// Decode replaces *dst, which is untouched on failure. The result shares no memory with doc.
func (d *Decoder[T]) Decode(doc *tape.Doc, dst *T) error {
	s := d.pool.Get().(*scratch[T])
	s.doc, s.budget = doc, d.maxBytes-len(doc.Bytes())
	err := d.decode(&s.state, 0, s.target)
	if err == nil {
		*dst = s.value
	}
	s.target.SetZero()
	s.doc = nil
	s.chunk.Reset()
	d.pool.Put(s)
	return err
}

// A decodeFunc sets v, which is zero, from the value t.
type decodeFunc func(s *state, t int, v reflect.Value) error

type state struct {
	doc    *tape.Doc
	budget int // of bytes
	chunk  strings.Builder
	quoted tape.Doc // the inside of a string, for the string option
}

// chunkSize is the most that one kept string holds in memory beyond itself.
const chunkSize = 4 << 10

// keep copies text, which is from the value t. Neighbouring strings share an allocation.
func (s *state) keep(t int, text []byte) string {
	if len(text) > s.chunk.Cap()-s.chunk.Len() {
		if len(text) > chunkSize/4 {
			return string(text)
		}
		start, _ := s.doc.Span(t)
		s.chunk.Reset()
		s.chunk.Grow(min(chunkSize, len(s.doc.Bytes())-start))
	}
	from := s.chunk.Len()
	s.chunk.Write(text)
	return s.chunk.String()[from:]
}

// spend takes count values of size bytes from the budget.
func (s *state) spend(count int, size uintptr) error {
	cost := int64(count) * int64(size)
	if cost > int64(s.budget) {
		return tape.TooLarge()
	}
	s.budget -= int(cost)
	return nil
}

// unreadable is for a value that shows the Go type to be the wrong one.
func (s *state) unreadable(t int, text string, args ...any) error {
	return format.Faultf(format.ErrUnreadable, s.doc.Pointer(t), text, args...)
}

// outlier is for a value that the Go type was rightly chosen for and still
// cannot take. Any producer can send one, so it must not halt the consumer.
func (s *state) outlier(t int, cause error, text string, args ...any) error {
	fault := format.Faultf(format.ErrInvalid, s.doc.Pointer(t), text, args...)
	fault.Cause = cause
	return fault
}

// mismatch is the result for a value of another kind than v takes.
func (s *state) mismatch(t int, v reflect.Value) error {
	switch {
	case s.doc.Kind(t) != tape.Null:
		return s.unreadable(t, "a JSON %v cannot go into a Go %v; change the Go type", s.doc.Kind(t), v.Type())
	case takesNull(v.Type()):
		return nil
	}
	return nullFault(s.doc.Pointer(t), v.Type())
}

// takesNull reports whether t's zero can stand for null. Any but nil or an empty string would pass for data.
func takesNull(t reflect.Type) bool { return isNilable(t) || t.Kind() == reflect.String }

// refusesNull reports whether t's decoder fails on null. A type's own UnmarshalJSON decides for itself.
func refusesNull(t reflect.Type) bool {
	return !takesNull(t) && (t == timeType || !implements(t, unmarshalerType))
}

func nullFault(path string, t reflect.Type) error {
	return format.Faultf(format.ErrUnreadable, path, "null would read as a zero %v; use a pointer or, for a struct's field whose zero means none, the tag omitzero", t)
}
