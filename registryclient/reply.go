package registryclient

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A reply is what came back, from the registry or from something in its place.
type reply struct {
	status      int
	contentType string
	retryAfter  time.Duration
	body        []byte
	readErr     error
}

// The registry's error codes that the client acts on.
const (
	codeNoSubject       = 40401
	codeNoVersion       = 40402
	codeNoSchema        = 40403
	codeNoSubjectConfig = 40408
	codeNoSubjectMode   = 40409
	codeIncompatible    = 40901
	codeBadVersion      = 42202
)

// interpret returns what a reply holds, or an [*Error] in its class.
func (t *transport) interpret(r *request, got reply) (any, error) {
	if got.status/100 == 2 && got.readErr == nil {
		if value, ok := r.parse(got.body); ok {
			return value, nil
		}
	}
	e := &Error{Status: got.status}
	var body struct {
		Code    *int            `json:"error_code"`
		Message json.RawMessage `json:"message"` // Karapace may send an array
	}
	coded := got.readErr == nil && json.Unmarshal(got.body, &body) == nil && body.Code != nil
	if coded {
		e.Code = *body.Code
	}
	if json.Unmarshal(body.Message, &e.Message) != nil {
		e.Message = string(body.Message)
	}
	e.class = t.classify(r, got, e.Code, coded)
	if e.Message == "" {
		e.Message = got.describe()
	}
	if e.Status == http.StatusNotFound && errors.Is(e, ErrUnavailable) {
		e.Message += "; this 404 says nothing about the schema, so check the URL's path and any proxy"
	}
	return nil, e
}

// classify returns a failed reply's class. coded is whether it has the registry's error body.
func (t *transport) classify(r *request, got reply, code int, coded bool) error {
	switch status := got.status; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return ErrUnauthorized
	case got.readErr != nil:
		return ErrUnavailable
	case status == http.StatusNotFound && (code == codeNoSubject || code == codeNoVersion || code == codeNoSchema):
		return r.absence()
	case status == http.StatusNotFound && code/100 == http.StatusNotFound && !r.byID:
		return nil
	case r.optional && !got.isPage() && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented):
		return ErrUnsupported
	case status == http.StatusNotFound && code == http.StatusNotFound && t.plain404:
		return r.absence()
	case status == http.StatusNotFound, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status/100 != 4:
		return ErrUnavailable
	case status == http.StatusConflict && r.body != nil && (code == codeIncompatible || code/100 != http.StatusConflict):
		return ErrIncompatible
	case coded, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return nil
	}
	return ErrUnavailable
}

func (r *request) absence() error {
	if r.byID {
		return ErrUnknownID
	}
	return ErrNotRegistered
}

func (got reply) isPage() bool {
	return strings.Contains(got.contentType, "html") || bytes.HasPrefix(bytes.TrimSpace(got.body), []byte("<"))
}

// describe says what came in place of the registry's message. It never quotes
// the body, since a proxy's page may show the request's headers.
func (got reply) describe() string {
	tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](got.readErr)
	switch {
	case isTooLarge:
		return fmt.Sprintf("the reply is larger than %d bytes (see WithMaxReplySize)", tooLarge.Limit)
	case got.readErr != nil:
		return "the reply was cut short: " + got.readErr.Error()
	case got.status/100 == 3:
		return "a redirect to another host, scheme or method, or in a loop, is not followed; give the registry's own URL"
	case got.isPage():
		return "the reply is a web page, as from a proxy or a login"
	case got.status/100 == 2:
		return "the reply is not what a registry sends for this call"
	}
	return http.StatusText(got.status)
}

// maxMessage has room for the reasons of any real incompatibility.
const maxMessage = 16 << 10

// tidy takes the secrets out of a reply's message, and bounds it.
func tidy(err error, secrets []string) {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return
	}
	if e.Message = redact(e.Message, secrets); len(e.Message) > maxMessage {
		e.Message = strings.ToValidUTF8(e.Message[:maxMessage], "") + "..."
	}
}

func hasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, e.Code)
}
