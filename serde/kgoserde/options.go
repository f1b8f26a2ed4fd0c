package kgoserde

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/serde"
)

// A ConsumeOption configures [Consume] and [ConsumeBatches]. The functions that
// options give run beside the handler, on other goroutines.
type ConsumeOption func(*consumeConfig) error

type consumeConfig struct {
	client      *kgo.Client
	sink        func(context.Context, DeadLetter) error
	letterTopic string
	policy      func(*kgo.Record, error) serde.Action
	onStall     func(Stall)
	logger      *slog.Logger
	maxRun      int
	reuse       bool
	maxBatch    int

	callbacks sync.Mutex // held around policy and onStall
}

func newConsumeConfig(cl *kgo.Client, opts []ConsumeOption) (*consumeConfig, error) {
	c := &consumeConfig{
		client:   cl,
		policy:   func(_ *kgo.Record, err error) serde.Action { return serde.ActionFor(err) },
		onStall:  func(Stall) {},
		logger:   slog.Default(),
		maxRun:   50,
		maxBatch: 500,
	}
	for _, opt := range opts {
		if err := opt(c); err != nil {
			return nil, err
		}
	}
	if c.policy == nil || c.onStall == nil || c.logger == nil {
		return nil, errors.New("WithPolicy, OnStall or WithLogger was given nil")
	}
	if c.maxRun < 1 || c.maxBatch < 1 {
		return nil, errors.New("MaxQuarantineRun and MaxBatch must be at least 1")
	}
	return c, checkConsuming(cl)
}

// DeadLetterTopic writes quarantined records to topic, with the consumer's own
// client, as [DeadLetter.Record] gives them. The topic must exist. Without this
// option or [DeadLetterFunc], a record to quarantine halts the loop.
func DeadLetterTopic(topic string) ConsumeOption {
	return func(c *consumeConfig) error {
		err := checkWriting(c.client)
		if topic == "" {
			err = errors.New("the topic is empty")
		} else if slices.Contains(c.client.GetConsumeTopics(), topic) {
			err = errOwnLetters
		}
		if err != nil {
			return fmt.Errorf("DeadLetterTopic: %w", err)
		}
		c.letterTopic = topic
		return DeadLetterFunc(topicSink(c.client, topic))(c)
	}
}

// DeadLetterFunc gives quarantined records to store, which returns nil only
// once the letter is safe, and returns when its context ends. An error stalls
// the partition and the letter is offered again, unless the error is a broker's
// lasting refusal, which halts. Calls for different partitions may be concurrent.
func DeadLetterFunc(store func(context.Context, DeadLetter) error) ConsumeOption {
	return func(c *consumeConfig) error {
		if store == nil || c.sink != nil {
			return errors.New("give one DeadLetterTopic, or one DeadLetterFunc that is not nil")
		}
		c.sink = store
		return nil
	}
}

// WithPolicy replaces [serde.ActionFor] as the judge of a record that failed to
// decode. Since there is nothing to deliver, [serde.Proceed] drops the record.
// The policy may be asked about a record more than once, and must not change it.
func WithPolicy(policy func(r *kgo.Record, err error) serde.Action) ConsumeOption {
	return func(c *consumeConfig) error {
		c.policy = policy
		return nil
	}
}

// OnStall calls report when a partition stalls, when the cause changes, every
// 30 seconds while it lasts, and when it is over. report must not block.
func OnStall(report func(Stall)) ConsumeOption {
	return func(c *consumeConfig) error {
		c.onStall = report
		return nil
	}
}

// WithLogger sets where stalls, dead letters and passing fetch errors are
// logged. The default is [slog.Default].
func WithLogger(logger *slog.Logger) ConsumeOption {
	return func(c *consumeConfig) error {
		c.logger = logger
		return nil
	}
}

// MaxQuarantineRun sets how many records of one partition may be quarantined
// with no value decoded between them; one more halts the loop with
// [ErrQuarantineRun]. The default is 50.
func MaxQuarantineRun(n int) ConsumeOption {
	return func(c *consumeConfig) error {
		c.maxRun = n
		return nil
	}
}

// MaxBatch sets the most records in a batch. It also bounds how long a slow
// handler holds up a rebalance: for about n records, or a second if that is
// longer. The default is 500.
func MaxBatch(n int) ConsumeOption {
	return func(c *consumeConfig) error {
		c.maxBatch = n
		return nil
	}
}

// ReuseValues decodes into the same memory again and again, which spares the
// garbage collector. A [Record]'s Key and Value pointers are then good only
// until the handler returns; a copy of what they point to may still be kept.
func ReuseValues() ConsumeOption {
	return func(c *consumeConfig) error {
		c.reuse = true
		return nil
	}
}
