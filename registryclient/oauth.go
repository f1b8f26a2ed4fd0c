package registryclient

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"
)

// WithOAuth gets bearer tokens by the OAuth client-credentials grant. A token is
// renewed at 80% of its lifetime, or when the registry refuses it. For
// Confluent Cloud add [WithConfluentCloud].
func WithOAuth(tokenURL, clientID, clientSecret string, scopes ...string) Option {
	return func(s *settings) error {
		u, err := url.Parse(strings.TrimSpace(tokenURL))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Count(tokenURL, "@") > strings.Count(u.RawQuery, "@") {
			return errors.New("WithOAuth needs an http or https token URL with no credentials in it")
		}
		grant := &clientcredentials.Config{TokenURL: u.String(), ClientID: clientID, ClientSecret: clientSecret, Scopes: scopes}
		return s.setLogin(&oauthLogin{grant: grant, settings: s}, clientSecret)
	}
}

type oauthLogin struct {
	grant    *clientcredentials.Config
	settings *settings
	current  atomic.Pointer[accessToken]
	flight   singleflight.Group
}

type accessToken struct {
	header        string
	renew, expiry deadline
}

func (o *oauthLogin) authorization(ctx context.Context, client *http.Client) (string, error) {
	// A token that still holds is used while its successor is fetched, so a
	// short outage of the identity provider goes unnoticed.
	if token := o.current.Load(); token != nil && token.expiry.left() > 0 {
		if token.renew.claim(time.Second) {
			o.fetch(ctx, client, token)
		}
		return token.header, nil
	}
	select {
	case result := <-o.fetch(ctx, client, nil):
		header, _ := result.Val.(string)
		return header, result.Err
	case <-ctx.Done():
		return "", fmt.Errorf("getting an OAuth token: %w", ctx.Err())
	}
}

func (o *oauthLogin) refused(header string) bool {
	if token := o.current.Load(); token != nil && token.header == header {
		o.current.CompareAndSwap(token, nil)
	}
	return true
}

// fetch gets a token other than old.
func (o *oauthLogin) fetch(ctx context.Context, client *http.Client, old *accessToken) <-chan singleflight.Result {
	return o.flight.DoChan("", func() (any, error) {
		if token := o.current.Load(); token != nil && token != old && token.expiry.left() > 0 {
			return token.header, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.settings.timeout)
		defer cancel()
		granted, err := o.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		if err != nil {
			return nil, o.explain(err)
		}
		token := &accessToken{header: "Bearer " + granted.AccessToken}
		lifetime := time.Duration(math.MaxInt64 / 2)
		if !granted.Expiry.IsZero() {
			lifetime = min(lifetime, time.Until(granted.Expiry))
		}
		token.renew.set(lifetime / 5 * 4)
		token.expiry.set(lifetime)
		o.current.Store(token)
		return token.header, nil
	})
}

// explain leaves out the token endpoint's reply and URL, which may hold secrets.
func (o *oauthLogin) explain(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return fmt.Errorf("getting an OAuth token: %w", withoutURL(err))
	}
	e := &Error{Status: refusal.Response.StatusCode, Message: "the OAuth token endpoint gave no token", class: ErrUnavailable}
	if refusal.ErrorCode != "" {
		e.Message += fmt.Sprintf(" (%.64q)", redact(refusal.ErrorCode, o.settings.secrets))
	}
	if e.Status == http.StatusBadRequest || e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden {
		e.class = ErrUnauthorized
	}
	return e
}
