package main

import (
	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/records"
)

type decodeFlags struct {
	runFlags
	readerFlags
	from records.Encoding
}

func newDecode() *cobra.Command {
	f := decodeFlags{from: records.Auto}
	cmd := &cobra.Command{
		Use:   "decode [FILE...]",
		Short: "Turn framed records into JSON lines",
		Long: `Turn framed keys or values of any format, from files or standard input, into
plain JSON lines. The input is a line of hex or base64 for each record, or the
raw bytes of one. The line null is a tombstone.

A bad line is reported with its number and cause, has no output, and makes the
exit status 1.`,
		Example: `  magicbyte decode < records.hex
  magicbyte decode --reader purchase_line.v2.avsc records.hex
  magicbyte decode --from raw record.bin`,
		RunE: f.decode,
	}
	addChoice(cmd, &f.from, "from", "how the records are spelled", records.Auto, records.Hex, records.Base64, records.Raw)
	f.readerFlags.add(cmd)
	f.runFlags.add(cmd, onErrorSkip)
	return cmd
}

func (f *decodeFlags) decode(cmd *cobra.Command, files []string) error {
	reader, err := f.reader()
	if err != nil {
		return err
	}
	client, err := f.client()
	if err != nil {
		return err
	}
	d, err := records.NewDeserializer(client, reader, f.reading(f.options(false))...)
	if err != nil {
		return err
	}
	return f.run(cmd, files, func(run *records.Run) error { return run.Decode(cmd.Context(), d, f.from, cmd.OutOrStdout()) })
}
