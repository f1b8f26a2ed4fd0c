package inspect

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/magicbyte/magicbyte/registryclient"
)

// open returns what v stands for in the record: past pointers and unions, and as
// plain maps and slices if it writes its own JSON. Null is the zero Value.
func (in *Inspector) open(v reflect.Value) reflect.Value {
	for range maxDepth {
		switch kind := v.Kind(); {
		case kind == reflect.Invalid:
			return v
		case kind == reflect.Pointer, kind == reflect.Interface:
			v = v.Elem()
		case v.Type() == unionType:
			v = v.FieldByName("Value")
		case in.Type == registryclient.JSON && v.Type().PkgPath() != "" && in.shapeOf(v.Type()).marshals:
			return asJSON(v)
		default:
			return v
		}
	}
	return reflect.Value{}
}

// asJSON gives null for a value that is no JSON, which its serializer will refuse.
func asJSON(v reflect.Value) reflect.Value {
	text, err := json.Marshal(address(v))
	var plain any
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&plain) // Marshal has checked the text
	}
	return reflect.ValueOf(plain)
}

func address(v reflect.Value) any {
	if v.CanAddr() {
		return v.Addr().Interface()
	}
	return v.Interface()
}

// find returns the value that names lead to. An Avro record that is one branch
// of a top-level union may be wrapped, in a struct of pointers or a map.
func (in *Inspector) find(root reflect.Value, names []string) reflect.Value {
	v := in.follow(root, names)
	if !v.IsValid() && in.Type == registryclient.Avro && len(in.owners) > 0 {
		for _, branch := range in.entries(root) {
			if v = in.follow(in.open(branch), names); v.IsValid() {
				break
			}
		}
	}
	return v
}

func (in *Inspector) follow(v reflect.Value, names []string) reflect.Value {
	for _, name := range names {
		switch {
		case v.Kind() == reflect.Struct:
			index := in.shapeOf(v.Type()).byName[name]
			if index == nil {
				return reflect.Value{}
			}
			v, _ = v.FieldByIndexErr(index) // behind a nil pointer it is null
		case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
			v = v.MapIndex(reflect.ValueOf(name).Convert(v.Type().Key()))
		default:
			return reflect.Value{}
		}
		v = in.open(v)
	}
	return v
}

// entries yields what a struct or a map holds, by name.
func (in *Inspector) entries(v reflect.Value) func(yield func(string, reflect.Value) bool) {
	return func(yield func(string, reflect.Value) bool) {
		if v.Kind() == reflect.Struct {
			for _, m := range in.shapeOf(v.Type()).members {
				if field, err := v.FieldByIndexErr(m.index); err == nil && !yield(m.name, field) {
					return
				}
			}
		} else if v.Kind() == reflect.Map {
			for entry := v.MapRange(); entry.Next(); {
				if !yield(keyText(entry.Key()), entry.Value()) {
					return
				}
			}
		}
	}
}

// keyText is empty for a number, which is no name.
func keyText(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	if marshaler, ok := key.Interface().(encoding.TextMarshaler); ok && !key.IsZero() {
		text, _ := marshaler.MarshalText() // the serializer reports a failure
		return string(text)
	}
	return ""
}

// search looks for prohibited names in an opened value, to which keys lead.
func (in *Inspector) search(v reflect.Value, keys []string, depth int) error {
	switch {
	case !v.IsValid() || !in.shapeOf(v.Type()).searched:
		return nil
	case depth > maxDepth:
		return in.tooDeep()
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		for i := range v.Len() {
			if err := in.search(in.open(v.Index(i)), keys, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	// An Avro struct's names are its schema's, which is tested at start-up.
	declared := in.Type == registryclient.Avro && v.Kind() == reflect.Struct
	for name, child := range in.entries(v) {
		keys := append(keys, name) // a stack, which each entry reuses
		if !declared {
			if err := in.vet(keys); err != nil {
				return err
			}
		}
		if err := in.search(in.open(child), keys, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// blank reports whether v was left unset. The number 0 identifies a record, but does not date one.
func blank(v reflect.Value, isTime bool) bool {
	kind := v.Kind()
	switch {
	case kind == reflect.Invalid:
		return true
	case kind == reflect.String:
		return blankText(v.String(), isTime)
	case v.Type() == timeType:
		t, _ := reflect.TypeAssert[time.Time](v)
		return blankTime(t)
	case kind == reflect.Slice:
		return v.Len() == 0
	}
	return (isTime || kind == reflect.Array || kind == reflect.Struct) && v.IsZero()
}

func blankText(text string, isTime bool) bool {
	if text = strings.TrimSpace(text); !isTime {
		return text == "" || text == "00000000-0000-0000-0000-000000000000"
	}
	t, err := time.Parse(time.RFC3339, text)
	return text == "" || text == "0" || err == nil && blankTime(t)
}

func blankTime(t time.Time) bool { return t.IsZero() || t.Equal(time.Unix(0, 0)) }
