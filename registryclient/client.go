package registryclient

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

// A Client talks to one schema context of one registry. It is safe for
// concurrent use, and needs no closing. Share one across a program.
type Client struct {
	transport *transport // nil with no URL
	snapshot  *Snapshot  // empty, never nil, if none was given
	context   schemaContext
	observers observers
	latestTTL time.Duration

	byID      *cache // and by GUID
	bySubject *cache
	misses    *misses
	flood     *floodGate
	flights   *singleflight.Group
	// changes counts this client's writes, by the hash of their subject, so that
	// an answer that was on its way during one is neither shared nor kept.
	changes [64]atomic.Uint64
	// contradicted maps a key to its ErrSnapshotMismatch, so that a later
	// outage does not bring the snapshot's answer back.
	contradicted sync.Map
}

// New returns a client for a registry's comma-separated URLs. It does no I/O.
//
// A URL may hold credentials and a path. One that ends in /contexts/.name
// selects that schema context. With [WithSnapshot], urls may be empty.
func New(urls string, opts ...Option) (*Client, error) {
	c, err := newClient(urls, opts)
	if err != nil {
		return nil, fmt.Errorf("registryclient: %w", err)
	}
	return c, nil
}

// String returns the client's URLs without their credentials, for messages and logs.
func (c *Client) String() string {
	if c.transport == nil {
		return "a snapshot"
	}
	var urls []string
	for _, e := range c.transport.endpoints {
		urls = append(urls, e.base)
	}
	return strings.Join(urls, ",")
}

func newClient(urls string, opts []Option) (*Client, error) {
	s, err := configure(opts)
	if err != nil {
		return nil, err
	}
	endpoints, err := parseURLs(urls)
	if err != nil {
		return nil, err
	}
	c := &Client{
		snapshot:  s.snapshot,
		observers: s.observers,
		latestTTL: s.latestTTL,
		byID:      newCache(s.cacheSize),
		bySubject: newCache(s.cacheSize),
		misses:    newMisses(),
		flood:     newFloodGate(),
		flights:   &singleflight.Group{},
	}
	if len(endpoints) == 0 {
		if c.snapshot == nil {
			return nil, errors.New("no URL; give one, such as http://localhost:8081, or pass WithSnapshot")
		}
		c.context = c.snapshot.context
		return c, nil
	}
	c.context = endpoints[0].context
	if c.snapshot == nil {
		c.snapshot = newSnapshot(c.context)
	}
	if c.snapshot.context != c.context {
		return nil, fmt.Errorf("the snapshot is of schema context %q and the URL names %q; each context numbers its own ids",
			c.snapshot.context, c.context)
	}
	c.transport, err = newTransport(endpoints, s)
	return c, err
}
