package avro

import (
	"github.com/magicbyte/magicbyte/avro/internal/avrojson"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A JSONStyle is a way to spell Avro values in JSON.
type JSONStyle int

const (
	// PlainJSON is for people and tools: bare unions, RFC 3339 times, exact
	// decimals and base64 bytes. A value that could be another branch's names
	// its own, as in [AvroJSON].
	PlainJSON = JSONStyle(avrojson.Plain)
	// AvroJSON is the specification's JSON encoding: unions as {"branch": value},
	// logical types as they are stored, and bytes as characters.
	AvroJSON = JSONStyle(avrojson.Avro)
)

// ToJSON returns v, which is anything that [Schema.Marshal] takes, as one line
// of JSON with fields in schema order.
func (s *Schema) ToJSON(v any, style JSONStyle) ([]byte, error) {
	data, err := s.Marshal(v)
	if err != nil {
		return nil, err
	}
	doc, err := avrojson.FromBinary(nil, s.root, data, avrojson.Dialect(style), &format.DefaultLimits)
	return doc, prefixed(err)
}

// FromJSON reads doc into the value that dst points to, as [Schema.Unmarshal]
// would. A missing field takes its default, and an unknown one is refused.
func (s *Schema) FromJSON(doc []byte, style JSONStyle, dst any) error {
	data, err := avrojson.ToBinary(nil, s.root, doc, avrojson.Dialect(style))
	if err != nil {
		return prefixed(err)
	}
	return s.Unmarshal(data, dst)
}
