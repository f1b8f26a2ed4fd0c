package registryclient_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

func pemOf(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

func selfSigned(t *testing.T) (certPEM, keyPEM []byte) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"client"}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return pemOf("CERTIFICATE", cert), pemOf("PRIVATE KEY", key)
}

func savedOnWindows(text []byte) []byte {
	return []byte("\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"))
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	m := unstarted(t, reply(200, stringSchema))
	m.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	require.True(t, m.TLS.ClientCAs.AppendCertsFromPEM(cert))
	m.StartTLS()
	ca := pemOf("CERTIFICATE", m.Certificate().Raw)
	roots := x509.NewCertPool()
	roots.AddCert(m.Certificate())

	fetch := func(opts ...registryclient.Option) error {
		_, err := hasty(t, m.URL, opts...).SchemaByID(t.Context(), 1)
		return err
	}
	identity := registryclient.WithClientCertificate(cert, key)
	require.NoError(t, fetch(registryclient.WithCA(ca), identity))
	require.NoError(t, fetch(registryclient.WithTLSConfig(&tls.Config{RootCAs: roots}), identity))
	require.NoError(t, fetch(registryclient.WithCA(savedOnWindows(ca)), registryclient.WithClientCertificate(savedOnWindows(cert), savedOnWindows(key))))
	require.ErrorContains(t, fetch(identity), "certificate")
	requireClass(t, fetch(registryclient.WithCA(ca)), registryclient.ErrUnavailable)
}
