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
	f := fitter{side: side, results: map[pairing]error{}}
	return f.fit(t, s.Root, "")
}

// Supplies returns an ErrUnreadable for a struct field that no record of writer
// can hold, and that would so read as zero. Fields that can stand for no value are exempt.
func Supplies(writer *schema.Schema, t reflect.Type) error {
	f := fitter{side: format.Reading, projecting: true, results: map[pairing]error{}}
	return f.fit(t, writer.Root, "")
}

type pairing struct {
	t reflect.Type
	n *schema.Node
}

type fitter struct {
	side       format.Side
	projecting bool // the schema is a record's own, and not one that was given with the type
	results    map[pairing]error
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
		return inSomeBranch(n, tape.Array, func(b *schema.Node) error { return f.fit(t.Elem(), b.Item(0), path+"/*") })
	case reflect.Map:
		return inSomeBranch(n, tape.Object, func(b *schema.Node) error { return f.fit(t.Elem(), b.MapValue(), path+"/*") })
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
		declared := part.Declared(field.name)
		if p := part.Folded([]byte(field.name)); declared == nil && p != nil && f.side == format.Reading {
			declared = p.Schema
		}
		if cover := part.Cover(field.name); declared == nil && !cover.False() {
			declared = cover
		}
		if declared != nil && value == nil {
			value = declared
		}
		closed = closed || declared == nil && part.Additional.False()
		unevaluated = unevaluated || part.UnevaluatedProperties.False()
		conditional = conditional || part.If != nil || part.Dependents != nil || part.Dynamic != nil
	}
	switch lacking := closed || unevaluated && value == nil && !conditional; {
	case !lacking:
		return f.fit(field.typ, value, path)
	case !f.projecting:
		return format.Faultf(format.ErrUnreadable, path, "field %s of %v is not a property of the schema, which is closed there; declare %q, correct the field's json tag, or tag it `json:\"-\"`",
			field.goName, t, field.name)
	case field.omits || isNilable(field.typ):
		return nil
	}
	return format.Faultf(format.ErrUnreadable, path, "field %s of %v is not in the writer's closed schema, so it would read as zero; give a reader schema with a default for it, use a pointer, or tag it omitzero",
		field.goName, t)
}
