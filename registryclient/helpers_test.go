package registryclient_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	stringSchema = `{"schema":"\"string\""}`
	noSuchID     = `{"error_code":40403,"message":"Schema not found"}`
	patience     = 30 * time.Second
	tick         = 5 * time.Millisecond
)

var classes = []error{
	registryclient.ErrUnavailable, registryclient.ErrUnknownID, registryclient.ErrUnauthorized, registryclient.ErrNotRegistered,
	registryclient.ErrIncompatible, registryclient.ErrBrokenReference, registryclient.ErrUnsupported, registryclient.ErrSnapshotMismatch,
}

// requireClass checks that err is in the class want and in no other. A nil want means in none.
func requireClass(t *testing.T, err, want error) {
	t.Helper()
	require.Error(t, err)
	for _, class := range classes {
		if class == want { //nolint:errorlint // these are the sentinels themselves
			require.ErrorIs(t, err, class)
		} else {
			require.NotErrorIs(t, err, class)
		}
	}
}

// A mock is a loopback server whose behaviour a test can swap.
type mock struct {
	*httptest.Server
	handler  atomic.Pointer[http.HandlerFunc]
	requests atomic.Int64
}

func unstarted(t *testing.T, h http.HandlerFunc) *mock {
	t.Helper()
	m := &mock{}
	m.set(h)
	m.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		(*m.handler.Load())(w, r)
	}))
	m.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(func() {
		m.CloseClientConnections()
		_ = m.Config.Close()
		m.Close()
	})
	return m
}

func serve(t *testing.T, h http.HandlerFunc) *mock {
	t.Helper()
	m := unstarted(t, h)
	m.Start()
	return m
}

func (m *mock) set(h http.HandlerFunc) { m.handler.Store(&h) }

func (m *mock) count() int { return int(m.requests.Load()) }

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// inTurn gives each request to the next handler, and the rest to the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var turn atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(turn.Add(1)), len(handlers))-1](w, r)
	}
}

// routed answers 200 by path, and otherwise as Karapace does for an unknown route.
func routed(replies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, ok := replies[r.URL.EscapedPath()]; ok {
			reply(200, body)(w, r)
			return
		}
		reply(404, `"Not Found"`)(w, r)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// held answers with h once the returned function has been called.
func held(h http.HandlerFunc) (handler http.HandlerFunc, release func()) {
	gate := make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-gate:
			h(w, r)
		case <-r.Context().Done():
		}
	}, sync.OnceFunc(func() { close(gate) })
}

func newClient(t *testing.T, urls string, opts ...registryclient.Option) *registryclient.Client {
	t.Helper()
	c, err := registryclient.New(urls, opts...)
	require.NoError(t, err)
	return c
}

// hasty is a client that does not retry.
func hasty(t *testing.T, urls string, opts ...registryclient.Option) *registryclient.Client {
	t.Helper()
	return newClient(t, urls, append(opts, registryclient.WithRetries(0))...)
}

func startRegistry(t *testing.T) *registrytest.Server {
	t.Helper()
	srv := registrytest.NewServer()
	t.Cleanup(srv.Close)
	return srv
}

// record is a Protobuf message of numbers, so that any two of one name are compatible.
func record(name string, fields ...string) registryclient.Schema {
	var body strings.Builder
	for i, field := range fields {
		fmt.Fprintf(&body, " int64 %s = %d;", field, i+1)
	}
	return registryclient.Schema{Type: registryclient.Protobuf, Text: fmt.Sprintf(`syntax = "proto3"; message %s {%s }`, name, &body)}
}

// holder is a message with one field, whose type is named like the subject that holds it.
func holder(name, subject string, version int) registryclient.Schema {
	part := subject[strings.LastIndex(subject, ":")+1:]
	return registryclient.Schema{
		Type:       registryclient.Protobuf,
		Text:       fmt.Sprintf(`syntax = "proto3"; import "%s.proto"; message %s { %[1]s part = 1; }`, part, name),
		References: []registryclient.Reference{{Name: part + ".proto", Subject: subject, Version: version}},
	}
}

func register(t *testing.T, c *registryclient.Client, subject string, s registryclient.Schema) int32 {
	t.Helper()
	id, err := c.Register(t.Context(), subject, s)
	require.NoError(t, err)
	return id
}

func together(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, tick)
}

// A journal collects events.
type journal struct {
	mu     sync.Mutex
	events []registryclient.Event
}

func (j *journal) option() registryclient.Option {
	return registryclient.WithObserver(func(e registryclient.Event) {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.events = append(j.events, e)
	})
}

func (j *journal) of(kind registryclient.EventKind) []registryclient.Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	var found []registryclient.Event
	for _, e := range j.events {
		if e.Kind == kind {
			found = append(found, e)
		}
	}
	return found
}
