package protobuf

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// NewSerializer returns a serializer of the generated message T.
//
// It writes with the version in the subject that declares what T's file
// declares, however that was spelled, ordered or commented. Under
// [serde.UseLatest] or [serde.UseID] it refuses a registered file that would
// drop or misread anything that T can hold.
func NewSerializer[T any, P interface {
	*T
	proto.Message
}](c *registryclient.Client, opts ...serde.Option) (*serde.Serializer[T], error) {
	cfg, err := format.Configure(registryclient.Protobuf, format.Writing, opts)
	if err != nil {
		return nil, err
	}
	desc, err := descriptorOf(P(new(T)))
	if err != nil {
		return nil, err
	}
	local := &format.Local{}
	if !cfg.Pinned() {
		if local, err = localOf(desc.ParentFile(), map[string]*format.Local{}); err != nil {
			return nil, err
		}
	}
	local.Name = string(desc.FullName())
	return serde.NewSerializer(c, cfg, format.Writer[T]{
		Type: registryclient.Protobuf, Local: local,
		Bind: parsing(func(registered *schema.File) (format.Encoder[T], error) {
			return codec.GeneratedEncoder[T, P](registered, cfg)
		}),
	})
}

// NewDeserializer returns a deserializer of the generated message T. It reads
// every version of that message that T can hold, wherever the message stands in
// the writer's file. A record of another message is a [serde.ErrStranger].
func NewDeserializer[T any, P interface {
	*T
	proto.Message
}](c *registryclient.Client, opts ...serde.Option) (*serde.Deserializer[T], error) {
	cfg, err := format.Configure(registryclient.Protobuf, format.Reading, opts)
	if err != nil {
		return nil, err
	}
	desc, err := descriptorOf(P(new(T)))
	if err != nil {
		return nil, err
	}
	return serde.NewDeserializer(c, cfg, format.Reader[T]{
		Type: registryclient.Protobuf, Name: string(desc.FullName()),
		Bind: parsing(func(writer *schema.File) (format.Binding[T], error) {
			return codec.Bind(writer, cfg, func(m protoreflect.MessageDescriptor) format.Variant[T] {
				return codec.GeneratedVariant[T, P](m, cfg.Limits)
			}), nil
		}),
	})
}

// NewDynamicDeserializer returns a deserializer that reads any message by its
// writer's schema. Each record sets the target to a new *dynamicpb.Message.
func NewDynamicDeserializer(c *registryclient.Client, opts ...serde.Option) (*serde.Deserializer[proto.Message], error) {
	cfg, err := format.Configure(registryclient.Protobuf, format.Reading, opts)
	if err != nil {
		return nil, err
	}
	return serde.NewDeserializer(c, cfg, format.Reader[proto.Message]{
		Type: registryclient.Protobuf,
		Bind: parsing(func(writer *schema.File) (format.Binding[proto.Message], error) {
			return codec.Bind(writer, cfg, codec.NewDynamic(writer, cfg.Limits).Variant), nil
		}),
	})
}

// CountMapEntries is for reading a topic that Confluent's Go or Python client
// writes. Their message indexes count an entry for every map field, and those of
// Java and of this package do not. That matters only to a nested message.
func CountMapEntries() serde.Option {
	return format.Setting{Name: "CountMapEntries", Sides: format.Reading, Only: registryclient.Protobuf, Apply: func(c *format.Config) error {
		c.CountMapEntries = true
		return nil
	}}
}

// parsing turns a function of a parsed file into one of a registered schema.
func parsing[R any](use func(*schema.File) (R, error)) func(format.Source) (R, error) {
	return func(src format.Source) (none R, err error) {
		imports := map[string]string{}
		for _, dep := range src.Deps {
			imports[dep.Name] = dep.Schema.Text
		}
		file, err := parse(src.Text, imports)
		if err != nil {
			return none, err
		}
		return use(file)
	}
}

// descriptorOf takes a new zero value, which only generated code can read into.
func descriptorOf(zero proto.Message) (protoreflect.MessageDescriptor, error) {
	m := zero.ProtoReflect()
	if !m.IsValid() || m.Descriptor().ParentFile() == nil {
		return nil, fmt.Errorf("protobuf: %T is not a generated message; to read without generated code, use NewDynamicDeserializer", zero)
	}
	return m.Descriptor(), nil
}

// localOf returns a generated file as it is sent to the registry.
func localOf(file protoreflect.FileDescriptor, done map[string]*format.Local) (*format.Local, error) {
	if local := done[file.Path()]; local != nil {
		return local, nil
	}
	if file.IsPlaceholder() {
		return nil, fmt.Errorf("protobuf: no generated code is linked under the import path %q; generate it under that path, or pass serde.UseLatest or serde.UseID", file.Path())
	}
	local := &format.Local{Name: file.Path(), Text: schema.Generated(file).Text(false)}
	done[file.Path()] = local
	for imported := range schema.All(file.Imports()) {
		if schema.BuiltIn(imported.Path()) {
			continue
		}
		dep, err := localOf(imported.FileDescriptor, done)
		if err != nil {
			return nil, err
		}
		local.Imports = append(local.Imports, dep)
	}
	return local, nil
}
