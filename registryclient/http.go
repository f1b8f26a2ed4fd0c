package registryclient

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

// WithHTTPClient sends requests through a copy of client, for a proxy or
// tracing, say. Its redirect policy is replaced by one that never leaves the
// host. It cannot be combined with the TLS options.
func WithHTTPClient(client *http.Client) Option {
	return option(client != nil, "WithHTTPClient needs a client", func(s *settings) { s.http = client })
}

// WithTLSConfig uses a copy of config. Give it before the other TLS options, which add to it.
func WithTLSConfig(config *tls.Config) Option {
	return func(s *settings) error {
		if config == nil || s.tls != nil {
			return errors.New("WithTLSConfig needs a configuration, and must come before the other TLS options")
		}
		s.tls = config.Clone()
		return nil
	}
}

// WithCA trusts the authorities in a PEM file's contents, beside the system's.
func WithCA(pem []byte) Option {
	return func(s *settings) error {
		config := s.tlsConfig()
		if config.RootCAs != nil {
			config.RootCAs = config.RootCAs.Clone()
		} else if config.RootCAs, _ = x509.SystemCertPool(); config.RootCAs == nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(withoutBOM(pem)) {
			return errors.New("WithCA found no certificate; it takes the contents of a PEM file")
		}
		return nil
	}
}

// WithClientCertificate presents a certificate, for mutual TLS. It takes the contents of two PEM files.
func WithClientCertificate(certPEM, keyPEM []byte) Option {
	return func(s *settings) error {
		pair, err := tls.X509KeyPair(withoutBOM(certPEM), withoutBOM(keyPEM))
		if err != nil {
			return fmt.Errorf("WithClientCertificate: %w", err)
		}
		s.tlsConfig().Certificates = []tls.Certificate{pair}
		return nil
	}
}

func (s *settings) tlsConfig() *tls.Config {
	if s.tls == nil {
		s.tls = &tls.Config{}
	}
	return s.tls
}

func (s *settings) httpClient() (*http.Client, error) {
	if s.http != nil && s.tls != nil {
		return nil, errors.New("WithHTTPClient conflicts with the TLS options; set TLS on its transport")
	}
	if s.http != nil {
		client := *s.http
		client.CheckRedirect = stayOnHost
		return &client, nil
	}
	return &http.Client{CheckRedirect: stayOnHost, Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: s.timeout}).DialContext,
		TLSClientConfig:     s.tls,
		TLSHandshakeTimeout: s.timeout,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: s.timeout, PingTimeout: s.timeout},
		MaxIdleConnsPerHost: maxColdFetches,
		// Requests come in bursts, and an idle connection holds goroutines that nobody closes.
		IdleConnTimeout:        s.timeout,
		MaxResponseHeaderBytes: 1 << 20,
	}}, nil
}

const maxRedirects = 5

// stayOnHost follows a redirect only to the same scheme, host and port, so that
// no secret travels, and only with the same method, so that a write stays one.
func stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// withoutURL drops the URL that net/http quotes, which after a redirect is not ours.
func withoutURL(err error) error {
	if quoted, ok := errors.AsType[*url.Error](err); ok {
		return quoted.Err
	}
	return err
}
