package registryclient_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/cases"
	"github.com/magicbyte/magicbyte/registryclient"
)

// An exchange is one recorded request and its reply.
type exchange struct {
	Name, Method, Path string
	Body, Reply        json.RawMessage
	Status             int
	ContentType        string `json:"content_type"`
}

// A spelled is any of the objects that requests and replies hold.
type spelled struct {
	Subject    string                     `json:"subject"`
	Version    int                        `json:"version"`
	ID         int32                      `json:"id"`
	Type       registryclient.Type        `json:"schemaType"`
	Text       string                     `json:"schema"`
	References []registryclient.Reference `json:"references"`
	Metadata   *registryclient.Metadata   `json:"metadata"`
	RuleSet    *registryclient.RuleSet    `json:"ruleSet"`

	NewLevel   registryclient.Level `json:"compatibility"`
	Level      registryclient.Level `json:"compatibilityLevel"`
	Compatible bool                 `json:"is_compatible"`
	Messages   []string             `json:"messages"`
	Code       int                  `json:"error_code"`
}

func decoded[T any](raw json.RawMessage) T {
	var value T
	_ = json.Unmarshal(raw, &value) // a reply of another shape leaves the zero value, which then fails a comparison
	return value
}

func TestKarapaceTranscript(t *testing.T) {
	t.Parallel()
	for _, x := range cases.Load[exchange](t, "karapace-transcript.jsonl") {
		t.Run(x.Name, func(t *testing.T) {
			m := serve(t, x.replay(t))
			got, want, err := x.call(t, hasty(t, m.URL))
			require.Positive(t, m.count())
			x.check(t, got, want, err)
		})
	}
}

// replay gives the recorded reply to the recorded request, and otherwise says that the subject is empty.
func (x exchange) replay(t *testing.T) http.HandlerFunc {
	recorded := must(url.Parse(x.Path))
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != x.Method || r.URL.Path != strings.Replace(recorded.Path, "/-1", "/latest", 1) {
			reply(404, `{"error_code":40401}`)(w, r)
			return
		}
		assert.Equal(t, decoded[spelled](x.Body), decoded[spelled](must(io.ReadAll(r.Body))))
		assert.NotContains(t, r.RequestURI, "+")
		body := string(x.Reply)
		if strings.HasPrefix(x.ContentType, "text/plain") {
			body = decoded[string](x.Reply)
		}
		w.Header().Set("Content-Type", x.ContentType)
		reply(x.Status, body)(w, r)
	}
}

// call makes the client's call for x. It returns the result, and what the reply says that should be.
func (x exchange) call(t *testing.T, c *registryclient.Client) (got, want any, err error) {
	ctx, u, sent, said := t.Context(), must(url.Parse(x.Path)), decoded[spelled](x.Body), decoded[spelled](x.Reply)
	s := registryclient.Schema{Type: sent.Type, Text: sent.Text, References: sent.References, Metadata: sent.Metadata, RuleSet: sent.RuleSet}
	version := &registryclient.Version{Subject: said.Subject, Version: said.Version, Schema: registryclient.Schema{
		Type: cmp.Or(said.Type, registryclient.Avro), Text: said.Text, References: said.References, ID: said.ID,
	}}
	route, subject, n := x.route(u)
	switch route {
	case "GET /subjects":
		got, err = c.Subjects(ctx)
		// The client takes a name of the form :.context:name to be in another context.
		names := slices.DeleteFunc(decoded[[]string](x.Reply), func(s string) bool { return strings.HasPrefix(s, ":.") })
		slices.Sort(names)
		return got, names, err
	case "GET /config", "GET /config/S":
		got, err = c.Level(ctx, subject)
		return got, said.Level, err
	case "PUT /config/S":
		return nil, nil, c.SetLevel(ctx, subject, sent.NewLevel)
	case "GET /schemas/ids/N":
		got, err = c.SchemaByID(ctx, int32(n))
		version.ID = int32(n)
		return got, &version.Schema, err
	case "GET /schemas/guids/S":
		return nil, nil, failure(c.SchemaByGUID(ctx, subject))
	case "GET /schemas/ids/N/versions":
		got, err = c.VersionsOfID(ctx, int32(n))
		return got, decoded[[]registryclient.SubjectVersion](x.Reply), err
	case "POST /subjects/S":
		got, err = c.Lookup(ctx, subject, s)
		version.References = sent.References
		return got, version, err
	case "POST /subjects/S/versions":
		got, err = c.Register(ctx, subject, s)
		return got, said.ID, err
	case "GET /subjects/S/versions":
		got, err = c.Versions(ctx, subject)
		return got, decoded[[]int](x.Reply), err
	case "GET /subjects/S/versions/N":
		got, err = c.Version(ctx, subject, n)
		return got, version, err
	case "GET /subjects/S/versions/N/referencedby":
		got, err = c.ReferencedBy(ctx, subject, n)
		return got, decoded[[]int32](x.Reply), err
	case "DELETE /subjects/S":
		got, err = c.DeleteSubject(ctx, subject)
		return got, decoded[[]int](x.Reply), err
	case "DELETE /subjects/S/versions/N":
		return nil, nil, c.DeleteVersion(ctx, subject, n)
	case "POST /compatibility/subjects/S/versions/N", "POST /compatibility/subjects/S/versions":
		return nil, nil, c.CheckCompatible(ctx, subject, s, registryclient.Against(n))
	}
	require.FailNow(t, "no call for "+route)
	return nil, nil, nil
}

// route returns the request with S for its subject and N for its number, and those two.
func (x exchange) route(u *url.URL) (route, subject string, n int) {
	parts := strings.Split(u.EscapedPath(), "/")
	for i := 2; i < len(parts); i++ {
		switch parts[i-1] {
		case "subjects", "config", "guids":
			subject, parts[i] = must(url.PathUnescape(parts[i])), "S"
		case "versions", "ids":
			n, parts[i] = must(strconv.Atoi(strings.Replace(parts[i], "latest", "-1", 1))), "N"
		}
	}
	return x.Method + " " + strings.Join(parts, "/"), subject, n
}

func (x exchange) check(t *testing.T, got, want any, err error) {
	said, checks := decoded[spelled](x.Reply), strings.HasPrefix(x.Path, "/compatibility")
	var class error
	switch {
	case checks && x.Status == 200 && !said.Compatible, x.Status == 409:
		class = registryclient.ErrIncompatible
	case x.Status == 200, checks && said.Code == 0: // with no route, the subject turns out empty
		require.NoError(t, err)
		assert.Equal(t, want, got)
		return
	case said.Code == 40408: // the client goes on to ask for the global level
		require.ErrorContains(t, err, "40401")
		return
	case said.Code == 40403 && strings.HasPrefix(x.Path, "/schemas"):
		class = registryclient.ErrUnknownID
	case said.Code >= 40401 && said.Code <= 40403:
		class = registryclient.ErrNotRegistered
	case x.Status == 404 && said.Code == 0:
		class = registryclient.ErrUnsupported
	case x.Status == 500:
		class = registryclient.ErrUnavailable
	}
	requireClass(t, err, class)
	var e *registryclient.Error
	require.ErrorAs(t, err, &e)
	assert.Equal(t, []any{x.Status, said.Code, said.Messages}, []any{e.Status, e.Code, e.Reasons})
	assert.NotEmpty(t, e.Message)
}
