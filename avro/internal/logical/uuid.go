package logical

import (
	"errors"
)

// ErrUUID is the error for text that is not a UUID.
var ErrUUID = errors.New("the text is not a UUID of 8-4-4-4-12 hexadecimal digits")

const uuidLen = 36

// uuidDigits holds where each byte's two digits start in the printed form.
var uuidDigits = [16]uint8{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34}

const hexDigits = "0123456789abcdef"

// nibbles holds each hexadecimal digit's value, and 0xff for other bytes.
var nibbles = func() (table [256]byte) {
	for i := range table {
		table[i] = 0xff
	}
	for i := range 16 {
		table[hexDigits[i]], table["0123456789ABCDEF"[i]] = byte(i), byte(i)
	}
	return table
}()

// ParseUUID reads a UUID's printed form, and no looser one.
func ParseUUID[S ~string | ~[]byte](text S) (id [16]byte, err error) {
	if len(text) != uuidLen || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return id, ErrUUID
	}
	var seen byte
	for i, at := range &uuidDigits {
		high, low := nibbles[text[at]], nibbles[text[at+1]]
		id[i], seen = high<<4|low, seen|high|low
	}
	if seen > 0xf {
		return [16]byte{}, ErrUUID
	}
	return id, nil
}

// AppendUUID appends a UUID's printed form.
func AppendUUID(dst []byte, id *[16]byte) []byte {
	text := [uuidLen]byte{8: '-', 13: '-', 18: '-', 23: '-'}
	for i, at := range &uuidDigits {
		text[at], text[at+1] = hexDigits[id[i]>>4], hexDigits[id[i]&0xf]
	}
	return append(dst, text[:]...)
}
