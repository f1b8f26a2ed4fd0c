package serde

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A Case is the reader of one record type: a *[Deserializer] made with a named
// reader schema or a message type.
type Case interface{ asCase() (dispatchCase, error) }

// A dispatchCase is a Deserializer[T] with its T hidden.
type dispatchCase struct {
	base
	name     string
	language registryclient.Type
	pointer  reflect.Type // *T
	// bind returns the binding less its Decode functions, and in their place
	// functions that return a new *T.
	bind func(format.Source) (format.Binding[struct{}], []func([]byte) (any, error), error)
}

func (d *Deserializer[T]) asCase() (dispatchCase, error) {
	if d == nil || len(d.names) != 1 || d.names[0] == "" || d.unframed != nil {
		return dispatchCase{}, fmt.Errorf("the reader of %v must read framed records of one name; give it a named reader schema", reflect.TypeFor[T]())
	}
	c := dispatchCase{base: d.base, name: d.names[0], pointer: reflect.TypeFor[*T]()}
	for c.language = range d.binders { //nolint:revive // there is one
	}
	c.bind = func(src format.Source) (format.Binding[struct{}], []func([]byte) (any, error), error) {
		typed, err := d.binders[c.language](src)
		shape := format.Binding[struct{}]{Pick: typed.Pick, Sparse: typed.Sparse}
		var decoders []func([]byte) (any, error)
		for _, v := range typed.Variants {
			shape.Variants = append(shape.Variants, format.Variant[struct{}]{Name: v.Name, Err: cmp.Or(v.Doubt, v.Err), Gaps: v.Gaps})
			decoders = append(decoders, func(payload []byte) (any, error) {
				dst := new(T)
				return dst, v.Decode(payload, dst)
			})
		}
		return shape, decoders, err
	}
	return c, nil
}

// Dispatch returns a deserializer for a topic of several record types. It gives
// each record to the case that reads its name, and delivers a new *T of that
// case in an E, which is any or an interface that every *T implements. It serves
// the record-name strategies and top-level unions alike, and the cases may be of
// different formats. A record that no case reads is an [ErrStranger].
//
// The cases must share their client, [ForKey] and [IgnoreRules]. Preflight
// names subjects by the first case's strategy.
func Dispatch[E any](cases ...Case) (*Deserializer[E], error) {
	all, err := openCases(reflect.TypeFor[E](), cases)
	if err != nil {
		return nil, fmt.Errorf("serde: Dispatch: %w", err)
	}
	d := &Deserializer[E]{base: all[0].base, binders: map[registryclient.Type]func(format.Source) (format.Binding[E], error){}}
	for _, c := range all {
		d.names = append(d.names, c.name)
		rivals := slices.DeleteFunc(slices.Clone(all), func(other dispatchCase) bool { return other.language != c.language })
		d.binders[c.language] = func(src format.Source) (format.Binding[E], error) { return bindCases[E](rivals, src) }
	}
	return d, nil
}

func openCases(event reflect.Type, cases []Case) ([]dispatchCase, error) {
	if len(cases) == 0 || slices.Contains(cases, nil) {
		return nil, errors.New("give it a deserializer for each record type")
	}
	var all []dispatchCase
	for _, given := range cases {
		c, err := given.asCase()
		if err != nil {
			return nil, err
		}
		if event.Kind() != reflect.Interface || !c.pointer.Implements(event) {
			return nil, fmt.Errorf("%v is not an interface that %v implements", event, c.pointer)
		}
		for _, other := range all {
			if other.name == c.name && other.language == c.language {
				return nil, fmt.Errorf("two cases read %s; keep one", c.name)
			}
			if other.client != c.client || other.cfg.Key != c.cfg.Key || !slices.Equal(other.cfg.IgnoredRules, c.cfg.IgnoredRules) {
				return nil, fmt.Errorf("the cases for %s and %s differ in their client, ForKey or IgnoreRules; make them alike", other.name, c.name)
			}
		}
		all = append(all, c)
	}
	return all, nil
}

// bindCases gives each variant of a writer schema to the case of its very name
// or, failing that, to the one case that can read it, as by an alias.
func bindCases[E any](cases []dispatchCase, src format.Source) (format.Binding[E], error) {
	var out format.Binding[E]
	var claims [][]format.Variant[E] // by variant
	var names []string
	for _, c := range cases {
		shape, decoders, err := c.bind(src)
		if err != nil {
			return out, err
		}
		if claims == nil {
			out = format.Binding[E]{Pick: shape.Pick, Sparse: shape.Sparse, Variants: make([]format.Variant[E], len(shape.Variants))}
			claims = make([][]format.Variant[E], len(shape.Variants))
		}
		names = append(names, c.name)
		for i, v := range shape.Variants {
			claim := format.Variant[E]{Name: v.Name, Err: v.Err, Gaps: v.Gaps, Decode: deliver[E](decoders[i])}
			switch {
			case v.Name == c.name:
				out.Variants[i] = claim
			case !errors.Is(v.Err, ErrStranger):
				claims[i] = append(claims[i], claim)
			}
			out.Variants[i].Name = v.Name
		}
	}
	for i := range out.Variants {
		able := slices.DeleteFunc(slices.Clone(claims[i]), func(c format.Variant[E]) bool { return c.Err != nil })
		switch v := &out.Variants[i]; {
		case v.Decode != nil:
		case len(able) == 1:
			*v = able[0]
		case len(able) == 0 && len(claims[i]) > 0:
			*v = claims[i][0] // it may be a version of theirs, so it is no stranger
		default:
			v.Err = format.Faultf(ErrStranger, "", "the record is a %q, which is not one of the cases %q; add a case for it to serde.Dispatch", v.Name, names)
		}
	}
	return out, nil
}

func deliver[E any](decode func([]byte) (any, error)) func([]byte, *E) error {
	return func(payload []byte, dst *E) error {
		v, err := decode(payload)
		if err == nil {
			*dst = v.(E)
		}
		return err
	}
}
