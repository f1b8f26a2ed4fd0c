package inspect

import (
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
)

func (in *Inspector) checkMessage(m protoreflect.Message) error {
	for _, r := range in.required {
		if blankIn(m, r.names, r.isTime) {
			return in.empty(r)
		}
	}
	if in.Prohibited.Empty() || !in.hasMaps(m.Descriptor()) {
		return nil
	}
	return in.searchMessage(m, make([]string, 0, 8), 0)
}

// blankIn is [blank] for the field of a message that names lead to.
func blankIn(m protoreflect.Message, names []string, isTime bool) bool {
	f := m.Descriptor().Fields().ByName(protoreflect.Name(names[0]))
	switch {
	case f == nil || f.Cardinality() == protoreflect.Repeated || f.HasPresence() && !m.Has(f):
		return true
	case len(names) > 1:
		return f.Message() == nil || blankIn(m.Get(f).Message(), names[1:], isTime)
	case f.Kind() == protoreflect.StringKind:
		return blankText(m.Get(f).String(), isTime)
	case f.Kind() == protoreflect.BytesKind:
		return len(m.Get(f).Bytes()) == 0
	case f.Message() != nil && f.Message().Fields().ByName("value") != nil: // a wrapper
		return blankIn(m.Get(f).Message(), []string{"value"}, isTime)
	case f.Message() != nil && f.Message().FullName() == "google.protobuf.Timestamp":
		t, parts := m.Get(f).Message(), f.Message().Fields()
		return blankTime(time.Unix(t.Get(parts.ByName("seconds")).Int(), t.Get(parts.ByName("nanos")).Int()))
	case f.Message() != nil: // a date
		for range m.Get(f).Message().Range {
			return false
		}
		return true
	}
	return isTime && m.Get(f).Equal(f.Default())
}

// hasMaps reports whether a message can hold a map, whose keys are the only
// names that its schema does not show.
func (in *Inspector) hasMaps(d protoreflect.MessageDescriptor) bool {
	known, ok := in.shapes.Load(d)
	if !ok {
		known = &shape{searched: reachesMap(d, map[protoreflect.FullName]bool{})}
		in.shapes.Store(d, known)
	}
	return known.(*shape).searched
}

func reachesMap(d protoreflect.MessageDescriptor, seen map[protoreflect.FullName]bool) bool {
	seen[d.FullName()] = true
	for i := range d.Fields().Len() {
		if f := d.Fields().Get(i); f.IsMap() || f.Message() != nil && !seen[f.Message().FullName()] && reachesMap(f.Message(), seen) {
			return true
		}
	}
	return false
}

func (in *Inspector) searchMessage(m protoreflect.Message, keys []string, depth int) (err error) {
	if depth > maxDepth {
		return in.tooDeep()
	}
	// The fields of a Struct and its parts are no part of a path.
	transparent := m.Descriptor().ParentFile().Path() == "google/protobuf/struct.proto"
	for f, v := range m.Range {
		if f.Message() == nil || !f.IsMap() && !in.hasMaps(f.Message()) {
			continue
		}
		keys := keys
		if !transparent {
			keys = append(keys, string(f.Name()))
		}
		switch {
		case f.IsMap():
			err = in.searchMap(f, v.Map(), keys, depth)
		case f.IsList():
			for i := 0; i < v.List().Len() && err == nil; i++ {
				err = in.searchMessage(v.List().Get(i).Message(), keys, depth+1)
			}
		default:
			err = in.searchMessage(v.Message(), keys, depth+1)
		}
		if err != nil {
			break
		}
	}
	return err
}

func (in *Inspector) searchMap(f protoreflect.FieldDescriptor, entries protoreflect.Map, keys []string, depth int) error {
	for key, v := range entries.Range {
		keys := append(keys, key.String()) // a stack, which each entry reuses
		err := in.vet(keys)
		if err == nil && f.MapValue().Message() != nil {
			err = in.searchMessage(v.Message(), keys, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
