// Package tape indexes a JSON document in one pass, so that validating,
// adapting and decoding it can each jump about without parsing it again.
package tape

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
)

// A Kind is a JSON type. Kinds are bits, so a sum of them is a set.
type Kind uint8

// The kinds. No token is an Integer: it is for sets, where it admits the whole Numbers.
const (
	Null Kind = 1 << iota
	Boolean
	Integer
	Number
	String
	Array
	Object

	Any = Null | Boolean | Integer | Number | String | Array | Object
)

var kindNames = [...]string{"null", "boolean", "integer", "number", "string", "array", "object"}

// Names returns what JSON Schema calls each kind in the set.
func (k Kind) Names() []string {
	var names []string
	for i, name := range kindNames {
		if bit := Kind(1 << i); k&bit != 0 && (bit != Integer || k&Number == 0) {
			names = append(names, name)
		}
	}
	return names
}

func (k Kind) String() string { return strings.Join(k.Names(), " or ") }

// KindNamed returns the kinds that a JSON Schema type admits.
func KindNamed(name string) Kind {
	if name == "number" {
		return Number | Integer
	}
	for i, known := range kindNames {
		if name == known {
			return 1 << i
		}
	}
	return 0
}

// A token is a value or a member's name. A container's contents follow it.
type token struct {
	start, end uint32 // in the document
	next       uint32 // the token after this value; 0 while the container is open
	size       uint32 // a container's length; 1 + an escaped string's index in Doc.spans
	kind       Kind
	marks      uint8
}

const tokenBytes = 20

const (
	markDigits    = 1 << iota // a number with no fraction or exponent
	markASCII                 // a string whose bytes are its characters
	markDeclared              // a name that a schema declares
	markLookalike             // a name that a schema declares only in another letter case
)

// A Doc is a scanned document. Its values are known by their index: the root
// is 0, a container's first child follows it, and a member's value follows its name.
type Doc struct {
	data      []byte
	tokens    []token
	unescaped []byte
	spans     [][2]uint32 // in unescaped
	hashes    []uint64
	slots     []uint32

	maxDepth, maxTokens int
	err                 error
}

// Bytes returns the whole document.
func (d *Doc) Bytes() []byte { return d.data }

// Tokens returns how many values and names the document holds.
func (d *Doc) Tokens() int { return len(d.tokens) }

// HasReplacement reports whether some string holds U+FFFD.
func (d *Doc) HasReplacement() bool {
	return bytes.Contains(d.data, []byte("\ufffd")) || bytes.Contains(d.unescaped, []byte("\ufffd"))
}

// Kind returns a value's type.
func (d *Doc) Kind(t int) Kind { return d.tokens[t].kind }

// Next returns the index that follows t and all that it holds.
func (d *Doc) Next(t int) int { return int(d.tokens[t].next) }

// Len returns how many items or members a container has.
func (d *Doc) Len(t int) int { return int(d.tokens[t].size) }

// Span returns where a value starts and ends in [Doc.Bytes].
func (d *Doc) Span(t int) (start, end int) { return int(d.tokens[t].start), int(d.tokens[t].end) }

// Raw returns a value as it is written.
func (d *Doc) Raw(t int) []byte { return d.data[d.tokens[t].start:d.tokens[t].end] }

// Text returns a string's characters.
func (d *Doc) Text(t int) []byte {
	tok := &d.tokens[t]
	if tok.size != 0 {
		span := d.spans[tok.size-1]
		return d.unescaped[span[0]:span[1]]
	}
	return d.data[tok.start+1 : tok.end-1]
}

// ASCII reports whether a string is known to have one byte to a character.
func (d *Doc) ASCII(t int) bool { return d.tokens[t].marks&markASCII != 0 }

// Impostor reports whether a member's name is not declared, but differs only in
// letter case from one that is. Its value was not held to that one's rules.
func (d *Doc) Impostor(name int) bool {
	return d.tokens[name].marks&(markDeclared|markLookalike) == markLookalike
}

// MarkDeclared notes that a schema declares a member's name.
func (d *Doc) MarkDeclared(name int) { d.tokens[name].marks |= markDeclared }

// MarkLookalike notes that a schema declares a member's name in another letter case.
func (d *Doc) MarkLookalike(name int) { d.tokens[name].marks |= markLookalike }

// Unmark forgets what was noted about names, before another schema judges them.
func (d *Doc) Unmark() {
	for t := range d.tokens {
		d.tokens[t].marks &^= markDeclared | markLookalike
	}
}

// Member returns the value of an object's member, or -1, as for any t that is not an object.
func (d *Doc) Member(t int, name string) int {
	if t < 0 || d.Kind(t) != Object {
		return -1
	}
	for k, end := t+1, d.Next(t); k < end; k = d.Next(k + 1) {
		if string(d.Text(k)) == name {
			return k + 1
		}
	}
	return -1
}

// StringMember returns an object's member if that is a string, and otherwise "".
func (d *Doc) StringMember(t int, name string) string {
	if m := d.Member(t, name); m >= 0 && d.Kind(m) == String {
		return string(d.Text(m))
	}
	return ""
}

// Item returns an array's i-th item, or -1.
func (d *Doc) Item(t, i int) int {
	if d.Kind(t) != Array || i < 0 || i >= d.Len(t) {
		return -1
	}
	for t++; i > 0; i-- {
		t = d.Next(t)
	}
	return t
}

// Release drops the document, and buffers too large to be worth keeping for the next one.
func (d *Doc) Release() {
	d.data = nil
	if cap(d.tokens)*tokenBytes+cap(d.unescaped) > 16<<20 {
		*d = Doc{}
	}
}

// An error's pointer is cut short past these, since the record chooses its size.
const (
	maxPointerSteps = 40
	maxStepBytes    = 80
)

// Pointer returns the JSON pointer of a value or of a member's name, fit to print.
func (d *Doc) Pointer(t int) string {
	var path strings.Builder
	for at, steps := 0, 0; at < t; steps++ {
		if steps == maxPointerSteps {
			return path.String() + "/..."
		}
		named := 0
		if d.Kind(at) == Object {
			named = 1
		}
		child, i := at+1+named, 0
		for ; d.Next(child) != 0 && d.Next(child) <= t; i++ {
			child = d.Next(child) + named
		}
		if at = child; named == 1 {
			path.WriteString(Step(string(d.Text(child - 1))))
		} else {
			path.WriteString("/" + strconv.Itoa(i))
		}
	}
	return path.String()
}

var stepEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// Step returns the part of a JSON pointer that enters a member, fit to print.
func Step(name string) string {
	if len(name) > maxStepBytes {
		name = strings.ToValidUTF8(name[:maxStepBytes], "") + "..."
	}
	return "/" + strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, stepEscaper.Replace(name))
}

// AppendFolded appends a form of name that is the same in any letter case.
func AppendFolded(dst, name []byte) []byte {
	for i, c := range name {
		if c >= 0x80 {
			return append(dst, strings.ToLower(strings.ToUpper(string(name[i:])))...)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}
