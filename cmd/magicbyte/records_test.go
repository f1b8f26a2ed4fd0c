package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

// TestRecordScripts runs testdata/records, whose scripts can also set up schemas and brokers.
func TestRecordScripts(t *testing.T) {
	params := scriptParams("testdata/records")
	params.Cmds["register"] = registerFile
	params.Cmds["level"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(scriptClient(ts).SetLevel(context.Background(), args[0], registryclient.Level(args[1])))
	}
	params.Cmds["fresh-registry"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		server := registrytest.NewServer()
		ts.Defer(server.Close)
		ts.Setenv("SCHEMA_REGISTRY_URL", server.URL)
	}
	params.Cmds["mtls-registry"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		server := httptest.NewUnstartedServer(registrytest.New())
		server.TLS, server.Config.ErrorLog = selfSigned(ts), log.New(io.Discard, "", 0)
		server.TLS.ClientAuth = tls.RequireAndVerifyClientCert
		server.StartTLS()
		ts.Defer(server.Close)
		ts.Setenv("SCHEMA_REGISTRY_URL", server.URL)
	}
	params.Cmds["kafka"] = startKafka
	params.Cmds["put"] = putRecord
	testscript.Run(t, params)
}

func scriptClient(ts *testscript.TestScript) *registryclient.Client {
	client, err := registryclient.New(ts.Getenv("SCHEMA_REGISTRY_URL"))
	ts.Check(err)
	return client
}

// registerFile is "register SUBJECT FILE [NAME=SUBJECT...]", with references to version 1 of those.
func registerFile(ts *testscript.TestScript, _ bool, args []string) {
	types := map[string]registryclient.Type{".json": registryclient.JSON, ".proto": registryclient.Protobuf}
	schema := registryclient.Schema{Type: types[filepath.Ext(args[1])], Text: ts.ReadFile(args[1])}
	for _, ref := range args[2:] {
		name, subject, _ := strings.Cut(ref, "=")
		schema.References = append(schema.References, registryclient.Reference{Name: name, Subject: subject, Version: 1})
	}
	_, err := scriptClient(ts).Register(context.Background(), args[0], schema)
	ts.Check(err)
}

// startKafka is "kafka [tls|mtls] [sasl]". It sets $KAFKA_BROKERS. The topics orders,
// copy and dlq have one partition, and wide has three. TLS writes cert.pem and key.pem.
func startKafka(ts *testscript.TestScript, _ bool, args []string) {
	opts := []kfake.Opt{kfake.NumBrokers(1), kfake.SeedTopics(1, "orders", "copy", "dlq"), kfake.SeedTopics(3, "wide")}
	if mutual := slices.Contains(args, "mtls"); mutual || slices.Contains(args, "tls") {
		config := selfSigned(ts)
		if mutual {
			config.ClientAuth = tls.RequireAndVerifyClientCert
		}
		opts = append(opts, kfake.TLS(config))
	}
	if slices.Contains(args, "sasl") {
		opts = append(opts, kfake.EnableSASL())
		for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
			opts = append(opts, kfake.Superuser(mechanism, "app", "s3cret"))
		}
	}
	cluster, err := kfake.NewCluster(opts...)
	ts.Check(err)
	ts.Defer(cluster.Close)
	ts.Setenv("KAFKA_BROKERS", cluster.ListenAddrs()[0])
}

func selfSigned(ts *testscript.TestScript) *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	ts.Check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	ts.Check(err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	ts.Check(os.WriteFile(ts.MkAbs("cert.pem"), certPEM, 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}, ClientCAs: x509.NewCertPool()}
	config.ClientCAs.AppendCertsFromPEM(certPEM)
	return config
}

// putRecord is "put plain|committed|aborted|letter HEX". It writes a value to
// orders, perhaps in a transaction, or to dlq as a dead letter from there.
func putRecord(ts *testscript.TestScript, _ bool, args []string) {
	ctx, how := context.Background(), args[0]
	value, err := hex.DecodeString(args[1])
	ts.Check(err)
	record := &kgo.Record{Topic: "orders", Value: value}
	if how == "letter" {
		record = kgoserde.DeadLetter{Topic: "orders", Offset: 7, Value: value, Timestamp: time.Now().Add(-time.Hour), SchemaID: 1, Reason: "unknown id"}.Record("dlq")
	}
	opts, transaction := []kgo.Opt{kgo.SeedBrokers(ts.Getenv("KAFKA_BROKERS"))}, how == "committed" || how == "aborted"
	if transaction {
		opts = append(opts, kgo.TransactionalID(how))
	}
	cl, err := kgo.NewClient(opts...)
	ts.Check(err)
	defer cl.Close()
	if transaction {
		ts.Check(cl.BeginTransaction())
	}
	ts.Check(cl.ProduceSync(ctx, record).FirstErr())
	if transaction {
		ts.Check(cl.EndTransaction(ctx, how == "committed"))
	}
}
