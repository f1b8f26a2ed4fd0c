package raw

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A Cursor reads one record. Positions are passed in and out, so that they stay
// in registers. A method that fails sets Failure and returns the position [Failed].
type Cursor struct {
	Data    []byte
	Limits  *format.Limits
	Failure *Failure

	depth     int
	items     int // announced so far, of those that take bytes
	zeroWidth int
	spent     int
}

// Failed is the position after a failure. All negative positions mean the same.
const Failed = -1

// Invalidf fails with malformed data.
func (c *Cursor) Invalidf(text string, args ...any) int {
	c.Failure = Invalidf(text, args...)
	return Failed
}

// Fail fails with err; see the function [Fail].
func (c *Cursor) Fail(err error) int {
	c.Failure = Fail(err)
	return Failed
}

// Cut fails because the data ends too soon.
func (c *Cursor) Cut() int {
	return c.Invalidf("the payload ends inside this value; it is cut, or was not written with the schema that it names")
}

// Finish returns the error for a read that ended at pos, if any.
func (c *Cursor) Finish(root *schema.Node, pos int) error {
	if pos == len(c.Data) {
		return nil
	}
	if pos >= 0 {
		c.Invalidf("%d bytes follow the value; it was not written with the schema that it names", len(c.Data)-pos)
	}
	return c.Failure.Err(root)
}

// Varint reads a long of up to nine bytes, or returns pos if none stands there.
// It inlines. A field's values tend to have one length, so the loop predicts well.
func Varint(data []byte, pos int) (v int64, next int) {
	var u uint64
	for at, shift := pos, 0; shift < 63 && uint(at) < uint(len(data)); at, shift = at+1, shift+7 {
		b := uint64(data[at])
		if u |= b & 0x7f << (shift & 63); b < 0x80 {
			return int64(u>>1) ^ -int64(u&1), at + 1
		}
	}
	return 0, pos
}

// Long reads a long.
func (c *Cursor) Long(pos int) (int64, int) {
	if v, next := Varint(c.Data, pos); next != pos {
		return v, next
	}
	switch v, n := binary.Varint(c.Data[pos:]); {
	case n > 0:
		return v, pos + n
	case n == 0:
		return 0, c.Cut()
	}
	return 0, c.Invalidf("a number is longer than 64 bits")
}

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// Small reads a long of one byte, if that is what stands at pos. It inlines.
func Small(data []byte, pos int) (int64, bool) {
	if uint(pos) < uint(len(data)) && data[pos] < 0x80 {
		return unzigzag(uint64(data[pos])), true
	}
	return 0, false
}

// Int reads an int.
func (c *Cursor) Int(pos int) (int64, int) {
	v, end := Varint(c.Data, pos)
	if end != pos && end-pos <= binary.MaxVarintLen32 && FitsInt(v) {
		return v, end
	}
	if _, end = c.Long(pos); end < 0 {
		return 0, end
	}
	return 0, c.Invalidf("an int is longer than 32 bits")
}

// Integer reads an int or a long, as n says.
func (c *Cursor) Integer(n *schema.Node, pos int) (int64, int) {
	if n.Kind == schema.Int {
		return c.Int(pos)
	}
	return c.Long(pos)
}

// Real reads a float or a double, as n says.
func (c *Cursor) Real(n *schema.Node, pos int) (float64, int) {
	rest := c.Data[pos:]
	switch {
	case n.Kind == schema.Float && len(rest) >= 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(rest))), pos + 4
	case n.Kind == schema.Double && len(rest) >= 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(rest)), pos + 8
	}
	return 0, c.Cut()
}

// Longs fills dst, and returns how many it read.
func (c *Cursor) Longs(dst []int64, pos int) (n, next int) {
	data := c.Data
	for i := range dst {
		if v, end := Varint(data, pos); end != pos {
			dst[i], pos = v, end
		} else if dst[i], pos = c.Long(pos); pos < 0 {
			return i, pos
		}
	}
	return len(dst), pos
}

// Doubles fills dst, and returns how many it read.
func (c *Cursor) Doubles(dst []float64, pos int) (n, next int) {
	rest := c.Data[pos:]
	if len(rest)/8 < len(dst) {
		return len(rest) / 8, c.Cut()
	}
	for i := range dst {
		dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(rest[8*i : 8*i+8]))
	}
	return len(dst), pos + 8*len(dst)
}

// Bool reads a boolean.
func (c *Cursor) Bool(pos int) (bool, int) {
	switch {
	case pos >= len(c.Data):
		return false, c.Cut()
	case c.Data[pos] > 1:
		return false, c.Invalidf("a boolean is neither 00 nor 01")
	}
	return c.Data[pos] == 1, pos + 1
}

// Index reads which of n symbols or branches follows.
func (c *Cursor) Index(n, pos int) (int, int) {
	i, ok := Small(c.Data, pos)
	if ok {
		pos++
	} else if i, pos = c.Long(pos); pos < 0 {
		return 0, pos
	}
	if uint64(i) >= uint64(n) {
		return 0, c.Invalidf("the symbol or branch index is not one of the writer schema's %d", n)
	}
	return int(i), pos
}

// Span reads the length of a string or bytes, and returns where they start and end.
func (c *Cursor) Span(pos int) (start, end int) {
	n, ok := Small(c.Data, pos)
	if ok {
		pos++
	} else if n, pos = c.Long(pos); pos < 0 {
		return 0, pos
	}
	switch {
	case n < 0:
		return 0, c.Invalidf("a length is negative")
	case n > int64(len(c.Data)-pos):
		return 0, c.Cut()
	}
	return pos, pos + int(n)
}

// Fixed passes over size bytes.
func (c *Cursor) Fixed(size, pos int) int {
	if size > len(c.Data)-pos {
		return c.Cut()
	}
	return pos + size
}

// Content reads a string, bytes or a fixed, as n says. The result aliases the data.
func (c *Cursor) Content(n *schema.Node, pos int) ([]byte, int) {
	var end int
	if n.Kind == schema.Fixed {
		end = c.Fixed(n.Size, pos)
	} else {
		pos, end = c.Span(pos)
	}
	if end < 0 {
		return nil, end
	}
	return c.Data[pos:end:end], end
}

// Block reads the head of the next block of an array or map. A count of 0 ends
// it, as does a failure. The count is safe to allocate by: each item that has
// width owns at least one byte of the record, however the arrays nest.
func (c *Cursor) Block(container *schema.Node, pos int) (count, next int) {
	n, ok := Small(c.Data, pos)
	if ok {
		pos++
	} else {
		n, pos = c.Long(pos)
	}
	if n == 0 {
		return 0, pos
	}
	if n < 0 { // the block's size in bytes follows
		var end int
		if pos, end = c.Span(pos); end < 0 {
			return 0, end
		}
		n = -n
	}
	if container.Kind == schema.Array && container.Elem.ZeroWidth {
		if uint64(n) > uint64(c.Limits.MaxZeroWidthItems-c.zeroWidth) {
			return 0, c.overLimit("more than %d items that take no bytes", c.Limits.MaxZeroWidthItems, "MaxZeroWidthItems")
		}
		c.zeroWidth += int(n)
		return int(n), pos
	}
	if uint64(n) > uint64(min(len(c.Data)-pos, len(c.Data)-c.items)) {
		return 0, c.Invalidf("a block announces more items than the payload has bytes for")
	}
	c.items += int(n)
	return int(n), pos
}

// Enter goes one level deeper, and reports whether that is allowed.
func (c *Cursor) Enter() bool {
	c.depth++
	return c.depth <= c.Limits.MaxDepth || c.tooDeep()
}

func (c *Cursor) tooDeep() bool {
	c.overLimit("values nested more than %d deep", c.Limits.MaxDepth, "MaxDepth")
	return false
}

// Leave undoes [Cursor.Enter].
func (c *Cursor) Leave() { c.depth-- }

// Spend notes that count things of size bytes are about to be allocated, and
// reports whether that is allowed.
func (c *Cursor) Spend(count, size int) bool {
	if over, total := bits.Mul(uint(count), uint(size)); over == 0 && total <= uint(c.Limits.MaxBytes-c.spent) {
		c.spent += int(total)
		return true
	}
	return c.tooBig()
}

func (c *Cursor) tooBig() bool {
	c.overLimit("a decoded size of more than %d bytes", c.Limits.MaxBytes, "MaxBytes")
	return false
}

func (c *Cursor) overLimit(what string, limit int, name string) int {
	return c.Invalidf("the record has "+what+"; if it is real, raise serde.Limits.%s", limit, name)
}

// Detour points c at other bytes, such as a default's, until [Cursor.Return].
// Limits keep counting.
func (c *Cursor) Detour(data []byte) (saved Bookmark) {
	saved = Bookmark{c.Data, c.items}
	c.Data, c.items = data, 0
	return saved
}

// A Bookmark is what [Cursor.Return] needs.
type Bookmark struct {
	data  []byte
	items int
}

// Return undoes [Cursor.Detour].
func (c *Cursor) Return(to Bookmark) { c.Data, c.items = to.data, to.items }
