package registryclient

import (
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// An Option configures a [Client].
type Option func(*settings) error

type settings struct {
	timeout      time.Duration
	retries      int
	maxReplySize int
	cacheSize    int
	latestTTL    time.Duration
	plain404     bool
	snapshot     *Snapshot
	observers    observers

	http    *http.Client
	tls     *tls.Config
	headers http.Header
	login   login
	secrets []string
}

func configure(opts []Option) (*settings, error) {
	s := &settings{
		timeout:      5 * time.Second,
		retries:      3,
		maxReplySize: 16 << 20,
		cacheSize:    4096,
		latestTTL:    time.Minute,
		headers:      http.Header{},
	}
	for _, o := range opts {
		if o == nil {
			return nil, errors.New("an option is nil")
		}
		if err := o(s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// option returns an Option that applies set if ok, and otherwise fails with problem.
func option(ok bool, problem string, set func(*settings)) Option {
	return func(s *settings) error {
		if !ok {
			return errors.New(problem)
		}
		set(s)
		return nil
	}
}

// WithTimeout sets the deadline of one request to one URL. The default is 5 s.
func WithTimeout(d time.Duration) Option {
	return option(d > 0, "WithTimeout needs a positive duration", func(s *settings) { s.timeout = d })
}

// WithRetries sets how many more times the URLs are tried after all have
// failed. The default is 3.
func WithRetries(n int) Option {
	return option(n >= 0, "WithRetries needs zero or more", func(s *settings) { s.retries = n })
}

// WithMaxReplySize sets the largest reply that is read, in bytes. The default is 16 MiB.
func WithMaxReplySize(n int) Option {
	return option(n > 0, "WithMaxReplySize needs a positive size", func(s *settings) { s.maxReplySize = n })
}

// WithCacheSize sets how many schemas are kept by id, and how many answers by
// subject. The default is 4,096 of each.
func WithCacheSize(n int) Option {
	return option(n > 0, "WithCacheSize needs a positive count", func(s *settings) { s.cacheSize = n })
}

// WithLatestTTL sets how long the answers of [Client.Latest] and
// [Client.Version] count as fresh. The default is a minute.
func WithLatestTTL(d time.Duration) Option {
	return option(d > 0, "WithLatestTTL needs a positive duration", func(s *settings) { s.latestTTL = d })
}

// WithPlain404 believes a registry that says "not found" with the error code
// 404 and not 40403. By default that is [ErrUnavailable], since a wrong base
// path gives the same reply and would make every id unknown.
func WithPlain404() Option {
	return option(true, "", func(s *settings) { s.plain404 = true })
}

// WithSnapshot lets the client answer from snapshot while the registry is
// unavailable, or always if it has no URL. See [Schema.Provisional].
func WithSnapshot(snapshot *Snapshot) Option {
	return option(snapshot != nil && snapshot.schemas != nil, "WithSnapshot needs a snapshot, such as ParseSnapshot returns",
		func(s *settings) { s.snapshot = snapshot })
}

// A CallOption changes one call. Calls that it does not name ignore it.
type CallOption func(*callOptions)

type callOptions struct {
	normalize, deleted, permanent, force, throttled bool

	match   func(*Schema) bool
	against int
	prefix  string
}

// Normalize has the registry normalize the schema that is sent to Lookup,
// Register or CheckCompatible.
func Normalize() CallOption { return func(o *callOptions) { o.normalize = true } }

// IncludeDeleted makes soft-deleted versions count in Lookup, Version and the lists.
func IncludeDeleted() CallOption { return func(o *callOptions) { o.deleted = true } }

// Permanently makes DeleteSubject or DeleteVersion a hard delete, which the
// registry allows only after a soft one.
func Permanently() CallOption { return func(o *callOptions) { o.permanent = true } }

// Force lets SetMode choose [Import] where schemas are already registered.
func Force() CallOption { return func(o *callOptions) { o.force = true } }

// Throttled is for a caller who may ask Versions for every record. After a few
// calls in a row, each answer is reused for a second.
func Throttled() CallOption { return func(o *callOptions) { o.throttled = true } }

// Against makes CheckCompatible compare with one version, whatever the level.
func Against(version int) CallOption { return func(o *callOptions) { o.against = version } }

// Prefixed keeps Subjects and Schemas to the subjects that start with prefix.
func Prefixed(prefix string) CallOption { return func(o *callOptions) { o.prefix = prefix } }

// Matching tells Lookup and Register how to find a schema in a snapshot, where
// the registry's print of it may differ from the caller's text. match sees
// candidates of the same type and references, and may call the client.
func Matching(match func(candidate *Schema) bool) CallOption {
	return func(o *callOptions) { o.match = match }
}

func gather(opts []CallOption) callOptions {
	var o callOptions
	for _, set := range opts {
		if set != nil {
			set(&o)
		}
	}
	return o
}

// flags is the true-or-false parameters of a request.
type flags map[string]bool

func (f flags) query() url.Values {
	query := url.Values{}
	for name, on := range f {
		if on {
			query.Set(name, "true")
		}
	}
	return query
}
