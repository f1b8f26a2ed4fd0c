package schema

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/linker"
	"github.com/bufbuild/protocompile/options"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"github.com/bufbuild/protocompile/walk"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// tolerated are protocompile's complaints about text that registries hold and
// serve. It has no error values for them.
var tolerated = []string{
	"map_entry option should not be set explicitly",
	"unknown extension", // an option whose file is not imported, as Kafka Connect writes confluent.field_meta
}

// A judge keeps the first complaint that is not tolerated.
type judge struct{ err error }

func (j *judge) handler() *reporter.Handler {
	return reporter.NewHandler(reporter.NewReporter(func(e reporter.ErrorWithPos) error {
		if !slices.ContainsFunc(tolerated, func(s string) bool { return strings.Contains(e.Unwrap().Error(), s) }) {
			j.err = fmt.Errorf("line %d, column %d: %w", e.GetPosition().Line, e.GetPosition().Col, e.Unwrap())
		}
		return j.err
	}, nil))
}

// verdict is the error of a step that reported to one of j's handlers.
func (j *judge) verdict(err error) error {
	if j.err != nil || err == reporter.ErrInvalidSource { //nolint:errorlint // bare, it stands for the complaints already judged
		return j.err
	}
	return err
}

// compile turns .proto text into a descriptor with its names resolved.
func (l *loader) compile(path, text string) (*descriptorpb.FileDescriptorProto, spelling, error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // or a comment would run to the end of the file
	}
	var j judge
	tree, err := parser.Parse(path, strings.NewReader(text), j.handler())
	if err = j.verdict(err); err == nil {
		err = checkNesting(tree)
	} else if !utf8.ValidString(text) {
		err = fmt.Errorf("%w; the text is not UTF-8, so save it as that", err)
	}
	if err != nil {
		return nil, spelling{}, err
	}
	parsed, err := parser.ResultFromAST(tree, true, j.handler())
	if err = j.verdict(err); err != nil {
		if tree.Syntax == nil && tree.Edition == nil { // text that is not proto2, as with fields that have no label
			if file, spelled, again := l.compile(path, `syntax = "proto3"; `+strings.TrimPrefix(text, "\ufeff")); again == nil {
				return file, spelled, nil
			}
		}
		return nil, spelling{}, err
	}
	file := parsed.FileDescriptorProto()
	spelled := spellingOf(file)
	deps, err := l.loadAll(file.GetDependency())
	if err != nil {
		return nil, spelled, err
	}
	linked, err := linker.Link(parsed, deps, nil, j.handler())
	if err = j.verdict(err); err != nil {
		return nil, spelled, err
	}
	if _, err = options.InterpretOptionsLenient(linked); err != nil {
		return nil, spelled, err
	}
	return file, spelled, checkDefaults(file)
}

// checkDefaults refuses the one option that may not be left unread, since it
// decides a value.
func checkDefaults(file *descriptorpb.FileDescriptorProto) error {
	return walk.DescriptorProtos(file, func(name protoreflect.FullName, d proto.Message) error {
		if field, ok := d.(*descriptorpb.FieldDescriptorProto); ok {
			for _, option := range field.GetOptions().GetUninterpretedOption() {
				if strings.HasPrefix(uninterpreted(option), "default = ") {
					return fmt.Errorf("field %s cannot have this default", name)
				}
			}
		}
		return nil
	})
}

// checkNesting bounds the recursion of the steps after parsing.
func checkNesting(tree *ast.FileNode) error {
	depth := 0
	tokens := tree.Tokens()
	for t, ok := tokens.First(); ok; t, ok = tokens.Next(t) {
		switch tree.TokenInfo(t).RawText() {
		case "{", "[", "<":
			depth++
		case "}", "]", ">":
			depth--
		}
		if depth > maxNesting {
			return fmt.Errorf("the schema nests more than %d deep", maxNesting)
		}
	}
	return nil
}

// spellingOf must run before linking, which rewrites names and reads options.
func spellingOf(file *descriptorpb.FileDescriptorProto) spelling {
	s := spelling{typeNames: map[protoreflect.FullName]string{}, implied: map[protoreflect.FullName]bool{}}
	_ = walk.DescriptorProtos(file, func(name protoreflect.FullName, d proto.Message) error {
		switch d := d.(type) {
		case *descriptorpb.FieldDescriptorProto:
			s.typeNames[name] = d.GetTypeName()
		case *descriptorpb.DescriptorProto:
			s.implied[name] = d.GetOptions().GetMapEntry()
		}
		return nil
	})
	return s
}

// repairEntries makes spelled-out map entries acceptable to the runtime. One
// that is not named for its field becomes a plain message, which is the same
// on the wire.
func repairEntries(messages []*descriptorpb.DescriptorProto) {
	for _, m := range messages {
		maps := map[string]bool{}
		for _, f := range m.GetField() {
			if name := entryName(f.GetName()); strings.HasSuffix("."+f.GetTypeName(), "."+name) {
				maps[name] = true
			}
		}
		for _, entry := range m.GetNestedType() {
			switch {
			case !entry.GetOptions().GetMapEntry():
			case !maps[entry.GetName()]:
				entry.Options.MapEntry = nil
			default:
				entry.OneofDecl = nil // from "optional" on the key or value
				for _, f := range entry.GetField() {
					f.OneofIndex, f.Proto3Optional = nil, nil
				}
			}
		}
		repairEntries(m.GetNestedType())
	}
}

func entryName(field string) string { return jsonName("_"+field) + "Entry" }

// jsonName is the JSON name that a field has unless it sets another.
func jsonName(field string) string {
	words := strings.Split(field, "_")
	for i, w := range words {
		if i > 0 && w != "" {
			words[i] = strings.ToUpper(w[:1]) + w[1:]
		}
	}
	return strings.Join(words, "")
}
