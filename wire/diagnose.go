package wire

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// sniffLen bounds how much of a refused record is looked at.
const sniffLen = 256

func refuse(data []byte) error {
	return fmt.Errorf("%w: %s", ErrFraming, diagnose(data))
}

// diagnose says what unframed bytes look like, without quoting them.
func diagnose(data []byte) string {
	head := data[:min(len(data), sniffLen)]
	text := bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), " \t\r\n")
	switch {
	case len(data) == 0:
		return "0 bytes; an empty record is not a tombstone, which is nil"
	case data[0] == magicID:
		return fmt.Sprintf("%d bytes, but the magic byte and schema id take %d; the record is cut or was written without a registry", len(data), idPrefixLen)
	case data[0] == magicGUID && len(data) < guidPrefixLen:
		return fmt.Sprintf("%d bytes, but magic byte 01 and its GUID take %d; the record is cut or was written without a registry", len(data), guidPrefixLen)
	case data[0] == magicGUID:
		return "magic byte 01 starts a GUID, not an id; read it with wire.ParseRef"
	case bytes.HasPrefix(data, []byte("Obj\x01")):
		return "it looks like an Avro container file; produce each of the file's records on its own"
	case bytes.HasPrefix(data, []byte{0xc3, 0x01}):
		return "it looks like Avro's single-object encoding, which names a fingerprint and not a registry id; have the producer use a registry serializer"
	case bytes.HasPrefix(data, []byte{3, 0}) || bytes.HasPrefix(data, []byte{3, 5}):
		return "it looks like AWS Glue's framing, which belongs to another kind of registry"
	case isConnectEnvelope(text):
		return "it looks like Kafka Connect's JSON envelope (schema and payload); give the connector a Schema Registry converter in place of JsonConverter"
	case len(text) > 0 && bytes.IndexByte([]byte(`{["`), text[0]) >= 0 && isText(text):
		return "it looks like plain JSON; have the producer use a registry serializer"
	case isText(head):
		return "it looks like plain text; read it as a string, or have the producer use a registry serializer"
	}
	return fmt.Sprintf("the magic byte is %02x, not 00 or 01; if the schema is named in a header, decode the record with its headers", data[0])
}

func isConnectEnvelope(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte("{"))
	rest = bytes.TrimSpace(rest)
	return ok && (bytes.HasPrefix(rest, []byte(`"schema"`)) ||
		bytes.HasPrefix(rest, []byte(`"payload"`)) && bytes.Contains(rest, []byte(`"schema"`)))
}

func isText(head []byte) bool {
	if len(head) > sniffLen/2 { // the last character may be cut
		head = bytes.TrimRight(head, string(utf8.RuneError))
	}
	return !bytes.ContainsFunc(head, func(r rune) bool {
		return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r)
	})
}
