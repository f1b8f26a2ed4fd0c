package registryclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// latestVersion is the number that stands for a subject's newest live version.
const latestVersion = -1

func subjectPath(subject string) string { return "/subjects/" + segment(subject) }

func versionPath(subject string, version int) string {
	if version == latestVersion {
		return subjectPath(subject) + "/versions/latest"
	}
	return fmt.Sprint(subjectPath(subject), "/versions/", version)
}

// resolveSubject is resolve for a question that needs a subject.
func (c *Client) resolveSubject(ctx context.Context, q *question) (*answer, error) {
	if q.subject == "" {
		return nil, errNoSubject
	}
	return c.resolve(ctx, q)
}

// Lookup returns the version of subject that holds s, or [ErrNotRegistered].
// A hit is kept until the cache is full. After a few misses in a row, each is
// remembered for a second.
func (c *Client) Lookup(ctx context.Context, subject string, s Schema, opts ...CallOption) (*Version, error) {
	o, sent := gather(opts), documentOf(s)
	k := key{call: callLookup, subject: c.context.shorten(subject), digest: sent.digest(), normalize: o.normalize, deleted: o.deleted}
	a, err := c.resolveSubject(ctx, &question{
		key:  k,
		held: func() (*answer, error) { return c.snapshot.lookup(k, sent.schema(), o.match) },
		fetch: func(ctx context.Context) (*answer, error) {
			d, err := ask(ctx, c, request{
				call: k.call, method: http.MethodPost, path: subjectPath(k.subject), body: sent,
				query: flags{"normalize": o.normalize, "deleted": o.deleted}.query(),
			}, document.hasID)
			if err != nil {
				return nil, err
			}
			return c.answerFor(k.subject, d.completed(sent))
		},
	})
	if err != nil {
		return nil, during(err, "look-up in subject %q", subject)
	}
	return &a.Version, nil
}

// Register adds s to subject, unless it is there already, and returns its id.
// A schema that the subject's level forbids gives [ErrIncompatible], with the
// registry's reasons. The registry is asked each time, except for a schema that
// the client's snapshot has under subject.
func (c *Client) Register(ctx context.Context, subject string, s Schema, opts ...CallOption) (int32, error) {
	o, sent := gather(opts), documentOf(s)
	k := key{call: callRegister, subject: c.context.shorten(subject), digest: sent.digest(), normalize: o.normalize}
	held := sync.OnceValues(func() (*answer, error) { return c.snapshot.lookup(k, sent.schema(), o.match) })
	q := &question{key: k, retention: recorded, held: held, fetch: func(ctx context.Context) (*answer, error) {
		id, err := c.post(ctx, k, sent)
		return &answer{Version: Version{Subject: k.subject, Schema: Schema{ID: id}}}, err
	}}
	if e := c.bySubject.get(k); e != nil && (e.lasting || e.Provisional) {
		q.retention = forGood
	} else if _, err := held(); err == nil {
		q.retention = forGood
	}
	a, err := c.resolveSubject(ctx, q)
	if err != nil {
		return 0, during(err, "registering in subject %q", subject)
	}
	return a.ID, nil
}

// Import registers v under its own id and version number, as a migration does.
// The subject must be in the mode [Import].
func (c *Client) Import(ctx context.Context, v Version) error {
	d, err := documentOf(v.Schema), errNoSubject
	if d.ID, d.Version = v.ID, v.Version; v.Subject != "" {
		_, err = c.post(ctx, key{call: "Import", subject: c.context.shorten(v.Subject)}, d)
	}
	return during(err, "importing id %d into subject %q", v.ID, v.Subject)
}

func (c *Client) post(ctx context.Context, k key, sent document) (int32, error) {
	d, err := ask(ctx, c, request{
		call: k.call, method: http.MethodPost, path: subjectPath(k.subject) + "/versions", body: sent, writes: true,
		query: flags{"normalize": k.normalize}.query(),
	}, document.hasID)
	if err != nil {
		return 0, err
	}
	c.misses.ids.Remove(idKey(d.ID))
	c.changed(k.subject, func(k key, e *entry) *entry {
		if k.call == callLatest && e.ID != d.ID {
			return &entry{answer: e.answer, waits: true}
		}
		return e
	})
	return d.ID, nil
}

// Latest returns a subject's newest version. Once that is cached the call does
// not wait: past [WithLatestTTL] it returns the old answer and renews it in the
// background, for as long as the registry is down. Only after this client has
// itself changed the subject does it ask first.
func (c *Client) Latest(ctx context.Context, subject string) (*Version, error) {
	return c.Version(ctx, subject, latestVersion)
}

// Version returns one version of a subject; -1 is [Client.Latest]. Since a hard
// delete frees a number, the answer is asked for again after [WithLatestTTL].
func (c *Client) Version(ctx context.Context, subject string, version int, opts ...CallOption) (*Version, error) {
	a, err := c.resolveSubject(ctx, c.versionQuestion(subject, version, gather(opts).deleted))
	if err != nil && version == latestVersion {
		return nil, during(err, "latest version of subject %q", subject)
	}
	if err != nil {
		return nil, during(err, "version %d of subject %q", version, subject)
	}
	return &a.Version, nil
}

func (c *Client) versionQuestion(subject string, version int, deleted bool) *question {
	k := key{call: callVersion, subject: c.context.shorten(subject), version: version, deleted: deleted}
	q, valid := &question{retention: revalidated}, document.hasText
	if version == latestVersion {
		k.call, k.deleted, q.retention, valid = callLatest, false, refreshed, document.hasTextAndID
	}
	q.key = k
	q.held = func() (*answer, error) { return c.snapshot.version(k) }
	q.fetch = func(ctx context.Context) (*answer, error) {
		d, err := ask(ctx, c, request{
			call: k.call, method: http.MethodGet, path: versionPath(k.subject, version), query: flags{"deleted": k.deleted}.query(),
		}, valid)
		if err != nil {
			return nil, err
		}
		d.Version = cmp.Or(d.Version, version)
		return c.answerFor(k.subject, d)
	}
	return q
}

// Versions returns a subject's version numbers in order. It asks the registry
// each time, unless [Throttled].
func (c *Client) Versions(ctx context.Context, subject string, opts ...CallOption) ([]int, error) {
	o := gather(opts)
	q := c.versionsQuestion(subject, o.deleted)
	// A row of calls is counted as a row of refusals is, under a key of its own.
	row := key{call: "Throttled", subject: q.subject, deleted: o.deleted}
	if e := c.bySubject.get(q.key); o.throttled && e != nil && errors.Is(c.misses.recall(row), errAsked) {
		c.emit(EventCacheHit, q.key, nil)
		return slices.Clone(e.numbers), nil
	}
	a, err := c.resolveSubject(ctx, q)
	if err != nil {
		return nil, during(err, "versions of subject %q", subject)
	}
	if o.throttled {
		c.misses.note(row, errAsked)
	}
	return slices.Clone(a.numbers), nil
}

var errAsked = errors.New("asked just now")

func (c *Client) versionsQuestion(subject string, deleted bool) *question {
	k := key{call: callVersions, subject: c.context.shorten(subject), deleted: deleted}
	return &question{
		key: k, retention: recorded,
		held: func() (*answer, error) { return c.snapshot.versions(k) },
		fetch: func(ctx context.Context) (*answer, error) {
			numbers, err := ask(ctx, c, request{
				call: k.call, method: http.MethodGet, path: subjectPath(k.subject) + "/versions", query: flags{"deleted": deleted}.query(),
			}, isList[int])
			slices.Sort(numbers)
			return &answer{numbers: numbers}, err
		},
	}
}

// DeleteSubject soft-deletes a subject, or with [Permanently] removes it, and
// returns its version numbers. After a soft delete its ids still resolve.
func (c *Client) DeleteSubject(ctx context.Context, subject string, opts ...CallOption) ([]int, error) {
	numbers, err := remove(ctx, c, request{call: "DeleteSubject", path: subjectPath(subject)}, subject, opts, isList[int])
	return numbers, during(err, "deleting subject %q", subject)
}

// DeleteVersion is [Client.DeleteSubject] for one version; -1 is the latest.
func (c *Client) DeleteVersion(ctx context.Context, subject string, version int, opts ...CallOption) error {
	r := request{call: "DeleteVersion", path: versionPath(subject, version)}
	_, err := remove(ctx, c, r, subject, opts, func(deleted int) bool { return deleted != 0 })
	return during(err, "deleting version %d of subject %q", version, subject)
}

func remove[T any](ctx context.Context, c *Client, r request, subject string, opts []CallOption, valid func(T) bool) (T, error) {
	if subject = c.context.shorten(subject); subject == "" {
		return *new(T), errNoSubject
	}
	r.method, r.writes, r.query = http.MethodDelete, true, flags{"permanent": gather(opts).permanent}.query()
	reply, err := ask(ctx, c, r, valid)
	if err == nil {
		c.changed(subject, func(key, *entry) *entry { return nil })
	}
	return reply, err
}
