// Package bind moves JSON documents into and out of Go values, by the rules of encoding/json.
package bind

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
)

var (
	timeType            = reflect.TypeFor[time.Time]()
	marshalerType       = reflect.TypeFor[json.Marshaler]()
	unmarshalerType     = reflect.TypeFor[json.Unmarshaler]()
	textMarshalerType   = reflect.TypeFor[encoding.TextMarshaler]()
	textUnmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// A field is a struct field that has a place in JSON.
type field struct {
	name, goName string
	index        []int // through embedded structs
	typ          reflect.Type
	tagged       bool
	quoted       bool // has the string option
	omits        bool // has omitempty or omitzero, so its zero stands for no value
	indirect     bool // is behind an embedded pointer, which stays nil without it
}

// fieldsOf returns the fields that encoding/json sees in a struct, in order.
// Of those with one name, the shallowest wins, then the tagged one; a tie hides all.
func fieldsOf(t reflect.Type) []field {
	all := appendFields(nil, t, nil, []reflect.Type{t})
	rivals := map[string][]*field{}
	for i := range all {
		rivals[all[i].name] = append(rivals[all[i].name], &all[i])
	}
	var visible []field
	for i := range all {
		f := &all[i]
		beaten := slices.ContainsFunc(rivals[f.name], func(g *field) bool {
			return g != f && (len(g.index) < len(f.index) || len(g.index) == len(f.index) && (g.tagged || !f.tagged))
		})
		if !beaten {
			visible = append(visible, *f)
		}
	}
	return visible
}

func appendFields(all []field, t reflect.Type, index []int, within []reflect.Type) []field {
	for sf := range t.Fields() {
		tag, inner := sf.Tag.Get("json"), sf.Type
		if inner.Kind() == reflect.Pointer && inner.Name() == "" {
			inner = inner.Elem()
		}
		embedded := sf.Anonymous && inner.Kind() == reflect.Struct
		if tag == "-" || !sf.IsExported() && !embedded {
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		f := field{name: name, goName: sf.Name, index: slices.Concat(index, sf.Index), typ: sf.Type, tagged: validName(name)}
		if !f.tagged && embedded {
			if !slices.Contains(within, inner) {
				first := len(all)
				all = appendFields(all, inner, f.index, append(within, inner))
				for i := first; i < len(all) && inner != sf.Type; i++ {
					all[i].indirect = true
				}
			}
			continue
		}
		if !f.tagged {
			f.name = sf.Name
		}
		scalar := inner.Kind() >= reflect.Bool && inner.Kind() <= reflect.Float64 || inner.Kind() == reflect.String
		given := strings.Split(options, ",")
		f.quoted = scalar && slices.Contains(given, "string")
		f.omits = slices.Contains(given, "omitempty") || slices.Contains(given, "omitzero")
		all = append(all, f)
	}
	return all
}

func validName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

func isNilable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return true
	}
	return false
}

func implements(t reflect.Type, interfaces ...reflect.Type) bool {
	return slices.ContainsFunc(interfaces, reflect.PointerTo(t).Implements)
}
