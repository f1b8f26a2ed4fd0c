package serde

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

// likeness is equal for two schemas that a serializer takes for the same.
func (l *lookup) likeness(s format.Schema) string {
	if respelled, ok := s.(format.Respelled); ok {
		return respelled.Meaning()
	}
	if inlinable, ok := s.(format.Inlinable); ok {
		return inlinable.Inlined(l.cfg.Normalize)
	}
	return s.Identity(l.cfg.Normalize)
}

// byMeaning returns the newest version of subject that means what local does
// and has the given references, or nil. A registry compares spelling, which
// generated code does not keep, so its look-up can miss such a version.
func (l *lookup) byMeaning(ctx context.Context, subject string, local *format.Local, given []registryclient.Reference) (*registryclient.Version, error) {
	want, ok := meaningOf(l.localSource(local))
	if !ok {
		return nil, nil
	}
	numbers, err := l.client.Versions(ctx, subject, registryclient.Throttled())
	if err != nil {
		return nil, unlessAbsent(err)
	}
	for _, n := range slices.Backward(slices.Sorted(slices.Values(numbers))) {
		version, err := l.client.Version(ctx, subject, n)
		var src format.Source
		if err == nil {
			src, err = l.source(ctx, &version.Schema)
		}
		if unlessAbsent(err) != nil {
			return nil, err
		}
		if err != nil || src.Type != l.language || !hasAll(src.References, given) {
			continue
		}
		if got, ok := meaningOf(src); ok && got == want {
			return version, nil
		}
	}
	return nil, nil
}

func hasAll(refs, wanted []registryclient.Reference) bool {
	return !slices.ContainsFunc(wanted, func(r registryclient.Reference) bool { return !slices.Contains(refs, r) })
}

// unlessAbsent keeps the errors after which a search has no answer, such as an
// outage, and drops those that only say that something is not there.
func unlessAbsent(err error) error {
	reply, replied := errors.AsType[*registryclient.Error](err)
	if errors.Is(err, registryclient.ErrNotRegistered) || errors.Is(err, registryclient.ErrBrokenReference) ||
		replied && (reply.Status == http.StatusNotFound || reply.Status == http.StatusMethodNotAllowed) {
		return nil
	}
	return err
}

func meaningOf(src format.Source) (string, bool) {
	parsed, err := format.Parse(src)
	if respelled, ok := parsed.(format.Respelled); ok && err == nil {
		return respelled.Meaning(), true
	}
	return "", false
}

// localSource is local with the program's own copies of its imports.
func (l *lookup) localSource(local *format.Local) format.Source {
	src := format.Source{Schema: &registryclient.Schema{Type: l.language, Text: local.Text}}
	seen := map[string]bool{}
	var add func(imports []*format.Local)
	add = func(imports []*format.Local) {
		for _, imported := range imports {
			if !seen[imported.Name] {
				seen[imported.Name] = true
				add(imported.Imports)
				src.Deps = append(src.Deps, registryclient.Dependency{
					Reference: registryclient.Reference{Name: imported.Name},
					Schema:    &registryclient.Schema{Type: l.language, Text: imported.Text},
				})
			}
		}
	}
	add(local.Imports)
	return src
}
