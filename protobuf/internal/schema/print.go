package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Text prints the file as it was spelled, less comments and layout. Normalized
// text also has sorted imports and fields, full type names and map<K, V>.
func (f *File) Text(normalize bool) string {
	p := printer{File: f, normalize: normalize, nestedFirst: f.generated && !normalize}
	p.header()
	p.declarations(f.Desc, nil)
	for s := range All(f.Desc.Services()) {
		p.service(s)
	}
	return p.out.String()
}

type printer struct {
	*File
	normalize bool
	// nestedFirst puts nested messages before fields, so that a compiler numbers
	// map entries last and both ways of counting message indexes agree. A
	// registry puts them after.
	nestedFirst bool
	out         strings.Builder
	depth       int
}

func (p *printer) linef(text string, args ...any) {
	p.out.WriteString(strings.Repeat("  ", p.depth))
	fmt.Fprintf(&p.out, text+"\n", args...)
}

// block prints a declaration's options and body in braces.
func (p *printer) block(head string, d protoreflect.Descriptor, body func()) {
	if p.depth == 0 {
		p.linef("")
	}
	p.linef("%s {", head)
	p.depth++
	p.optionLines(d)
	body()
	p.depth--
	p.linef("}")
}

func (p *printer) optionLines(d protoreflect.Descriptor) {
	if d == nil {
		return
	}
	for _, option := range p.options(d) {
		p.linef("option %s;", option)
	}
}

func (p *printer) header() {
	if p.Desc.Syntax() == protoreflect.Editions {
		edition := protodesc.ToFileDescriptorProto(p.Desc).GetEdition()
		p.linef("edition = %q;", strings.TrimPrefix(edition.String(), "EDITION_"))
	} else {
		p.linef("syntax = %q;", p.Desc.Syntax())
	}
	if name := p.Desc.Package(); name != "" {
		p.linef("package %s;", name)
	}
	imports := slices.Collect(All(p.Desc.Imports()))
	if p.normalize {
		slices.SortFunc(imports, func(a, b protoreflect.FileImport) int { return cmp.Compare(a.Path(), b.Path()) })
	}
	for _, imported := range imports {
		if imported.IsPublic {
			p.linef("import public %s;", quote(imported.Path()))
		} else {
			p.linef("import %s;", quote(imported.Path()))
		}
	}
	p.optionLines(p.Desc)
}

// declarations prints a scope's messages, enums and extensions. The message of
// a group is left to its field.
func (p *printer) declarations(scope Scope, fields []protoreflect.FieldDescriptor) {
	groups := map[protoreflect.FullName]bool{}
	for _, field := range slices.AppendSeq(slices.Clip(fields), All(scope.Extensions())) {
		if IsGroup(field) {
			groups[field.Message().FullName()] = true
		}
	}
	for m := range All(scope.Messages()) {
		if !p.folded(m) && !groups[m.FullName()] {
			p.message("message "+string(m.Name()), m)
		}
	}
	for e := range All(scope.Enums()) {
		p.enum(e)
	}
	for x := range All(scope.Extensions()) {
		p.block("extend ."+string(x.ContainingMessage().FullName()), nil, func() { p.field(x) })
	}
}

// folded reports whether m is printed as map<K, V>.
func (p *printer) folded(m protoreflect.MessageDescriptor) bool {
	return m.IsMapEntry() && (p.normalize || p.implied[m.FullName()])
}

func (p *printer) message(head string, m protoreflect.MessageDescriptor) {
	p.block(head, m, func() {
		for r := range All(m.ReservedRanges()) {
			p.linef("reserved %s;", span(int64(r[0]), int64(r[1])-1))
		}
		p.reservedNames(m.ReservedNames())
		for r := range All(m.ExtensionRanges()) {
			p.linef("extensions %s;", span(int64(r[0]), int64(r[1])-1))
		}
		fields := p.ordered(m.Fields())
		if p.nestedFirst {
			p.declarations(m, fields)
		}
		p.members(m, fields)
		if !p.nestedFirst {
			p.declarations(m, fields)
		}
	})
}

func (p *printer) members(m protoreflect.MessageDescriptor, fields []protoreflect.FieldDescriptor) {
	for _, field := range fields {
		if Oneof(field) == nil {
			p.field(field)
		}
	}
	for o := range All(m.Oneofs()) {
		if !o.IsSynthetic() {
			p.block("oneof "+string(o.Name()), o, func() {
				for _, field := range p.ordered(o.Fields()) {
					p.field(field)
				}
			})
		}
	}
}

func (p *printer) ordered(list protoreflect.FieldDescriptors) []protoreflect.FieldDescriptor {
	if p.normalize {
		return byNumber(list)
	}
	return slices.Collect(All(list))
}

func byNumber(list protoreflect.FieldDescriptors) []protoreflect.FieldDescriptor {
	return slices.SortedFunc(All(list), func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
}

func span(first, last int64) string {
	if first == last {
		return strconv.FormatInt(first, 10)
	}
	return fmt.Sprint(first, " to ", last)
}

func (p *printer) reservedNames(names protoreflect.Names) {
	for name := range All(names) {
		if p.Desc.Syntax() == protoreflect.Editions {
			p.linef("reserved %s;", name)
		} else {
			p.linef("reserved %s;", quote(string(name)))
		}
	}
}

func (p *printer) field(field protoreflect.FieldDescriptor) {
	var options []string
	if field.HasDefault() {
		options = append(options, "default = "+literal(field, field.Default()))
	}
	if name := field.JSONName(); !field.IsExtension() && name != jsonName(string(field.Name())) {
		options = append(options, "json_name = "+quote(name))
	}
	tail := fmt.Sprint(" = ", field.Number(), bracketed(append(options, p.options(field)...)))
	label := strings.TrimLeft(Label(field)+" ", " ")
	switch {
	case IsGroup(field):
		p.message(label+"group "+string(field.Message().Name())+tail, field.Message())
	case field.IsMap() && p.folded(field.Message()):
		p.linef("map<%s, %s> %s%s;", p.typeName(field.MapKey()), p.typeName(field.MapValue()), field.Name(), tail)
	case field.IsMap():
		p.linef("repeated %s %s%s;", p.typeName(field), field.Name(), tail)
	default:
		p.linef("%s%s %s%s;", label, p.typeName(field), field.Name(), tail)
	}
}

func (p *printer) typeName(field protoreflect.FieldDescriptor) string {
	if namedType(field) == nil {
		return field.Kind().String()
	}
	if name := p.typeNames[field.FullName()]; name != "" && !p.normalize {
		return name
	}
	return "." + elementType(field)
}

func bracketed(options []string) string {
	if len(options) == 0 {
		return ""
	}
	return " [" + strings.Join(options, ", ") + "]"
}

func (p *printer) enum(e protoreflect.EnumDescriptor) {
	p.block("enum "+string(e.Name()), e, func() {
		for r := range All(e.ReservedRanges()) {
			p.linef("reserved %s;", span(int64(r[0]), int64(r[1])))
		}
		p.reservedNames(e.ReservedNames())
		for v := range All(e.Values()) {
			p.linef("%s = %d%s;", v.Name(), v.Number(), bracketed(p.options(v)))
		}
	})
}

func (p *printer) service(s protoreflect.ServiceDescriptor) {
	stream := map[bool]string{true: "stream "}
	p.block("service "+string(s.Name()), s, func() {
		for m := range All(s.Methods()) {
			p.block(fmt.Sprintf("rpc %s(%s.%s) returns (%s.%s)", m.Name(),
				stream[m.IsStreamingClient()], m.Input().FullName(), stream[m.IsStreamingServer()], m.Output().FullName()), m, func() {})
		}
	})
}
