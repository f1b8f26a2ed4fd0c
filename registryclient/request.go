package registryclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const mediaType = "application/vnd.schemaregistry.v1+json"

// A request is one call of the REST API, to any of the URLs.
type request struct {
	call   string // the Client's method, for events
	method string
	path   string
	query  url.Values
	body   any

	byID     bool // "not found" is about an id
	optional bool // some registries lack the route
	writes   bool // it must not run on two URLs at once

	// parse returns what a successful reply holds, or false if that is not what the call returns.
	parse func(body []byte) (any, bool)
}

// expecting sets r to parse replies as a T that passes valid, and returns r.
func expecting[T any](r request, valid func(T) bool) *request {
	r.parse = func(body []byte) (any, bool) {
		var value T
		err := json.Unmarshal(body, &value)
		return value, err == nil && valid(value)
	}
	return &r
}

// ask sends r, and returns its reply as a T that passes valid.
func ask[T any](ctx context.Context, c *Client, r request, valid func(T) bool) (T, error) {
	if c.transport == nil {
		return *new(T), errNoURL
	}
	reply, err := c.transport.send(ctx, expecting(r, valid))
	value, _ := reply.(T)
	return value, err
}

// An outcome is what one URL made of a request.
type outcome struct {
	value any
	err   error
}

// answered reports whether the registry spoke, even if to refuse.
func (o outcome) answered() bool { return !errors.Is(o.err, ErrUnavailable) }

// misrouted reports whether the reply was a 404, which a retry so soon would only get again.
func (o outcome) misrouted() bool {
	e, ok := errors.AsType[*Error](o.err)
	return ok && e.Status == http.StatusNotFound
}

// attempt sends r to one URL, and once more if a new token may mend a 401.
func (t *transport) attempt(ctx context.Context, e *endpoint, r *request) outcome {
	if left := e.resting.left(); left > 0 {
		return outcome{err: fmt.Errorf("%w: %s asked for no requests for another %v", ErrUnavailable, e.base, left.Round(time.Millisecond))}
	}
	o, again := t.exchange(ctx, e, r)
	if again {
		o, _ = t.exchange(ctx, e, r)
	}
	if ctx.Err() == nil {
		e.failing.Store(!o.answered())
	}
	if !o.answered() {
		o.err = fmt.Errorf("%w (at %s)", o.err, e.base)
	}
	return o
}

func (t *transport) exchange(ctx context.Context, e *endpoint, r *request) (o outcome, again bool) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	login := cmp.Or(t.login, e.login)
	req, err := t.build(ctx, e, r, login)
	if err != nil {
		return outcome{err: err}, false
	}
	began := time.Now()
	got, err := t.roundTrip(req)
	authorization := req.Header.Get("Authorization")
	if err != nil {
		o.err = err
	} else if o.value, o.err = t.interpret(r, got); o.err != nil {
		_, credentials, _ := strings.Cut(authorization, " ")
		tidy(o.err, slices.Concat(t.secrets, e.secrets, []string{credentials}))
	}
	if !o.answered() && got.retryAfter > 0 {
		e.resting.set(got.retryAfter)
	}
	t.observers.emit(Event{
		Kind: EventRequest, Call: r.call, Method: r.method, URL: req.URL.String(), Status: got.status, Duration: time.Since(began), Err: o.err,
	})
	return o, got.status == http.StatusUnauthorized && login != nil && login.refused(authorization)
}

func (t *transport) build(ctx context.Context, e *endpoint, r *request, login login) (*http.Request, error) {
	var body []byte
	header := http.Header{"Accept": {mediaType + ", application/json"}, "User-Agent": {"magicbyte"}}
	if r.body != nil {
		body, _ = json.Marshal(r.body) // strings, numbers and their collections cannot fail
		header.Set("Content-Type", mediaType)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, e.base+r.path, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	maps.Copy(header, t.headers.Clone())
	req.Header, req.URL.RawQuery = header, r.query.Encode()
	if login == nil {
		return req, nil
	}
	authorization, err := login.authorization(ctx, t.http)
	if err != nil && !errors.Is(err, ErrUnauthorized) && !errors.Is(err, ErrUnavailable) {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	header.Set("Authorization", authorization)
	return req, err
}

func (t *transport) roundTrip(req *http.Request) (reply, error) {
	resp, err := t.http.Do(req)
	if err != nil {
		return reply{}, fmt.Errorf("%w: %w", ErrUnavailable, withoutURL(err))
	}
	defer func() { _ = resp.Body.Close() }()
	got := reply{status: resp.StatusCode, contentType: resp.Header.Get("Content-Type"), retryAfter: retryAfter(resp.Header)}
	got.body, got.readErr = io.ReadAll(http.MaxBytesReader(nil, resp.Body, int64(t.maxReplySize)))
	return got, nil
}

// maxRetryAfter keeps one odd header from silencing a URL for hours.
const maxRetryAfter = time.Minute

func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(text); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	return 0
}
