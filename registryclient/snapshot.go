package registryclient

import (
	"cmp"
	"maps"
	"slices"
)

// A Snapshot is a copy of part of a registry, with which a program can start
// while that is down. Make one with [Client.Snapshot] or [Client.SnapshotSeen],
// and give it to [WithSnapshot]. It never changes, and is safe to share.
type Snapshot struct {
	context  schemaContext
	level    Level // the global one; empty if not known
	schemas  map[schemaKey]*Schema
	guids    map[string]*Schema
	subjects map[string]*heldSubject
}

// A schemaKey is an id in its context or, where no id is known, a GUID.
type schemaKey struct {
	context schemaContext
	id      int32
	guid    string
}

// A heldSubject is what a snapshot knows of a subject.
type heldSubject struct {
	Name  string `json:"name"`
	Level Level  `json:"level,omitempty"`
	// Complete means that Versions lacks no live version.
	Complete bool          `json:"complete,omitempty"`
	Latest   int           `json:"latest,omitempty"`
	Versions []heldVersion `json:"versions,omitempty"` // in order
	// Lookups maps the digest of a schema, as a program sent it, to its id.
	Lookups map[string]int32 `json:"lookups,omitempty"`
}

type heldVersion struct {
	Version int   `json:"version"`
	ID      int32 `json:"id"`
	Deleted bool  `json:"deleted,omitempty"`
}

func newSnapshot(context schemaContext) *Snapshot {
	return &Snapshot{context: context, schemas: map[schemaKey]*Schema{}, guids: map[string]*Schema{}, subjects: map[string]*heldSubject{}}
}

// Len returns how many schemas s holds.
func (s *Snapshot) Len() int { return len(s.schemas) }

// Subjects returns, in order, the subjects of which s holds anything.
func (s *Snapshot) Subjects() []string { return slices.Sorted(maps.Keys(s.subjects)) }

func (s *Snapshot) wholeSubjects(deleted bool) []string {
	return slices.DeleteFunc(s.Subjects(), func(subject string) bool {
		_, err := s.versions(key{subject: subject, deleted: deleted})
		return err != nil
	})
}

// schema returns what an id stands for in subject's context, or nil.
func (s *Snapshot) schema(subject string, id int32) *Schema {
	return s.schemas[schemaKey{context: s.context.of(subject), id: id}]
}

func (s *Snapshot) byID(id int32) (*answer, error) { return bare(s.schema("", id)) }

func (s *Snapshot) byGUID(guid string) (*answer, error) { return bare(s.guids[guid]) }

func bare(schema *Schema) (*answer, error) {
	if schema == nil {
		return nil, errNotHeld
	}
	return &answer{Version: Version{Schema: *schema}}, nil
}

func (s *Snapshot) answer(subject string, v heldVersion) *answer {
	return &answer{Version: Version{Subject: subject, Version: v.Version, Deleted: v.Deleted, Schema: *s.schema(subject, v.ID)}}
}

// visible returns the versions of k's subject that count for k.
func (s *Snapshot) visible(k key) []heldVersion {
	sub := s.subjects[k.subject]
	if sub == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(sub.Versions), func(v heldVersion) bool { return v.Deleted && !k.deleted })
}

func (s *Snapshot) version(k key) (*answer, error) {
	sub := s.subjects[k.subject]
	if sub == nil {
		return nil, errNotHeld
	}
	number := k.version
	if number == latestVersion {
		if number = sub.Latest; number == 0 && !sub.Complete {
			return nil, errNoURL
		}
	}
	if i, ok := sub.find(number); ok && (k.deleted || !sub.Versions[i].Deleted) {
		return s.answer(k.subject, sub.Versions[i]), nil
	}
	return nil, errNotHeld
}

func (sub *heldSubject) find(number int) (int, bool) {
	return slices.BinarySearchFunc(sub.Versions, number, func(v heldVersion, n int) int { return cmp.Compare(v.Version, n) })
}

func (s *Snapshot) versions(k key) (*answer, error) {
	if sub := s.subjects[k.subject]; sub != nil && !sub.Complete {
		return nil, errNoURL
	}
	a := &answer{}
	for _, v := range s.visible(k) {
		a.numbers = append(a.numbers, v.Version)
	}
	if len(a.numbers) == 0 {
		return nil, errNotHeld
	}
	return a, nil
}

func (s *Snapshot) levelOf(subject string) (*answer, error) {
	level := s.level
	if sub := s.subjects[subject]; sub != nil {
		level = sub.Level
	}
	if level == "" {
		return nil, errNoURL
	}
	return &answer{level: level}, nil
}

// lookup finds the schema that a look-up or a registration sends.
func (s *Snapshot) lookup(k key, sent Schema, match func(*Schema) bool) (*answer, error) {
	sub := s.subjects[k.subject]
	if sub == nil {
		return nil, errNotHeld
	}
	candidates := s.visible(k)
	slices.Reverse(candidates)
	id, seen := sub.Lookups[k.digest]
	for _, v := range candidates {
		if seen && v.ID == id {
			return s.answer(k.subject, v), nil
		}
	}
	if seen && k.call == callRegister { // a registration's reply has no version number
		return s.answer(k.subject, heldVersion{ID: id}), nil
	}
	// Like the registry, prefer a version with just the contract that is sent
	// to one whose contract the request would inherit.
	var heir *answer
	for _, v := range candidates {
		held := s.schema(k.subject, v.ID)
		if !s.holds(held, &sent, match) {
			continue
		}
		if sameContract(held, &sent) {
			return s.answer(k.subject, v), nil
		}
		inherited := sent
		inherited.Metadata, inherited.RuleSet = cmp.Or(sent.Metadata, held.Metadata), cmp.Or(sent.RuleSet, held.RuleSet)
		if heir == nil && sameContract(held, &inherited) {
			heir = s.answer(k.subject, v)
		}
	}
	if heir == nil {
		return nil, errNotHeld
	}
	return heir, nil
}

func (s *Snapshot) holds(held, sent *Schema, match func(*Schema) bool) bool {
	return held.Type == sent.Type && s.context.sameReferences(held.References, sent.References) &&
		(sameText(held.Text, sent.Text) || match != nil && match(held))
}
