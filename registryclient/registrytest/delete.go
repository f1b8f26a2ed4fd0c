package registrytest

func (s *store) deleteSubject(r *request) (any, error) {
	sub, permanent := r.subject(), r.flag("permanent")
	versions, err := s.versions(sub, true)
	if err != nil {
		return nil, err
	}
	live := visible(versions, false)
	switch {
	case permanent && len(live) > 0:
		return nil, refuse(40405, "Subject '%s' must be soft-deleted before it is permanently deleted", sub)
	case !permanent && len(live) == 0:
		return nil, refuse(40404, "Subject '%s' is already soft-deleted; set permanent=true to remove it", sub)
	case !permanent:
		versions = live
	}
	if err := s.delete(versions, permanent); err != nil {
		return nil, err
	}
	delete(s.configs, sub)
	delete(s.modes, sub)
	return numbers(versions), nil
}

func (s *store) deleteVersion(r *request) (any, error) {
	number, err := r.version()
	if err != nil {
		return nil, err
	}
	v, err := s.version(r.subject(), number, true)
	switch permanent := r.flag("permanent"); {
	case err != nil:
		return nil, err
	case permanent && !v.deleted:
		return nil, refuse(40407, "Version %d of '%s' must be soft-deleted before it is permanently deleted", v.number, v.subject)
	case !permanent && v.deleted:
		return nil, refuse(40406, "Version %d of '%s' is already soft-deleted; set permanent=true to remove it", v.number, v.subject)
	default:
		return v.number, s.delete([]*version{v}, permanent)
	}
}

// delete deletes all of some versions of one subject, or none.
func (s *store) delete(versions []*version, permanent bool) error {
	if err := s.writable(versions[0].subject); err != nil {
		return err
	}
	for _, v := range versions {
		if users := visible(s.referrers(v), permanent); len(users) > 0 {
			return refuse(42206, "Version %d of '%s' is still referred to by '%s'", v.number, v.subject, users[0].subject)
		}
	}
	for _, v := range versions {
		v.deleted = true
		if permanent {
			s.remove(v)
		}
	}
	return nil
}
