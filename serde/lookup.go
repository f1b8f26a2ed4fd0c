package serde

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

func (s *Serializer[T]) name() string {
	if s.writer.Local == nil {
		return ""
	}
	return s.writer.Local.Name
}

// registered returns the schema, with its id, that topic's records carry.
func (s *Serializer[T]) registered(ctx context.Context, topic string) (*registryclient.Schema, error) {
	if s.cfg.UseID != 0 {
		return s.ownSchema(ctx, s.cfg.UseID)
	}
	subject, err := s.subject(topic, s.name())
	if err != nil {
		return nil, err
	}
	if s.cfg.UseLatest {
		latest, err := s.client.Latest(ctx, subject)
		if err != nil {
			return nil, err
		}
		return &latest.Schema, nil
	}
	l := lookup{base: s.base, language: s.writer.Type, found: map[string]registryclient.Reference{}}
	if s.cfg.AutoRegister {
		id, err := l.register(ctx, subject, s.writer.Local, s.cfg.References)
		if err != nil {
			return nil, err
		}
		return s.ownSchema(ctx, id) // it may have inherited rules
	}
	version, err := l.locate(ctx, subject, s.writer.Local, s.cfg.References)
	if err != nil {
		return nil, err
	}
	return &version.Schema, nil
}

// ownSchema fetches an id that the serializer itself chose. If that is unknown
// the deployment is at fault and not a record, so the error changes class.
func (b *base) ownSchema(ctx context.Context, id int32) (*registryclient.Schema, error) {
	schema, err := b.client.SchemaByID(ctx, id)
	if errors.Is(err, registryclient.ErrUnknownID) {
		return nil, fmt.Errorf("%w: check the id and the registry's URL: %w", registryclient.ErrNotRegistered, err)
	}
	return schema, err
}

// A lookup finds a local schema and its imports in the registry.
type lookup struct {
	base
	language registryclient.Type
	found    map[string]registryclient.Reference // imports, by name
}

func (l *lookup) options() []registryclient.CallOption {
	if l.cfg.Normalize {
		return []registryclient.CallOption{registryclient.Normalize()}
	}
	return nil
}

// request returns local as the registry takes it: with a reference for each
// import, in order, and then any other references that are given.
func (l *lookup) request(ctx context.Context, local *format.Local, given []registryclient.Reference) (registryclient.Schema, error) {
	request := registryclient.Schema{Type: l.language, Text: local.Text}
	for _, imported := range local.Imports {
		ref, err := l.reference(ctx, imported)
		if err != nil {
			return request, fmt.Errorf("import %q: %w", imported.Name, err)
		}
		request.References = append(request.References, ref)
	}
	for _, ref := range given {
		if !slices.Contains(request.References, ref) {
			request.References = append(request.References, ref)
		}
	}
	return request, nil
}

func (l *lookup) reference(ctx context.Context, imported *format.Local) (registryclient.Reference, error) {
	if i := slices.IndexFunc(l.cfg.References, func(r registryclient.Reference) bool { return r.Name == imported.Name }); i >= 0 {
		return l.cfg.References[i], nil
	}
	ref, ok := l.found[imported.Name]
	if ok {
		return ref, nil
	}
	if l.cfg.AutoRegister {
		if _, err := l.register(ctx, imported.Name, imported, nil); err != nil {
			return ref, err
		}
	}
	version, err := l.locate(ctx, imported.Name, imported, nil)
	if err != nil {
		return ref, err
	}
	ref = registryclient.Reference{Name: imported.Name, Subject: imported.Name, Version: version.Version}
	l.found[imported.Name] = ref
	return ref, nil
}

func (l *lookup) register(ctx context.Context, subject string, local *format.Local, given []registryclient.Reference) (int32, error) {
	request, err := l.request(ctx, local, given)
	if err != nil {
		return 0, err
	}
	return l.client.Register(ctx, subject, request, l.options()...)
}

// locate returns the version of subject that holds local.
func (l *lookup) locate(ctx context.Context, subject string, local *format.Local, given []registryclient.Reference) (version *registryclient.Version, err error) {
	request, err := l.request(ctx, local, given)
	if err == nil {
		version, err = l.find(ctx, subject, request)
	}
	if errors.Is(err, registryclient.ErrNotRegistered) {
		if same, searchErr := l.byMeaning(ctx, subject, local, given); same != nil || searchErr != nil {
			return same, searchErr
		}
	}
	return version, err
}

// find looks request up. On a miss it says how that differs from the latest version.
func (l *lookup) find(ctx context.Context, subject string, request registryclient.Schema) (*registryclient.Version, error) {
	same := registryclient.Matching(func(candidate *registryclient.Schema) bool {
		a, b, err := l.parseBoth(ctx, candidate, &request)
		return err == nil && l.likeness(a) == l.likeness(b)
	})
	version, err := l.client.Lookup(ctx, subject, request, append(l.options(), same)...)
	if !errors.Is(err, registryclient.ErrNotRegistered) {
		return version, err
	}
	const mend = "register it through review, or pin a version with serde.UseID or serde.UseLatest (auto-register is off)"
	if latest, latestErr := l.client.Latest(ctx, subject); latestErr == nil {
		return nil, fmt.Errorf("the local schema is not in subject %q: against version %d, the latest, it %s; %s: %w",
			subject, latest.Version, l.difference(ctx, &latest.Schema, &request), mend, err)
	}
	return nil, fmt.Errorf("the local schema is not in subject %q; %s; otherwise %s: %w", subject, wrongSubject, mend, err)
}

func (l *lookup) parseBoth(ctx context.Context, theirs, ours *registryclient.Schema) (a, b format.Schema, err error) {
	var parsed [2]format.Schema
	for i, s := range []*registryclient.Schema{theirs, ours} {
		if s.Type != l.language {
			return nil, nil, fmt.Errorf("it is %s, not %s", s.Type, l.language)
		}
		src, err := l.source(ctx, s)
		if err != nil {
			return nil, nil, err
		}
		if parsed[i], err = format.Parse(src); err != nil {
			return nil, nil, err
		}
	}
	return parsed[0], parsed[1], nil
}

// shownChanges keeps the message short.
const shownChanges = 5

// difference completes the sentence "against the latest version, the local schema ...".
func (l *lookup) difference(ctx context.Context, latest, local *registryclient.Schema) string {
	theirs, ours, err := l.parseBoth(ctx, latest, local)
	if err != nil {
		return fmt.Sprintf("could not be compared (%v)", err)
	}
	before, errBefore := theirs.Fields()
	after, errAfter := ours.Fields()
	if name := ours.Name(); theirs.Name() == "" && name != "" && slices.ContainsFunc(before, func(f format.Field) bool { return f.Owner == name }) {
		return "is one branch of that union, which a serializer writes under serde.UseLatest"
	}
	if changes := format.Diff(before, after); len(changes) > 0 && errBefore == nil && errAfter == nil {
		var parts []string
		for _, c := range changes[:min(len(changes), shownChanges)] {
			parts = append(parts, c.String())
		}
		if more := len(changes) - shownChanges; more > 0 {
			parts = append(parts, fmt.Sprint("and ", more, " more"))
		}
		return strings.Join(parts, ", ")
	}
	if a, b := theirs.Identity(false), ours.Identity(false); a != b {
		at := 0
		for at < len(a) && at < len(b) && a[at] == b[at] {
			at++
		}
		return fmt.Sprintf("has %#q where that has %#q, and the registry counts docs, properties and order", excerpt(b, at), excerpt(a, at))
	}
	if !slices.Equal(latest.References, local.References) {
		return fmt.Sprintf("has the references %v where that has %v (see serde.WithReferences)", local.References, latest.References)
	}
	return "differs only in spelling, comments or metadata (see serde.Normalize)"
}

func excerpt(text string, at int) string {
	return strings.ToValidUTF8(text[max(0, at-30):min(len(text), at+60)], "")
}
