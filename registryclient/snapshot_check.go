package registryclient

import (
	"context"
	"errors"
	"fmt"
)

// vet holds the registry's result for k, the answer a or else err, against the
// snapshot, and returns the error that stands. standing is the answer given so far.
func (c *Client) vet(ctx context.Context, k key, a, standing *answer, err error) error {
	if c.snapshot.Len() == 0 {
		return err
	}
	if err == nil {
		err = c.vetAnswer(ctx, k, a)
	}
	// Records may already carry the snapshot's id, whatever the subject holds now.
	if k.picksID() && standing != nil && standing.Provisional && (err == nil || errors.Is(err, ErrNotRegistered)) {
		if other := c.confirm(ctx, standing); errors.Is(other, ErrSnapshotMismatch) {
			err = other
		}
	}
	if errors.Is(err, ErrSnapshotMismatch) {
		c.contradicted.Store(k, err)
	} else if err == nil {
		c.contradicted.Delete(k)
	}
	return err
}

// picksID reports whether the answer to k is an id that a producer writes.
func (k key) picksID() bool {
	return k.call == callLookup || k.call == callRegister || k.call == callLatest
}

func (c *Client) vetAnswer(ctx context.Context, k key, a *answer) (err error) {
	switch {
	case k.call == callVersion:
		return c.vetVersion(k, a)
	case k.byID():
		err = c.vetID("", a)
	case k.picksID():
		err = c.confirm(ctx, a)
	}
	if err != nil {
		return err
	}
	return c.vetReferences(ctx, a)
}

func mismatch(what string, args ...any) error {
	return fmt.Errorf("%w: %s is another schema there; the registry was restored or replaced, or the snapshot is of another one. "+
		"Find out which of them the records were written with, then restore the registry or export the snapshot again",
		ErrSnapshotMismatch, fmt.Sprintf(what, args...))
}

func (c *Client) vetID(subject string, a *answer) error {
	if held := c.snapshot.schema(subject, a.ID); held != nil && !c.context.sameSchema(held, &a.Schema) {
		return mismatch("id %d", a.ID)
	}
	return nil
}

// vetReferences has the registry answer for a's references too. Otherwise a
// final schema could be put together with a provisional part.
func (c *Client) vetReferences(ctx context.Context, a *answer) error {
	if _, err := c.dependencies(ctx, a.References, c.liveVersion); !errors.Is(err, ErrBrokenReference) {
		return err
	}
	return nil // Dependencies reports it
}

// liveVersion is live for references. One to "latest" pins nothing to compare.
func (c *Client) liveVersion(ctx context.Context, q *question) (*answer, error) {
	if q.call == callLatest {
		return &answer{}, nil
	}
	return c.live(ctx, q)
}

func (c *Client) vetVersion(k key, a *answer) error {
	if err := c.vetID(k.subject, a); err != nil {
		return err
	}
	k.deleted = true
	if held, err := c.snapshot.version(k); err == nil && !c.context.sameSchema(&held.Schema, &a.Schema) {
		return mismatch("version %d of subject %q", k.version, k.subject)
	}
	return nil
}

// confirm checks by id that a's id, if the snapshot has it, means the same to
// the registry. The replies of other calls may leave out parts of the schema.
func (c *Client) confirm(ctx context.Context, a *answer) error {
	held := c.snapshot.schema("", a.ID)
	if held == nil || c.context.of(a.Subject) != c.context {
		return nil
	}
	if e := c.byID.get(idKey(a.ID)); e != nil && e.lasting && a.Text != "" && !c.context.sameSchema(held, &a.Schema) {
		c.byID.remove(idKey(a.ID)) // it was confirmed, but the registry may have changed since
	}
	if _, err := c.live(ctx, c.idQuestion(a.ID)); !errors.Is(err, ErrUnknownID) {
		return err
	}
	return nil
}

// contradiction returns the mismatch that bars a as the answer to k, or nil.
func (c *Client) contradiction(k key, a *answer) error {
	for _, k := range []key{k, idKey(a.ID)} {
		if found, ok := c.contradicted.Load(k); ok && c.context.of(a.Subject) == c.context {
			err, _ := found.(error)
			return err
		}
	}
	return nil
}
