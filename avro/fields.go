package avro

import (
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/avrojson"
	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// wholeValue names the field that stands for a schema's enums outside any record.
const wholeValue = "(root)"

func (p parsed) Fields() ([]format.Field, error) {
	var l fieldLister
	if whole := describeField(&schema.Field{Name: wholeValue, Type: p.root}); whole.Symbols != nil {
		whole.Path = whole.Name
		l.fields = append(l.fields, whole)
	}
	for _, n := range append([]*schema.Node{p.root}, p.root.Branches...) {
		if n.Kind == schema.Union {
			continue
		}
		if n != p.root && p.root.Nullable() == nil {
			l.owner = n.Name
		}
		if !l.list(n, "") {
			return nil, format.ErrTooManyFields
		}
	}
	return l.fields, nil
}

type fieldLister struct {
	fields []format.Field
	owner  string
	open   []*schema.Node // the records being listed, where recursion stops
}

// list adds the fields of the records in n, and reports whether there was room.
func (l *fieldLister) list(n *schema.Node, prefix string) bool {
	switch {
	case n.Elem != nil:
		return l.list(n.Elem, prefix)
	case n.Kind == schema.Union:
		return !slices.ContainsFunc(n.Branches, func(b *schema.Node) bool { return !l.list(b, prefix) })
	case slices.Contains(l.open, n):
		return true
	}
	l.open = append(l.open, n)
	defer func() { l.open = l.open[:len(l.open)-1] }()
	for i := range n.Fields {
		f := describeField(&n.Fields[i])
		f.Owner, f.Path = l.owner, prefix+f.Name
		if l.fields = append(l.fields, f); len(l.fields) > format.MaxFields || len(l.open) > schema.MaxNesting || !l.list(n.Fields[i].Type, f.Path+".") {
			return false
		}
	}
	return true
}

var fieldKinds = map[schema.Kind]format.Kind{
	schema.Boolean: format.Boolean, schema.Int: format.Integer, schema.Long: format.Integer,
	schema.Float: format.Float, schema.Double: format.Float, schema.String: format.Text,
	schema.Bytes: format.Bytes, schema.Fixed: format.Bytes, schema.Enum: format.Enum, schema.Record: format.Record,
}

// addEnums notes the enums in n, through any list, map or union.
func addEnums(out *format.Field, n *schema.Node) {
	if out.Symbols == nil {
		out.Symbols = slices.Clip(n.Symbols)
	} else {
		out.Symbols = append(out.Symbols, n.Symbols...)
	}
	out.Fallback = strings.TrimSpace(out.Fallback + " " + n.Fallback)
	if n.Elem != nil {
		addEnums(out, n.Elem)
	}
	for _, b := range n.Branches {
		addEnums(out, b)
	}
}

func describeField(f *schema.Field) format.Field {
	out := format.Field{Name: f.Name, Aliases: f.Aliases, Type: f.Type.String(), Optional: f.Type.NullBranch() >= 0}
	if f.Default != nil {
		out.Default = string(f.Default.Append(nil))
		var data []byte
		if data, out.BadDefault = avrojson.Default(f); out.BadDefault == nil && f.Default.Kind == jsontree.Number && f.Type.Kind != schema.Union {
			spelled, _ := avrojson.FromBinary(nil, f.Type, data, avrojson.Avro, &format.DefaultLimits) // so that 1.0 is 1
			out.Default = string(spelled)
		}
	}
	n := f.Type
	for n.Elem != nil || n.Nullable() != nil {
		if n.Elem != nil {
			n, out.Repeated = n.Elem, true
		} else {
			n = n.Nullable()
		}
	}
	out.Kind = fieldKinds[n.Kind]
	addEnums(&out, n)
	switch {
	case n.Logical.IsDecimal():
		out.Kind, out.Unit = format.Decimal, n.Unit()
	case n.Measure.Unit() != 0 || n.DebeziumUnit() != "":
		out.Kind, out.Unit = format.Time, n.Unit()
	}
	return out
}
