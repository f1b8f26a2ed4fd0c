package inspect

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/registryclient"
)

var (
	timeType          = reflect.TypeFor[time.Time]()
	unionType         = reflect.TypeFor[avro.Union]()
	marshalerType     = reflect.TypeFor[json.Marshaler]()
	textMarshalerType = reflect.TypeFor[encoding.TextMarshaler]()
)

// A shape is what is worked out once about a Go type.
type shape struct {
	members []member
	byName  map[string][]int
	// marshals means that the type writes its own JSON.
	marshals bool
	// searched means that a value may hold a prohibited name.
	searched bool
}

// A member is a struct's field under its name in the record.
type member struct {
	name  string
	index []int
}

func (in *Inspector) shapeOf(t reflect.Type) *shape {
	if known, ok := in.shapes.Load(t); ok {
		return known.(*shape)
	}
	s := &shape{byName: map[string][]int{}, marshals: in.marshals(t), searched: in.mayHide(t, map[reflect.Type]bool{})}
	for _, m := range in.membersOf(t, nil, nil) {
		if held := s.byName[m.name]; held == nil || len(m.index) < len(held) {
			s.byName[m.name] = m.index
		}
		s.members = append(s.members, m)
	}
	in.shapes.Store(t, s)
	return s
}

func (in *Inspector) marshals(t reflect.Type) bool {
	return in.Type == registryclient.JSON && t != timeType && reflect.PointerTo(t).Implements(marshalerType)
}

// mayHide reports whether t has names that only a value shows, or a prohibited one of its own.
func (in *Inspector) mayHide(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case kind == reflect.Map, kind == reflect.Interface, in.marshals(t):
		return true
	case reflect.PointerTo(t).Implements(textMarshalerType) && kind == reflect.Struct && in.Type == registryclient.JSON:
		return false
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array:
		return in.mayHide(t.Elem(), seen)
	}
	return slices.ContainsFunc(in.membersOf(t, nil, nil), func(m member) bool {
		return in.Type == registryclient.JSON && in.Prohibited.Find("", m.name) != "" || in.mayHide(t.FieldByIndex(m.index).Type, seen)
	})
}

// membersOf lists a struct's fields by their tags, with those of embedded structs.
func (in *Inspector) membersOf(t reflect.Type, index []int, within []reflect.Type) []member {
	if t.Kind() != reflect.Struct || slices.Contains(within, t) {
		return nil
	}
	var members []member
	for f := range t.Fields() {
		tag, inner := f.Tag.Get(strings.ToLower(string(in.Type))), f.Type
		name, options, _ := strings.Cut(tag, ",")
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		inline := f.Anonymous && name == "" || in.Type == registryclient.Avro && slices.Contains(strings.Split(options, ","), "inline")
		switch at := slices.Concat(index, f.Index); {
		case tag == "-":
		case inline && inner.Kind() == reflect.Struct:
			members = append(members, in.membersOf(inner, at, append(within, t))...)
		case f.IsExported() && name == "":
			members = append(members, member{f.Name, at})
		case f.IsExported():
			members = append(members, member{name, at})
		}
	}
	return members
}
