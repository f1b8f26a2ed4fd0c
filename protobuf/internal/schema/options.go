package schema

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// options returns a declaration's options as "name = value", in number order.
func (p *printer) options(d protoreflect.Descriptor) (all []string) {
	// Custom options may be raw bytes, until they are read with the file's own types.
	raw, err := proto.MarshalOptions{AllowPartial: true}.Marshal(d.Options())
	if err != nil || len(raw) == 0 {
		return nil
	}
	options := d.Options().ProtoReflect().New()
	if (proto.UnmarshalOptions{Resolver: p.Types, AllowPartial: true, RecursionLimit: maxNesting}).Unmarshal(raw, options.Interface()) != nil {
		return nil
	}
	for _, s := range settingsOf(options) {
		switch name := s.name("(", ")"); name {
		case "uninterpreted_option":
			all = append(all, uninterpreted(s.value.Message().Interface().(*descriptorpb.UninterpretedOption)))
		case "features":
			for _, feature := range settingsOf(s.value.Message()) {
				all = append(all, "features."+feature.name("(", ")")+" = "+literal(feature.field, feature.value))
			}
		default:
			all = append(all, name+" = "+literal(s.field, s.value))
		}
	}
	return all
}

// A setting is one value of a field: a list or map has one for each element.
type setting struct {
	field protoreflect.FieldDescriptor
	value protoreflect.Value
	key   protoreflect.MapKey
}

func (s setting) name(open, shut string) string {
	if s.field.IsExtension() {
		return open + string(s.field.FullName()) + shut
	}
	return s.field.TextName()
}

func settingsOf(m protoreflect.Message) (all []setting) {
	for field, value := range m.Range {
		switch {
		case field.IsList():
			for element := range All(value.List()) {
				all = append(all, setting{field: field, value: element})
			}
		case field.IsMap():
			for key, element := range value.Map().Range {
				all = append(all, setting{field, element, key})
			}
		default:
			all = append(all, setting{field: field, value: value})
		}
	}
	slices.SortStableFunc(all, func(a, b setting) int {
		if a.field == b.field && a.field.IsMap() {
			return cmp.Compare(a.key.String(), b.key.String())
		}
		return cmp.Compare(a.field.Number(), b.field.Number())
	})
	return all
}

// literal spells a value. prototext will not do, as its output varies on purpose.
func literal(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch v := value.Interface().(type) {
	case string:
		return quote(v)
	case []byte:
		return quote(string(v))
	case float32:
		return floatLiteral(float64(v), 32)
	case float64:
		return floatLiteral(v, 64)
	case protoreflect.EnumNumber:
		if named := field.Enum().Values().ByNumber(v); named != nil {
			return string(named.Name())
		}
	case protoreflect.Message:
		var parts []string
		for _, s := range settingsOf(v) {
			if s.field.IsMap() {
				parts = append(parts, fmt.Sprintf("%s: { key: %s, value: %s }", s.name("[", "]"),
					literal(s.field.MapKey(), s.key.Value()), literal(s.field.MapValue(), s.value)))
			} else {
				parts = append(parts, s.name("[", "]")+": "+literal(s.field, s.value))
			}
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return value.String()
}

func floatLiteral(f float64, bits int) string {
	if math.IsInf(f, 1) {
		return "inf"
	}
	return strings.ToLower(strconv.FormatFloat(f, 'g', -1, bits))
}

// quote uses only the escapes that every .proto parser reads alike.
func quote(s string) string {
	var b strings.Builder
	for i, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r != '\ufffd' && r >= ' ' && r != 0x7f:
			b.WriteRune(r)
		case strings.HasPrefix(s[i:], "\ufffd"):
			b.WriteString(`\357\277\275`)
		default:
			fmt.Fprintf(&b, `\%03o`, s[i])
		}
	}
	return `"` + b.String() + `"`
}

// uninterpreted spells an option whose declaration the file does not import.
func uninterpreted(o *descriptorpb.UninterpretedOption) string {
	var parts []string
	for _, part := range o.GetName() {
		if part.GetIsExtension() {
			parts = append(parts, "("+part.GetNamePart()+")")
		} else {
			parts = append(parts, part.GetNamePart())
		}
	}
	value := o.GetIdentifierValue()
	switch {
	case o.PositiveIntValue != nil:
		value = strconv.FormatUint(o.GetPositiveIntValue(), 10)
	case o.NegativeIntValue != nil:
		value = strconv.FormatInt(o.GetNegativeIntValue(), 10)
	case o.DoubleValue != nil:
		value = floatLiteral(o.GetDoubleValue(), 64)
	case o.AggregateValue != nil:
		value = "{ " + o.GetAggregateValue() + " }"
	case o.IdentifierValue == nil:
		value = quote(string(o.GetStringValue()))
	}
	return strings.Join(parts, ".") + " = " + value
}
