package tape

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/magicbyte/magicbyte/internal/format"
)

// failed is what the scanning methods return in place of the next offset.
const failed = -1

// Scan indexes data, which d then aliases, less any byte order mark. It refuses
// all but one well-formed UTF-8 value with no duplicate names, within the limits.
func (d *Doc) Scan(data []byte, limits format.Limits) error {
	d.data = bytes.TrimPrefix(data, []byte("\ufeff"))
	d.tokens, d.unescaped, d.spans, d.hashes, d.err = d.tokens[:0], d.unescaped[:0], d.spans[:0], d.hashes[:0], nil
	d.maxDepth, d.maxTokens = limits.MaxDepth, (min(limits.MaxBytes, math.MaxInt32)-len(data))/tokenBytes
	if end := d.value(d.space(0), 0); end != failed && d.space(end) < len(d.data) {
		d.malformed(d.space(end), "trailing text follows the value")
	}
	return d.err
}

func (d *Doc) space(i int) int {
	for ; i < len(d.data); i++ {
		if c := d.data[i]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			break
		}
	}
	return i
}

func (d *Doc) at(i int) byte {
	if uint(i) < uint(len(d.data)) {
		return d.data[i]
	}
	return 0
}

func (d *Doc) push(kind Kind, marks uint8, start, end int) int {
	d.tokens = append(d.tokens, token{start: uint32(start), end: uint32(end), next: uint32(len(d.tokens) + 1), kind: kind, marks: marks})
	return end
}

func (d *Doc) value(i, depth int) int {
	if len(d.tokens) >= d.maxTokens {
		d.err = TooLarge()
		return failed
	}
	switch d.at(i) {
	case '"':
		return d.string(i)
	case '{':
		return d.container(Object, '}', i, depth+1)
	case '[':
		return d.container(Array, ']', i, depth+1)
	case 't':
		return d.literal(Boolean, "true", i)
	case 'f':
		return d.literal(Boolean, "false", i)
	case 'n':
		return d.literal(Null, "null", i)
	}
	return d.number(i)
}

func (d *Doc) literal(kind Kind, word string, i int) int {
	if len(d.data)-i < len(word) || string(d.data[i:i+len(word)]) != word {
		return d.malformed(i, "expected a value")
	}
	return d.push(kind, 0, i, i+len(word))
}

func (d *Doc) container(kind Kind, closer byte, start, depth int) int {
	if depth > d.maxDepth {
		d.err = format.Faultf(format.ErrInvalid, "", "the document nests deeper than the depth limit of %d", d.maxDepth)
		return failed
	}
	t, size := len(d.tokens), 0
	d.tokens = append(d.tokens, token{start: uint32(start), kind: kind})
	i := d.space(start + 1)
	for more := d.at(i) != closer; more; size++ {
		if kind == Object {
			if i = d.name(i); i == failed {
				return failed
			}
		}
		if i = d.value(i, depth); i == failed {
			return failed
		}
		if i = d.space(i); d.at(i) == ',' {
			i = d.space(i + 1)
		} else if more = false; d.at(i) != closer {
			return d.malformed(i, "expected a comma or "+string(closer))
		}
	}
	tok := &d.tokens[t]
	tok.end, tok.next, tok.size = uint32(i+1), uint32(len(d.tokens)), uint32(size)
	if kind == Object && size > 1 {
		if name := d.repeatedName(t); name != 0 {
			d.err = format.Faultf(format.ErrInvalid, d.Pointer(name), "duplicate key: readers would disagree about which value counts")
			return failed
		}
	}
	return i + 1
}

func (d *Doc) name(i int) int {
	if d.at(i) != '"' {
		return d.malformed(i, "expected a name in double quotes")
	}
	if i = d.string(i); i == failed {
		return failed
	}
	if i = d.space(i); d.at(i) != ':' {
		return d.malformed(i, "expected a colon")
	}
	return d.space(i + 1)
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// plain returns the offset of the first quote, backslash or control character
// from i on, and whether it passed any byte beyond ASCII. It reads eight bytes at a time.
func plain(data []byte, i int) (end int, wide bool) {
	var seen uint64
	for ; i+8 <= len(data); i += 8 {
		w := binary.LittleEndian.Uint64(data[i:])
		if stop := ((w ^ '"'*lowBits - lowBits) | (w ^ '\\'*lowBits - lowBits) | (w - ' '*lowBits)) &^ w & highBits; stop != 0 {
			seen |= w & (stop&-stop - 1)
			return i + bits.TrailingZeros64(stop)/8, seen&highBits != 0
		}
		seen |= w
	}
	for ; i < len(data) && data[i] != '"' && data[i] != '\\' && data[i] >= ' '; i++ {
		seen |= uint64(data[i])
	}
	return i, seen&highBits != 0
}

func (d *Doc) string(start int) int {
	i, wide := plain(d.data, start+1)
	switch {
	case d.at(i) != '"':
		return d.escapedString(start, i)
	case !wide:
		return d.push(String, markASCII, start, i+1)
	case !utf8.Valid(d.data[start:i]):
		return d.malformed(start, "a string is not valid UTF-8")
	}
	return d.push(String, 0, start, i+1)
}

func (d *Doc) escapedString(start, i int) int {
	for d.at(i) == '\\' {
		i, _ = plain(d.data, i+2)
	}
	if d.at(i) != '"' {
		return d.malformed(min(i, len(d.data)), "a string holds a raw line break or control character")
	}
	from := len(d.unescaped)
	var err error
	if d.unescaped, err = jsontext.AppendUnquote(d.unescaped, d.data[start:i+1]); err != nil {
		return d.malformed(start, "a string has a bad escape, half a surrogate pair, or bytes that are not UTF-8")
	}
	d.spans = append(d.spans, [2]uint32{uint32(from), uint32(len(d.unescaped))})
	d.push(String, 0, start, i+1)
	d.tokens[len(d.tokens)-1].size = uint32(len(d.spans))
	return i + 1
}

// digits returns the end of the digits at i.
func (d *Doc) digits(i int) int {
	for d.at(i)-'0' <= 9 {
		i++
	}
	return i
}

func (d *Doc) number(start int) int {
	from := start
	if d.at(from) == '-' {
		from++
	}
	i := d.digits(from)
	if i == from {
		return d.malformed(from, "expected a value")
	}
	whole, ok := i, d.at(from) != '0' || i == from+1
	if d.at(i) == '.' {
		i = d.digits(i + 1)
		ok = ok && i > whole+1
	}
	if d.at(i)|0x20 == 'e' {
		if i++; d.at(i) == '+' || d.at(i) == '-' {
			i++
		}
		from, i = i, d.digits(i)
		ok = ok && i > from
	}
	switch {
	case !ok:
		return d.malformed(start, "a number is badly formed")
	case i == whole:
		return d.push(Number, markDigits, start, i)
	}
	return d.push(Number, 0, start, i)
}
