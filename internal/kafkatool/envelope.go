package kafkatool

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/internal/records"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A KeyFormat says what a topic's keys are.
type KeyFormat string

// The key formats.
const (
	AutoKey   KeyFormat = "auto" // SchemaKey if the key subject exists, and else StringKey
	SchemaKey KeyFormat = "schema"
	StringKey KeyFormat = "string"
	Base64Key KeyFormat = "base64"
	NoKey     KeyFormat = "none"
)

// Settle returns f, or for [AutoKey] what that comes to.
func (f KeyFormat) Settle(ctx context.Context, c *registryclient.Client, keySubject string) (KeyFormat, error) {
	if f != AutoKey {
		return f, nil
	}
	_, err := c.Latest(ctx, keySubject)
	if errors.Is(err, registryclient.ErrNotRegistered) {
		return StringKey, nil
	}
	return SchemaKey, err
}

// fromJSON returns what the key's side of a codec takes for doc.
func (f KeyFormat) fromJSON(doc jsontext.Value) ([]byte, error) {
	switch f {
	case SchemaKey:
		return doc, nil
	case NoKey:
		return nil, records.Invalidf("it has a key, which --key-format none would drop")
	}
	key, err := jsontext.AppendUnquote([]byte{}, doc)
	if err != nil {
		return nil, records.Invalidf("key: with no key schema, a key is a JSON string; register one, or name it with --key-subject")
	}
	if f == Base64Key {
		if key, err = base64.StdEncoding.AppendDecode([]byte{}, key); err != nil {
			return nil, records.Invalidf("key: it is not base64")
		}
	}
	return key, nil
}

// toJSON spells a key that has no schema.
func (f KeyFormat) toJSON(key []byte) (jsontext.Value, error) {
	if f == Base64Key {
		key = base64.StdEncoding.AppendEncode(nil, key)
	}
	doc, err := jsontext.AppendQuote(nil, key)
	if err != nil {
		return nil, records.Invalidf("key: it is not text; give --key-format schema or base64")
	}
	return doc, nil
}

// An envelope is a whole record as one JSON line.
type envelope struct {
	Partition int32          `json:"partition"` // these two are ignored on input
	Offset    int64          `json:"offset"`
	Timestamp time.Time      `json:"timestamp,omitzero"`
	Headers   []header       `json:"headers,omitempty"`
	Key       jsontext.Value `json:"key,omitzero"`
	Value     jsontext.Value `json:"value"` // null is a tombstone
}

// A header has Value if that is text, Base64 if not, and neither if it is null.
type header struct {
	Key    string  `json:"key"`
	Value  *string `json:"value,omitzero"`
	Base64 []byte  `json:"base64,omitzero"`
}

const envelopeForm = `an envelope is {"key": ..., "value": ...}, and may have "timestamp": "2024-03-31T13:45:30Z" and "headers": [{"key": "k", "value": "v"}]`

func parseEnvelope(line []byte) (e envelope, err error) {
	if err := json.Unmarshal(line, &e, json.RejectUnknownMembers(true)); err != nil {
		// The library's wording may quote a value.
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return e, records.Invalidf("not valid JSON at column %d", syntax.ByteOffset+1)
		}
		at := jsontext.Pointer("")
		if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
			at = semantic.JSONPointer
		}
		return e, records.Invalidf("%.100q is out of place; %s", "/"+at.LastToken(), envelopeForm)
	}
	if e.Value == nil {
		return e, records.Invalidf(`it has no "value"; for a tombstone, give it as null`)
	}
	return e, nil
}

func (e *envelope) recordHeaders() (headers []kgo.RecordHeader, err error) {
	for _, h := range e.Headers {
		value := h.Base64
		if h.Value != nil && value != nil {
			return nil, records.Invalidf(`header %.100q has both "value" and "base64"; keep one`, h.Key)
		} else if h.Value != nil {
			value = []byte(*h.Value)
		}
		headers = append(headers, kgo.RecordHeader{Key: h.Key, Value: value})
	}
	return headers, nil
}

func marshalEnvelope(r *kgo.Record, key, value []byte) ([]byte, error) {
	e := envelope{Partition: r.Partition, Offset: r.Offset, Timestamp: r.Timestamp.UTC(), Key: key, Value: value}
	for _, h := range r.Headers {
		if h.Value != nil && utf8.Valid(h.Value) {
			e.Headers = append(e.Headers, header{Key: h.Key, Value: new(string(h.Value))})
		} else {
			e.Headers = append(e.Headers, header{Key: h.Key, Base64: h.Value})
		}
	}
	line, err := json.Marshal(e)
	if err != nil {
		return nil, records.Invalidf("its timestamp or a header's name has no JSON form; consume it without --envelope")
	}
	return line, nil
}

// position is where a record is in its topic.
type position struct {
	partition int32
	offset    int64
}

func (p position) String() string {
	return fmt.Sprintf("partition %d, offset %d", p.partition, p.offset)
}
