package contract

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/magicbyte/magicbyte/contract/internal/inspect"
	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/words"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

// ValueCheck returns the contract's test of one value, for [serde.WithCheck]. It
// refuses a value whose idempotency fields or event time are empty, or that has
// a prohibited name where no schema shows it, as in a map's keys. Its errors
// wrap [ErrBroken], and hold none of the value. T is the serializer's.
func ValueCheck[T any](c *Contract) func(*T) error { return checkOf[T](c, c.value) }

func checkOf[T any](c *Contract, s *side) func(*T) error {
	rules := inspect.Rules{Class: ErrBroken, Type: s.Type, Prohibited: words.NewList(c.prohibited...), Exempts: c.exempts}
	for _, r := range s.records(s.Schema) {
		rules.Fields = append(rules.Fields, r.fields...)
	}
	if !s.isKey {
		rules.Identity, rules.EventTime = c.idempotency, c.eventTime
	}
	inspector := inspect.New(rules)
	return func(v *T) error { return inspector.Check(v) }
}

// ValueOptions returns the options that hold a serializer of values to the
// contract: its subject strategy, its references and [ValueCheck]. It fails if
// [Contract.Verify] does. It asks the registry only if the schema has references.
func ValueOptions[T any](ctx context.Context, client *registryclient.Client, c *Contract) ([]serde.Option, error) {
	return optionsOf[T](ctx, client, c, c.value)
}

// KeyOptions is [ValueOptions] for a serializer of keys. It includes [serde.ForKey].
func KeyOptions[T any](ctx context.Context, client *registryclient.Client, c *Contract) ([]serde.Option, error) {
	if c.key == nil {
		return nil, c.noKey()
	}
	return optionsOf[T](ctx, client, c, c.key)
}

func (c *Contract) noKey() error {
	return fmt.Errorf("%s: %w: it gives the key no schema; add key: {schema: FILE}, or write plain keys", c.path, ErrBroken)
}

func optionsOf[T any](ctx context.Context, client *registryclient.Client, c *Contract, s *side) ([]serde.Option, error) {
	if err := c.Verify(); err != nil {
		return nil, err
	}
	opts := []serde.Option{serde.WithSubject(s.strategy), serde.WithCheck(checkOf[T](c, s))}
	if s.isKey {
		opts = append(opts, serde.ForKey())
	}
	root := &version{file: s.file}
	if err := s.link(ctx, client, root, map[string]*version{}); err != nil {
		return nil, fmt.Errorf("%s: %w", c.path, err)
	}
	if request, _ := root.request(); request.References != nil {
		opts = append(opts, serde.WithReferences(request.References...))
	}
	return opts, nil
}

// link finds the registered versions that v's file refers to. It makes only
// look-ups, which a snapshot of a running program holds.
func (s *side) link(ctx context.Context, client *registryclient.Client, v *version, linked map[string]*version) error {
	for _, imported := range v.file.Imports {
		if linked[imported.Name] == nil {
			ref := s.reference(imported.Name)
			used := &version{subject: ref.subject, number: ref.version, file: imported.File}
			if ref.version == 0 {
				if err := s.number(ctx, client, used, linked); err != nil {
					return fmt.Errorf("reference %q: %w", imported.Name, err)
				}
			}
			linked[imported.Name] = used
		}
		v.uses = append(v.uses, linked[imported.Name])
	}
	return nil
}

// number sets the number of the registered version that holds v's file.
func (s *side) number(ctx context.Context, client *registryclient.Client, v *version, linked map[string]*version) (err error) {
	if v.schema, err = evolution.FromFile(v.file); err != nil {
		return err
	}
	if err := s.link(ctx, client, v, linked); err != nil {
		return err
	}
	held, err := v.lookUp(ctx, client)
	if err == nil {
		v.number = held.Version
	}
	return err
}

// CodecOptions returns the options that hold a [kgoserde.Codec] to the
// contract: it refuses a record with no key, unless null_key allows that.
func (c *Contract) CodecOptions() []kgoserde.CodecOption {
	if c.nullKey {
		return []kgoserde.CodecOption{kgoserde.AllowNilKey()}
	}
	return nil
}

// A Serializer is a [serde.Serializer] of any type.
type Serializer interface {
	ForKey() bool
	SchemaID(ctx context.Context, topic string) (int32, error)
}

// Preflight is a producer's test at start-up. For each serializer, the schema
// that it would write with must be registered and keep the contract's promises,
// and the subject's level must be at least the contract's. A level that the
// credentials or the snapshot do not show is taken on trust.
func (c *Contract) Preflight(ctx context.Context, client *registryclient.Client, serializers ...Serializer) error {
	if len(serializers) == 0 {
		return errors.New("contract: Preflight has no serializers; pass the producer's")
	}
	for _, serializer := range serializers {
		s := c.value
		if serializer.ForKey() {
			s = c.key
		}
		if s == nil {
			return c.noKey()
		}
		found, err := c.deployed(ctx, client, s, serializer)
		if err != nil {
			return fmt.Errorf("%s: %w", c.path, err)
		}
		if err := c.broken(found); err != nil {
			return err
		}
	}
	return nil
}

func (c *Contract) deployed(ctx context.Context, client *registryclient.Client, s *side, serializer Serializer) ([]Finding, error) {
	id, err := serializer.SchemaID(ctx, c.topic)
	if err != nil {
		return nil, err
	}
	held, err := client.SchemaByID(ctx, id)
	if err != nil {
		return nil, err
	}
	schema, err := parseHeld(ctx, client, held)
	if err != nil {
		return nil, fmt.Errorf("schema id %d: %w", id, err)
	}
	if schema.Type != s.Type {
		return []Finding{errorf(ruleHistory, "", "use the contract's format", "the %s is written as %s, not %s", s.name(), schema.Type, s.Type)}, nil
	}
	level, err := client.Level(ctx, s.subject)
	if err != nil && !withheld(err) && !errors.Is(err, registryclient.ErrUnavailable) { // a producer with a snapshot starts in an outage
		return nil, err
	}
	found := standing{level: level}.drift(c.level, "magicbyte apply sets it")
	for i := range found {
		found[i].Severity, found[i].Field = Error, s.subject
	}
	return slices.Concat(c.promises(s, schema), found), nil
}
