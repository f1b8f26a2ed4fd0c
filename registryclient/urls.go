package registryclient

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
)

// An endpoint is one of the registry's URLs.
type endpoint struct {
	base    string // with no credentials and no final slash
	context schemaContext
	login   login // from the URL; nil if it has none
	secrets []string

	failing atomic.Bool // whether its last request failed
	resting deadline    // from Retry-After
}

func parseURLs(urls string) ([]*endpoint, error) {
	var endpoints []*endpoint
	for text := range strings.SplitSeq(urls, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		e, err := parseURL(text)
		if err != nil {
			return nil, fmt.Errorf("URL %d %w", len(endpoints)+1, err)
		}
		if len(endpoints) > 0 && e.context != endpoints[0].context {
			return nil, errors.New("the URLs name different schema contexts; make a client for each")
		}
		endpoints = append(endpoints, e)
	}
	return endpoints, nil
}

// parseURL never quotes its input or url.Parse's error: in a malformed URL any
// part may be a password.
func parseURL(text string) (*endpoint, error) {
	const escape = "percent-encode any of , / ? # % @ and space in a user name or password"
	u, err := url.Parse(text)
	switch {
	case !strings.HasPrefix(strings.ToLower(text), "http://") && !strings.HasPrefix(strings.ToLower(text), "https://"):
		return nil, errors.New("does not start with http:// or https://")
	case err != nil || u.Hostname() == "" || strings.Contains(u.EscapedPath(), "@"):
		return nil, errors.New("is malformed; check its host and port, and " + escape)
	case strings.ContainsAny(text, "?#"):
		return nil, errors.New("has a query or a fragment; remove it, or " + escape)
	}
	e := &endpoint{base: u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/"), context: contextOfPath(u.Path)}
	if u.User != nil {
		password, _ := u.User.Password()
		e.login, e.secrets = basicLogin(u.User.Username(), password)
	}
	return e, nil
}

// segment escapes text as one path segment. It also escapes "+", which Karapace
// reads as a space, and "." and "..", which servers read as directories.
func segment(text string) string {
	if text == "." || text == ".." {
		return strings.Repeat("%2E", len(text))
	}
	return strings.ReplaceAll(url.PathEscape(text), "+", "%2B")
}
