package registrytest_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func start(t *testing.T) *registrytest.Server {
	t.Helper()
	srv := registrytest.NewServer()
	t.Cleanup(srv.Close)
	return srv
}

// send makes a request such as "GET /subjects", and returns the reply.
func send(t *testing.T, srv *registrytest.Server, request, body string) (int, string) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, srv.URL+path, strings.NewReader(body))
	require.NoError(t, err)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	reply, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	return resp.StatusCode, strings.TrimSpace(string(reply))
}

func get(client *http.Client, url string) error {
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func TestStopAndStartKeepTheURLAndTheState(t *testing.T) {
	srv := start(t)
	send(t, srv, "PUT /config", `{"compatibility":"FULL"}`)
	require.NoError(t, get(http.DefaultClient, srv.URL))
	srv.Stop()
	require.Error(t, get(http.DefaultClient, srv.URL))
	srv.Start()
	_, reply := send(t, srv, "GET /config", "")
	assert.JSONEq(t, `{"compatibilityLevel":"FULL"}`, reply)
}

func TestOutageAnswersLikeAProxyAndIsCounted(t *testing.T) {
	srv := start(t)
	srv.SetOutage(http.StatusBadGateway)
	status, reply := send(t, srv, "GET /schemas/ids/1", "")
	assert.Equal(t, http.StatusBadGateway, status)
	assert.Contains(t, reply, "<html>")
	srv.SetOutage(0)
	status, _ = send(t, srv, "GET /contexts/.prod/schemas/ids/2", "")
	assert.Equal(t, http.StatusNotFound, status)
	send(t, srv, "GET /nowhere", "")
	assert.Equal(t, map[string]int{"GET /schemas/ids/{id}": 2, "/": 1}, srv.RequestsByRoute())
	assert.Equal(t, 3, srv.Requests())
}

func TestLatencyHoldsARequestUntilTheClientGivesUp(t *testing.T) {
	srv := start(t)
	srv.SetLatency(time.Hour)
	require.Error(t, get(&http.Client{Timeout: 20 * time.Millisecond}, srv.URL))
	srv.SetLatency(0)
	require.NoError(t, get(http.DefaultClient, srv.URL))
}
