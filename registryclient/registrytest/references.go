package registrytest

import (
	"fmt"
	"slices"

	"github.com/magicbyte/magicbyte/registryclient"
)

// dependencies returns all that refs lead to, each name once and after those
// it uses. It pins each of refs that names the latest version to its number.
func (s *store) dependencies(context string, refs []registryclient.Reference) ([]registryclient.Dependency, error) {
	for i, ref := range refs {
		v, err := s.version(parseSubject(ref.Subject, context), ref.Version, true)
		if err != nil {
			return nil, fmt.Errorf("reference %q to version %d of %q: %w", ref.Name, ref.Version, ref.Subject, err)
		}
		refs[i].Version = v.number
	}
	var deps []registryclient.Dependency
	seen := map[string]bool{}
	var walk func(string, []registryclient.Reference)
	walk = func(context string, refs []registryclient.Reference) {
		for _, ref := range refs {
			// A version cannot be removed while a stored one refers to it.
			if v, err := s.version(parseSubject(ref.Subject, context), ref.Version, true); err == nil && !seen[ref.Name] {
				seen[ref.Name] = true
				walk(v.subject.context, v.References)
				deps = append(deps, registryclient.Dependency{Reference: ref, Schema: &v.Schema})
			}
		}
	}
	walk(context, refs)
	return deps, nil
}

// referrers returns the versions that refer to target, soft-deleted ones included.
func (s *store) referrers(target *version) []*version {
	var found []*version
	for sub, versions := range s.subjects {
		for _, v := range versions {
			if slices.ContainsFunc(v.References, func(ref registryclient.Reference) bool {
				return ref.Version == target.number && parseSubject(ref.Subject, sub.context) == target.subject
			}) {
				found = append(found, v)
			}
		}
	}
	return found
}
