package registryclient

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const (
	pageSize     = 1000
	maxListItems = 1_000_000
)

func isList[T any](items []T) bool { return items != nil }

// list reads every page. A short page is not taken for the last, since a
// registry may cap the limit; one that ignores paging sends its first page again.
func list[T any](ctx context.Context, c *Client, r request, valid func(T) bool) ([]T, error) {
	all, query := []T{}, r.query
	r.method = http.MethodGet
	for len(all) <= maxListItems {
		r.query = url.Values{"offset": {strconv.Itoa(len(all))}, "limit": {strconv.Itoa(pageSize)}}
		maps.Copy(r.query, query)
		page, err := ask(ctx, c, r, func(page []T) bool {
			return page != nil && !slices.ContainsFunc(page, func(item T) bool { return !valid(item) })
		})
		if err != nil {
			return nil, err
		}
		if len(page) == 0 || len(all) > 0 && reflect.DeepEqual(page[0], all[0]) {
			return all, nil
		}
		all = append(all, page...)
	}
	return nil, fmt.Errorf("the list has more than %d items", maxListItems)
}

func nonZero[T comparable](item T) bool { return item != *new(T) }

// listQuery asks for the subjects that [Client.listed] keeps.
func (o callOptions) listQuery() url.Values {
	query := flags{"deleted": o.deleted}.query()
	if o.prefix != "" {
		query.Set("subjectPrefix", o.prefix)
	}
	return query
}

// listed applies a list's filter, which some registries ignore.
func (c *Client) listed(subject string, o callOptions) bool {
	prefix := c.context.shorten(o.prefix)
	return c.context.of(subject) == c.context.of(prefix) && strings.HasPrefix(c.context.shorten(subject), prefix)
}

// Subjects returns the subjects of the client's schema context, in order. With
// no URL they are those that the snapshot holds in full.
func (c *Client) Subjects(ctx context.Context, opts ...CallOption) ([]string, error) {
	o := gather(opts)
	all, err := list(ctx, c, request{call: "Subjects", path: "/subjects", query: o.listQuery()}, nonZero[string])
	if errors.Is(err, errNoURL) {
		all, err = c.snapshot.wholeSubjects(o.deleted), nil
	}
	if err != nil {
		return nil, during(err, "listing subjects")
	}
	subjects := []string{}
	for _, subject := range all {
		if c.listed(subject, o) {
			subjects = append(subjects, c.context.shorten(subject))
		}
	}
	slices.Sort(subjects)
	return subjects, nil
}

// Schemas returns every version of every subject in the client's schema context.
func (c *Client) Schemas(ctx context.Context, opts ...CallOption) ([]Version, error) {
	o := gather(opts)
	all, err := list(ctx, c, request{call: "Schemas", path: "/schemas", query: o.listQuery(), optional: true}, document.hasTextAndID)
	var versions []Version
	for _, d := range all {
		if c.listed(d.Subject, o) {
			versions = append(versions, d.version(c.context))
		}
	}
	return versions, during(err, "listing schemas")
}

// A SubjectVersion names one version of a subject.
type SubjectVersion struct {
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// VersionsOfID returns the versions that hold an id, or [ErrNotRegistered].
func (c *Client) VersionsOfID(ctx context.Context, id int32, opts ...CallOption) ([]SubjectVersion, error) {
	all, err := list(ctx, c, request{
		call: "VersionsOfID", path: fmt.Sprint("/schemas/ids/", id, "/versions"), optional: true,
		query: flags{"deleted": gather(opts).deleted}.query(),
	}, nonZero[SubjectVersion])
	for i := range all {
		all[i].Subject = c.context.shorten(all[i].Subject)
	}
	return all, during(err, "versions of schema id %d", id)
}

// ReferencedBy returns the ids of the schemas that refer to a version.
func (c *Client) ReferencedBy(ctx context.Context, subject string, version int) ([]int32, error) {
	if subject == "" {
		return nil, during(errNoSubject, "referrers")
	}
	ids, err := list(ctx, c, request{call: "ReferencedBy", path: versionPath(subject, version) + "/referencedby", optional: true}, nonZero[int32])
	return ids, during(err, "referrers of version %d of subject %q", version, subject)
}

// Contexts returns the registry's schema contexts, such as "." and ".prod".
// A registry that has none gives [ErrUnsupported].
func (c *Client) Contexts(ctx context.Context) ([]string, error) {
	contexts, err := list(ctx, c, request{call: "Contexts", path: "/contexts", optional: true}, nonZero[string])
	return contexts, during(err, "listing contexts")
}
