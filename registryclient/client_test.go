package registryclient_test

import (
	"bytes"
	"crypto/tls"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

func TestABadURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	for url, hint := range map[string]string{
		"":                                   "no URL",
		" , ":                                "no URL",
		"key:hunter2@host:8081":              "http://",
		"ftp://key:hunter2@host":             "http://",
		"http://key:hunter2@":                "malformed",
		"http://key:hunter2@host:port":       "malformed",
		"http://key:hunter2%zz@host":         "percent-encode",
		"http://key:hunter2/x@host":          "percent-encode",
		"http://key:12/hunter2@host":         "percent-encode",
		"http://key:12?hunter2@host":         "percent-encode",
		"http://key:#hunter2@host":           "percent-encode",
		"http://key:hunter2,x@host":          "percent-encode",
		"http://key:12,hunter2@host":         "URL 2",
		"http://key:hunter2\x00@host":        "malformed",
		"http://host?token=hunter2":          "query",
		"http://a/contexts/.prod,http://b":   "different schema contexts",
		"http://a http://key:hunter2@b:8081": "malformed",
	} {
		_, err := registryclient.New(url)
		require.ErrorContains(t, err, hint, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestABadOptionIsRefused(t *testing.T) {
	type options = []registryclient.Option
	for hint, opts := range map[string]options{
		"nil":                   {nil},
		"WithTimeout":           {registryclient.WithTimeout(0)},
		"WithRetries":           {registryclient.WithRetries(-1)},
		"WithCacheSize":         {registryclient.WithCacheSize(0)},
		"WithSnapshot":          {registryclient.WithSnapshot(&registryclient.Snapshot{})},
		"two kinds":             {registryclient.WithBasicAuth("a", secret), registryclient.WithBearerToken(secret)},
		"control character":     {registryclient.WithBearerToken(secret + "\nX: y")},
		"HTTP forbids":          {registryclient.WithHeader("X-Key", secret+"\r\nX: y")},
		"WithOAuth":             {registryclient.WithOAuth("https://id:1/"+secret+"@host", "id", secret)},
		"no certificate":        {registryclient.WithCA([]byte("ca.pem"))},
		"WithClientCertificate": {registryclient.WithClientCertificate(nil, []byte(secret))},
		"conflicts":             {registryclient.WithHTTPClient(&http.Client{}), registryclient.WithTLSConfig(&tls.Config{})},
	} {
		_, err := registryclient.New("http://registry.invalid", opts...)
		require.ErrorContains(t, err, hint)
		assert.NotContains(t, err.Error(), secret)
	}
}

func TestEventsAndLogs(t *testing.T) {
	t.Parallel()
	m := serve(t, inTurn(reply(503, ""), reply(200, stringSchema)))
	var events journal
	var logs bytes.Buffer
	c := hasty(t, m.URL, events.option(), registryclient.WithLogger(slog.New(slog.NewTextHandler(&logs, nil))))
	for i := range 3 {
		_, err := c.SchemaByID(t.Context(), 7)
		require.Equal(t, i == 0, err != nil)
	}
	var kinds []registryclient.EventKind
	for _, e := range events.events {
		kinds = append(kinds, e.Kind)
		assert.Equal(t, "SchemaByID", e.Call)
	}
	assert.Equal(t, []registryclient.EventKind{"cache_miss", "request", "outage_began", "cache_miss", "request", "outage_ended", "cache_hit"}, kinds)
	request := events.of(registryclient.EventRequest)[0]
	assert.Equal(t, []any{"GET", m.URL + "/schemas/ids/7", 503}, []any{request.Method, request.URL, request.Status})
	assert.Regexp(t, `^.*WARN msg="schema registry is unavailable".*503.*\n.*INFO msg="schema registry is back".*\n$`, logs.String())
}
