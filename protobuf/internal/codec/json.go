package codec

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// anyTypes resolves what an Any holds: a type of the schema, or else one that
// the program links, such as a well-known type.
type anyTypes struct{ *dynamicpb.Types }

func (t anyTypes) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	if found, err := t.Types.FindMessageByURL(url); err == nil {
		return found, nil
	}
	return protoregistry.GlobalTypes.FindMessageByURL(url)
}

// JSONVariant is [Dynamic.Variant] with proto3 JSON, on one line, as the result.
func (d *Dynamic) JSONVariant(writer protoreflect.MessageDescriptor) format.Variant[[]byte] {
	dynamic := d.Variant(writer)
	v := format.Variant[[]byte]{Err: dynamic.Err, Gaps: dynamic.Gaps}
	if v.Err != nil {
		return v
	}
	options := protojson.MarshalOptions{Resolver: anyTypes{d.reader.Types}}
	v.Decode = func(payload []byte, dst *[]byte) error {
		var m proto.Message
		if err := dynamic.Decode(payload, &m); err != nil {
			return err
		}
		text, err := options.Marshal(m)
		var line bytes.Buffer
		if err == nil {
			err = json.Compact(&line, text) // protojson varies its spacing on purpose
		}
		if err != nil {
			return jsonFault(writer, "the record has no JSON form", err)
		}
		*dst = line.Bytes()
		return nil
	}
	return v
}

// JSONEncoder writes proto3 JSON documents as a message of the registered
// file. name may leave out the package; empty means the first message.
func JSONEncoder(registered *schema.File, name string, limits format.Limits) (format.Encoder[[]byte], error) {
	full := protoreflect.FullName(strings.TrimPrefix(name, "."))
	if messages := registered.Desc.Messages(); name == "" && messages.Len() > 0 {
		full = messages.Get(0).FullName()
	} else if inPackage := registered.Desc.Package() + "." + full; registered.Message(full) == nil && registered.Message(inPackage) != nil {
		full = inPackage
	}
	place, err := Locate(registered, full)
	if err != nil {
		return format.Encoder[[]byte]{}, err
	}
	p := (&planner{}).plan(place.Message, place.Message)
	options := protojson.UnmarshalOptions{Resolver: anyTypes{registered.Types}, RecursionLimit: limits.MaxDepth}
	return format.Encoder[[]byte]{Indexes: place.Spelled, Append: func(dst []byte, doc *[]byte) ([]byte, error) {
		m := dynamicpb.NewMessage(place.Message)
		if err := options.Unmarshal(*doc, m); err != nil {
			return nil, jsonFault(place.Message, "the document is not this message's proto3 JSON", err)
		}
		out, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(dst, m)
		if err != nil {
			return nil, refused(place.Message, err)
		}
		var s scan
		if fault := s.run(p, out[len(dst):], &limits); fault != nil {
			return nil, fault
		}
		return out, nil
	}}, nil
}

// valueFree matches the parts of protojson's errors that quote no value.
var valueFree = regexp.MustCompile(`^proto:.(?:(syntax error) )?(\(line \d+:\d+\))?(?:: )?(?:google\.protobuf\.Any: )?(` + strings.Join([]string{
	`invalid value for \w+ (?:field \w+|key)`, `(?:unknown|duplicate) field "[\w.\[\]]{1,100}"`, `duplicate map key`,
	`required field [\w.]+ not set`, `error parsing "\w+", oneof [\w.]+ is already set`, `invalid google\.protobuf\.\w+ value`,
	`google\.protobuf\.\w+: \w+ out of range`, `field [\w.]+ contains invalid UTF-8`, `unable to resolve`,
	`unexpected (?:token|EOF)`, `exceeded max recursion depth`,
}, "|") + `)?`)

func jsonFault(m protoreflect.MessageDescriptor, text string, err error) error {
	if parts := valueFree.FindStringSubmatch(err.Error()); parts != nil {
		for _, part := range parts[1:] {
			if part == "unable to resolve" {
				part = "an Any holds a type that the schema does not import"
			}
			if part != "" {
				text += ": " + part
			}
		}
	}
	return &format.Fault{Class: format.ErrInvalid, Path: string(m.FullName()), Text: text, Cause: err}
}
