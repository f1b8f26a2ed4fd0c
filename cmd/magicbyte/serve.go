package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

func newServe() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a registry in memory, for local work",
		Long: `Run a Schema Registry for local work and tests, and print its URL. It keeps
nothing: every schema is lost when it stops. It authenticates nobody.`,
		Example: `  magicbyte serve &
  export SCHEMA_REGISTRY_URL=http://127.0.0.1:8081
  magicbyte serve --listen 127.0.0.1:0   # any free port`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return serve(cmd, address) },
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8081", "`host:port` to listen on; no host means loopback, and port 0 any free one")
	return cmd
}

func serve(cmd *cobra.Command, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return usagef("--listen takes host:port: %w", err)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return usageError{err}
	}
	_, _ = fmt.Fprintf(cmd.OutOrStdout(), "http://%s\n", listener.Addr())
	cmd.PrintErrln("This registry is in memory and keeps nothing: every schema is lost when it stops.")
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		cmd.PrintErrln("It is not on loopback and authenticates nobody: whoever can reach it can change it.")
	}
	server := &http.Server{Handler: registrytest.New(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(cmd.Context(), func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
