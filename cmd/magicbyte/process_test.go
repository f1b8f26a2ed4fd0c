package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func TestSignals(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent a signal")
	}
	withSchema(t, `"long"`)
	withTopic(t)
	convert(t, "produce --topic orders", "1234\n")
	for _, tt := range []struct {
		line   string
		signal os.Signal
		status int
	}{
		{"serve --listen :0", syscall.SIGTERM, exitFine},
		{"encode --topic orders", os.Interrupt, exitFinding},
		{"consume --topic orders --follow --group g", syscall.SIGTERM, exitFine},
	} {
		cmd := exec.CommandContext(t.Context(), "magicbyte", strings.Fields(tt.line)...)
		in, err := cmd.StdinPipe()
		require.NoError(t, err)
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		_, err = io.WriteString(in, "1234\n")
		require.NoError(t, err)
		_, err = bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err, tt.line)
		require.NoError(t, cmd.Process.Signal(tt.signal))
		_ = cmd.Wait()
		assert.Equal(t, tt.status, cmd.ProcessState.ExitCode(), tt.line)
	}
	assert.Empty(t, convert(t, "consume --topic orders --group g", ""), "what was printed is committed")
}

func TestOAuthBearer(t *testing.T) {
	withSchema(t, `"long"`)
	cluster := withTopic(t) // kfake lacks this mechanism
	var accepted atomic.Bool
	cluster.ControlKey(kmsg.SASLHandshake.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		assert.Equal(t, "OAUTHBEARER", req.(*kmsg.SASLHandshakeRequest).Mechanism)
		return req.ResponseKind(), nil, true
	})
	cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		reply := req.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		if strings.Contains(string(req.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes), "auth=Bearer s3cret\x01") {
			accepted.Store(true)
		} else {
			reply.ErrorCode = kerr.SaslAuthenticationFailed.Code
		}
		return reply, nil, true
	})
	for token, want := range map[string]int{"": exitUsage, "hunter2": exitUsage, "s3cret": exitFine} {
		t.Setenv("KAFKA_TOKEN", token)
		status, stderr := runInProcess(t.Context(), strings.NewReader("1\n"), io.Discard, "produce --topic orders --sasl oauthbearer --tls=false")
		assert.Equal(t, want, status, stderr)
		assert.NotContains(t, stderr, "hunter2")
	}
	assert.True(t, accepted.Load())
}

func TestAFailedApplySaysWhatItDidNotDo(t *testing.T) {
	registry := registrytest.New()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			http.Error(w, `{"error_code": 40301}`, http.StatusForbidden)
			return
		}
		registry.ServeHTTP(w, r)
	}))
	defer server.Close()
	var out strings.Builder
	status, _ := runInProcess(t.Context(), nil, &out, "apply ../../examples/contracts/purchase_line.contract.yaml --registry "+server.URL)
	assert.Equal(t, exitUsage, status)
	assert.Regexp(t, `(?s)did not set.*did not register`, out.String())
}
