package main

import (
	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/records"
)

type encodeFlags struct {
	runFlags
	targetFlags
	topic           string
	key, tombstones bool
	to              records.Encoding
}

func newEncode() *cobra.Command {
	f := encodeFlags{to: records.Hex}
	cmd := &cobra.Command{
		Use:   "encode --topic TOPIC [FILE...]",
		Short: "Turn JSON lines into framed records",
		Long: `Turn plain JSON lines, from files or standard input, into framed records under
the subject's latest schema, and print each as a line of hex.

A bad line is reported with its number and cause, has no output, and makes the
exit status 1.`,
		Example: `  magicbyte encode --topic commerce.purchase_line < lines.jsonl
  echo '{"order_id":"o-1"}' | magicbyte encode --topic commerce.purchase_line --key
  magicbyte encode --subject shop.Order --version 2 --to base64 orders.jsonl`,
		RunE: f.encode,
	}
	cmd.Flags().StringVar(&f.topic, "topic", "", "the `topic`, which names the subject TOPIC-value")
	cmd.Flags().BoolVar(&f.key, "key", false, "encode keys, under TOPIC-key")
	cmd.Flags().BoolVar(&f.tombstones, "tombstones", false, "take the line null for a tombstone, and print it as null")
	addChoice(cmd, &f.to, "to", "how to print records; raw takes only one", records.Hex, records.Base64, records.Raw)
	f.targetFlags.add(cmd)
	f.runFlags.add(cmd, onErrorSkip)
	return cmd
}

func (f *encodeFlags) encode(cmd *cobra.Command, files []string) error {
	target, err := f.target(f.topic, f.key)
	if err != nil {
		return err
	}
	if f.tombstones && f.to == records.Raw {
		return usagef("a tombstone has no raw bytes; use --to hex or base64")
	}
	client, err := f.client()
	if err != nil {
		return err
	}
	return f.run(cmd, files, func(run *records.Run) error {
		s, err := records.NewSerializer(cmd.Context(), client, target, f.options(f.key)...)
		if err != nil {
			return err
		}
		return run.Encode(cmd.Context(), s, cmd.OutOrStdout(), f.to, f.tombstones)
	})
}
