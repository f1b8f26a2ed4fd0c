package registrytest

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

// A Server is a [Registry] that listens on loopback.
type Server struct {
	*Registry
	// URL is the registry's base URL, such as "http://127.0.0.1:40123".
	URL string

	http   *http.Server
	served chan struct{}

	connsMu sync.Mutex
	conns   map[net.Conn]bool
	stopped bool
}

// NewServer starts an empty registry on a free loopback port. Call
// [Server.Close] when done. Like httptest.NewServer, it panics if it cannot listen.
func NewServer() *Server {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Errorf("registrytest: %w", err))
	}
	s := &Server{Registry: New(), URL: "http://" + l.Addr().String(), served: make(chan struct{}), conns: map[net.Conn]bool{}}
	s.http = &http.Server{Handler: s.Registry, ConnState: s.track, ReadHeaderTimeout: time.Minute}
	go func() {
		defer close(s.served)
		if err := s.http.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			panic(fmt.Errorf("registrytest: %w", err))
		}
	}()
	return s
}

// Stop takes the registry off the network: open connections are cut, and so is
// each new one. It keeps its schemas and its port, so [Server.Start] cannot fail.
func (s *Server) Stop() {
	s.connsMu.Lock()
	defer s.connsMu.Unlock()
	s.stopped = true
	for c := range s.conns {
		_ = c.Close()
	}
}

// Start undoes [Server.Stop]. The URL is the same as before.
func (s *Server) Start() {
	s.connsMu.Lock()
	defer s.connsMu.Unlock()
	s.stopped = false
}

// Close stops the server for good and frees its port. It may be called twice.
func (s *Server) Close() {
	_ = s.http.Close()
	<-s.served
}

func (s *Server) track(c net.Conn, state http.ConnState) {
	s.connsMu.Lock()
	defer s.connsMu.Unlock()
	switch {
	case state == http.StateClosed:
		delete(s.conns, c)
	case s.stopped:
		_ = c.Close()
	default:
		s.conns[c] = true
	}
}
