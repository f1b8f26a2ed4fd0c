package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/magicbyte/magicbyte/internal/progress"
	"github.com/magicbyte/magicbyte/internal/records"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/protobuf"
	"github.com/magicbyte/magicbyte/serde"
)

// A choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	value *T
	words []T
}

// addChoice gives cmd a choice whose default is what value holds.
func addChoice[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...T) {
	c := choice[T]{value, words}
	cmd.Flags().Var(c, name, usage+" ("+c.list()+")")
}

func (c choice[T]) String() string { return string(*c.value) }

func (choice[T]) Type() string { return "word" }

func (c choice[T]) list() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(c.words), "[]"), " ", "|")
}

func (c choice[T]) Set(text string) error {
	if *c.value = T(strings.ToLower(text)); !slices.Contains(c.words, *c.value) {
		return fmt.Errorf("it is one of %s", c.list())
	}
	return nil
}

// What --on-error takes.
const (
	onErrorSkip = "skip"
	onErrorStop = "stop"
)

// runFlags are the flags of a command that works through lines or records.
type runFlags struct {
	registryFlags
	onError     string
	ignoreRules []string
}

func (f *runFlags) add(cmd *cobra.Command, onError string) {
	f.registryFlags.add(cmd)
	f.onError = onError
	addChoice(cmd, &f.onError, "on-error", "what to do once a bad line or record is reported", onErrorSkip, onErrorStop)
	cmd.Flags().StringArrayVar(&f.ignoreRules, "ignore-rule", nil, "accept schemas with the rule of this `name`, without running it")
}

// options returns serde's options for keys or for values.
func (f *runFlags) options(key bool) []serde.Option {
	opts := []serde.Option{serde.IgnoreRules(f.ignoreRules...)}
	if key {
		opts = append(opts, serde.ForKey())
	}
	return opts
}

// run calls work with a run over files, once it has seen that they are all there.
func (f *runFlags) run(cmd *cobra.Command, files []string, work func(*records.Run) error) error {
	for _, name := range files {
		if info, err := os.Stat(name); name != "-" && err != nil {
			return usageError{err}
		} else if name != "-" && info.IsDir() {
			return usagef("%s is a directory", name)
		}
	}
	// A count would be in the way of lines that are typed or shown on the terminal.
	typed, shown := cmd.Name() != "consume" && len(files) == 0 && isTerminal(cmd.InOrStdin()), cmd.Name() != "produce" && isTerminal(cmd.OutOrStdout())
	meter := startMeter(cmd.ErrOrStderr(), "records", !typed && !shown)
	defer meter.Stop()
	return work(&records.Run{Files: files, Stdin: cmd.InOrStdin(), Meter: meter, Skip: f.onError == onErrorSkip})
}

// startMeter shows progress if that is wanted and w is a terminal.
func startMeter(w io.Writer, unit string, wanted bool) *progress.Meter {
	return progress.Start(w, unit, wanted && isTerminal(w))
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// targetFlags name the registered schema to write with.
type targetFlags struct{ records.Target }

func (f *targetFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Subject, "subject", "", "the `subject`, where it is not named after the topic")
	cmd.Flags().IntVar(&f.Version, "version", 0, "the subject's version `number` (default the latest)")
	cmd.Flags().Int32Var(&f.ID, "id", 0, "a schema `id`, in place of a subject")
	cmd.Flags().StringVar(&f.Message, "message", "", "the Protobuf message's `name` (default the file's first)")
	cmd.MarkFlagsMutuallyExclusive("id", "subject")
	cmd.MarkFlagsMutuallyExclusive("id", "version")
}

// target falls back on the subject that is named after topic.
func (f *targetFlags) target(topic string, key bool) (t records.Target, err error) {
	switch t = f.Target; {
	case t.Version < 0 || t.ID < 0:
		return t, usagef("versions and ids start at 1")
	case t.Subject == "" && t.ID == 0:
		if t.Subject, err = serde.TopicName(topic, "", key); err != nil {
			return t, usagef("no schema is named; give --topic, --subject or --id")
		}
	}
	return t, nil
}

// readerFlags name a schema to read records by.
type readerFlags struct {
	schemaFlags
	path                           string
	ignoreFormats, countMapEntries bool
}

func (f *readerFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "reader", "", "schema `file` to read by, as a consumer that has it would (default each record's own)")
	cmd.Flags().BoolVar(&f.ignoreFormats, "ignore-formats", false, "do not check JSON Schema's format keyword")
	cmd.Flags().BoolVar(&f.countMapEntries, "count-map-entries", false, "read Protobuf message indexes as Confluent's Go and Python clients count them")
	f.schemaFlags.add(cmd)
}

// reading adds the options that only reading has to opts.
func (f *readerFlags) reading(opts []serde.Option) []serde.Option {
	if f.ignoreFormats {
		opts = append(opts, jsonschema.IgnoreFormats())
	}
	if f.countMapEntries {
		opts = append(opts, protobuf.CountMapEntries())
	}
	return opts
}

func (f *readerFlags) reader() (records.Reader, error) {
	if f.path == "" {
		return records.Reader{}, nil
	}
	file, err := f.load(f.path)
	if err != nil {
		return records.Reader{}, err
	}
	return records.Reader{Type: file.Source.Type, Schema: file.Schema}, nil
}
