package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/credentials"
	"github.com/magicbyte/magicbyte/registryclient"
)

const credentialsHelp = `Credentials come from the environment, never from flags. Add _FILE to the name
of any of these to give the path of a file that holds the value.

  SCHEMA_REGISTRY_USERNAME, SCHEMA_REGISTRY_PASSWORD   basic; an API key and secret
  SCHEMA_REGISTRY_TOKEN                                a bearer token
  SCHEMA_REGISTRY_OAUTH_TOKEN_URL                      OAuth client credentials
  SCHEMA_REGISTRY_OAUTH_CLIENT_ID
  SCHEMA_REGISTRY_OAUTH_CLIENT_SECRET
  SCHEMA_REGISTRY_OAUTH_SCOPES                         optional; spaces or commas between
  SCHEMA_REGISTRY_CLUSTER, SCHEMA_REGISTRY_IDENTITY_POOL   Confluent Cloud, with a token
  SCHEMA_REGISTRY_CA                                   PEM authorities to trust
  SCHEMA_REGISTRY_CERT, SCHEMA_REGISTRY_KEY            PEM, for mutual TLS`

// registryFlags are the flags of a command that talks to a registry.
type registryFlags struct {
	url      string
	snapshot string
}

// add gives cmd --registry and --snapshot.
func (f *registryFlags) add(cmd *cobra.Command) {
	f.addLive(cmd)
	cmd.Flags().StringVar(&f.snapshot, "snapshot", "", "snapshot `file` to use in place of a registry, or with --registry while that is down")
}

// addLive gives cmd only --registry, for work that a snapshot cannot do.
func (f *registryFlags) addLive(cmd *cobra.Command) {
	// The variable is no flag default, since help would print a URL's password.
	cmd.Flags().StringVar(&f.url, "registry", "", "registry `URL`s, comma separated (default $SCHEMA_REGISTRY_URL); see \"magicbyte help credentials\"")
}

// client connects as the flags and the environment say. Its errors are wrong
// use. --snapshot without --registry touches no network, whatever the environment holds.
func (f *registryFlags) client(opts ...registryclient.Option) (*registryclient.Client, error) {
	url := f.url
	if f.snapshot != "" {
		snapshot, err := registryclient.ReadSnapshot(f.snapshot)
		if err != nil {
			return nil, usageError{err}
		}
		opts = append(opts, registryclient.WithSnapshot(snapshot))
	} else if url = cmp.Or(url, os.Getenv("SCHEMA_REGISTRY_URL")); url == "" {
		return nil, usagef("no registry is named; give --registry or set SCHEMA_REGISTRY_URL")
	}
	if url != "" {
		auth, err := credentials.Registry(os.Getenv)
		if err != nil {
			return nil, usageError{err}
		}
		opts = append(auth, opts...)
	}
	client, err := registryclient.New(url, opts...)
	if err != nil {
		return nil, usageError{err}
	}
	return client, nil
}
