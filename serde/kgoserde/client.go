package kgoserde

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// enabled reports whether cl was made with an option that takes no argument.
func enabled(cl *kgo.Client, option any) bool {
	on, _ := cl.OptValue(option).(bool)
	return on
}

// given reports whether cl was made with an option that takes a name.
func given(cl *kgo.Client, option any) bool {
	name, _ := cl.OptValue(option).(string)
	return name != ""
}

// checkConsuming refuses a client that could commit a record before it is handled.
func checkConsuming(cl *kgo.Client) error {
	switch {
	case given(cl, kgo.ShareGroup):
		return errors.New("a share group has no order and no offsets; use kgo.ConsumerGroup")
	case !given(cl, kgo.ConsumerGroup):
		return nil
	case given(cl, kgo.TransactionalID):
		return errors.New("a transactional client commits only in its transactions; consume with another client, or call Codec.Decode in a kgo.GroupTransactSession")
	case !enabled(cl, kgo.AutoCommitMarks) || !enabled(cl, kgo.BlockRebalanceOnPoll):
		return errors.New("make the client with kgo.AutoCommitMarks() and kgo.BlockRebalanceOnPoll(), so that it commits only records that were handled")
	}
	return nil
}

// checkWriting refuses a client on which a record might not reach its own
// topic, or not be known to have.
func checkWriting(cl *kgo.Client) error {
	switch {
	case cl.OptValue(kgo.RequiredAcks) == kgo.NoAck():
		return errors.New("under kgo.NoAck no write is acknowledged; remove it")
	case enabled(cl, kgo.DefaultProduceTopicAlways):
		return errors.New("kgo.DefaultProduceTopicAlways would send records to the wrong topic; remove it")
	case enabled(cl, kgo.ManualFlushing):
		return errors.New("under kgo.ManualFlushing records would never be sent; remove it")
	case given(cl, kgo.TransactionalID):
		return errors.New("a transactional client writes only in its transactions; remove kgo.TransactionalID")
	}
	return nil
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

// fetchFailure returns nil for a polled error that kgo gets over by itself.
func fetchFailure(e kgo.FetchError) error {
	if passing(e.Err) {
		return nil
	}
	if e.Topic == "" {
		return fmt.Errorf("kgoserde: cannot fetch: %w", e.Err)
	}
	return fmt.Errorf("kgoserde: cannot fetch topic %q, partition %d: %w", e.Topic, e.Partition, e.Err)
}

func passing(err error) bool {
	if _, lost := errors.AsType[*kgo.ErrGroupSession](err); lost { // kgo joins again
		return !isAny(err, kerr.GroupAuthorizationFailed, kerr.TopicAuthorizationFailed, kerr.SaslAuthenticationFailed,
			kerr.UnsupportedSaslMechanism, kerr.FencedInstanceID, kerr.InvalidGroupID, kerr.InvalidSessionTimeout,
			kerr.InconsistentGroupProtocol, kerr.UnsupportedAssignor)
	}
	_, truncated := errors.AsType[*kgo.ErrDataLoss](err)
	_, network := errors.AsType[net.Error](err)
	return truncated || network || kerr.IsRetriable(err) || isAny(err, io.EOF, io.ErrUnexpectedEOF)
}
