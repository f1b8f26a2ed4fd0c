package registryclient

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// The limits on what one schema may pull in.
const (
	maxReferenceDepth = 100
	maxDependencies   = 2000
	maxDependencySize = 128 << 20
)

// Dependencies returns all that refs lead to, each name once and after those it
// uses. Soft-deleted versions count. A reference that is missing, circular or
// past the limits gives [ErrBrokenReference].
func (c *Client) Dependencies(ctx context.Context, refs []Reference) ([]Dependency, error) {
	deps, err := c.dependencies(ctx, refs, c.resolve)
	return deps, during(err, "references")
}

// A source is a way to get a question answered.
type source func(context.Context, *question) (*answer, error)

func (c *Client) dependencies(ctx context.Context, refs []Reference, from source) ([]Dependency, error) {
	w := walk{client: c, from: from, seen: map[string]bool{}}
	if err := w.visit(ctx, refs, nil); err != nil {
		return nil, err
	}
	return w.deps, nil
}

type walk struct {
	client *Client
	from   source
	seen   map[string]bool // by name
	deps   []Dependency
	size   int
}

// visit adds refs, which were reached through the versions in path.
func (w *walk) visit(ctx context.Context, refs []Reference, path []key) error {
	for _, ref := range refs {
		q := w.client.versionQuestion(ref.Subject, ref.Version, true)
		if slices.Contains(path, q.key) {
			return about(ref, fmt.Errorf("%w: it leads back to itself", ErrBrokenReference))
		}
		if w.seen[ref.Name] {
			continue
		}
		w.seen[ref.Name] = true
		a, err := w.fetch(ctx, q, len(path))
		if err != nil {
			return about(ref, err)
		}
		if err := w.visit(ctx, a.References, append(path, q.key)); err != nil {
			return err
		}
		w.deps = append(w.deps, Dependency{Reference: ref, Schema: &a.Schema})
	}
	return nil
}

func (w *walk) fetch(ctx context.Context, q *question, depth int) (*answer, error) {
	switch {
	case q.subject == "":
		return nil, fmt.Errorf("%w: it names no subject", ErrBrokenReference)
	case depth >= maxReferenceDepth:
		return nil, fmt.Errorf("%w: references nest more than %d deep", ErrBrokenReference, maxReferenceDepth)
	case len(w.seen) > maxDependencies || w.size > maxDependencySize:
		return nil, fmt.Errorf("%w: the schema pulls in more than %d others or %d MiB", ErrBrokenReference, maxDependencies, maxDependencySize>>20)
	}
	a, err := w.from(ctx, q)
	if errors.Is(err, ErrNotRegistered) || hasCode(err, codeBadVersion) {
		return nil, reclassified(err, ErrBrokenReference)
	}
	if err == nil {
		w.size += len(a.Text)
	}
	return a, err
}

func about(ref Reference, err error) error {
	return fmt.Errorf("%q, version %d of subject %q: %w", ref.Name, ref.Version, ref.Subject, err)
}
