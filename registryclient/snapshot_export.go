package registryclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
)

// exportFetches is how many versions an export asks for at once.
const exportFetches = 4

// Snapshot copies subjects from the registry, or with none given all of its
// context's: every version, soft-deleted ones too since records may carry their
// ids, all that those refer to, and the compatibility levels.
func (c *Client) Snapshot(ctx context.Context, subjects ...string) (*Snapshot, error) {
	s, err := c.export(ctx, subjects)
	if err != nil {
		return nil, during(err, "exporting a snapshot")
	}
	return s, nil
}

func (c *Client) export(ctx context.Context, subjects []string) (*Snapshot, error) {
	level, err := c.live(ctx, c.levelQuestion(""))
	// Credentials that are limited to some subjects may not read the global level.
	if err != nil && !errors.Is(err, ErrUnauthorized) {
		return nil, err
	}
	s := newSnapshot(c.context)
	if err == nil {
		s.level = level.level
	}
	if len(subjects) == 0 {
		if subjects, err = c.Subjects(ctx, IncludeDeleted()); err != nil {
			return nil, err
		}
	}
	for _, subject := range subjects {
		if err := c.exportSubject(ctx, s, c.context.shorten(subject)); err != nil {
			return nil, fmt.Errorf("subject %q: %w", subject, err)
		}
	}
	keys, entries := c.bySubject.all()
	for i, k := range keys {
		sub := s.subjects[k.subject]
		if sub != nil && k.digest != "" && slices.ContainsFunc(sub.Versions, func(v heldVersion) bool { return v.ID == entries[i].ID && !v.Deleted }) {
			sub.Lookups[k.digest] = entries[i].ID
		}
	}
	return s, c.addDependencies(ctx, s, c.live)
}

func (c *Client) exportSubject(ctx context.Context, s *Snapshot, subject string) error {
	if subject == "" {
		return errNoSubject
	}
	all, err := c.live(ctx, c.versionsQuestion(subject, true))
	if err != nil {
		return err
	}
	alive, err := c.live(ctx, c.versionsQuestion(subject, false))
	if errors.Is(err, ErrNotRegistered) {
		alive, err = &answer{}, nil
	}
	if err != nil {
		return err
	}
	if level, err := c.live(ctx, c.levelQuestion(subject)); err == nil {
		s.subject(subject).Level = level.level
	} else if !errors.Is(err, ErrUnauthorized) {
		return err
	}
	versions, err := c.fetchVersions(ctx, subject, slices.Compact(slices.Sorted(slices.Values(slices.Concat(all.numbers, alive.numbers)))))
	for _, v := range versions {
		v.Deleted = !slices.Contains(alive.numbers, v.Version) // older registries do not say
		err = cmp.Or(err, s.addVersion(v))
	}
	s.subject(subject).setLive(alive.numbers)
	return err
}

func (c *Client) fetchVersions(ctx context.Context, subject string, numbers []int) ([]Version, error) {
	versions := make([]Version, len(numbers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(exportFetches)
	for i, number := range numbers {
		group.Go(func() error {
			if ctx.Err() != nil {
				return abandoned(ctx)
			}
			a, err := c.versionQuestion(subject, number, true).fetch(ctx)
			if err == nil {
				versions[i] = a.Version
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return versions, nil
}

// SnapshotSeen returns what the client has cached, added to the snapshot that it
// was given. Call it once a program has warmed up. It asks the registry only
// for what those answers lack, such as references that were never followed.
func (c *Client) SnapshotSeen(ctx context.Context) (*Snapshot, error) {
	s, err := c.exportSeen(ctx)
	if err != nil {
		return nil, during(err, "exporting a snapshot")
	}
	return s, nil
}

func (c *Client) exportSeen(ctx context.Context) (*Snapshot, error) {
	for _, found := range c.contradicted.Range {
		err, _ := found.(error)
		return nil, err
	}
	s := c.snapshot.clone()
	keys, entries := c.bySubject.all()
	for i, k := range keys {
		if err := c.addSeen(ctx, s, k, entries[i].answer); err != nil {
			return nil, fmt.Errorf("subject %q: %w", k.subject, err)
		}
	}
	for i, k := range keys { // lists go last, as they need their versions
		if k.call == callVersions && !k.deleted {
			s.subject(k.subject).setLive(entries[i].numbers)
		}
	}
	_, entries = c.byID.all()
	for _, e := range entries { // the fullest replies, so they replace the others
		s.addSchema(c.context, e.Schema)
	}
	return s, c.addDependencies(ctx, s, c.resolve)
}

func (c *Client) addSeen(ctx context.Context, s *Snapshot, k key, a *answer) error {
	switch {
	case k.call == callVersions:
		return nil
	case k.call == callLevel && k.subject == "":
		s.level = a.level
		return nil
	case k.call == callLevel:
		s.subject(k.subject).Level = a.level
		return nil
	case k.call == callRegister && c.context.of(k.subject) != c.context:
		return nil // its id cannot be asked for here
	}
	if k.digest != "" {
		s.subject(k.subject).Lookups[k.digest] = a.ID
	}
	if k.call == callRegister {
		schema, err := c.resolve(ctx, c.idQuestion(a.ID))
		if err == nil {
			s.addSchema(c.context, schema.Schema)
		}
		return err
	}
	if k.call == callLatest {
		s.subject(k.subject).Latest = a.Version.Version
	}
	return s.addVersion(a.Version)
}

// addDependencies adds every version that s's schemas lead to.
func (c *Client) addDependencies(ctx context.Context, s *Snapshot, from source) error {
	add := func(ctx context.Context, q *question) (*answer, error) {
		if held, err := s.version(q.key); err == nil {
			return held, nil
		}
		a, err := from(ctx, q)
		if err != nil {
			return nil, err
		}
		return a, c.addSeen(ctx, s, q.key, a)
	}
	for _, schema := range slices.Collect(maps.Values(s.schemas)) {
		if _, err := c.dependencies(ctx, schema.References, add); err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) clone() *Snapshot {
	other := newSnapshot(s.context)
	other.level, other.schemas, other.guids = s.level, maps.Clone(s.schemas), maps.Clone(s.guids)
	for name, sub := range s.subjects {
		twin := other.subject(name)
		twin.Level, twin.Complete, twin.Latest, twin.Versions = sub.Level, sub.Complete, sub.Latest, slices.Clone(sub.Versions)
		maps.Copy(twin.Lookups, sub.Lookups)
	}
	return other
}

// subject returns the named subject, which it adds if need be.
func (s *Snapshot) subject(name string) *heldSubject {
	if s.subjects[name] == nil {
		s.subjects[name] = &heldSubject{Name: name, Lookups: map[string]int32{}}
	}
	return s.subjects[name]
}

func (s *Snapshot) addSchema(context schemaContext, schema Schema) {
	k := schemaKey{context: context, id: schema.ID}
	if schema.ID == 0 {
		k.guid = schema.GUID
	}
	if old := s.schemas[k]; old != nil {
		schema.GUID = cmp.Or(schema.GUID, old.GUID)
	}
	schema.Provisional = false
	s.schemas[k] = &schema
	if schema.GUID != "" && (schema.ID != 0 && context == s.context || s.guids[schema.GUID] == nil) {
		s.guids[schema.GUID] = &schema
	}
}

func (s *Snapshot) addVersion(v Version) error {
	if v.ID <= 0 || v.Version <= 0 {
		return errors.New("the registry's reply lacks the id or the version number")
	}
	if s.schema(v.Subject, v.ID) == nil {
		s.addSchema(s.context.of(v.Subject), v.Schema)
	}
	sub, held := s.subject(v.Subject), heldVersion{Version: v.Version, ID: v.ID, Deleted: v.Deleted}
	if i, ok := sub.find(v.Version); ok {
		held.Deleted = held.Deleted || sub.Versions[i].Deleted && sub.Versions[i].ID == v.ID
		sub.Versions[i] = held
	} else {
		sub.Versions, sub.Complete = slices.Insert(sub.Versions, i, held), false
	}
	return nil
}

// setLive takes in the registry's list of live versions, which is in order.
// A version past its end may be newer than the list, so it is left as it is.
func (sub *heldSubject) setLive(numbers []int) {
	var alive []int
	for i := range sub.Versions {
		v := &sub.Versions[i]
		if at, listed := slices.BinarySearch(numbers, v.Version); !listed && at < len(numbers) {
			v.Deleted = true
		}
		if !v.Deleted {
			alive = append(alive, v.Version)
		}
	}
	if sub.Complete = slices.Equal(alive, numbers); sub.Complete && len(alive) > 0 {
		sub.Latest = alive[len(alive)-1]
	}
}
