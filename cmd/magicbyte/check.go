package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/registryclient"
)

// reviewFlags are what check and apply share.
type reviewFlags struct {
	registry registryFlags
	options  contract.Options
	json     bool
}

func (f *reviewFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.Flags().BoolVar(&f.options.Strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&f.options.AllowWeaker, "allow-weaker", false, "let a contract lower a subject's compatibility level")
}

// open loads every contract, so that one run shows the mistakes in all of them.
func (f *reviewFlags) open(paths []string) (*registryclient.Client, []*contract.Contract, error) {
	contracts, errs := make([]*contract.Contract, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		contracts[i], errs[i] = contract.Load(path)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, usageError{err}
	}
	client, err := f.registry.client()
	return client, contracts, err
}

// finish prints the report, if there is one, and returns the command's error.
func (f *reviewFlags) finish(cmd *cobra.Command, report *contract.Report, err error) error {
	if report == nil {
		return err
	}
	if !report.OK {
		err = errReported
	}
	if f.json {
		return errors.Join(printJSON(cmd.OutOrStdout(), report), err)
	}
	return errors.Join(printReport(cmd.OutOrStdout(), report, cmd.Name() == "apply", f.options.DryRun), err)
}

func newCheck() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "check CONTRACT...",
		Short: "Review contracts against the registry, and change nothing",
		Long: `Test each contract's promises, and its schemas against their subjects' history.
The report shows the change field by field, who must upgrade first, the deployed
readers that would break, and what a registry accepts but should not, such as a
rename behind a default. An error gives exit status 1; a warning does not.`,
		Example: `  magicbyte check purchase_line.contract.yaml
  magicbyte check --snapshot registry.snapshot.json --json contracts/*.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			client, contracts, err := f.open(paths)
			if err != nil {
				return err
			}
			report, err := contract.Check(cmd.Context(), client, f.options, contracts...)
			return f.finish(cmd, report, err)
		},
	}
	f.registry.add(cmd)
	f.add(cmd)
	return cmd
}

func newApply() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "apply CONTRACT...",
		Short: "Check contracts, then set their levels and register their schemas",
		Long: `Check the contracts and, only if all of them pass, set the level of each key and
value subject and register the schemas, references first. Running it again
changes nothing. It lowers a level only with --allow-weaker.`,
		Example: `  magicbyte apply --dry-run purchase_line.contract.yaml
  magicbyte apply --registry https://registry.example.com contracts/*.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			client, contracts, err := f.open(paths)
			if err != nil {
				return err
			}
			report, err := contract.Apply(cmd.Context(), client, f.options, contracts...)
			return f.finish(cmd, report, err)
		},
	}
	f.registry.addLive(cmd)
	f.add(cmd)
	cmd.Flags().BoolVar(&f.options.DryRun, "dry-run", false, "show the steps, and change nothing")
	return cmd
}
