// Package credentials reads secrets from the environment, or from files that it names.
package credentials

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/textfile"
	"github.com/magicbyte/magicbyte/registryclient"
)

// An Env reads the variables that share a prefix, and remembers what went wrong.
type Env struct {
	Getenv func(name string) string
	Prefix string
	Err    error // names variables, never their values
}

// Get returns a variable, or the contents of the file that its _FILE twin
// names, less the line ends after it. It is empty if neither is set.
func (e *Env) Get(name string) string {
	name = e.Prefix + name
	value, path := e.Getenv(name), e.Getenv(name+"_FILE")
	if path == "" {
		return strings.TrimRight(value, "\r\n")
	}
	text, err := textfile.Read(textfile.Disk, path)
	switch text = strings.Trim(text, "\n"); {
	case value != "":
		e.fail("%[1]s and %[1]s_FILE are both set; keep one", name)
	case err != nil: // the path is left out, in case it is the secret itself
		e.fail("%s_FILE: %s", name, strings.TrimPrefix(err.Error(), path+": "))
	case text == "":
		e.fail("%s_FILE: the file is empty", name)
	}
	return text
}

// All returns variables that go together, or nil if none of them is set.
func (e *Env) All(names ...string) []string {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = e.Get(name)
	}
	set := slices.IndexFunc(values, func(v string) bool { return v != "" })
	if set < 0 {
		return nil
	}
	if unset := slices.Index(values, ""); unset >= 0 {
		e.fail("%s is set, so %s must be too", e.Prefix+names[set], e.Prefix+names[unset])
	}
	return values
}

func (e *Env) fail(text string, args ...any) { e.Err = errors.Join(e.Err, fmt.Errorf(text, args...)) }

// Registry returns the client options that the SCHEMA_REGISTRY_ variables ask for.
func Registry(getenv func(name string) string) ([]registryclient.Option, error) {
	e := Env{Getenv: getenv, Prefix: "SCHEMA_REGISTRY_"}
	var opts []registryclient.Option
	if v := e.All("USERNAME", "PASSWORD"); v != nil {
		opts = append(opts, registryclient.WithBasicAuth(v[0], v[1]))
	}
	if token := e.Get("TOKEN"); token != "" {
		opts = append(opts, registryclient.WithBearerToken(token))
	}
	if v := e.All("OAUTH_TOKEN_URL", "OAUTH_CLIENT_ID", "OAUTH_CLIENT_SECRET"); v != nil {
		scopes := strings.Fields(strings.ReplaceAll(e.Get("OAUTH_SCOPES"), ",", " "))
		opts = append(opts, registryclient.WithOAuth(v[0], v[1], v[2], scopes...))
	}
	if len(opts) > 1 {
		e.fail("more than one of %[1]sUSERNAME, %[1]sTOKEN and %[1]sOAUTH_CLIENT_ID is set; keep one", e.Prefix)
	}
	if cluster, pool := e.Get("CLUSTER"), e.Get("IDENTITY_POOL"); cluster != "" || pool != "" {
		opts = append(opts, registryclient.WithConfluentCloud(cluster, pool))
	}
	if ca := e.Get("CA"); ca != "" {
		opts = append(opts, registryclient.WithCA([]byte(ca)))
	}
	if v := e.All("CERT", "KEY"); v != nil {
		opts = append(opts, registryclient.WithClientCertificate([]byte(v[0]), []byte(v[1])))
	}
	return opts, e.Err
}
