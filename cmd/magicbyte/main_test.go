package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"magicbyte": main}) }

// TestScripts runs testdata/script. Each script has an empty registry of its own
// at $SCHEMA_REGISTRY_URL, and the shared schemas in $WORKLOADS.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams("testdata/script")) }

type registryKey struct{}

// scriptParams is the harness, for tests that add to its Setup or Cmds.
func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			server := registrytest.NewServer()
			env.Defer(server.Close)
			env.Values[registryKey{}] = server
			env.Setenv("SCHEMA_REGISTRY_URL", server.URL)
			env.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
			workloads, err := filepath.Abs("../../internal/workloads")
			env.Setenv("WORKLOADS", workloads)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "registry": controlRegistry},
	}
}

// exits is "exits STATUS magicbyte ARG...": exec, with an exact exit status.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// controlRegistry is "registry down" and "registry up".
func controlRegistry(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: registry down|up")
	}
	status, ok := map[string]int{"down": http.StatusServiceUnavailable, "up": 0}[args[0]]
	if !ok {
		ts.Fatalf("usage: registry down|up")
	}
	ts.Value(registryKey{}).(*registrytest.Server).SetOutage(status)
}
