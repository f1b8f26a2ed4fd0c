package codec

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A fieldCompiler returns the ops for the reader's field i, or none to skip it.
// A default's bytes are given in constant.
type fieldCompiler func(i int, s *plan.Step, constant []byte) ([]op, error)

// fields lays out a record: the writer's fields in its order, with each run of
// skipped ones as one op, and then the reader's defaults.
func fields(s *plan.Step, compile fieldCompiler) ([]op, error) {
	table := make([]op, 0, len(s.Fields)+len(s.Defaults))
	add := func(i int, step *plan.Step, constant []byte) (bool, error) {
		ops, err := compile(i, step, constant)
		if err != nil {
			return false, within("."+s.Reader.Fields[i].Name, err)
		}
		table = append(table, under(s.Reader.Fields[i].Name, ops)...)
		return ops != nil, nil
	}
	var skip *operands
	for i, f := range s.Fields {
		var read bool
		var err error
		if f.Step != nil {
			if read, err = add(f.Reader, f.Step, nil); err != nil {
				return nil, err
			}
		}
		switch {
		case read:
			skip = nil
		case skip != nil:
			skip.skipped = skip.skipped[:len(skip.skipped)+1]
		default:
			skip = &operands{skipped: s.Writer.Fields[i : i+1]}
			table = append(table, op{code: opSkip, operands: skip})
		}
	}
	for _, d := range s.Defaults {
		if _, err := add(d.Reader, d.Step, d.Data); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// object decodes a record into a map of type t, or in an any if t is nil.
func (c *decodeCompiler) object(s *plan.Step, t *goType, off uintptr) ([]op, error) {
	sub, err := c.shared(s, nil, func() ([]op, error) {
		return fields(s, func(i int, step *plan.Step, constant []byte) ([]op, error) {
			ops, err := c.field(step, &member{typ: anyType}, 0, constant)
			if err == nil {
				ops[0].mode |= keyed
				ops[0].key = s.Reader.Fields[i].Name
			}
			return ops, err
		})
	})
	return single(opObject, off, operands{node: s.Reader, typ: t, sub: sub}), err
}

// structure decodes a record into a struct, in line: its fields join the caller's table.
func (c *decodeCompiler) structure(s *plan.Step, t reflect.Type, off uintptr) ([]op, error) {
	if c.inlined == maxInlined {
		sub, err := c.program(s, t)
		return single(opCall, off, operands{sub: sub}), err
	}
	c.inlined++
	defer func() { c.inlined-- }()
	members, err := recordMembers(s.Reader, t, func(*schema.Field) bool { return c.project })
	if err != nil {
		return nil, err
	}
	if c.project && len(members) > 0 && t.NumField() > 0 && !slices.ContainsFunc(members, func(m *member) bool { return m != nil }) {
		return nil, wrongType(s.Reader, t) // such as a time.Time, which would read nothing
	}
	table, err := fields(s, func(i int, step *plan.Step, constant []byte) ([]op, error) {
		m := members[i]
		if m == nil {
			return nil, nil
		}
		ops, err := c.inField(m.goName, func() ([]op, error) { return c.field(step, m, m.offset(off), constant) })
		return throughHops(m.hops, off, embedded, ops), err
	})
	if renewals := c.renewals(members, off); len(renewals) > 0 {
		table = append(renewals, table...)
	}
	return table, err
}

// renewals gives each embedded pointer a new target before its fields are
// written, since an earlier result may still point to the old one.
func (c *decodeCompiler) renewals(members []*member, off uintptr) (table []op) {
	var done [][]hop
	for _, m := range members {
		for n := 1; m != nil && n <= len(m.hops); n++ {
			hops := m.hops[:n]
			if slices.ContainsFunc(done, func(d []hop) bool { return slices.Equal(d, hops) }) {
				continue
			}
			done = append(done, hops)
			pointer := member{hops: hops[:n-1], off: hops[n-1].off}
			renew := single(opRenew, pointer.offset(off), operands{typ: c.describe(hops[n-1].to)})
			table = append(table, throughHops(pointer.hops, off, embedded, renew)...)
		}
	}
	return table
}

func (c *decodeCompiler) field(s *plan.Step, m *member, off uintptr, constant []byte) (ops []op, err error) {
	if constant != nil {
		if ops, err = c.field(s, m, 0, nil); err != nil {
			return nil, err
		}
		return c.fallback(s, ops, m.typ, off, constant), nil
	}
	switch s.Op {
	case plan.FromUnion:
		return c.fromUnion(s, m.typ, off, m.omitZero)
	case plan.IntoUnion:
		return c.intoUnion(s, m.typ, off, m.omitZero)
	}
	return c.compile(s, m.typ, off)
}

// fallback returns the op for a default that ops decode. A value that nobody
// can change is decoded now, and shared by all records.
func (c *decodeCompiler) fallback(s *plan.Step, ops []op, t reflect.Type, off uintptr, constant []byte) []op {
	each := single(opDefault, off, operands{sub: &program{ops}, constant: constant})
	n := s.Writer
	if n.Kind == schema.Union {
		i, _ := (&raw.Cursor{Data: constant}).Long(0)
		n = n.Branches[i]
	}
	if n.Kind == schema.Record || n.Elem != nil { // its table may not be complete yet
		return each
	}
	v := reflect.New(t)
	if (&Decoder{ops: ops, root: n, limits: &format.DefaultLimits}).decode(constant, v.UnsafePointer()) != nil {
		return each
	}
	switch value := v.Elem(); {
	case isAny(t) && (value.IsNil() || !isNilable(value.Elem().Type()) && value.Elem().Type() != unionType):
		return single(opConstAny, off, operands{value: value.Interface()})
	case t.Kind() == reflect.String:
		return single(opConstString, off, operands{text: value.String()})
	case c.describe(t).slab == wordSlab:
		return single(opConstBytes, off, operands{constant: bytes.Clone(bytesAt(v.UnsafePointer(), int(t.Size())))})
	case isNilable(t) && value.IsNil():
		return single(opClear, off, operands{typ: c.describe(t)})
	}
	return each
}
