package cases

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/wire"
)

// An Interop is a record that another client wrote, with the registry it wrote against.
type Interop struct {
	Name, Topic, Strategy, Subject string

	Format  registryclient.Type
	IsKey   bool `json:"is_key"`
	ID      int32
	GUID    string          // set in the header form
	Message string          // the Protobuf message's full name
	Schemas []InteropSchema // the last is the writer's
	Headers []struct {
		Key string
		Hex Hex
	}
	Hex  Hex
	Want json.RawMessage
}

// An InteropSchema is one registered version.
type InteropSchema struct {
	ID         int32                      `json:"id"`
	GUID       string                     `json:"guid"`
	Subject    string                     `json:"subject"`
	Version    int                        `json:"version"`
	Type       registryclient.Type        `json:"schemaType"`
	Text       string                     `json:"schema"`
	Serialized string                     `json:"schema_serialized,omitempty"`
	References []registryclient.Reference `json:"references"`
}

// LoadInterop returns the interoperability records of one format.
func LoadInterop(t testing.TB, format registryclient.Type) []Interop {
	t.Helper()
	return slices.DeleteFunc(Load[Interop](t, "interop.jsonl"), func(c Interop) bool { return c.Format != format })
}

// WireHeaders returns the record's headers.
func (c *Interop) WireHeaders() []wire.Header {
	var headers []wire.Header
	for _, h := range c.Headers {
		headers = append(headers, wire.Header{Key: h.Key, Value: h.Hex})
	}
	return headers
}

// Serve replays the case's schemas, under their recorded ids, until the test
// ends, and returns the URL. A look-up or "latest" gives the subject's last schema.
func (c *Interop) Serve(t testing.TB) string {
	t.Helper()
	routes := map[string]InteropSchema{}
	for _, s := range c.Schemas {
		subject := "/subjects/" + s.Subject
		for _, path := range []string{
			fmt.Sprint("/schemas/ids/", s.ID), "/schemas/guids/" + s.GUID,
			subject, subject + "/versions/latest", fmt.Sprint(subject, "/versions/", s.Version),
		} {
			routes[path] = s
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path, _ := url.PathUnescape(r.URL.EscapedPath())
		w.Header().Set("Content-Type", "application/vnd.schemaregistry.v1+json")
		s, ok := routes[path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
			_, _ = fmt.Fprint(w, `{"error_code":40403,"message":"Schema not found"}`)
			return
		}
		_ = json.NewEncoder(w).Encode(s)
	}))
	t.Cleanup(server.Close)
	return server.URL
}
