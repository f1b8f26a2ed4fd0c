package registryclient_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

func cut(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		reply(status, body)(w, r)
	}
}

func endless(w http.ResponseWriter, _ *http.Request) {
	_, err := io.WriteString(w, `{"schema":"`)
	for chunk := strings.Repeat("x", 1<<16); err == nil; {
		_, err = io.WriteString(w, chunk)
	}
}

func TestAFailedReplyIsClassedAndNeverCached(t *testing.T) {
	t.Parallel()
	unavailable, unauthorized := registryclient.ErrUnavailable, registryclient.ErrUnauthorized
	for _, tt := range []struct {
		name    string
		handler http.HandlerFunc
		class   error
		status  int
		hint    string
	}{
		{"a proxy's 404", reply(404, "<html>Not Found</html>"), unavailable, 404, "proxy"},
		{"a bare JSON string", reply(404, `"Not Found"`), unavailable, 404, "path"},
		{"code 404", reply(404, `{"error_code":404,"message":"x"}`), unavailable, 404, "path"},
		{"another 404 code", reply(404, `{"error_code":40408,"message":"x"}`), unavailable, 404, "40408"},
		{"an empty 404", reply(404, ""), unavailable, 404, "Not Found"},
		{"a login page", reply(200, "<!DOCTYPE html><title>Sign in</title>"), unavailable, 200, "login"},
		{"an empty object", reply(200, "{}"), unavailable, 200, "not what a registry sends"},
		{"null", reply(200, "null"), unavailable, 200, "not what a registry sends"},
		{"an empty schema", reply(200, `{"schema":" "}`), unavailable, 200, "not what a registry sends"},
		{"a schema that is no string", reply(200, `{"schema":{"type":"string"}}`), unavailable, 200, "not what a registry sends"},
		{"no content", reply(204, ""), unavailable, 204, "not what a registry sends"},
		{"a denial under 200", reply(200, noSuchID), unavailable, 200, "40403"},
		{"a denial under 500", reply(500, noSuchID), unavailable, 500, "40403"},
		{"cut JSON", reply(200, `{"schema":"\"str`), unavailable, 200, "not what a registry sends"},
		{"a cut body", cut(200, stringSchema), unavailable, 200, "cut short"},
		{"a cut denial", cut(404, noSuchID), unavailable, 404, "cut short"},
		{"an endless body", endless, unavailable, 200, "larger than 16777216 bytes"},
		{"a proxy's 400", reply(400, "<html>Bad Request</html>"), unavailable, 400, "proxy"},
		{"408", reply(408, ""), unavailable, 408, "Timeout"},
		{"429", reply(429, `{"error_code":42901,"message":"slow down"}`), unavailable, 429, "slow down"},
		{"no leader", reply(500, `{"error_code":50004,"message":"no leader"}`), unavailable, 500, "no leader"},
		{"a proxy's 503", reply(503, "<html>down</html>"), unavailable, 503, "proxy"},
		{"401", reply(401, `{"error_code":40101,"message":"who?"}`), unauthorized, 401, "who?"},
		{"401 with no body", reply(401, ""), unauthorized, 401, "Unauthorized"},
		{"403 with a denial", reply(403, noSuchID), unauthorized, 403, "40403"},
		{"the registry's 422", reply(422, `{"error_code":422,"message":[{"msg":"bad"}]}`), nil, 422, "bad"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m := serve(t, tt.handler)
			c := hasty(t, m.URL)
			_, err := c.SchemaByID(t.Context(), 7)
			requireClass(t, err, tt.class)
			require.ErrorContains(t, err, tt.hint)
			var e *registryclient.Error
			require.ErrorAs(t, err, &e)
			assert.Equal(t, tt.status, e.Status)

			m.set(reply(200, stringSchema))
			s, err := c.SchemaByID(t.Context(), 7)
			require.NoError(t, err)
			assert.Equal(t, &registryclient.Schema{Type: registryclient.Avro, Text: `"string"`, ID: 7}, s)
		})
	}
}

func TestAnEmptyObjectAnswersNoCall(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), record("R")
	for name, call := range map[string]func(*registryclient.Client) error{
		"Lookup":          func(c *registryclient.Client) error { _, err := c.Lookup(ctx, "s", s); return err },
		"Register":        func(c *registryclient.Client) error { _, err := c.Register(ctx, "s", s); return err },
		"Latest":          func(c *registryclient.Client) error { _, err := c.Latest(ctx, "s"); return err },
		"Version":         func(c *registryclient.Client) error { _, err := c.Version(ctx, "s", 1); return err },
		"Versions":        func(c *registryclient.Client) error { _, err := c.Versions(ctx, "s"); return err },
		"Subjects":        func(c *registryclient.Client) error { _, err := c.Subjects(ctx); return err },
		"Level":           func(c *registryclient.Client) error { _, err := c.Level(ctx, "s"); return err },
		"SetLevel":        func(c *registryclient.Client) error { return c.SetLevel(ctx, "s", registryclient.Full) },
		"CheckCompatible": func(c *registryclient.Client) error { return c.CheckCompatible(ctx, "s", s) },
		"DeleteVersion":   func(c *registryclient.Client) error { return c.DeleteVersion(ctx, "s", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			requireClass(t, call(hasty(t, serve(t, reply(200, "{}")).URL)), registryclient.ErrUnavailable)
		})
	}
}

func TestTheRegistrysOwnDenialIsAnUnknownID(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{"Confluent": noSuchID, "Apicurio, with no version left": `{"error_code":40401}`} {
		t.Run(name, func(t *testing.T) {
			m := serve(t, reply(404, body))
			_, err := newClient(t, m.URL).SchemaByID(t.Context(), 999)
			requireClass(t, err, registryclient.ErrUnknownID)
			assert.Equal(t, 2, m.count(), "one request and one re-check")
		})
	}
}

func TestWithPlain404BelievesJSONButNotAPage(t *testing.T) {
	t.Parallel()
	m := serve(t, reply(404, `{"error_code":404,"message":"x"}`))
	c := hasty(t, m.URL, registryclient.WithPlain404())
	_, err := c.SchemaByID(t.Context(), 1)
	requireClass(t, err, registryclient.ErrUnknownID)
	_, err = c.Latest(t.Context(), "s")
	requireClass(t, err, registryclient.ErrNotRegistered)
	m.set(reply(404, "<html></html>"))
	_, err = c.SchemaByID(t.Context(), 2)
	requireClass(t, err, registryclient.ErrUnavailable)
}

func TestAMissingGUIDRouteIsUnsupported(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		handler http.HandlerFunc
		class   error
	}{
		"Karapace":        {reply(404, `"Not Found"`), registryclient.ErrUnsupported},
		"older Confluent": {reply(404, `{"error_code":404,"message":"HTTP 404 Not Found"}`), registryclient.ErrUnsupported},
		"plain text":      {http.NotFound, registryclient.ErrUnsupported},
		"a proxy's page":  {reply(404, "<html></html>"), registryclient.ErrUnavailable},
		"no such GUID":    {reply(404, noSuchID), registryclient.ErrUnknownID},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := hasty(t, serve(t, tt.handler).URL).SchemaByGUID(t.Context(), "00000000-0000-0000-0000-000000000001")
			requireClass(t, err, tt.class)
		})
	}
}

func TestAConflictIsIncompatibleByItsStatus(t *testing.T) {
	t.Parallel()
	for code, class := range map[string]error{"409": registryclient.ErrIncompatible, "40901": registryclient.ErrIncompatible, "40902": nil} {
		_, err := hasty(t, serve(t, reply(409, `{"error_code":`+code+`,"message":"why"}`)).URL).Register(t.Context(), "s", record("R"))
		requireClass(t, err, class)
		assert.ErrorContains(t, err, "why")
	}
}

func TestLookupFillsInWhatTheReplyOmits(t *testing.T) {
	t.Parallel()
	sent := registryclient.Schema{Type: registryclient.Protobuf, Text: "message M {}", References: []registryclient.Reference{{Name: "a", Subject: "a", Version: 1}}}
	v, err := newClient(t, serve(t, reply(200, `{"id":4,"version":2}`)).URL).Lookup(t.Context(), "s", sent)
	require.NoError(t, err)
	sent.ID = 4
	assert.Equal(t, &registryclient.Version{Subject: "s", Version: 2, Schema: sent}, v)
}

func TestARequestHoldsTheUsersTextAndNoEmptyField(t *testing.T) {
	t.Parallel()
	m := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"schema":"{ \"type\": \"string\" }\n"}`, string(body))
		assert.Equal(t, "application/vnd.schemaregistry.v1+json", r.Header.Get("Content-Type"))
		assert.Equal(t, "/base/subjects/a%2Fb%20c%2Bd%25%C3%A9%3F/versions?normalize=true", r.RequestURI)
		reply(200, `{"id":1}`)(w, r)
	})
	s := registryclient.Schema{Type: registryclient.Avro, Text: "{ \"type\": \"string\" }\n", ID: 9, References: []registryclient.Reference{}}
	_, err := newClient(t, m.URL+"/base/").Register(t.Context(), "a/b c+d%é?", s, registryclient.Normalize())
	require.NoError(t, err)
}
