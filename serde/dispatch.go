package serde

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A Case is the reader of one record type: a *[Deserializer] made with a named
// reader schema or a message type. [Otherwise] makes one for all other types.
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
	// otherwise is set, with only pointer beside it, for the case of all other types.
	otherwise func(name string) any
}

// Otherwise returns the case for the record types that no other case reads, so
// that a consumer can pass over events that are not its business. Their payloads
// are not read: each is delivered as what event returns for its type's name.
//
// A record that may be one of the other cases', such as one of the same short
// name in another namespace, is still refused. So is one of another format.
func Otherwise[T any](event func(name string) *T) Case { return fallback[T](event) }

type fallback[T any] func(name string) *T

func (f fallback[T]) asCase() (dispatchCase, error) {
	if f == nil {
		return dispatchCase{}, errors.New("the function given to Otherwise is nil")
	}
	return dispatchCase{pointer: reflect.TypeFor[*T](), otherwise: func(name string) any { return f(name) }}, nil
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
			shape.Variants = append(shape.Variants, format.Variant[struct{}]{Name: v.Name, Err: cmp.Or(v.Doubt, v.Err), Doubt: v.Doubt, Gaps: v.Gaps})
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
// different formats. A record that no case reads is an [ErrStranger], unless
// one case is [Otherwise].
//
// The cases must share their client, [ForKey] and [IgnoreRules]. Preflight
// names subjects by the first case's strategy.
func Dispatch[E any](cases ...Case) (*Deserializer[E], error) {
	all, otherwise, err := openCases(reflect.TypeFor[E](), cases)
	if err != nil {
		return nil, fmt.Errorf("serde: Dispatch: %w", err)
	}
	d := &Deserializer[E]{base: all[0].base, binders: map[registryclient.Type]func(format.Source) (format.Binding[E], error){}}
	for _, c := range all {
		d.names = append(d.names, c.name)
		rivals := slices.DeleteFunc(slices.Clone(all), func(other dispatchCase) bool { return other.language != c.language })
		d.binders[c.language] = func(src format.Source) (format.Binding[E], error) { return bindCases[E](rivals, otherwise, src) }
	}
	return d, nil
}

func openCases(event reflect.Type, cases []Case) (all []dispatchCase, otherwise func(string) any, err error) {
	for _, given := range cases {
		if given == nil {
			return nil, nil, errors.New("a case is nil")
		}
		c, err := given.asCase()
		switch {
		case err != nil:
			return nil, nil, err
		case event.Kind() != reflect.Interface || !c.pointer.Implements(event):
			return nil, nil, fmt.Errorf("%v is not an interface that %v implements", event, c.pointer)
		case c.otherwise != nil && otherwise != nil:
			return nil, nil, errors.New("two cases are Otherwise; keep one")
		case c.otherwise != nil:
			otherwise = c.otherwise
			continue
		}
		for _, other := range all {
			if other.name == c.name && other.language == c.language {
				return nil, nil, fmt.Errorf("two cases read %s; keep one", c.name)
			}
			if other.language == c.language && other.cfg.CountMapEntries != c.cfg.CountMapEntries {
				return nil, nil, fmt.Errorf("only one of the cases for %s and %s has CountMapEntries; make them alike", other.name, c.name)
			}
			if other.client != c.client || other.cfg.Key != c.cfg.Key || !slices.Equal(other.cfg.IgnoredRules, c.cfg.IgnoredRules) {
				return nil, nil, fmt.Errorf("the cases for %s and %s differ in their client, ForKey or IgnoreRules; make them alike", other.name, c.name)
			}
		}
		all = append(all, c)
	}
	if len(all) == 0 {
		return nil, nil, errors.New("give it a deserializer for each record type")
	}
	return all, otherwise, nil
}

// bindCases gives each variant of a writer schema to the case of its very name
// or, failing that, to the one case that can read it, as by an alias.
func bindCases[E any](cases []dispatchCase, otherwise func(string) any, src format.Source) (format.Binding[E], error) {
	var out format.Binding[E]
	var claims [][]format.Variant[E] // by variant
	doubted := map[int]bool{}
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
			out.Variants[i].Name, doubted[i] = v.Name, doubted[i] || v.Doubt != nil || shortName(v.Name) == shortName(c.name)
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
		case len(able) == 0 && otherwise != nil && v.Name != "" && !doubted[i]:
			v.Decode = deliver[E](func([]byte) (any, error) { return otherwise(v.Name), nil })
		default:
			v.Err = format.Faultf(ErrStranger, "", "the record is a %q, which is not one of the cases %q; add a case for it to serde.Dispatch", v.Name, names)
		}
	}
	return out, nil
}

func shortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func deliver[E any](decode func([]byte) (any, error)) func([]byte, *E) error {
	return func(payload []byte, dst *E) error {
		v, err := decode(payload)
		if err == nil {
			*dst = v.(E)
		}
		return err
	}
}
