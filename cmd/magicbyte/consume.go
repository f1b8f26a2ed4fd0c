package main

import (
	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/kafkatool"
	"github.com/magicbyte/magicbyte/internal/records"
)

type consumeFlags struct {
	runFlags
	readerFlags
	kafkaFlags
	envelopeFlags
	group     string
	follow    bool
	tail, max uint32
}

func newConsume() *cobra.Command {
	var f consumeFlags
	cmd := &cobra.Command{
		Use:   "consume --topic TOPIC",
		Short: "Print a topic's records as JSON lines",
		Long: `Print a topic's records, of any format, as plain JSON lines; a tombstone is null.
It reads from the start to the present end, and leaves out aborted transactions.
It stops at the first bad record, and commits nothing unless given a group.`,
		Example: `  export KAFKA_BROKERS=localhost:9092
  magicbyte consume --topic commerce.purchase_line --reader purchase_line.v2.avsc
  magicbyte consume --topic commerce.purchase_line --envelope --tail 10 --follow`,
		Args: cobra.NoArgs,
		RunE: f.consume,
	}
	f.kafkaFlags.add(cmd, "the `topic` to read")
	cmd.Flags().StringVar(&f.group, "group", "", "consumer `group` to go on from and commit to")
	cmd.Flags().BoolVarP(&f.follow, "follow", "f", false, "wait for new records until interrupted")
	cmd.Flags().Uint32Var(&f.tail, "tail", 0, "start `n` offsets before the end of each partition")
	cmd.Flags().Uint32VarP(&f.max, "max", "n", 0, "stop after `n` records")
	f.envelopeFlags.add(cmd)
	f.readerFlags.add(cmd)
	f.runFlags.add(cmd, onErrorStop)
	return cmd
}

func (f *consumeFlags) consume(cmd *cobra.Command, _ []string) error {
	cluster, err := f.cluster(cmd)
	if err != nil {
		return err
	}
	if err := f.checkKeys(); err != nil {
		return err
	}
	q := kafkatool.Consumption{Topic: f.topic, Group: f.group, Tail: -1, Follow: f.follow, Max: int64(f.max), Envelope: f.envelope}
	if cmd.Flags().Changed("tail") {
		q.Tail = int64(f.tail)
	}
	reader, err := f.reader()
	if err != nil {
		return err
	}
	client, err := f.client()
	if err != nil {
		return err
	}
	if q.Value, err = records.NewDeserializer(client, reader, f.reading(f.options(false))...); err != nil {
		return err
	}
	if f.envelope {
		if q.KeyFormat, err = f.keyFormat.Settle(cmd.Context(), client, f.subjectOfKeys(f.topic)); err != nil {
			return err
		}
		if q.Key, err = records.NewDeserializer(client, records.Reader{}, f.reading(f.options(true))...); err != nil {
			return err
		}
	}
	return f.run(cmd, nil, func(run *records.Run) error { return cluster.Consume(cmd.Context(), run, q, cmd.OutOrStdout()) })
}
