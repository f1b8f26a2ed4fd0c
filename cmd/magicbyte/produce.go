package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/kafkatool"
	"github.com/magicbyte/magicbyte/internal/records"
)

type produceFlags struct {
	runFlags
	targetFlags
	kafkaFlags
	envelopeFlags
}

func newProduce() *cobra.Command {
	var f produceFlags
	cmd := &cobra.Command{
		Use:   "produce --topic TOPIC [FILE...]",
		Short: "Write JSON lines to a topic",
		Long: `Encode plain JSON lines, from files or standard input, under the subject's latest
schema, and write them to a topic. It stops at the first bad line, once the
lines before it are written. With --envelope, a null value is a tombstone.`,
		Example: `  export KAFKA_BROKERS=localhost:9092
  magicbyte produce --topic learning.progress events.jsonl
  echo '{"key":{"order_id":"o-1"},"value":null}' | magicbyte produce --topic orders --envelope`,
		RunE: f.produce,
	}
	f.kafkaFlags.add(cmd, "the `topic` to write to")
	f.envelopeFlags.add(cmd)
	cmd.Flags().StringVar(&f.keySubject, "key-subject", "", "the keys' `subject` (default TOPIC-key)")
	f.targetFlags.add(cmd)
	f.runFlags.add(cmd, onErrorStop)
	return cmd
}

func (f *produceFlags) produce(cmd *cobra.Command, files []string) error {
	cluster, err := f.cluster(cmd)
	if err != nil {
		return err
	}
	return f.run(cmd, files, func(run *records.Run) error {
		p, err := f.production(cmd.Context())
		if err != nil {
			return err
		}
		if err = cluster.Produce(cmd.Context(), run, p); err == nil || run.Meter.Count() > 0 {
			_, _ = fmt.Fprintf(run.Meter, "produced %s to %s\n", counted(int(run.Meter.Count()), "record"), f.topic)
		}
		return err
	})
}

func (f *produceFlags) production(ctx context.Context) (p kafkatool.Production, err error) {
	p = kafkatool.Production{Topic: f.topic, Envelope: f.envelope, KeyFormat: f.keyFormat}
	target, err := f.target(f.topic, false)
	if err != nil {
		return p, err
	}
	if f.keySubject != "" && p.KeyFormat == kafkatool.AutoKey {
		p.KeyFormat = kafkatool.SchemaKey // so that a misspelt subject is an error
	}
	if err := f.checkKeys(); err != nil {
		return p, err
	}
	client, err := f.client()
	if err != nil {
		return p, err
	}
	if p.Value, err = records.NewSerializer(ctx, client, target, f.options(false)...); err != nil {
		return p, err
	}
	keys := records.Target{Subject: f.subjectOfKeys(f.topic)}
	if p.KeyFormat, err = p.KeyFormat.Settle(ctx, client, keys.Subject); err != nil || p.KeyFormat != kafkatool.SchemaKey {
		return p, err
	}
	if !f.envelope {
		return p, usagef("the topic's records have keys, as subject %q exists; give them with --envelope, or send none with --key-format none", keys.Subject)
	}
	p.Key, err = records.NewSerializer(ctx, client, keys, f.options(true)...)
	return p, err
}
