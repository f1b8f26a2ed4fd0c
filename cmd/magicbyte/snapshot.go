package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/registryclient"
)

func newSnapshot() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "snapshot export|verify",
		Short: "Export a registry's schemas to a file, or verify a registry against one",
		Long: `A snapshot is a copy of a registry's subjects in one JSON file. Programs and
commands can use it while the registry is down, and it shows whether a restored
registry still gives each id its old meaning.`,
		Example: `  magicbyte snapshot export -o registry.snapshot.json
  magicbyte snapshot verify registry.snapshot.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef(`give "snapshot export" or "snapshot verify"`) },
	}
	cmd.AddCommand(newSnapshotExport(), newSnapshotVerify())
	return cmd
}

func newSnapshotExport() *cobra.Command {
	var registry registryFlags
	var out string
	cmd := &cobra.Command{
		Use:   "export [SUBJECT...]",
		Short: "Copy subjects, or all of them, with their references and levels",
		Example: `  magicbyte snapshot export -o registry.snapshot.json
  magicbyte snapshot export commerce.purchase_line-key commerce.purchase_line-value`,
		RunE: func(cmd *cobra.Command, subjects []string) error {
			client, stop, err := meteredClient(cmd, &registry)
			if err != nil {
				return err
			}
			snapshot, err := client.Snapshot(cmd.Context(), subjects...)
			if stop(); err != nil {
				return err
			}
			if out == "" {
				_, err = cmd.OutOrStdout().Write(snapshot.Bytes())
				return err
			}
			if err := snapshot.WriteFile(out); err != nil {
				return usageError{err}
			}
			cmd.PrintErrf("wrote %s to %s\n", contents(snapshot), out)
			return nil
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "`file` to replace, once the export is whole (default standard output)")
	registry.addLive(cmd)
	return cmd
}

func newSnapshotVerify() *cobra.Command {
	var registry registryFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "List what the live registry has lost or changed since a snapshot",
		Long: `List the versions, ids and levels that the live registry has lost or changed since
a snapshot was taken. What it has gained is no finding.`,
		Example: `  magicbyte snapshot verify registry.snapshot.json --registry https://restored.example.com`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			snapshot, err := registryclient.ReadSnapshot(args[0])
			if err != nil {
				return usageError{err}
			}
			client, stop, err := meteredClient(cmd, &registry)
			if err != nil {
				return err
			}
			differences, err := client.Verify(cmd.Context(), snapshot)
			if stop(); err != nil {
				return err
			}
			if err = printDifferences(cmd, snapshot, differences, asJSON); err == nil && len(differences) > 0 {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	registry.addLive(cmd)
	return cmd
}

// meteredClient returns a client that shows a count of its requests until stop is called.
func meteredClient(cmd *cobra.Command, registry *registryFlags) (client *registryclient.Client, stop func(), err error) {
	meter := startMeter(cmd.ErrOrStderr(), "requests", true)
	client, err = registry.client(registryclient.WithObserver(func(e registryclient.Event) {
		if e.Kind == registryclient.EventRequest {
			meter.Add()
		}
	}))
	if err != nil {
		meter.Stop()
	}
	return client, meter.Stop, err
}

func printDifferences(cmd *cobra.Command, snapshot *registryclient.Snapshot, differences []registryclient.Difference, asJSON bool) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), map[string]any{
			"ok": len(differences) == 0, "schemas": snapshot.Len(), "subjects": len(snapshot.Subjects()),
			"differences": append([]registryclient.Difference{}, differences...),
		})
	}
	for _, d := range differences {
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), d.Problem)
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s in %s\n", counted(len(differences), "difference"), contents(snapshot))
	return err
}

func contents(s *registryclient.Snapshot) string {
	return counted(s.Len(), "schema") + " of " + counted(len(s.Subjects()), "subject")
}
