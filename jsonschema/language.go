package jsonschema

import (
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/compat"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
	"github.com/magicbyte/magicbyte/registryclient"
)

func init() { format.Register(registryclient.JSON, language{}) }

// language is JSON Schema as the tools see it.
type language struct{}

func (language) Parse(src format.Source) (format.Schema, error) {
	s, err := parseSource(src)
	if err != nil {
		return nil, err
	}
	return toolSchema{s}, nil
}

func (language) JSONWriter(_ string, cfg *format.Config) format.Writer[[]byte] {
	return newWriter(nil, cfg, appendText)
}

func (language) JSONReader(reader format.Schema, cfg *format.Config) (format.Reader[[]byte], error) {
	var s *Schema
	if reader != nil {
		s = reader.(toolSchema).Schema
	}
	return newReader(s, cfg, func(doc *tape.Doc, dst *[]byte) error {
		*dst = doc.Append(make([]byte, 0, len(doc.Bytes())), 0, tape.Requoted)
		return nil
	})
}

// A toolSchema keeps the tools' methods out of [Schema]'s.
type toolSchema struct{ *Schema }

func (s toolSchema) Name() string                    { return s.Title() }
func (s toolSchema) Identity(normalize bool) string  { return s.graph.Source.Compact(normalize) }
func (s toolSchema) Fields() ([]format.Field, error) { return s.graph.Fields() }

func (s toolSchema) Breaks(writer format.Schema) []format.Break {
	return compat.Breaks(writer.(toolSchema).graph.Root, s.graph.Root)
}

func (s toolSchema) Hazards(writer format.Schema) []format.Break {
	return compat.Hazards(writer.(toolSchema).graph.Root, s.graph.Root)
}
