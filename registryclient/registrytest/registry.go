// Package registrytest is a Schema Registry that runs in process, for tests,
// examples and local development.
//
// It speaks Confluent's REST API over real HTTP, with Confluent's error codes.
// It parses what it is sent, shares ids across subjects, and enforces all seven
// compatibility levels for Avro, JSON Schema and Protobuf. Everything is held
// in memory, and nobody is authenticated.
//
// [NewServer] starts one on loopback. [New] gives the bare [http.Handler].
package registrytest

import (
	"fmt"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	_ "github.com/magicbyte/magicbyte/internal/formats" // the languages behind format.Parse
)

// A Registry is an in-memory Schema Registry. It is safe for concurrent use.
type Registry struct {
	mux     *http.ServeMux
	outage  atomic.Int64 // an HTTP status
	latency atomic.Int64 // a time.Duration

	mu    sync.Mutex
	store *store

	countsMu sync.Mutex
	counts   map[string]int
}

// New returns an empty registry at the level BACKWARD.
func New() *Registry {
	r := &Registry{mux: http.NewServeMux(), store: newStore(), counts: map[string]int{}}
	r.addRoutes()
	return r
}

// ServeHTTP serves the REST API at the root of the URL.
func (r *Registry) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mux.ServeHTTP(w, req)
}

// SetOutage answers every request with status and an HTML page, as a proxy
// with no registry behind it does. Zero ends the outage.
func (r *Registry) SetOutage(status int) { r.outage.Store(int64(status)) }

// SetLatency delays every request that arrives from now on. A long delay
// stands for a registry that hangs.
func (r *Registry) SetLatency(d time.Duration) { r.latency.Store(int64(d)) }

// Requests returns how many requests have arrived, those during an outage included.
func (r *Registry) Requests() int {
	total := 0
	for _, n := range r.RequestsByRoute() {
		total += n
	}
	return total
}

// RequestsByRoute splits [Registry.Requests] by route, such as
// "GET /schemas/ids/{id}" or "POST /subjects/{subject}/versions".
// Requests that match no route count under "/".
func (r *Registry) RequestsByRoute() map[string]int {
	r.countsMu.Lock()
	defer r.countsMu.Unlock()
	return maps.Clone(r.counts)
}

// admit counts a request and applies the switches. It reports whether the
// request is still to be answered.
func (r *Registry) admit(w http.ResponseWriter, req *http.Request, route string) bool {
	delay, status := time.Duration(r.latency.Load()), int(r.outage.Load())
	r.countsMu.Lock()
	r.counts[route]++
	r.countsMu.Unlock()
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-req.Context().Done():
			return false
		}
	}
	if status != 0 {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<html><body><h1>%d %s</h1></body></html>\n", status, http.StatusText(status))
	}
	return status == 0
}
