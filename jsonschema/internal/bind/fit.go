package bind

import (
	"reflect"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// Fit returns an ErrUnreadable for a struct field, at any depth of t, that a
// closed object of the schema does not declare. Reading ignores letter case.
func Fit(t reflect.Type, s *schema.Schema, side format.Side) error {
	return newFitter(side, declared).fit(t, s.Root, "")
}

// Supplies returns an ErrUnreadable for a struct field that no record of writer
// can hold, and that would so read as zero. Fields that can stand for no value are exempt.
func Supplies(writer *schema.Schema, t reflect.Type) error {
	return newFitter(format.Reading, supplied).fit(t, writer.Root, "")
}

// HoldsNulls returns an ErrUnreadable for a place in t that refuses null, where n names null among its types.
func HoldsNulls(t reflect.Type, n *schema.Node) error {
	return newFitter(format.Reading, nullable).value(t, n, "")
}

// A demand is what a fitter asks of each place in a type.
type demand int

const (
	declared demand = iota
	supplied
	nullable
)

type pairing struct {
	t reflect.Type
	n *schema.Node
}

type fitter struct {
	side    format.Side
	demand  demand
	results map[pairing]error
}

func newFitter(side format.Side, d demand) *fitter { return &fitter{side, d, map[pairing]error{}} }

// value is [fitter.fit] for a place whose zero does not stand for null.
func (f *fitter) value(t reflect.Type, n *schema.Node, path string) error {
	namesNull := func(b *schema.Node) bool { return b.Admits()&tape.Null != 0 && b.Admits() != tape.Any }
	if f.demand == nullable && n != nil && refusesNull(t) && n.Admits()&tape.Null != 0 &&
		(namesNull(n) || slices.ContainsFunc(n.Alternatives(), namesNull)) {
		return nullFault(path, t)
	}
	return f.fit(t, n, path)
}

func (f *fitter) fit(t reflect.Type, n *schema.Node, path string) error {
	custom := f.side == format.Reading && implements(t, unmarshalerType, textUnmarshalerType) ||
		f.side == format.Writing && implements(t, marshalerType, textMarshalerType)
	if n == nil || custom {
		return nil
	}
	key := pairing{t, n.Target()}
	err, seen := f.results[key]
	if !seen {
		f.results[key] = nil
		err = f.fitKind(t, n, path)
		f.results[key] = err
	}
	return err
}

func (f *fitter) fitKind(t reflect.Type, n *schema.Node, path string) error {
	switch t.Kind() {
	case reflect.Pointer:
		return f.fit(t.Elem(), n, path)
	case reflect.Slice, reflect.Array:
		return inSomeBranch(n, tape.Array, func(b *schema.Node) error { return f.value(t.Elem(), b.Item(0), path+"/*") })
	case reflect.Map:
		return inSomeBranch(n, tape.Object, func(b *schema.Node) error { return f.value(t.Elem(), b.MapValue(), path+"/*") })
	case reflect.Struct:
		for _, field := range fieldsOf(t) {
			within := func(b *schema.Node) error { return f.fitField(t, field, slices.Concat(n.Parts, b.Parts), path) }
			if err := inSomeBranch(n, tape.Object, within); err != nil {
				return err
			}
		}
	}
	return nil
}

// inSomeBranch returns nil if fit passes on some alternative of the given kind, or there is none.
func inSomeBranch(n *schema.Node, kind tape.Kind, fit func(*schema.Node) error) (err error) {
	for _, branch := range n.Alternatives() {
		if branch.Admits()&kind != 0 {
			if err = fit(branch); err == nil {
				break
			}
		}
	}
	return err
}

func (f *fitter) fitField(t reflect.Type, field field, parts []*schema.Node, path string) error {
	path += tape.Step(field.name)
	var value *schema.Node
	closed, unevaluated, conditional := false, false, false
	for _, part := range parts {
		own := part.Declared(field.name)
		if p := part.Folded([]byte(field.name)); own == nil && p != nil && f.side == format.Reading {
			own = p.Schema
		}
		if cover := part.Cover(field.name); own == nil && !cover.False() {
			own = cover
		}
		if own != nil && value == nil {
			value = own
		}
		closed = closed || own == nil && part.Additional.False()
		unevaluated = unevaluated || part.UnevaluatedProperties.False()
		conditional = conditional || part.If != nil || part.Dependents != nil || part.Dynamic != nil
	}
	switch lacking := closed || unevaluated && value == nil && !conditional; {
	case !lacking && field.omits:
		return f.fit(field.typ, value, path)
	case !lacking:
		return f.value(field.typ, value, path)
	case f.demand == declared:
		return format.Faultf(format.ErrUnreadable, path, "field %s of %v is not a property of the schema, which is closed there; declare %q, correct the field's json tag, or tag it `json:\"-\"`",
			field.goName, t, field.name)
	case f.demand == nullable || field.omits || field.indirect || isNilable(field.typ):
		return nil
	}
	return format.Faultf(format.ErrUnreadable, path, "field %s of %v is not in the writer's closed schema, so it would read as zero; give a reader schema with a default for it, use a pointer, or tag it omitzero",
		field.goName, t)
}
