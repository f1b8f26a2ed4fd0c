package contract_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

type files map[string]string

var shared = files{
	"key.avsc": workloads.PurchaseLineKey, "v1.avsc": workloads.PurchaseLineV1, "v2.avsc": workloads.PurchaseLineV2,
	"renamed.avsc": workloads.PurchaseLineRenamed, "progress.json": workloads.Progress,
}

// try loads a contract that stands beside f and the shared schemas.
func (f files) try(text string) (*contract.Contract, error) {
	all := maps.Clone(shared)
	maps.Copy(all, f)
	fsys := fstest.MapFS{"c.yaml": {Data: []byte(text)}}
	for name, text := range all {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return contract.LoadFS(fsys, "c.yaml")
}

// load is try for the topic t.
func (f files) load(t testing.TB, lines ...string) *contract.Contract {
	t.Helper()
	c, err := f.try("topic: t\n" + strings.Join(lines, "\n"))
	require.NoError(t, err)
	return c
}

func record(fields ...string) string {
	return `{"type": "record", "name": "R", "fields": [` + strings.Join(fields, ",") + `]}`
}

// A world is a registry that counts its writes, and can be made to answer otherwise.
type world struct {
	*testing.T
	client   *registryclient.Client
	writes   atomic.Int32
	override atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newWorld(t *testing.T) *world {
	w, registry := &world{T: t}, registrytest.New()
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if f := w.override.Load(); f != nil && (*f)(rw, r) {
			return
		}
		if r.Method == http.MethodPut || r.Method == http.MethodPost && strings.HasPrefix(r.URL.Path, "/subjects/") && strings.HasSuffix(r.URL.Path, "/versions") {
			w.writes.Add(1)
		}
		registry.ServeHTTP(rw, r)
	}))
	t.Cleanup(server.Close)
	var err error
	w.client, err = registryclient.New(server.URL, registryclient.WithRetries(0))
	require.NoError(t, err)
	return w
}

// answer gives one reply to the requests that start with route, such as "GET /config".
func (w *world) answer(route string, status int, body string) {
	f := func(rw http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.Method+" "+r.URL.Path, route) {
			return false
		}
		rw.Header().Set("Content-Type", "application/json")
		rw.WriteHeader(status)
		_, _ = rw.Write([]byte(body))
		return true
	}
	w.override.Store(&f)
}

func (w *world) check(contracts ...*contract.Contract) *contract.Report {
	w.Helper()
	before := w.writes.Load()
	report, err := contract.Check(w.Context(), w.client, contract.Options{}, contracts...)
	require.NoError(w, err)
	require.Equal(w, before, w.writes.Load(), "a check changes nothing")
	return report
}

func (w *world) apply(contracts ...*contract.Contract) *contract.Report {
	w.Helper()
	report, err := contract.Apply(w.Context(), w.client, contract.Options{}, contracts...)
	require.NoError(w, err)
	return report
}

// seed fills a subject behind review's back.
func (w *world) seed(subject string, level registryclient.Level, texts ...string) {
	w.Helper()
	if level != "" {
		require.NoError(w, w.client.SetLevel(w.Context(), subject, level))
	}
	for _, text := range texts {
		_, err := w.client.Register(w.Context(), subject, registryclient.Schema{Text: text})
		require.NoError(w, err)
	}
}

// brief lists a report's findings without their wording.
func brief(r *contract.Report) string {
	var parts []string
	for _, severity := range []contract.Severity{contract.Error, contract.Warning, contract.Accepted} {
		for _, f := range r.Findings(severity) {
			parts = append(parts, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Field)))
		}
	}
	return strings.Join(parts, "; ")
}

func steps(r *contract.Report) string {
	var parts []string
	for _, s := range r.Steps {
		parts = append(parts, fmt.Sprint(s.Subject, " ", s.Level, s.Schema))
	}
	return strings.Join(parts, "; ")
}
