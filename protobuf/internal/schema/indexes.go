package schema

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Place is where a message stands in its file.
type Place struct {
	Message protoreflect.MessageDescriptor
	// Spelled counts the messages that the registered text spells out, as the
	// registry's own serializers do. map<K, V> adds none.
	Spelled []int
	// Compiled counts the descriptor's messages, with an entry for every map.
	Compiled []int
}

// Places lists the file's messages, but for map entries.
func (f *File) Places() []Place { return f.placesIn(f.Desc, Place{}) }

func (f *File) placesIn(scope Scope, outer Place) (all []Place) {
	spelled := 0
	for m := range All(scope.Messages()) {
		if !m.IsMapEntry() {
			p := Place{m, append(slices.Clip(outer.Spelled), spelled), append(slices.Clip(outer.Compiled), m.Index())}
			all = append(append(all, p), f.placesIn(m, p)...)
		}
		if !f.implied[m.FullName()] {
			spelled++
		}
	}
	return all
}
