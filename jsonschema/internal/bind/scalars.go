package bind

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

func decodeBool(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.Boolean {
		return s.mismatch(t, v)
	}
	v.SetBool(s.doc.Raw(t)[0] == 't')
	return nil
}

func decodeString(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.String {
		return s.mismatch(t, v)
	}
	v.SetString(s.keep(t, s.doc.Text(t)))
	return nil
}

// overflow is the result for a number that v cannot hold. vast means that the
// widest type of v's kind could not either.
func (s *state) overflow(t int, v reflect.Value, vast bool) error {
	if vast {
		return s.outlier(t, nil, "the number is too large for a Go %v, or for 64 bits; if it is real, use json.Number", v.Type())
	}
	return s.unreadable(t, "a Go %v cannot hold the number; use a wider type, or json.Number", v.Type())
}

func decodeInt(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.Number {
		return s.mismatch(t, v)
	}
	n, ok := s.doc.Small(t)
	if !ok {
		size, negative, whole := s.doc.Magnitude(t)
		if n, ok = int64(size), whole && size <= math.MaxInt64; negative {
			n, ok = -n, whole && size <= 1<<63
		}
	}
	if !ok || v.OverflowInt(n) {
		return s.overflow(t, v, !ok && s.doc.Whole(t))
	}
	v.SetInt(n)
	return nil
}

func decodeUint(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.Number {
		return s.mismatch(t, v)
	}
	small, ok := s.doc.Small(t)
	n, negative := uint64(small), small < 0
	if !ok {
		n, negative, ok = s.doc.Magnitude(t)
	}
	if !ok || negative || v.OverflowUint(n) {
		return s.overflow(t, v, !ok && s.doc.Whole(t))
	}
	v.SetUint(n)
	return nil
}

func floatDecoder(bits int) decodeFunc {
	return func(s *state, t int, v reflect.Value) error {
		if s.doc.Kind(t) != tape.Number {
			return s.mismatch(t, v)
		}
		f, err := strconv.ParseFloat(string(s.doc.Raw(t)), bits)
		if err != nil {
			_, err = strconv.ParseFloat(string(s.doc.Raw(t)), 64)
			return s.overflow(t, v, err != nil)
		}
		v.SetFloat(f)
		return nil
	}
}

func decodeNumber(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.Number {
		return decodeByLibrary(s, t, v)
	}
	v.SetString(s.keep(t, s.doc.Raw(t)))
	return nil
}

func decodeAny(s *state, t int, v reflect.Value) error {
	value, err := s.dynamic(t)
	if value != nil {
		v.Set(reflect.ValueOf(value))
	}
	return err
}

func decodeAnyMap(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.Object {
		return s.mismatch(t, v)
	}
	return decodeAny(s, t, v)
}

func bytesDecoder(asArray decodeFunc) decodeFunc {
	return func(s *state, t int, v reflect.Value) error {
		if s.doc.Kind(t) != tape.String {
			return asArray(s, t, v)
		}
		data, err := base64.StdEncoding.AppendDecode([]byte{}, s.doc.Text(t))
		v.SetBytes(data)
		return s.refused(t, v, err)
	}
}

// refused wraps the error of a type's own parser, whose text may quote the value.
func (s *state) refused(t int, v reflect.Value, err error) error {
	if err == nil {
		return nil
	}
	return s.outlier(t, err, "a Go %v does not take this %v; if it is real, change the Go type; see the cause with errors.As", v.Type(), s.doc.Kind(t))
}

// decodeUnmarshaler passes a copy, since methods that keep their argument are a common slip.
func decodeUnmarshaler(s *state, t int, v reflect.Value) error {
	return s.refused(t, v, v.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(bytes.Clone(s.doc.Raw(t))))
}

func decodeRaw(s *state, t int, v reflect.Value) error {
	v.SetBytes(bytes.Clone(s.doc.Raw(t)))
	return nil
}

func decodeTime(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.String {
		return s.mismatch(t, v)
	}
	at := v.Addr().Interface().(*time.Time)
	if at.UnmarshalText(s.doc.Text(t)) == nil {
		return nil
	}
	return s.refused(t, v, at.UnmarshalText(bytes.ToUpper(s.doc.Text(t)))) // the date-time format allows t and z
}

func decodeText(s *state, t int, v reflect.Value) error {
	if s.doc.Kind(t) != tape.String {
		return s.mismatch(t, v)
	}
	return s.refused(t, v, v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(bytes.Clone(s.doc.Text(t))))
}

func decodeByLibrary(s *state, t int, v reflect.Value) error {
	return s.refused(t, v, json.Unmarshal(s.doc.Raw(t), v.Addr().Interface()))
}

// quotedDecoder is for a field with the string option, whose value is JSON within a string.
func quotedDecoder(inner decodeFunc) decodeFunc {
	return func(s *state, t int, v reflect.Value) error {
		if s.doc.Kind(t) != tape.String {
			return s.mismatch(t, v)
		}
		outer := s.doc
		err := s.quoted.Scan(outer.Text(t), format.Limits{MaxBytes: math.MaxInt32})
		if err == nil {
			s.doc = &s.quoted
			err = inner(s, 0, v)
			s.doc = outer
		}
		s.quoted.Release()
		if err != nil {
			return s.outlier(t, nil, "the string does not hold a Go %v, as the field's string option asks", v.Type())
		}
		return nil
	}
}
