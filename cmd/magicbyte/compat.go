package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/levels"
)

func newCompat() *cobra.Command {
	var files schemaFlags
	var asJSON bool
	var levelName string
	cmd := &cobra.Command{
		Use:   "compat OLD NEW",
		Short: "Compare two schema files in both directions, with no registry",
		Long: `Compare two schema files (.avsc, .json or .proto). Backward means that NEW reads
OLD's records, and forward that OLD reads NEW's. A break in either direction gives
exit status 1, and so does a change that a registry accepts but that would alter
values, such as a rename behind a default or another time unit.`,
		Example: `  magicbyte compat purchase_line.v1.avsc purchase_line.v2.avsc
  magicbyte compat --level BACKWARD --include proto old/order.proto proto/shop/order.proto`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, paths []string) error {
			level, ok := levels.Parse(levelName)
			if !ok {
				return usagef("--level cannot be %q; use BACKWARD, FORWARD, FULL or NONE", levelName)
			}
			var schemas [2]*evolution.Schema
			for i, path := range paths {
				file, err := files.load(path)
				if err != nil {
					return err
				}
				if schemas[i], err = evolution.FromFile(file); err != nil {
					return usageError{err}
				}
			}
			verdict := evolution.Judge(schemas[0], schemas[1], levels.DemandOf(level))
			var err error
			if !verdict.OK {
				err = errReported
			}
			if asJSON {
				return errors.Join(printJSON(cmd.OutOrStdout(), verdict), err)
			}
			return errors.Join(printVerdict(cmd.OutOrStdout(), verdict), err)
		},
	}
	files.add(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().StringVar(&levelName, "level", "FULL", "the compatibility `level` that must hold; a break in another direction is a warning")
	return cmd
}
