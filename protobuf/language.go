package protobuf

import (
	"encoding/base64"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/codec"
	"github.com/magicbyte/magicbyte/protobuf/internal/compat"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
	"github.com/magicbyte/magicbyte/registryclient"
)

func init() { format.Register(registryclient.Protobuf, language{}) }

// language is Protobuf as this module's tools see it.
type language struct{}

func (language) Parse(src format.Source) (format.Schema, error) {
	return parsing(func(file *schema.File) (format.Schema, error) { return toolSchema{file}, nil })(src)
}

func (language) JSONWriter(name string, cfg *format.Config) format.Writer[[]byte] {
	w := format.Writer[[]byte]{
		Type: registryclient.Protobuf,
		Bind: parsing(func(registered *schema.File) (format.Encoder[[]byte], error) {
			return codec.JSONEncoder(registered, name, cfg.Limits)
		}),
	}
	if name != "" && cfg.Pinned() {
		w.Local = &format.Local{Name: name} // for the record-name strategies
	}
	return w
}

func (language) JSONReader(reader format.Schema, cfg *format.Config) (format.Reader[[]byte], error) {
	return format.Reader[[]byte]{
		Type: registryclient.Protobuf,
		Bind: parsing(func(writer *schema.File) (format.Binding[[]byte], error) {
			file := writer
			if reader != nil {
				file = reader.(toolSchema).File
			}
			return codec.Bind(writer, cfg, codec.NewDynamic(file, cfg.Limits).JSONVariant), nil
		}),
	}, nil
}

// toolSchema takes Fields and Meaning from its file.
type toolSchema struct{ *schema.File }

func (s toolSchema) Name() string {
	if s.Desc.Messages().Len() == 0 {
		return ""
	}
	return string(s.Desc.Messages().Get(0).FullName())
}

func (s toolSchema) Identity(normalize bool) string { return s.Text(normalize) }

func (s toolSchema) Serialized() (string, error) {
	data, err := proto.Marshal(protodesc.ToFileDescriptorProto(s.Desc))
	return base64.StdEncoding.EncodeToString(data), err
}

func (s toolSchema) Breaks(writer format.Schema) []format.Break {
	return compat.Breaks(writer.(toolSchema).Desc, s.Desc)
}

func (s toolSchema) Hazards(writer format.Schema) []format.Break {
	return compat.Hazards(writer.(toolSchema).File, s.File)
}
