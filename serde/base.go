package serde

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/wire"
)

// A Message is one side of a record, key or value, from any Kafka client.
type Message struct {
	Topic   string
	Headers []wire.Header
	Data    []byte
}

// base is what serializers and deserializers both hold.
type base struct {
	client *registryclient.Client
	cfg    *format.Config
}

var errNoClient = errors.New("serde: the registry client is nil; make one with registryclient.New")

func (b *base) fail(topic string, id int32, err error) error {
	return newError(topic, b.cfg.Key, id, err)
}

func (b *base) subject(topic, name string) (string, error) {
	strategy := b.cfg.Subject
	if strategy == nil {
		strategy = TopicName
	}
	subject, err := strategy(topic, name, b.cfg.Key)
	if err == nil && subject == "" {
		err = errors.New("the subject strategy gave an empty subject")
	}
	return subject, err
}

// source fetches what a schema refers to.
func (b *base) source(ctx context.Context, s *registryclient.Schema) (format.Source, error) {
	deps, err := b.client.Dependencies(ctx, s.References)
	return format.Source{Schema: s, Deps: deps}, err
}

// checkRules refuses a schema with an enabled rule for mode, READ or WRITE.
// Migration rules have other modes: they ask for a conversion that Avro's own
// resolution either does or refuses.
func (b *base) checkRules(s *registryclient.Schema, mode string) error {
	if s.RuleSet == nil {
		return nil
	}
	for _, r := range slices.Concat(s.RuleSet.DomainRules, s.RuleSet.EncodingRules) {
		applies := r.Mode == "" || strings.Contains(strings.ToUpper(r.Mode), mode)
		if applies && !r.Disabled && !slices.Contains(b.cfg.IgnoredRules, r.Name) {
			return fmt.Errorf("%w: %q (type %s, mode %s); use a client that runs it, or pass serde.IgnoreRules(%[2]q) if skipping it is safe",
				ErrRule, r.Name, r.Type, r.Mode)
		}
	}
	return nil
}
