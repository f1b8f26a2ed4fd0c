package main

import (
	"cmp"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/magicbyte/magicbyte/internal/kafkatool"
)

const kafkaHelp = `

Kafka's credentials come from the environment. Add _FILE to a name to give the
path of a file that holds the value.

  KAFKA_USERNAME, KAFKA_PASSWORD   for --sasl plain and scram
  KAFKA_TOKEN                      for --sasl oauthbearer
  KAFKA_CA                         PEM authorities to trust
  KAFKA_CERT, KAFKA_KEY            PEM, for mutual TLS`

// kafkaFlags are the flags of a command that talks to brokers.
type kafkaFlags struct {
	settings kafkatool.Settings
	topic    string
	tls      bool
}

func (f *kafkaFlags) add(cmd *cobra.Command, topicUsage string) {
	cmd.Long += kafkaHelp
	cmd.Flags().StringVar(&f.topic, "topic", "", topicUsage)
	cobra.CheckErr(cmd.MarkFlagRequired("topic"))
	cmd.Flags().StringVar(&f.settings.Brokers, "brokers", "", "`host:port` of brokers, comma separated (default $KAFKA_BROKERS)")
	cmd.Flags().BoolVar(&f.tls, "tls", false, "use TLS (default true with --sasl or a certificate)")
	addChoice(cmd, &f.settings.SASL, "sasl", "the SASL mechanism", kafkatool.Plain, kafkatool.Scram256, kafkatool.Scram512, kafkatool.OAuthBearer)
	cmd.Flags().DurationVar(&f.settings.Timeout, "timeout", 30*time.Second, "how long to wait for brokers that do not answer")
}

func (f *kafkaFlags) cluster(cmd *cobra.Command) (*kafkatool.Cluster, error) {
	if f.topic == "" {
		return nil, usagef("--topic is empty")
	}
	if cmd.Flags().Changed("tls") {
		f.settings.TLS = &f.tls
	}
	cluster, err := kafkatool.NewCluster(f.settings, os.Getenv)
	if err != nil {
		return nil, usageError{err}
	}
	return cluster, nil
}

// envelopeFlags are the flags for lines that hold whole records.
type envelopeFlags struct {
	envelope   bool
	keyFormat  kafkatool.KeyFormat
	keySubject string
}

func (f *envelopeFlags) add(cmd *cobra.Command) {
	f.keyFormat = kafkatool.AutoKey
	cmd.Flags().BoolVar(&f.envelope, "envelope", false, `each line is a whole record: {"key": ..., "value": ...}, with headers and timestamp`)
	addChoice(cmd, &f.keyFormat, "key-format", "what keys are; auto asks the registry",
		kafkatool.AutoKey, kafkatool.SchemaKey, kafkatool.StringKey, kafkatool.Base64Key, kafkatool.NoKey)
}

func (f *envelopeFlags) subjectOfKeys(topic string) string { return cmp.Or(f.keySubject, topic+"-key") }

// checkKeys refuses flags about keys where the lines have none.
func (f *envelopeFlags) checkKeys() error {
	if !f.envelope && (f.keySubject != "" || f.keyFormat != kafkatool.AutoKey) && f.keyFormat != kafkatool.NoKey {
		return usagef("lines have keys only with --envelope")
	}
	return nil
}
