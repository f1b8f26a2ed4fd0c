// Package wire reads and writes the Confluent framing that ties a Kafka record
// to its schema. It has three forms:
//
//	id prefix    00, big-endian int32 id, [indexes], payload
//	GUID prefix  01, 16 GUID bytes, [indexes], payload
//	header       a header holds either prefix and the indexes; the record holds the bare payload
//
// Indexes are present for Protobuf only; see [AppendIndexes].
package wire

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const (
	magicID   = 0
	magicGUID = 1

	idPrefixLen   = 5
	guidPrefixLen = 17
)

// ErrFraming is wrapped by every error about bytes that are not framed.
var ErrFraming = errors.New("not in the Schema Registry wire format")

// Append appends the id prefix to dst.
func Append(dst []byte, id int32) []byte {
	return binary.BigEndian.AppendUint32(append(dst, magicID), uint32(id))
}

// Parse splits a record with the id prefix into its schema id and payload.
// The payload aliases data. If data is not framed so, the error wraps
// [ErrFraming] and says what the bytes look like instead.
func Parse(data []byte) (id int32, payload []byte, err error) {
	if len(data) < idPrefixLen || data[0] != magicID {
		return 0, nil, refuse(data)
	}
	return int32(binary.BigEndian.Uint32(data[1:])), data[idPrefixLen:], nil
}

// A GUID identifies a schema across registries and contexts.
type GUID [16]byte

// ParseGUID reads a GUID in its printed form, 8-4-4-4-12 hexadecimal digits.
func ParseGUID(text string) (GUID, error) {
	var g GUID
	if raw, err := hex.DecodeString(strings.ReplaceAll(text, "-", "")); err == nil {
		copy(g[:], raw)
	}
	if !strings.EqualFold(g.String(), text) {
		return GUID{}, fmt.Errorf("wire: %.40q is not a GUID of 8-4-4-4-12 hexadecimal digits", text)
	}
	return g, nil
}

// String returns the printed form.
func (g GUID) String() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])
}

// AppendGUID appends the GUID prefix to dst.
func AppendGUID(dst []byte, guid GUID) []byte {
	return append(append(dst, magicGUID), guid[:]...)
}

// A Ref names a schema in either way that a prefix can.
type Ref struct {
	GUID   GUID
	ID     int32
	ByGUID bool // whether GUID is the one that is set
}

// ParseRef is [Parse] for either prefix, from a record or a header's value.
func ParseRef(data []byte) (ref Ref, rest []byte, err error) {
	if len(data) >= guidPrefixLen && data[0] == magicGUID {
		return Ref{GUID: GUID(data[1:guidPrefixLen]), ByGUID: true}, data[guidPrefixLen:], nil
	}
	ref.ID, rest, err = Parse(data)
	return ref, rest, err
}
