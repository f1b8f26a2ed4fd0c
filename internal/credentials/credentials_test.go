package credentials_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/credentials"
	"github.com/magicbyte/magicbyte/registryclient"
)

type env map[string]string

func (e env) get(name string) string { return e[name[len("SCHEMA_REGISTRY_"):]] }

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestCredentialsReachTheRegistry(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/token" {
			_, _ = fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 60}`, r.FormValue("scope"))
			return
		}
		_, _ = fmt.Fprintf(w, `[%q]`, r.Header.Get("Authorization")+r.Header.Get("Target-Sr-Cluster"))
	}))
	defer server.Close()
	ca := file(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	for want, e := range map[string]env{
		"Basic dTpw":      {"USERNAME": "u", "PASSWORD_FILE": file(t, "\ufeffp\r\n")},
		"Bearer t":        {"TOKEN": "t\n"},
		"Bearer t-lsrc-1": {"TOKEN": "t-", "CLUSTER": "lsrc-1"},
		"Bearer a b":      {"OAUTH_TOKEN_URL": server.URL + "/token", "OAUTH_CLIENT_ID": "i", "OAUTH_CLIENT_SECRET": "s", "OAUTH_SCOPES": "a, b"},
	} {
		e["CA_FILE"] = ca
		opts, err := credentials.Registry(e.get)
		require.NoError(t, err)
		client, err := registryclient.New(server.URL, opts...)
		require.NoError(t, err)
		got, err := client.Subjects(t.Context())
		require.NoError(t, err, want)
		assert.Equal(t, []string{want}, got)
	}
}

func TestMistakesNameTheVariableAndNotItsValue(t *testing.T) {
	for want, e := range map[string]env{
		"SCHEMA_REGISTRY_USERNAME must be too": {"PASSWORD": "hunter2"},
		"SCHEMA_REGISTRY_CERT must be too":     {"KEY": "hunter2"},
		"are both set":                         {"TOKEN": "hunter2", "TOKEN_FILE": file(t, "hunter2")},
		"SCHEMA_REGISTRY_TOKEN_FILE: ":         {"TOKEN_FILE": "hunter2"},
		"the file is empty":                    {"TOKEN_FILE": file(t, "\n")},
		"more than one":                        {"TOKEN": "hunter2", "USERNAME": "u", "PASSWORD": "hunter2"},
	} {
		_, err := credentials.Registry(e.get)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
