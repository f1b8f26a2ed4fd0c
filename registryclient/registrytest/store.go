package registrytest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

const (
	defaultContext = "."
	latest         = -1
)

// A subject is a name within a context. With no name it stands for the whole context.
type subject struct{ context, name string }

var global = subject{context: defaultContext}

// parseSubject reads ":.context:name", or a bare name, which is in home.
func parseSubject(text, home string) subject {
	if !strings.HasPrefix(text, ":.") {
		return subject{home, text}
	}
	context, name, _ := strings.Cut(text[1:], ":")
	return subject{context, name}
}

func (s subject) String() string {
	if s.context == defaultContext {
		return s.name
	}
	return ":" + s.context + ":" + s.name
}

// A schema is what an id stands for. It never changes.
type schema struct {
	registryclient.Schema // the text is re-printed, and the GUID is a digest of the rest
	parsed                format.Schema
}

func (s *schema) document() document {
	d := document{GUID: s.GUID, Text: s.Text, References: s.References, Metadata: s.Metadata, RuleSet: s.RuleSet}
	if s.Type != registryclient.Avro {
		d.Type = s.Type
	}
	return d
}

// spelled returns d, which is s's, in the format that r asks for. An unknown one is ignored.
func (s *schema) spelled(r *request, d document) (_ document, err error) {
	asked := r.query.Get("format")
	if binary, ok := s.parsed.(format.Serializable); ok && asked == "serialized" {
		d.Text, err = binary.Serialized()
	} else if inlinable, ok := s.parsed.(format.Inlinable); ok && asked == "resolved" {
		d.Text = inlinable.Inlined(false)
	}
	if err != nil {
		return d, refuse(50001, "The schema cannot be serialized: %v", err)
	}
	return d, nil
}

type version struct {
	*schema
	subject subject
	number  int
	deleted bool
}

func (v *version) document() document {
	d := v.schema.document()
	d.Subject, d.Version, d.ID, d.Deleted = v.subject.String(), v.number, v.ID, v.deleted
	return d
}

type idKey struct {
	context string
	id      int32
}

type guidKey struct{ context, guid string }

// A store is the registry's state. Its methods need the registry's lock.
type store struct {
	subjects map[subject][]*version // in version order
	holders  map[idKey][]*version
	ids      map[guidKey]int32 // outlives a hard delete, so a schema gets its old id back
	lastID   map[string]int32  // by context
	configs  map[subject]config
	modes    map[subject]string
}

func newStore() *store {
	return &store{
		subjects: map[subject][]*version{},
		holders:  map[idKey][]*version{},
		ids:      map[guidKey]int32{},
		lastID:   map[string]int32{defaultContext: 0},
		configs:  map[subject]config{},
		modes:    map[subject]string{},
	}
}

func (s *store) add(v *version) {
	context := v.subject.context
	versions := s.subjects[v.subject]
	at, _ := slices.BinarySearchFunc(versions, v.number, func(v *version, n int) int { return cmp.Compare(v.number, n) })
	s.subjects[v.subject] = slices.Insert(versions, at, v)
	s.holders[idKey{context, v.ID}] = append(s.holders[idKey{context, v.ID}], v)
	s.ids[guidKey{context, v.GUID}] = v.ID
	s.lastID[context] = max(s.lastID[context], v.ID)
}

func (s *store) remove(v *version) {
	removeFrom(s.subjects, v.subject, v)
	removeFrom(s.holders, idKey{v.subject.context, v.ID}, v)
}

func removeFrom[K comparable](index map[K][]*version, key K, v *version) {
	index[key] = slices.DeleteFunc(index[key], func(other *version) bool { return other == v })
	if len(index[key]) == 0 {
		delete(index, key)
	}
}

// visible returns a copy of versions, without the soft-deleted ones unless asked.
func visible(versions []*version, deleted bool) []*version {
	return slices.DeleteFunc(slices.Clone(versions), func(v *version) bool { return v.deleted && !deleted })
}

// versions returns a subject's versions, of which there is at least one.
func (s *store) versions(sub subject, deleted bool) ([]*version, error) {
	versions := visible(s.subjects[sub], deleted)
	if len(versions) == 0 {
		return nil, refuse(40401, "Subject '%s' not found.", sub)
	}
	return versions, nil
}

// version returns the version with a number, or the [latest] live one.
func (s *store) version(sub subject, number int, deleted bool) (*version, error) {
	versions, err := s.versions(sub, deleted && number != latest)
	if err != nil {
		return nil, err
	}
	for _, v := range slices.Backward(versions) {
		if v.number == number || number == latest {
			return v, nil
		}
	}
	return nil, refuse(40402, "Version %d not found.", number)
}

func (s *store) contexts() []string { return slices.Sorted(maps.Keys(s.lastID)) }

// anywhere calls find for the request's subject. Like Confluent's registry, it
// goes on to the other contexts when a bare name is not found in the default one.
func (s *store) anywhere(name, home string, find func(subject) (*version, error)) (*version, error) {
	v, err := find(parseSubject(name, home))
	if err == nil || home != defaultContext || strings.HasPrefix(name, ":.") {
		return v, err
	}
	for _, context := range s.contexts()[1:] {
		if v, err := find(subject{context, name}); err == nil {
			return v, nil
		}
	}
	return nil, err
}
