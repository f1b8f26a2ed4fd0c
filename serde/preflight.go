package serde

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/wire"
)

// Preflight reports whether d can read every record of every version in topic's
// subject, and names each version that it cannot. It also warms the cache, so
// those versions decode through a later outage.
func (d *Deserializer[T]) Preflight(ctx context.Context, topic string) error {
	var subjects []string
	var gaps []error
	for _, name := range d.names {
		subject, err := d.subject(topic, name)
		if err != nil {
			return d.fail(topic, 0, err)
		}
		if slices.Contains(subjects, subject) {
			continue
		}
		subjects = append(subjects, subject)
		found, err := d.subjectGaps(ctx, subject)
		if err != nil {
			return d.fail(topic, 0, err)
		}
		gaps = append(gaps, found...)
	}
	if len(gaps) > 0 {
		return d.fail(topic, 0, fmt.Errorf("%w: %w", ErrUnreadable, errors.Join(gaps...)))
	}
	return nil
}

func (d *Deserializer[T]) subjectGaps(ctx context.Context, subject string) (gaps []error, err error) {
	numbers, err := d.client.Versions(ctx, subject)
	if errors.Is(err, registryclient.ErrNotRegistered) {
		return nil, fmt.Errorf("%w; %s; otherwise register it, or restore it if the registry has lost it", err, wrongSubject)
	} else if err != nil {
		return nil, err
	}
	for _, n := range numbers {
		version, err := d.client.Version(ctx, subject, n)
		if err != nil {
			return nil, err
		}
		dec, err := d.compile(ctx, wire.Ref{ID: version.ID}, &version.Schema)
		if err != nil {
			return nil, err
		}
		if guid, err := wire.ParseGUID(version.GUID); err == nil {
			if _, err := d.compile(ctx, wire.Ref{GUID: guid, ByGUID: true}, &version.Schema); err != nil {
				return nil, err
			}
		}
		if gap := bindingGaps(dec.Binding); gap != nil {
			gaps = append(gaps, fmt.Errorf("version %d of subject %q (id %d): %w", n, subject, version.ID, gap))
		}
	}
	return gaps, nil
}

func bindingGaps[T any](b format.Binding[T]) error {
	var gaps, strangers []error
	for _, v := range b.Variants {
		switch {
		case b.Sparse && errors.Is(v.Err, ErrStranger):
			strangers = append(strangers, v.Err)
		case v.Err != nil:
			gaps = append(gaps, v.Err)
		case v.Gaps != nil:
			gaps = append(gaps, v.Gaps())
		}
	}
	if len(strangers) > 0 && len(strangers) == len(b.Variants) {
		return strangers[0]
	}
	return errors.Join(gaps...)
}
