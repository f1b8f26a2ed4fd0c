package registrytest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/magicbyte/magicbyte/registryclient"
)

// schemasPerPage is where Confluent's /schemas stops when no limit is given.
const schemasPerPage = 1000

func (s *store) listContexts(r *request) (any, error) { return page(r, s.contexts(), 0), nil }

func (s *store) listTypes(*request) (any, error) {
	return []registryclient.Type{registryclient.JSON, registryclient.Protobuf, registryclient.Avro}, nil
}

// selected returns the subjects that a listing asks for, in order.
func (s *store) selected(r *request) []subject {
	text := r.query.Get("subjectPrefix")
	name, everywhere := strings.CutPrefix(text, ":*:")
	everywhere = everywhere || text == "" && r.PathValue("context") == ""
	prefix := parseSubject(name, r.context())
	var found []subject
	for sub, versions := range s.subjects {
		if (everywhere || sub.context == prefix.context) && strings.HasPrefix(sub.name, prefix.name) &&
			len(visible(versions, r.flag("deleted"))) > 0 {
			found = append(found, sub)
		}
	}
	slices.SortFunc(found, func(a, b subject) int {
		return cmp.Or(cmp.Compare(a.context, b.context), cmp.Compare(a.name, b.name))
	})
	return found
}

func (s *store) listSubjects(r *request) (any, error) {
	return page(r, each(s.selected(r), subject.String), 0), nil
}

func (s *store) listSchemas(r *request) (any, error) {
	var all []*version
	for _, sub := range s.selected(r) {
		versions := visible(s.subjects[sub], r.flag("deleted"))
		if r.flag("latestOnly") {
			versions = versions[len(versions)-1:]
		}
		all = append(all, versions...)
	}
	return each(page(r, all, schemasPerPage), (*version).document), nil
}

func (s *store) listVersions(r *request) (any, error) {
	versions, err := s.versions(r.subject(), r.flag("deleted"))
	return page(r, numbers(versions), 0), err
}

func (s *store) requested(r *request) (*version, error) {
	number, err := r.version()
	if err != nil {
		return nil, err
	}
	return s.anywhere(r.PathValue("subject"), r.context(), func(sub subject) (*version, error) {
		return s.version(sub, number, r.flag("deleted"))
	})
}

func (s *store) getVersion(r *request) (any, error) {
	v, err := s.requested(r)
	if err != nil {
		return nil, err
	}
	return v.spelled(r, v.document())
}

func (s *store) getText(r *request) (any, error) {
	v, err := s.requested(r)
	if err != nil {
		return nil, err
	}
	d, err := v.spelled(r, v.document())
	return bareText(d.Text), err
}

func (s *store) listReferrers(r *request) (any, error) {
	v, err := s.requested(r)
	if err != nil {
		return nil, err
	}
	ids := each(visible(s.referrers(v), false), func(v *version) int32 { return v.ID })
	slices.Sort(ids)
	return page(r, slices.Compact(ids), 0), nil
}

// holder returns a version with the request's id, sought where ?subject= says.
func (s *store) holder(r *request) (*version, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 32)
	if err != nil {
		return nil, refuse(404, "HTTP 404 Not Found")
	}
	find := func(sub subject) (*version, error) {
		for _, v := range s.holders[idKey{sub.context, int32(id)}] {
			if sub.name == "" || sub == v.subject {
				return v, nil
			}
		}
		return nil, refuse(40403, "Schema %d not found", id)
	}
	name := r.query.Get("subject")
	if name == "" || r.context() != defaultContext || strings.HasPrefix(name, ":.") {
		return find(parseSubject(name, r.context()))
	}
	if v, err := s.anywhere(name, defaultContext, find); err == nil {
		return v, nil
	}
	return find(global)
}

func (s *store) getByID(r *request) (any, error) {
	v, err := s.holder(r)
	if err != nil {
		return nil, err
	}
	return v.spelled(r, v.schema.document())
}

func (s *store) getByGUID(r *request) (any, error) {
	guid := strings.ToLower(r.PathValue("guid"))
	for _, context := range s.contexts() {
		if id, ok := s.ids[guidKey{context, guid}]; ok {
			if held := s.holders[idKey{context, id}]; len(held) > 0 && held[0].GUID == guid {
				return held[0].spelled(r, held[0].schema.document())
			}
		}
	}
	return nil, refuse(40403, "Schema %s not found", guid)
}

// uses returns the versions that hold the request's id.
func (s *store) uses(r *request) ([]*version, error) {
	v, err := s.holder(r)
	if err != nil {
		return nil, err
	}
	return page(r, visible(s.holders[idKey{v.subject.context, v.ID}], r.flag("deleted")), 0), nil
}

func (s *store) listUses(r *request) (any, error) {
	type use struct {
		Subject string `json:"subject"`
		Version int    `json:"version"`
	}
	held, err := s.uses(r)
	return each(held, func(v *version) use { return use{v.subject.String(), v.number} }), err
}

func (s *store) listUsers(r *request) (any, error) {
	held, err := s.uses(r)
	names := each(held, func(v *version) string { return v.subject.String() })
	slices.Sort(names)
	return slices.Compact(names), err
}

func numbers(versions []*version) []int {
	return each(versions, func(v *version) int { return v.number })
}

// each maps a slice. The result is never nil, so it is sent as [] and not null.
func each[T, U any](all []T, f func(T) U) []U {
	mapped := make([]U, len(all))
	for i, item := range all {
		mapped[i] = f(item)
	}
	return mapped
}
