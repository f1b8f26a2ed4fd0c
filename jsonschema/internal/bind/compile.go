package bind

import (
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A compiler holds the decoder of each type met so far, nil while it is being made.
type compiler map[reflect.Type]*decodeFunc

func (c compiler) decoder(t reflect.Type) decodeFunc {
	made, seen := c[t]
	switch {
	case !seen:
		made = new(decodeFunc)
		c[t] = made
		*made = c.compile(t)
	case *made == nil:
		return func(s *state, t int, v reflect.Value) error { return (*made)(s, t, v) }
	}
	return *made
}

var special = map[reflect.Type]decodeFunc{
	reflect.TypeFor[json.Number]():     decodeNumber,
	reflect.TypeFor[json.RawMessage](): decodeRaw,
	timeType:                           decodeTime,
	reflect.TypeFor[map[string]any]():  decodeAnyMap,
}

func (c compiler) compile(t reflect.Type) decodeFunc {
	switch kind := t.Kind(); {
	case special[t] != nil:
		return special[t]
	case implements(t, unmarshalerType):
		return decodeUnmarshaler
	case implements(t, textUnmarshalerType):
		return decodeText
	case kind == reflect.Bool:
		return decodeBool
	case kind == reflect.String:
		return decodeString
	case kind >= reflect.Int && kind <= reflect.Int64:
		return decodeInt
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		return decodeUint
	case kind == reflect.Float32 || kind == reflect.Float64:
		return floatDecoder(t.Bits())
	case kind == reflect.Interface && t.NumMethod() == 0:
		return decodeAny
	case kind == reflect.Pointer:
		return pointerDecoder(t.Elem(), c.decoder(t.Elem()))
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return bytesDecoder(c.listDecoder(t))
	case kind == reflect.Slice || kind == reflect.Array:
		return c.listDecoder(t)
	case kind == reflect.Map:
		return c.mapDecoder(t)
	case kind == reflect.Struct:
		return c.structDecoder(t).decode
	}
	return (*state).mismatch
}

func pointerDecoder(elem reflect.Type, decode decodeFunc) decodeFunc {
	size := elem.Size()
	return func(s *state, t int, v reflect.Value) error {
		if s.doc.Kind(t) == tape.Null {
			return nil
		}
		if err := s.spend(1, size); err != nil {
			return err
		}
		v.Set(reflect.New(elem))
		return decode(s, t, v.Elem())
	}
}

func (c compiler) listDecoder(typ reflect.Type) decodeFunc {
	decode, size := c.decoder(typ.Elem()), typ.Elem().Size()
	var empty reflect.Value
	if typ.Kind() == reflect.Slice {
		empty = reflect.MakeSlice(typ, 0, 0)
	}
	return func(s *state, t int, v reflect.Value) error {
		if s.doc.Kind(t) != tape.Array {
			return s.mismatch(t, v)
		}
		n := s.doc.Len(t)
		switch {
		case !empty.IsValid() && n > v.Len():
			return s.unreadable(t, "the array has more items than a Go %v holds; use a slice", typ)
		case empty.IsValid() && n == 0:
			v.Set(empty)
		case empty.IsValid():
			if err := s.spend(n, size); err != nil {
				return err
			}
			v.Grow(n)
			v.SetLen(n)
		}
		for i, item := 0, t+1; i < n; i, item = i+1, s.doc.Next(item) {
			if err := decode(s, item, v.Index(i)); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c compiler) mapDecoder(typ reflect.Type) decodeFunc {
	decodeKey, decode := keyDecoder(typ.Key()), c.decoder(typ.Elem())
	size := typ.Key().Size() + typ.Elem().Size() + entryBytes
	return func(s *state, t int, v reflect.Value) error {
		if s.doc.Kind(t) != tape.Object {
			return s.mismatch(t, v)
		}
		if err := s.spend(s.doc.Len(t)+2, size); err != nil {
			return err
		}
		v.Set(reflect.MakeMapWithSize(typ, s.doc.Len(t)))
		key, value := reflect.New(typ.Key()).Elem(), reflect.New(typ.Elem()).Elem()
		for k, n := t+1, 1; k < s.doc.Next(t); k, n = s.doc.Next(k+1), n+1 {
			key.SetZero()
			value.SetZero()
			if err := decodeKey(s, k, key); err != nil {
				return err
			}
			if err := decode(s, k+1, value); err != nil {
				return err
			}
			if v.SetMapIndex(key, value); v.Len() != n {
				return s.outlier(k, nil, "two names are the same Go %v, so one value would be lost; use string keys", typ.Key())
			}
		}
		return nil
	}
}

func keyDecoder(typ reflect.Type) decodeFunc {
	switch {
	case implements(typ, textUnmarshalerType):
		return decodeText
	case typ.Kind() == reflect.String:
		return decodeString
	}
	return func(s *state, k int, v reflect.Value) error {
		switch name := string(s.doc.Text(k)); {
		case v.CanInt():
			n, err := strconv.ParseInt(name, 10, typ.Bits())
			v.SetInt(n)
			return s.refused(k, v, err)
		case v.CanUint():
			n, err := strconv.ParseUint(name, 10, typ.Bits())
			v.SetUint(n)
			return s.refused(k, v, err)
		}
		return s.mismatch(k, v)
	}
}
