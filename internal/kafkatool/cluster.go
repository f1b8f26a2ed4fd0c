// Package kafkatool produces JSON lines to a topic and consumes them from one.
package kafkatool

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/magicbyte/magicbyte/internal/credentials"
)

// The classes of failure, beside a topic or record that is at fault.
var (
	ErrUnavailable = errors.New("the brokers are unavailable")
	ErrRefused     = errors.New("the connection to the brokers is not allowed")
)

// The SASL mechanisms.
const (
	Plain       = "plain"
	Scram256    = "scram-sha-256"
	Scram512    = "scram-sha-512"
	OAuthBearer = "oauthbearer"
)

// Settings say how to reach a cluster. Secrets come from the KAFKA_ variables.
type Settings struct {
	Brokers string // comma separated
	SASL    string // a mechanism, or empty
	// TLS is nil to use it wherever there are credentials or certificates.
	TLS     *bool
	Timeout time.Duration // of each wait for the brokers
}

// A Cluster makes clients.
type Cluster struct {
	opts    []kgo.Opt
	timeout time.Duration
	hint    string // for a connection that fails
}

// NewCluster checks settings and reads the secrets. It does no network I/O.
func NewCluster(s Settings, getenv func(string) string) (*Cluster, error) {
	env := credentials.Env{Getenv: getenv, Prefix: "KAFKA_"}
	seeds := strings.Fields(strings.ReplaceAll(cmp.Or(s.Brokers, env.Get("BROKERS")), ",", " "))
	mechanism, saslErr := saslOf(s.SASL, &env)
	config, given, tlsErr := tlsOf(&env)
	switch err := cmp.Or(env.Err, saslErr, tlsErr); {
	case err != nil:
		return nil, err
	case len(seeds) == 0:
		return nil, errors.New("no brokers are named; give --brokers or set KAFKA_BROKERS")
	case slices.ContainsFunc(seeds, func(seed string) bool { return strings.ContainsAny(seed, "/@") }):
		return nil, errors.New("a broker is host:port, with no scheme or credentials")
	case s.Timeout < time.Second:
		return nil, errors.New("the timeout must be at least 1s")
	}
	c := &Cluster{timeout: s.Timeout, hint: "check the addresses, and whether they need --tls or --sasl", opts: []kgo.Opt{
		kgo.SeedBrokers(seeds...), kgo.ClientID("magicbyte"), kgo.RetryTimeout(s.Timeout),
	}}
	if mechanism != nil {
		c.opts = append(c.opts, kgo.SASL(mechanism))
	}
	if s.TLS == nil && (given || mechanism != nil) || s.TLS != nil && *s.TLS {
		c.opts, c.hint = append(c.opts, kgo.DialTLSConfig(config)), "check the addresses and the credentials; if the brokers have no TLS, give --tls=false"
	}
	return c, nil
}

func saslOf(name string, env *credentials.Env) (sasl.Mechanism, error) {
	login, token := env.All("USERNAME", "PASSWORD"), env.Get("TOKEN")
	switch {
	case name == "" && (login != nil || token != ""):
		return nil, errors.New("KAFKA_USERNAME or KAFKA_TOKEN is set; name the mechanism with --sasl")
	case name == "":
		return nil, nil
	case name == OAuthBearer && token == "":
		return nil, errors.New("--sasl oauthbearer needs KAFKA_TOKEN")
	case name == OAuthBearer:
		return oauth.Auth{Token: token}.AsMechanism(), nil
	case login == nil:
		return nil, fmt.Errorf("--sasl %s needs KAFKA_USERNAME and KAFKA_PASSWORD", name)
	case name == Plain:
		return plain.Auth{User: login[0], Pass: login[1]}.AsMechanism(), nil
	case name == Scram256:
		return scram.Auth{User: login[0], Pass: login[1]}.AsSha256Mechanism(), nil
	}
	return scram.Auth{User: login[0], Pass: login[1]}.AsSha512Mechanism(), nil
}

// tlsOf also reports whether the environment has any certificate.
func tlsOf(env *credentials.Env) (config *tls.Config, given bool, err error) {
	config = &tls.Config{MinVersion: tls.VersionTLS12}
	ca, pair := env.Get("CA"), env.All("CERT", "KEY")
	if ca != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(ca)) {
			return nil, false, errors.New("KAFKA_CA holds no PEM certificate; to give a path, set KAFKA_CA_FILE")
		}
	}
	if pair != nil {
		certificate, err := tls.X509KeyPair([]byte(pair[0]), []byte(pair[1]))
		if err != nil {
			return nil, false, fmt.Errorf("KAFKA_CERT and KAFKA_KEY: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, ca != "" || pair != nil, nil
}

// connect returns a client that has reached a broker and found the topic.
func (c *Cluster) connect(ctx context.Context, topic string, opts ...kgo.Opt) (*kgo.Client, error) {
	cl, err := kgo.NewClient(slices.Concat(c.opts, opts)...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var topics kadm.TopicDetails
	if err = cl.Ping(ctx); err == nil { // unlike other requests, it fails at once
		topics, err = kadm.NewClient(cl).ListTopicsWithInternal(ctx, topic)
	}
	if err = cmp.Or(err, topics.Error()); err == nil {
		return cl, nil
	}
	cl.Close()
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		return nil, fmt.Errorf("topic %q does not exist; create it first", topic)
	}
	if err = classify(err); errors.Is(err, ErrUnavailable) {
		err = fmt.Errorf("%w; %s", err, c.hint)
	}
	return nil, err
}

// classify puts a kgo client's error in its class, if it has one.
func classify(err error) error {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case op != nil && op.Op == "remote error": // a TLS alert
		return fmt.Errorf("%w: %w; check KAFKA_CERT and KAFKA_KEY", ErrRefused, err)
	case as[*tls.CertificateVerificationError](err):
		return fmt.Errorf("%w: %w; if their authority is private, set KAFKA_CA_FILE", ErrRefused, err)
	case as[*kadm.AuthError](err), is(kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState,
		kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed):
		return fmt.Errorf("%w: %w", ErrRefused, err)
	case as[net.Error](err), as[tls.RecordHeaderError](err), as[*kgo.ErrFirstReadEOF](err), kerr.IsRetriable(err),
		is(io.EOF, io.ErrUnexpectedEOF, kgo.ErrRecordTimeout, kgo.ErrRecordRetries):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func as[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
