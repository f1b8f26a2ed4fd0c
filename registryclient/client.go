// Package registryclient is a caching client for Schema Registry.
package registryclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// A Client talks to one registry. It is safe for concurrent use.
type Client struct {
	base  string
	http  *http.Client
	cache sync.Map
}

// An Option configures a [Client].
type Option func(*Client)

// A CallOption changes one call.
type CallOption func(*call)

type call struct {
	query url.Values
	match func(*Schema) bool
}

// Normalize asks the registry to normalize the schema that is sent.
func Normalize() CallOption { return func(c *call) { c.query.Set("normalize", "true") } }

// IncludeDeleted makes soft-deleted versions count.
func IncludeDeleted() CallOption { return func(c *call) { c.query.Set("deleted", "true") } }

// Matching tells Lookup which of a snapshot's schemas is the one sought.
func Matching(match func(candidate *Schema) bool) CallOption {
	return func(c *call) { c.match = match }
}

// A Level is a compatibility level.
type Level string

// The compatibility levels.
const (
	Backward           Level = "BACKWARD"
	BackwardTransitive Level = "BACKWARD_TRANSITIVE"
	Forward            Level = "FORWARD"
	ForwardTransitive  Level = "FORWARD_TRANSITIVE"
	Full               Level = "FULL"
	FullTransitive     Level = "FULL_TRANSITIVE"
	None               Level = "NONE"
)

// New returns a client for comma-separated URLs. It does no I/O.
func New(urls string, opts ...Option) (*Client, error) {
	first, _, _ := strings.Cut(urls, ",")
	c := &Client{base: strings.TrimRight(first, "/"), http: &http.Client{Timeout: 10 * time.Second}}
	for _, o := range opts {
		o(c)
	}
	return c, nil
}

type document struct {
	Subject    string      `json:"subject,omitempty"`
	Version    int         `json:"version,omitempty"`
	ID         int32       `json:"id,omitempty"`
	GUID       string      `json:"guid,omitempty"`
	Deleted    bool        `json:"deleted,omitempty"`
	Type       Type        `json:"schemaType,omitempty"`
	Text       string      `json:"schema"`
	References []Reference `json:"references,omitempty"`
	Metadata   *Metadata   `json:"metadata,omitempty"`
	RuleSet    *RuleSet    `json:"ruleSet,omitempty"`
}

func documentOf(s Schema) *document {
	return &document{Type: s.Type, Text: s.Text, References: s.References, Metadata: s.Metadata, RuleSet: s.RuleSet}
}

func (c *Client) do(ctx context.Context, method, path string, in, out any) error {
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in)
	}
	req, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	resp, err := c.http.Do(req)
	if err == nil {
		body, err = io.ReadAll(resp.Body)
		_ = resp.Body.Close()
	}
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", ErrUnavailable, err))
	}
	if resp.StatusCode == http.StatusOK && json.Unmarshal(body, out) == nil {
		return nil
	}
	var reply struct {
		Code    int `json:"error_code"`
		Message string
	}
	_ = json.Unmarshal(body, &reply)
	e := &Error{Status: resp.StatusCode, Code: reply.Code, Message: reply.Message, class: ErrUnavailable}
	switch {
	case e.Status == 401 || e.Status == 403:
		e.class = ErrUnauthorized
	case e.Status == 409:
		e.class = ErrIncompatible
	case e.Status == 422:
		e.class = nil
	case e.Code == 40403 && strings.HasPrefix(path, "/schemas/"):
		e.class = ErrUnknownID
	case e.Code/100 == 404:
		e.class = ErrNotRegistered
	case e.Status == 404 && strings.HasPrefix(path, "/schemas/guids/"):
		e.class = ErrUnsupported
	}
	return e
}

func (c *Client) fetch(ctx context.Context, method, path string, in *document, keep bool) (*Version, error) {
	key, _ := json.Marshal([]any{path, in})
	if v, ok := c.cache.Load(string(key)); ok {
		return v.(*Version), nil
	}
	var d document
	var body any
	if in != nil {
		d, body = *in, in
	}
	if err := c.do(ctx, method, path, body, &d); err != nil {
		return nil, err
	}
	if d.Text == "" {
		return nil, fmt.Errorf("%w: the reply holds no schema", ErrUnavailable)
	}
	v := &Version{Subject: d.Subject, Version: d.Version, Deleted: d.Deleted, Schema: Schema{
		Type: cmp.Or(d.Type, Avro), Text: d.Text, References: d.References, Metadata: d.Metadata, RuleSet: d.RuleSet, ID: d.ID, GUID: d.GUID,
	}}
	if keep {
		c.cache.Store(string(key), v)
	}
	return v, nil
}

func subjectPath(subject, rest string, opts []CallOption) string {
	c := call{query: url.Values{}}
	for _, o := range opts {
		o(&c)
	}
	return strings.TrimSuffix("/subjects/"+url.PathEscape(subject)+rest+"?"+c.query.Encode(), "?")
}

// SchemaByID returns the schema with an id.
func (c *Client) SchemaByID(ctx context.Context, id int32) (*Schema, error) {
	v, err := c.fetch(ctx, http.MethodGet, fmt.Sprint("/schemas/ids/", id), nil, true)
	if err != nil {
		return nil, err
	}
	s := v.Schema
	s.ID = id
	return &s, nil
}

// SchemaByGUID returns the schema with a GUID.
func (c *Client) SchemaByGUID(ctx context.Context, guid string) (*Schema, error) {
	v, err := c.fetch(ctx, http.MethodGet, "/schemas/guids/"+url.PathEscape(guid), nil, true)
	if err != nil {
		return nil, err
	}
	return &v.Schema, nil
}

// Dependencies returns everything that refs name, each name once and after those it uses.
func (c *Client) Dependencies(ctx context.Context, refs []Reference) ([]Dependency, error) {
	var deps []Dependency
	seen := map[string]bool{}
	var walk func([]Reference) error
	walk = func(refs []Reference) error {
		for _, r := range refs {
			if seen[r.Name] {
				continue
			}
			seen[r.Name] = true
			v, err := c.Version(ctx, r.Subject, r.Version, IncludeDeleted())
			if errors.Is(err, ErrNotRegistered) {
				err = fmt.Errorf("%w: %s", ErrBrokenReference, r.Name)
			}
			if err == nil {
				err = walk(v.References)
			}
			if err != nil {
				return err
			}
			deps = append(deps, Dependency{r, &v.Schema})
		}
		return nil
	}
	err := walk(refs)
	return deps, err
}

// Lookup returns the version of subject that holds s.
func (c *Client) Lookup(ctx context.Context, subject string, s Schema, opts ...CallOption) (*Version, error) {
	return c.fetch(ctx, http.MethodPost, subjectPath(subject, "", opts), documentOf(s), true)
}

// Register adds s to subject, and returns its id.
func (c *Client) Register(ctx context.Context, subject string, s Schema, opts ...CallOption) (int32, error) {
	var d document
	err := c.do(ctx, http.MethodPost, subjectPath(subject, "/versions", opts), documentOf(s), &d)
	return d.ID, err
}

// Latest returns a subject's newest version.
func (c *Client) Latest(ctx context.Context, subject string) (*Version, error) {
	return c.fetch(ctx, http.MethodGet, subjectPath(subject, "/versions/latest", nil), nil, false)
}

// Versions lists a subject's version numbers.
func (c *Client) Versions(ctx context.Context, subject string, opts ...CallOption) ([]int, error) {
	var versions []int
	err := c.do(ctx, http.MethodGet, subjectPath(subject, "/versions", opts), nil, &versions)
	return versions, err
}

// Version returns one version of a subject.
func (c *Client) Version(ctx context.Context, subject string, version int, opts ...CallOption) (*Version, error) {
	return c.fetch(ctx, http.MethodGet, subjectPath(subject, fmt.Sprint("/versions/", version), opts), nil, true)
}

// SetLevel sets a subject's compatibility level, or the global one for "".
func (c *Client) SetLevel(ctx context.Context, subject string, l Level) error {
	path := strings.TrimSuffix("/config/"+url.PathEscape(subject), "/")
	return c.do(ctx, http.MethodPut, path, map[string]Level{"compatibility": l}, new(any))
}
