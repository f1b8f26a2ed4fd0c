package schema

import (
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/internal/format"
)

// maxPathBytes bounds a long chain of messages, whose paths grow as its square.
const maxPathBytes = 32 << 20

// Fields lists the fields and extensions of each top-level message at every depth, and those
// of each nested message that no earlier field holds.
func (f *File) Fields() ([]format.Field, error) {
	l := fieldLister{open: map[protoreflect.FullName]bool{}, extensions: map[protoreflect.FullName][]protoreflect.FieldDescriptor{}}
	for file := range withImports(f.Desc) {
		for _, scope := range scopes(file) {
			for x := range All(scope.Extensions()) {
				extended := x.ContainingMessage().FullName()
				l.extensions[extended] = append(l.extensions[extended], x)
			}
		}
	}
	for _, m := range Messages(f.Desc) {
		if _, listed := l.open[m.FullName()]; listed && m.Parent() != f.Desc {
			continue
		}
		if !l.list(string(m.FullName()), "", m) {
			return nil, format.ErrTooManyFields
		}
	}
	return l.fields, nil
}

type fieldLister struct {
	fields     []format.Field
	pathBytes  int
	open       map[protoreflect.FullName]bool                           // true while a message is being listed, false after
	extensions map[protoreflect.FullName][]protoreflect.FieldDescriptor // by the message that they extend
}

func (l *fieldLister) list(owner, prefix string, m protoreflect.MessageDescriptor) bool {
	l.open[m.FullName()] = true
	for _, field := range append(slices.Collect(All(m.Fields())), l.extensions[m.FullName()]...) {
		described, inner := describe(field)
		described.Owner, described.Path = owner, prefix+described.Name
		l.fields = append(l.fields, described)
		if l.pathBytes += len(described.Path); len(l.fields) > format.MaxFields || l.pathBytes > maxPathBytes {
			return false
		}
		if inner != nil && !l.open[inner.FullName()] && !l.list(owner, described.Path+".", inner) {
			return false
		}
	}
	l.open[m.FullName()] = false
	return true
}

// describe also returns the message whose fields lie under this one, if any.
func describe(field protoreflect.FieldDescriptor) (format.Field, protoreflect.MessageDescriptor) {
	out := format.Field{
		Name: string(field.Name()), Number: int(field.Number()), Type: TypeOf(field),
		Optional: field.HasPresence() && field.Cardinality() != protoreflect.Required,
		Repeated: field.Cardinality() == protoreflect.Repeated,
		Default:  defaultJSON(field),
	}
	if field.JSONName() != out.Name && !field.IsExtension() {
		out.Aliases = []string{field.JSONName()}
	}
	if field.IsMap() {
		field = field.MapValue()
	}
	out.Kind = kindOf(field.Kind())
	if e := field.Enum(); e != nil {
		for v := range All(e.Values()) {
			out.Symbols = append(out.Symbols, string(v.Name()))
		}
	}
	m := field.Message()
	if m == nil {
		return out, nil
	}
	if kind, ok := valueMessages[m.FullName()]; ok {
		if out.Kind = kind; kind == format.Time {
			out.Unit = string(m.FullName())
		}
		return out, nil
	}
	return out, m
}

func defaultJSON(field protoreflect.FieldDescriptor) string {
	if !field.HasDefault() {
		return ""
	}
	value := field.Default().Interface()
	if named := field.DefaultEnumValue(); named != nil {
		value = named.Name()
	}
	text, err := json.Marshal(value)
	if err != nil { // an infinity or NaN
		return quote(Default(field))
	}
	return string(text)
}

func kindOf(k protoreflect.Kind) format.Kind {
	switch k {
	case protoreflect.BoolKind:
		return format.Boolean
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return format.Float
	case protoreflect.StringKind:
		return format.Text
	case protoreflect.BytesKind:
		return format.Bytes
	case protoreflect.EnumKind:
		return format.Enum
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return format.Record
	}
	return format.Integer
}

// valueMessages stand for one value, so their own fields are not listed.
var valueMessages = map[protoreflect.FullName]format.Kind{
	"google.protobuf.Timestamp":   format.Time,
	"google.protobuf.Duration":    format.Time,
	"google.type.Date":            format.Time,
	"google.type.DateTime":        format.Time,
	"google.type.TimeOfDay":       format.Time,
	"google.type.Decimal":         format.Decimal,
	"confluent.type.Decimal":      format.Decimal,
	"google.protobuf.BoolValue":   format.Boolean,
	"google.protobuf.Int32Value":  format.Integer,
	"google.protobuf.Int64Value":  format.Integer,
	"google.protobuf.UInt32Value": format.Integer,
	"google.protobuf.UInt64Value": format.Integer,
	"google.protobuf.FloatValue":  format.Float,
	"google.protobuf.DoubleValue": format.Float,
	"google.protobuf.StringValue": format.Text,
	"google.protobuf.BytesValue":  format.Bytes,
	"google.protobuf.Any":         format.Mixed,
	"google.protobuf.Struct":      format.Mixed,
	"google.protobuf.Value":       format.Mixed,
	"google.protobuf.ListValue":   format.Mixed,
	"confluent.type.Variant":      format.Mixed,
}
