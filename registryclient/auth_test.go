package registryclient_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

const secret = "hunter2-s3cret"

func withUser(url, userinfo string) string { return strings.Replace(url, "://", "://"+userinfo+"@", 1) }

// guarded serves a schema to requests that carry the given headers, as name, value, name, value.
func guarded(headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			if r.Header.Get(headers[i]) != headers[i+1] {
				reply(401, "")(w, r)
				return
			}
		}
		reply(200, stringSchema)(w, r)
	}
}

type stamping struct{}

func (stamping) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Custom "+secret)
	return http.DefaultTransport.RoundTrip(r)
}

type credentials struct {
	userinfo      string
	option        registryclient.Option
	header, value string
}

func (c credentials) client(t *testing.T, url string, opts ...registryclient.Option) *registryclient.Client {
	t.Helper()
	if c.userinfo != "" {
		url = withUser(url, c.userinfo)
	}
	if c.option != nil {
		opts = append(opts, c.option)
	}
	return hasty(t, url, opts...)
}

const basic = "Basic a2V5Omh1bnRlcjItczNjcmV0" // key and the secret

var everyKind = map[string]credentials{
	"basic":            {"", registryclient.WithBasicAuth("key", secret), "Authorization", basic},
	"userinfo":         {"key:" + secret, nil, "Authorization", basic},
	"escaped userinfo": {"k%65y:hunter2%2Ds3cret", nil, "Authorization", basic},
	"option over URL":  {"old:stale", registryclient.WithBasicAuth("key", secret), "Authorization", basic},
	"bearer":           {"", registryclient.WithBearerToken(secret + "\r\n"), "Authorization", "Bearer " + secret},
	"token func": {
		"", registryclient.WithTokenFunc(func(context.Context) (string, error) { return secret, nil }), "Authorization", "Bearer " + secret,
	},
	"header": {"", registryclient.WithHeader("X-Api-Key", secret), "X-Api-Key", secret},
}

func TestCredentialsAreSent(t *testing.T) {
	t.Parallel()
	for name, kind := range everyKind {
		t.Run(name, func(t *testing.T) {
			_, err := kind.client(t, serve(t, guarded(kind.header, kind.value)).URL).SchemaByID(t.Context(), 1)
			require.NoError(t, err)
		})
	}
}

func TestEchoedCredentialsReachNoErrorOrLog(t *testing.T) {
	t.Parallel()
	for name, kind := range everyKind {
		t.Run(name, func(t *testing.T) {
			for _, h := range []http.HandlerFunc{
				reply(401, fmt.Sprintf(`{"error_code":401,"message":"bad %s, %s"}`, kind.value, secret)),
				reply(502, "<pre>"+kind.value+"</pre>"),
				drop,
			} {
				var logs bytes.Buffer
				logger := slog.New(slog.NewTextHandler(&logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
				c := kind.client(t, serve(t, h).URL, registryclient.WithLogger(logger))
				_, err := c.SchemaByID(t.Context(), 1)
				require.Error(t, err)
				require.Contains(t, logs.String(), "/schemas/ids/1")
				all := fmt.Sprintf("%v %s %v %#[3]v", err, &logs, c)
				assert.NotContains(t, all, secret)
				assert.NotContains(t, all, kind.value)
			}
		})
	}
}

func TestNoRedirectLeavesTheHost(t *testing.T) {
	t.Parallel()
	elsewhere := serve(t, reply(200, stringSchema))
	m := serve(t, http.RedirectHandler(elsewhere.URL+"/?token="+secret, http.StatusTemporaryRedirect).ServeHTTP)
	own := credentials{option: registryclient.WithHTTPClient(&http.Client{Transport: stamping{}})}
	for _, kind := range []credentials{everyKind["basic"], everyKind["header"], own, {option: registryclient.WithOAuth(m.URL, "id", secret)}} {
		_, err := kind.client(t, m.URL).SchemaByID(t.Context(), 1)
		requireClass(t, err, registryclient.ErrUnavailable)
		assert.NotContains(t, err.Error(), secret)
	}
	assert.Zero(t, elsewhere.count())
}

func TestARedirectOnTheHostIsFollowedWithItsMethod(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.Handle("/", http.RedirectHandler("/moved", http.StatusFound))
	mux.Handle("/moved", guarded("Authorization", basic))
	c := everyKind["basic"].client(t, serve(t, mux.ServeHTTP).URL)
	_, err := c.SchemaByID(t.Context(), 1)
	require.NoError(t, err)
	_, err = c.Register(t.Context(), "s", record("R"))
	require.ErrorContains(t, err, "redirect")
}

func TestTheUsersHTTPClientIsUsed(t *testing.T) {
	t.Parallel()
	own := &http.Client{Transport: stamping{}}
	_, err := hasty(t, serve(t, guarded("Authorization", "Custom "+secret)).URL, registryclient.WithHTTPClient(own)).SchemaByID(t.Context(), 1)
	require.NoError(t, err)
	assert.Nil(t, own.CheckRedirect, "it is not changed")
}

func TestAFailedTokenFuncIsAnOutage(t *testing.T) {
	t.Parallel()
	m := serve(t, drop)
	for cause, class := range map[error]error{errors.New("vault is down"): registryclient.ErrUnavailable, registryclient.ErrUnauthorized: registryclient.ErrUnauthorized} {
		_, err := hasty(t, m.URL, registryclient.WithTokenFunc(func(context.Context) (string, error) { return "", cause })).SchemaByID(t.Context(), 1)
		requireClass(t, err, class)
		require.ErrorIs(t, err, cause)
	}
	assert.Zero(t, m.count())
}

// issuer is an OAuth token endpoint. Its tokens are "token-1", "token-2" and so on.
func issuer(t *testing.T, lifetime int) *mock {
	t.Helper()
	var issued atomic.Int64
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		assert.Equal(t, []string{"id", secret, "client_credentials", "read write"}, []string{user, password, r.FormValue("grant_type"), r.FormValue("scope")})
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token":"token-%d","token_type":"bearer","expires_in":%d}`, issued.Add(1), lifetime)
	})
}

func oauth(idp *mock) registryclient.Option {
	return registryclient.WithOAuth(idp.URL, "id", secret, "read", "write")
}

func TestOAuthSharesATokenUntilItIsRefused(t *testing.T) {
	t.Parallel()
	idp := issuer(t, 3600)
	m := serve(t, guarded("Authorization", "Bearer token-1", "target-sr-cluster", "lsrc-1", "Confluent-Identity-Pool-Id", "pool-1"))
	c := hasty(t, m.URL, oauth(idp), registryclient.WithConfluentCloud("lsrc-1", "pool-1"))
	together(16, func(i int) {
		_, err := c.SchemaByID(t.Context(), int32(i))
		assert.NoError(t, err)
	})
	assert.Equal(t, 1, idp.count())

	m.set(guarded("Authorization", "Bearer token-2"))
	_, err := c.SchemaByID(t.Context(), 100)
	require.NoError(t, err)

	m.set(reply(401, ""))
	_, err = c.SchemaByID(t.Context(), 101)
	requireClass(t, err, registryclient.ErrUnauthorized)
	assert.Equal(t, 3, idp.count())
}

func TestOAuthRenewsAnAgeingToken(t *testing.T) {
	t.Parallel()
	idp := issuer(t, 1)
	c := hasty(t, serve(t, reply(200, "[1]")).URL, oauth(idp))
	eventually(t, func(collect *assert.CollectT) {
		_, err := c.Versions(t.Context(), "s")
		require.NoError(collect, err)
		assert.Greater(collect, idp.count(), 1)
	})
}

func TestOAuthFailuresAreClassed(t *testing.T) {
	t.Parallel()
	for status, class := range map[int]error{400: registryclient.ErrUnauthorized, 401: registryclient.ErrUnauthorized, 503: registryclient.ErrUnavailable} {
		idp := serve(t, reply(status, `{"error":"invalid_client","error_description":"`+secret+`"}`))
		_, err := hasty(t, serve(t, drop).URL, oauth(idp)).SchemaByID(t.Context(), 1)
		requireClass(t, err, class)
		require.ErrorContains(t, err, "OAuth")
		assert.NotContains(t, err.Error(), secret)
	}
}
