// Magicbyte reviews and registers event schemas, and reads and writes records
// in the Confluent wire format. Run "magicbyte help" for its commands.
//
// It exits with 0 if all is well, 1 for a finding, 2 for wrong use, and 3 if
// the registry is unavailable.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

func main() { os.Exit(run()) }

// run cancels the command's context on the first signal. A second one kills.
func run() int {
	cobra.EnableCommandSorting = false
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return execute(ctx, newRoot())
}

// commands lists the subcommands in the order of the help. Each sets RunE,
// takes its context and streams from its *cobra.Command, and returns an error
// that [exitCode] can class.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newCheck(), newApply(), newCompat(),
		newGen(), newEncode(), newDecode(), newProduce(), newConsume(), newRedrive(), newSnapshot(), newServe(),
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "magicbyte",
		Short: "Review and register event schemas; read and write their records",
		Long: `Review and register Avro, JSON Schema and Protobuf schemas, and read and write
records in the Confluent wire format.

Exit status: 0 fine, 1 a finding, 2 wrong use, 3 the registry is unavailable.`,
		Example: `  export SCHEMA_REGISTRY_URL=http://localhost:8081
  magicbyte check purchase_line.contract.yaml
  magicbyte apply purchase_line.contract.yaml`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usagef("no command is named\n\n%s", strings.TrimSpace(cmd.UsageString()))
		},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = info.Main.Version
	}
	root.AddCommand(commands()...)
	root.AddCommand(&cobra.Command{Use: "credentials", Short: "How to give the registry's credentials", Long: credentialsHelp})
	return root
}

// execute runs the command line, prints any error, and returns the exit status.
func execute(ctx context.Context, root *cobra.Command) int {
	started := false
	beforeRun(root, func() { started = true })
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitFine
	}
	if !started { // cobra refused the command, a flag or the arguments
		_, _ = fmt.Fprintf(root.ErrOrStderr(), "magicbyte: %v\nRun \"%s --help\" for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	if text := err.Error(); text != "" {
		_, _ = fmt.Fprintln(root.ErrOrStderr(), "magicbyte:", text)
	}
	return exitCode(err)
}

// beforeRun has every command call f as it starts. Cobra's own hooks run before
// it has checked the required flags.
func beforeRun(cmd *cobra.Command, f func()) {
	if runE := cmd.RunE; runE != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			f()
			return runE(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		beforeRun(sub, f)
	}
}
