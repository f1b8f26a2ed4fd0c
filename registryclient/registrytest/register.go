package registrytest

import (
	"cmp"
	"crypto/md5"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A submission is a schema that a request carries.
type submission struct {
	schema
	normalized bool
	importID   int32
	importAs   int
}

// submitted parses the request's schema with what it refers to.
func (s *store) submitted(r *request, sub subject) (*submission, error) {
	var d document
	if err := r.decode(&d); err != nil {
		return nil, err
	}
	if strings.TrimSpace(d.Text) == "" {
		return nil, refuse(42201, "Invalid schema: it is empty")
	}
	in := &submission{normalized: r.flag("normalize") || s.normalizes(sub), importID: max(d.ID, 0), importAs: max(d.Version, 0)}
	in.Schema = registryclient.Schema{
		Type: cmp.Or(d.Type, registryclient.Avro), Text: d.Text, References: d.References, Metadata: d.Metadata, RuleSet: d.RuleSet,
	}
	deps, err := s.dependencies(sub.context, in.References)
	if err == nil {
		in.parsed, err = format.Parse(format.Source{Schema: &in.Schema, Deps: deps})
	}
	if err != nil {
		return nil, refuse(42201, "Invalid schema: %v", err)
	}
	if in.normalized {
		slices.SortStableFunc(in.References, func(a, b registryclient.Reference) int { return cmp.Compare(a.Name, b.Name) })
	}
	in.Text = in.parsed.Identity(in.normalized)
	in.GUID = digest(in.Schema)
	return in, nil
}

// digest makes a GUID of all that tells one schema from another.
func digest(s registryclient.Schema) string {
	identity, _ := json.Marshal(document{Type: s.Type, Text: s.Text, References: s.References, Metadata: s.Metadata, RuleSet: s.RuleSet})
	return uuid.UUID(md5.Sum(identity)).String()
}

// inherit fills in the metadata and rules that a submission leaves out from the latest live version.
func (s *store) inherit(sub subject, in *submission) *submission {
	heir := *in
	if last, err := s.version(sub, latest, false); err == nil {
		heir.Metadata, heir.RuleSet = cmp.Or(in.Metadata, last.Metadata), cmp.Or(in.RuleSet, last.RuleSet)
		heir.GUID = digest(heir.Schema)
	}
	return &heir
}

// holding returns the newest of versions that holds the submission, or nil.
func (in *submission) holding(versions []*version) *version {
	for _, v := range slices.Backward(versions) {
		guid := v.GUID
		// Normalizing acts on the submitted text alone, but Avro is compared by structure.
		if in.normalized && v.Type == registryclient.Avro {
			normal := v.Schema
			normal.Text = v.parsed.Identity(true)
			guid = digest(normal)
		}
		if in.GUID == v.GUID || in.GUID == guid {
			return v
		}
	}
	return nil
}

// inlining returns the newest of versions whose references the submission spells out, or nil.
func (in *submission) inlining(versions []*version) *version {
	for _, v := range slices.Backward(versions) {
		if held, ok := v.parsed.(format.Inlinable); ok && v.Type == in.Type && len(v.References) > 0 && len(in.References) == 0 &&
			held.Inlined(in.normalized) == in.Text {
			return v
		}
	}
	return nil
}

func (s *store) lookup(r *request) (any, error) {
	v, err := s.anywhere(r.PathValue("subject"), r.context(), func(sub subject) (*version, error) {
		versions, err := s.versions(sub, r.flag("deleted"))
		if err != nil {
			return nil, err
		}
		in, err := s.submitted(r, sub)
		if err != nil {
			return nil, err
		}
		if v := cmp.Or(in.holding(versions), s.inherit(sub, in).holding(versions), in.inlining(versions)); v != nil {
			return v, nil
		}
		return nil, refuse(40403, "Schema not found")
	})
	if err != nil {
		return nil, err
	}
	return v.spelled(r, v.document())
}

func (s *store) register(r *request) (any, error) {
	sub := r.subject()
	if sub.name == "" || sub.name == "__GLOBAL" || sub.name == "__EMPTY" || strings.ContainsFunc(sub.name, unicode.IsControl) {
		return nil, refuse(42208, "The subject %q is not valid", sub)
	}
	in, err := s.submitted(r, sub)
	if err != nil {
		return nil, err
	}
	importing := s.mode(sub) == modeImport
	if !importing {
		in = s.inherit(sub, in)
	}
	v := in.holding(visible(s.subjects[sub], false))
	if v == nil || cmp.Or(in.importID, v.ID) != v.ID {
		if v, err = s.newVersion(sub, in, importing); err != nil {
			return nil, err
		}
		s.add(v)
	}
	return struct {
		ID   int32  `json:"id"`
		GUID string `json:"guid"`
	}{v.ID, v.GUID}, nil
}

// newVersion numbers a submission, if the subject's mode and level allow it in.
func (s *store) newVersion(sub subject, in *submission, importing bool) (*version, error) {
	if err := s.writable(sub); err != nil {
		return nil, err
	}
	v := &version{schema: &in.schema, subject: sub, number: 1}
	if all := s.subjects[sub]; len(all) > 0 {
		v.number = all[len(all)-1].number + 1
	}
	switch {
	case importing && in.importID == 0:
		return nil, refuse(42205, "Subject %s is in import mode, so the schema needs an id", sub)
	case importing:
		v.ID, v.number = in.importID, cmp.Or(in.importAs, v.number)
		return v, s.importable(v)
	case in.importID != 0:
		return nil, refuse(42205, "Subject %s is not in import mode", sub)
	}
	if reasons := s.incompatibilities(sub, &in.schema, s.rivals(sub)); len(reasons) > 0 {
		return nil, refuse(409, "Schema being registered is incompatible with an earlier schema for subject %q, details: [%s]",
			sub, strings.Join(reasons, ", "))
	}
	v.ID = s.ids[guidKey{sub.context, v.GUID}]
	if v.ID == 0 || s.taken(v) {
		v.ID = s.lastID[sub.context] + 1
	}
	if v.ID < 0 {
		return nil, refuse(50001, "The context has no ids left")
	}
	return v, nil
}

// taken reports whether v's id stands for another schema.
func (s *store) taken(v *version) bool {
	held := s.holders[idKey{v.subject.context, v.ID}]
	return len(held) > 0 && held[0].GUID != v.GUID
}

func (s *store) importable(v *version) error {
	if s.taken(v) {
		return refuse(42205, "Id %d already stands for another schema", v.ID)
	}
	if slices.Contains(numbers(s.subjects[v.subject]), v.number) {
		return refuse(42205, "Subject %s already has a version %d", v.subject, v.number)
	}
	return nil
}
