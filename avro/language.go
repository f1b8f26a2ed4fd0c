package avro

import (
	"github.com/magicbyte/magicbyte/avro/internal/avrojson"
	"github.com/magicbyte/magicbyte/avro/internal/bind"
	"github.com/magicbyte/magicbyte/avro/internal/plan"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/avro/internal/transcode"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

func init() { format.Register(registryclient.Avro, language{}) }

// language is Avro as tools see it.
type language struct{}

func (language) Parse(src format.Source) (format.Schema, error) {
	external := schema.Names{}
	root, err := bind.ParseWith(src, external)
	if err != nil {
		return nil, err
	}
	return parsed{root, external}, nil
}

func (language) JSONWriter(string, *format.Config) format.Writer[[]byte] {
	return bind.Pinned(func(n *schema.Node) (bind.Encode[[]byte], error) {
		return func(dst []byte, doc *[]byte) ([]byte, error) { return avrojson.ToBinary(dst, n, *doc, avrojson.Plain) }, nil
	})
}

func (language) JSONReader(reader format.Schema, cfg *format.Config) (format.Reader[[]byte], error) {
	local, _ := reader.(parsed)
	return bind.Reader(local.root, cfg, func(s *plan.Step) (bind.Decode[[]byte], error) {
		return func(data []byte, doc *[]byte) (err error) {
			if !s.Same {
				if data, err = transcode.Append(make([]byte, 0, len(data)+64), s, data, &cfg.Limits); err != nil {
					return err
				}
			}
			out, err := avrojson.FromBinary(make([]byte, 0, 2*len(data)+256), s.Reader, data, avrojson.Plain, &cfg.Limits)
			if err == nil {
				*doc = out
			}
			return err
		}, nil
	}), nil
}

type parsed struct {
	root     *schema.Node
	external schema.Names
}

func (p parsed) Name() string                   { return bind.RecordName(p.root) }
func (p parsed) Identity(normalize bool) string { return p.root.JSONBeside(p.external, normalize) }
func (p parsed) Inlined(normalize bool) string  { return p.root.JSON(normalize) }

func (p parsed) Breaks(writer format.Schema) []format.Break {
	return plan.New(writer.(parsed).root, p.root).Breaks()
}

func (p parsed) Hazards(writer format.Schema) []format.Break {
	return plan.New(writer.(parsed).root, p.root).Hazards()
}
