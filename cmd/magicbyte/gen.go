package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/avro/avrogen"
	"github.com/magicbyte/magicbyte/internal/gensource"
)

type genFlags struct {
	registryFlags
	schemaFlags
	subjects []string
	version  uint16
	pkg, out string
}

func newGen() *cobra.Command {
	var f genFlags
	cmd := &cobra.Command{
		Use:   "gen [FILE...]",
		Short: "Write Go types for Avro schemas",
		Long: `Write Go types for Avro schema files or subjects, with enums, unions and docs.
Each schema's type T comes with TSchema, the schema itself, for avro.NewSerializer
and avro.NewDeserializer. The files may use each other's types.`,
		Example: `  magicbyte gen purchase_line.v2.avsc
  magicbyte gen --subject commerce.purchase_line-value --version 2 --package events
  //go:generate magicbyte gen -o events.go purchase_line_key.avsc purchase_line.v2.avsc`,
		RunE: f.gen,
	}
	cmd.Flags().StringArrayVar(&f.subjects, "subject", nil, "a `subject` to take a schema from; may be repeated")
	cmd.Flags().Uint16Var(&f.version, "version", 0, "the subject's version `number` (default the latest)")
	cmd.Flags().StringVarP(&f.pkg, "package", "p", "", "the Go package's `name` (default go:generate's, or the output's directory, or events)")
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "`file` to write (default standard output)")
	f.schemaFlags.add(cmd)
	f.registryFlags.add(cmd)
	return cmd
}

func (f *genFlags) gen(cmd *cobra.Command, files []string) error {
	switch {
	case len(files)+len(f.subjects) == 0:
		return usagef("give Avro schema files, or --subject")
	case f.version != 0 && len(f.subjects) != 1:
		return usagef("--version goes with one --subject")
	}
	schemas, err := f.schemas(cmd.Context(), files)
	if err != nil {
		return err
	}
	code, err := avrogen.Generate(cmp.Or(f.pkg, gensource.Package(f.out, os.Getenv("GOPACKAGE"))), schemas...)
	if err != nil {
		return usageError{err}
	}
	if f.out == "" {
		_, err = cmd.OutOrStdout().Write(code)
		return err
	}
	if err := gensource.Write(f.out, code); err != nil {
		return usageError{err}
	}
	return nil
}

func (f *genFlags) schemas(ctx context.Context, files []string) ([]avrogen.Schema, error) {
	schemas, err := gensource.Files(files, f.include)
	if err != nil {
		return nil, usageError{err}
	}
	if len(f.subjects) == 0 {
		return schemas, nil
	}
	client, err := f.client()
	if err != nil {
		return nil, err
	}
	for _, subject := range f.subjects {
		more, err := gensource.Subject(ctx, client, subject, int(f.version))
		if err != nil {
			return nil, err
		}
		schemas = append(schemas, more...)
	}
	return schemas, nil
}
