package registryclient

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// A login supplies the Authorization header.
type login interface {
	authorization(ctx context.Context, client *http.Client) (string, error)
	// refused notes a 401 for header, and reports whether a new one is worth a try.
	refused(header string) bool
}

// A loginFunc is a login with nothing to renew. Being a closure, it also keeps
// its secret out of a printed Client.
type loginFunc func(context.Context) (string, error)

func (f loginFunc) authorization(ctx context.Context, _ *http.Client) (string, error) { return f(ctx) }

func (loginFunc) refused(string) bool { return false }

func fixedLogin(header string) login {
	return loginFunc(func(context.Context) (string, error) { return header, nil })
}

func basicLogin(user, password string) (l login, secrets []string) {
	return fixedLogin("Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))), []string{cmp.Or(password, user)}
}

func (s *settings) setLogin(l login, secrets ...string) error {
	if s.login != nil {
		return errors.New("two kinds of credentials are given; keep one of WithBasicAuth, WithBearerToken, WithTokenFunc and WithOAuth")
	}
	s.login, s.secrets = l, append(s.secrets, secrets...)
	return nil
}

// WithBasicAuth sends a user name and password, which on Confluent Cloud are an
// API key and its secret. Like the other kinds of credentials, it overrides those in a URL.
func WithBasicAuth(user, password string) Option {
	return func(s *settings) error {
		l, secrets := basicLogin(user, password)
		return s.setLogin(l, secrets...)
	}
}

// WithBearerToken sends a fixed bearer token, less any white space around it.
func WithBearerToken(token string) Option {
	return func(s *settings) error {
		header, err := bearer(token)
		if err != nil {
			return err
		}
		return s.setLogin(fixedLogin(header))
	}
}

// WithTokenFunc sends the bearer token that token returns. It is called for
// each request, also concurrently. Its failure is [ErrUnavailable], unless it
// wraps [ErrUnauthorized].
func WithTokenFunc(token func(context.Context) (string, error)) Option {
	return func(s *settings) error {
		if token == nil {
			return errors.New("WithTokenFunc needs a function")
		}
		return s.setLogin(loginFunc(func(ctx context.Context) (string, error) {
			text, err := token(ctx)
			if err != nil {
				return "", fmt.Errorf("getting a token: %w", err)
			}
			return bearer(text)
		}))
	}
}

func bearer(token string) (string, error) {
	if token = strings.TrimSpace(token); token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return "", errors.New("the bearer token is empty or holds a control character")
	}
	return "Bearer " + token, nil
}

// WithHeader adds a header to each request to the registry. Its value is treated as a secret.
func WithHeader(name, value string) Option {
	return func(s *settings) error {
		s.secrets = append(s.secrets, value)
		return s.addHeader(name, value)
	}
}

// WithConfluentCloud sends the headers that Confluent Cloud needs beside a bearer
// token: the logical cluster, such as "lsrc-a1b2c3", and the identity pool, if not empty.
func WithConfluentCloud(cluster, identityPool string) Option {
	return func(s *settings) error {
		if cluster == "" {
			return errors.New("WithConfluentCloud needs the registry's cluster id")
		}
		if err := s.addHeader("target-sr-cluster", cluster); err != nil || identityPool == "" {
			return err
		}
		return s.addHeader("Confluent-Identity-Pool-Id", identityPool)
	}
}

func (s *settings) addHeader(name, value string) error {
	foreign := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	if name == "" || strings.ContainsFunc(name, foreign) || strings.ContainsFunc(value, unicode.IsControl) {
		return errors.New("a header's name is empty, or its name or value holds a character that HTTP forbids")
	}
	s.headers.Add(name, value)
	return nil
}

// minSecret spares messages from being riddled by a password such as "a".
const minSecret = 4

// redact removes secrets from a message, since servers sometimes echo them.
func redact(message string, secrets []string) string {
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if len(secret) >= minSecret {
			message = strings.ReplaceAll(message, secret, "[redacted]")
		}
	}
	return message
}
