package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/records"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

type redriveFlags struct {
	kafkaFlags
	config kgoserde.RedriveConfig
	json   bool
}

func newRedrive() *cobra.Command {
	var f redriveFlags
	cmd := &cobra.Command{
		Use:   "redrive --topic DEAD_LETTER_TOPIC",
		Short: "Put dead letters back on the topics they came from",
		Long: `Put dead letters back at the end of the partitions they came from, with their own
key, value, headers and timestamp, and list them. It takes the letters that are
there when it starts and that no earlier run has taken.`,
		Example: `  magicbyte redrive --topic commerce.purchase_line.dlq --dry-run
  magicbyte redrive --topic commerce.purchase_line.dlq`,
		Args: cobra.NoArgs,
		RunE: f.redrive,
	}
	f.add(cmd, "the dead-letter `topic`")
	cmd.Flags().StringVar(&f.config.Group, "group", "", "consumer `group` that keeps the progress (default TOPIC.redrive)")
	cmd.Flags().BoolVar(&f.config.DryRun, "dry-run", false, "list the letters, and write nothing")
	cmd.Flags().BoolVar(&f.json, "json", false, "list the letters as JSON lines")
	return cmd
}

func (f *redriveFlags) redrive(cmd *cobra.Command, _ []string) error {
	cluster, err := f.cluster(cmd)
	if err != nil {
		return err
	}
	meter := startMeter(cmd.ErrOrStderr(), "letters", !isTerminal(cmd.OutOrStdout()))
	defer meter.Stop()
	out := records.NewOutput(cmd.OutOrStdout()) // it keeps the first failure for Flush
	f.config.Topic = f.topic
	f.config.OnLetter = func(d kgoserde.DeadLetter) {
		if meter.Add(); f.json {
			_ = json.NewEncoder(out).Encode(map[string]any{"topic": d.Topic, "partition": d.Partition, "offset": d.Offset, "schema_id": d.SchemaID, "reason": d.Reason})
		} else {
			_, _ = fmt.Fprintf(out, "topic %q, partition %d, offset %d: %q\n", d.Topic, d.Partition, d.Offset, d.Reason)
		}
	}
	n, err := cluster.Redrive(cmd.Context(), f.config)
	err = cmp.Or(err, out.Flush())
	verb := "put back"
	if f.config.DryRun {
		verb = "would put back"
	}
	if err == nil || n > 0 {
		_, _ = fmt.Fprintln(meter, verb, counted(n, "letter"))
	}
	return err
}
