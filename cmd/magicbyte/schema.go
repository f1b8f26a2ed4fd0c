package main

import (
	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/schemafile"
)

// schemaFlags are the flags of a command that reads schema files.
type schemaFlags struct{ include []string }

func (f *schemaFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.include, "include", "I", nil, "another `directory` that holds files which a schema refers to")
}

// load reads a schema file of any format, with the files that it refers to.
// One that is missing or is no schema is wrong use.
func (f *schemaFlags) load(path string) (*schemafile.File, error) {
	file, err := schemafile.Load(path, f.include...)
	if err != nil {
		return nil, usageError{err}
	}
	return file, nil
}
