package codec

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
	"github.com/magicbyte/magicbyte/wire"
)

// Bind returns the binding of a writer's file, with a variant for each message.
func Bind[T any](writer *schema.File, cfg *format.Config, variant func(protoreflect.MessageDescriptor) format.Variant[T]) format.Binding[T] {
	places := writer.Places()
	p := newPicker(places, cfg)
	b := format.Binding[T]{Sparse: true, Pick: p.pick}
	for _, place := range places {
		v := variant(place.Message)
		v.Name = string(place.Message.FullName())
		b.Variants = append(b.Variants, v)
	}
	for _, c := range p.choices {
		if c.expected == nil || c.other == nil || cfg.CountMapEntries {
			continue
		}
		if v, other := &b.Variants[c.expected.variant], &b.Variants[c.other.variant]; other.Err == nil && errors.Is(v.Err, format.ErrStranger) {
			v.Err = fmt.Errorf("%w; or, if Confluent's Go or Python client wrote it, it is a %s and needs protobuf.CountMapEntries", v.Err, other.Name)
			v.Doubt = v.Err
		}
	}
	return b
}

// A picker finds the message that a record's indexes name.
//
// Producers disagree on whether map<K, V> counts as a nested message. The
// expected way of counting wins, unless only the other fits the payload.
type picker struct {
	choices  map[string]*choice // by encoded indexes
	topLevel []int              // variants, by position
	limits   format.Limits
}

// A choice is the variants that one list of indexes can mean.
type choice struct{ expected, other *candidate }

type candidate struct {
	variant int
	plan    *plan
}

func newPicker(places []schema.Place, cfg *format.Config) *picker {
	p := &picker{choices: map[string]*choice{}, limits: cfg.Limits}
	at := func(indexes []int) *choice {
		key := string(wire.AppendIndexes(nil, indexes))
		if p.choices[key] == nil {
			p.choices[key] = &choice{}
		}
		return p.choices[key]
	}
	for i, place := range places {
		if len(place.Spelled) == 1 {
			p.topLevel = append(p.topLevel, i)
		}
		c := &candidate{variant: i}
		expected, other := at(place.Spelled), at(place.Compiled)
		if cfg.CountMapEntries {
			expected, other = other, expected
		}
		if expected.expected = c; other != expected {
			other.other = c
		}
	}
	var pl planner
	for _, c := range p.choices {
		for _, rival := range []*candidate{c.expected, c.other} {
			if rival != nil && c.other != nil {
				rival.plan = pl.plan(places[rival.variant].Message, places[rival.variant].Message)
			}
		}
	}
	return p
}

var errNoSuchMessage = &format.Fault{
	Class: format.ErrInvalid, Cause: wire.ErrFraming,
	Text: "the message indexes are out of range for the writer's schema; the producer may have counted in another file",
}

func (p *picker) pick(indexes format.Indexes, payload []byte) (int, error) {
	if len(indexes) <= 2 { // a top-level message: 00, or 02 and its position
		if i := int(indexes[len(indexes)-1] >> 1); i < len(p.topLevel) {
			return p.topLevel[i], nil
		}
	}
	c := p.choices[string(indexes)]
	if c == nil {
		c = p.respelled(indexes)
	}
	switch {
	case c == nil:
	case c.other != nil && !p.fits(c.expected, payload) && p.fits(c.other, payload):
		return c.other.variant, nil
	case c.expected != nil:
		return c.expected.variant, nil
	}
	return 0, errNoSuchMessage
}

// respelled looks up indexes that are not in their shortest form.
func (p *picker) respelled(indexes format.Indexes) *choice {
	var numbers [100]int
	var encoded [128]byte
	parsed, _, err := wire.ParseIndexes(numbers[:0], indexes)
	if err != nil {
		return nil
	}
	return p.choices[string(wire.AppendIndexes(encoded[:0], parsed))]
}

func (p *picker) fits(c *candidate, payload []byte) bool {
	var s scan
	return c != nil && s.run(c.plan, payload, &p.limits) == nil && !s.unknown
}
