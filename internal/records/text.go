package records

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"

	"github.com/magicbyte/magicbyte/internal/format"
)

// An Encoding is a way to spell a framed record.
type Encoding string

// The encodings. Auto is for reading: a record starts with the byte 00 or 01,
// so its hex starts with 0 and its base64 with A, and no two can be confused.
const (
	Auto   Encoding = "auto"
	Hex    Encoding = "hex"
	Base64 Encoding = "base64"
	Raw    Encoding = "raw" // all the bytes of one record, with no line end
)

// Null is the line that stands for a tombstone, in JSON and in every encoding.
const Null = "null"

// Invalidf returns the error for a line or record that is at fault itself.
func Invalidf(text string, args ...any) error {
	return format.Faultf(format.ErrInvalid, "", text, args...)
}

// appendLine spells a record, which is nil for a tombstone.
func (e Encoding) appendLine(dst, record []byte) []byte {
	switch {
	case e == Raw:
		return append(dst, record...)
	case record == nil:
		dst = append(dst, Null...)
	case e == Base64:
		dst = base64.StdEncoding.AppendEncode(dst, record)
	default:
		dst = hex.AppendEncode(dst, record)
	}
	return append(dst, '\n')
}

// parse appends the bytes that a line spells.
func (e Encoding) parse(dst, line []byte) ([]byte, error) {
	switch {
	case e == Hex, e == Auto && (line[0] == '0' || line[0] == '\\'):
		return parseHex(dst, line)
	case e == Base64, line[0] == 'A':
		return parseBase64(dst, line)
	}
	// It is no record. Its bytes may still show what it is instead.
	if data, err := parseHex(dst, line); err == nil {
		return data, nil
	}
	if data, err := parseBase64(dst, line); err == nil {
		return data, nil
	}
	if line[0] == '{' {
		return dst, Invalidf("it is JSON, and not a record in hex or base64; encode is the command that takes JSON")
	}
	return dst, Invalidf("it is neither hex nor base64")
}

// parseHex also takes hex as databases and dumps print it: after 0x or \x, or with spaces.
func parseHex(dst, line []byte) ([]byte, error) {
	if len(line) > 2 && (line[0] == '0' || line[0] == '\\') && line[1]|0x20 == 'x' {
		line = line[2:]
	}
	if bytes.IndexByte(line, ' ') >= 0 {
		line = bytes.ReplaceAll(line, []byte(" "), nil)
	}
	data, err := hex.AppendDecode(dst, line)
	switch {
	case err == nil:
		return data, nil
	case errors.Is(err, hex.ErrLength):
		return dst, Invalidf("it has an odd number of hex digits; it may have been cut")
	}
	return dst, Invalidf("it is not hex: byte %d of the record has a character other than 0-9 and a-f", len(data)-len(dst)+1)
}

// parseBase64 takes either alphabet, padded or not.
func parseBase64(dst, line []byte) ([]byte, error) {
	alphabet := base64.RawStdEncoding
	if bytes.IndexByte(line, '-') >= 0 || bytes.IndexByte(line, '_') >= 0 {
		alphabet = base64.RawURLEncoding
	}
	data, err := alphabet.AppendDecode(dst, bytes.TrimRight(line, "="))
	if err != nil {
		return dst, Invalidf("it is not base64: %v", err)
	}
	return data, nil
}
