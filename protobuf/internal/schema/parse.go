package schema

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/bufbuild/protocompile/linker"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/magicbyte/magicbyte/internal/format"
)

const (
	maxText    = 8 << 20 // Confluent stores no schema over 1 MB
	maxNesting = 100
	// rootPath names the file being parsed, to which the registry gives no path.
	rootPath = "<schema>"
)

// Parse reads .proto text, or one FileDescriptorProto in base64. imports holds
// the text of each file that it imports at any remove, by path, but for the
// built-in ones. Nothing is read from disk.
func Parse(text string, imports map[string]string) (f *File, err error) {
	defer func() {
		// protocompile guards against its own panics only in its Compiler, which
		// cannot be told to accept what registries do.
		if r := recover(); r != nil {
			f, err = nil, fmt.Errorf("the schema is malformed: %v", r)
		}
	}()
	l := loader{texts: imports, linked: map[string]linker.File{}}
	desc, spelled, err := l.build(rootPath, text)
	if err != nil {
		return nil, err
	}
	return &File{Desc: desc, Types: dynamicpb.NewTypes(&l.files), spelling: spelled}, nil
}

// A loader builds one schema's files, apart from the program's global registry.
type loader struct {
	texts  map[string]string
	linked map[string]linker.File // nil while a file is being built
	files  protoregistry.Files
}

func (l *loader) build(path, text string) (desc protoreflect.FileDescriptor, spelled spelling, err error) {
	var file *descriptorpb.FileDescriptorProto
	switch trimmed := strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")); {
	case len(text) > maxText:
		err = fmt.Errorf("the schema is over %d MiB", maxText>>20)
	case trimmed == "":
		err = errors.New("the schema is empty")
	default:
		if file = decodeDescriptor(trimmed); file == nil {
			file, spelled, err = l.compile(path, text)
		} else {
			file.Name, file.SourceCodeInfo = &path, nil
			_, err = l.loadAll(file.GetDependency())
		}
	}
	if err != nil {
		return nil, spelled, err
	}
	repairEntries(file.GetMessageType())
	if desc, err = protodesc.NewFile(file, &l.files); err != nil {
		return nil, spelled, err
	}
	return desc, spelled, l.files.RegisterFile(desc)
}

// decodeDescriptor returns nil for text that is not a descriptor in base64.
func decodeDescriptor(text string) *descriptorpb.FileDescriptorProto {
	raw, err := base64.StdEncoding.DecodeString(text)
	file := &descriptorpb.FileDescriptorProto{}
	if err != nil || (proto.UnmarshalOptions{RecursionLimit: maxNesting}).Unmarshal(raw, file) != nil {
		return nil
	}
	if file.Name == nil && len(file.GetMessageType())+len(file.GetEnumType()) == 0 {
		return nil // a stray word can be valid base64
	}
	return file
}

func (l *loader) loadAll(paths []string) (linker.Files, error) {
	var all linker.Files
	for _, path := range paths {
		file, err := l.load(path)
		if err != nil {
			return nil, fmt.Errorf("import %q: %w", path, err)
		}
		all = append(all, file)
	}
	return all, nil
}

func (l *loader) load(path string) (linker.File, error) {
	if file, ok := l.linked[path]; ok {
		if file == nil {
			return nil, errors.New("it imports itself")
		}
		return file, nil
	}
	l.linked[path] = nil
	desc, err := l.find(path)
	if err != nil {
		return nil, err
	}
	var paths []string
	for imported := range All(desc.Imports()) {
		paths = append(paths, imported.Path())
	}
	deps, err := l.loadAll(paths)
	if err != nil {
		return nil, err
	}
	l.linked[path], err = linker.NewFile(desc, deps)
	return l.linked[path], err
}

// find prefers the runtime's own well-known types to any registered copy, and
// a registered copy to the other built-in files, which gain fields over time.
func (l *loader) find(path string) (protoreflect.FileDescriptor, error) {
	if desc, ok := wellKnown[path]; ok {
		return desc, l.files.RegisterFile(desc)
	}
	text, ok := l.texts[path]
	if !ok {
		text, ok = builtInText(path)
	}
	if !ok {
		err := errors.New("it is neither built in nor among the schema's references; add a reference of that name")
		return nil, &format.MissingReferenceError{Name: path, Err: err}
	}
	desc, _, err := l.build(path, text)
	return desc, err
}
