package bind

import (
	"reflect"

	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

type structDecoder struct {
	fields         []fieldDecoder
	byName, byFold map[string]int
}

type fieldDecoder struct {
	field
	decode decodeFunc
	// twin is whether another field has the same name but for letter case.
	twin bool
}

func (c compiler) structDecoder(t reflect.Type) *structDecoder {
	d := &structDecoder{byName: map[string]int{}, byFold: map[string]int{}}
	for i, f := range fieldsOf(t) {
		fd := fieldDecoder{field: f, decode: c.decoder(f.typ)}
		if f.quoted {
			fd.decode = quotedDecoder(fd.decode)
		}
		if f.omits && refusesNull(f.typ) {
			fd.decode = nullAsZero(fd.decode)
		}
		folded := string(tape.AppendFolded(nil, []byte(f.name)))
		if first, taken := d.byFold[folded]; taken {
			fd.twin, d.fields[first].twin = true, true
		} else {
			d.byFold[folded] = i
		}
		d.fields, d.byName[f.name] = append(d.fields, fd), i
	}
	return d
}

func nullAsZero(decode decodeFunc) decodeFunc {
	return func(s *state, t int, v reflect.Value) error {
		if s.doc.Kind(t) == tape.Null {
			return nil
		}
		return decode(s, t, v)
	}
}

// decode takes the members of exactly a field's name, and then, for the fields
// still unset, those in another letter case. An impostor never sets a field,
// or it would bring in a value that the schema's rules for that field never saw.
func (d *structDecoder) decode(s *state, t int, v reflect.Value) error {
	doc := s.doc
	if doc.Kind(t) != tape.Object {
		return s.mismatch(t, v)
	}
	var room [64]bool
	set := room[:]
	if len(d.fields) > len(room) {
		set = make([]bool, len(d.fields))
	}
	next, taken := 0, 0
	for k, end := t+1, doc.Next(t); k < end; k = doc.Next(k + 1) {
		i, ok := next, true
		if name := doc.Text(k); i >= len(d.fields) || d.fields[i].name != string(name) {
			i, ok = d.byName[string(name)]
		}
		if ok && (!doc.Impostor(k) || d.fields[i].twin) {
			if err := d.fields[i].set(s, k+1, v); err != nil {
				return err
			}
			set[i], next, taken = true, i+1, taken+1
		}
	}
	if taken == doc.Len(t) || taken == len(d.fields) {
		return nil
	}
	return d.decodeFolded(s, t, v, set)
}

func (d *structDecoder) decodeFolded(s *state, t int, v reflect.Value, set []bool) error {
	for k := t + 1; k < s.doc.Next(t); k = s.doc.Next(k + 1) {
		name := s.doc.Text(k)
		i, ok := d.byFold[string(tape.AppendFolded(make([]byte, 0, 64), name))]
		if !ok || set[i] || s.doc.Impostor(k) {
			continue
		}
		if _, exact := d.byName[string(name)]; !exact {
			if err := d.fields[i].set(s, k+1, v); err != nil {
				return err
			}
			set[i] = true
		}
	}
	return nil
}

// set decodes the value t into the field, making any embedded struct on the way to it.
func (f *fieldDecoder) set(s *state, t int, v reflect.Value) error {
	v = v.Field(f.index[0])
	for _, i := range f.index[1:] {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() && !v.CanSet() {
				break
			}
			if v.IsNil() {
				if err := s.spend(1, v.Type().Elem().Size()); err != nil {
					return err
				}
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	if !v.CanSet() && (v.Kind() != reflect.Struct || implements(v.Type(), unmarshalerType, textUnmarshalerType)) {
		return s.unreadable(t, "field %s cannot be set through the embedded %v, which is not exported; export it", f.goName, v.Type())
	}
	return f.decode(s, t, v)
}
