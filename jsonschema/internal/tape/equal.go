package tape

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

var seed = maphash.MakeSeed()

// A Style says how [Doc.Append] spells a value. Every style leaves out white space.
type Style int

// The styles.
const (
	Verbatim  Style = iota // strings and numbers as they are written
	Requoted               // strings with the fewest escapes
	Sorted                 // and members by name
	Canonical              // and numbers by value: the same for all equal values
)

// Append appends the value t on one line.
func (d *Doc) Append(dst []byte, t int, style Style) []byte {
	switch kind := d.Kind(t); {
	case kind == Object:
		return d.appendObject(dst, t, style)
	case kind == Array:
		dst = append(dst, '[')
		for item := t + 1; item < d.Next(t); item = d.Next(item) {
			if item > t+1 {
				dst = append(dst, ',')
			}
			dst = d.Append(dst, item, style)
		}
		return append(dst, ']')
	case kind == String && style >= Requoted && d.tokens[t].size != 0:
		dst, _ = jsontext.AppendQuote(dst, d.Text(t)) // the text is valid UTF-8
		return dst
	case kind == Number && style == Canonical:
		n := ParseDecimal(d.Raw(t))
		return n.append(dst)
	}
	return append(dst, d.Raw(t)...)
}

func (d *Doc) appendObject(dst []byte, t int, style Style) []byte {
	names := make([]int, 0, 16)
	for k := t + 1; k < d.Next(t); k = d.Next(k + 1) {
		names = append(names, k)
	}
	if style >= Sorted {
		slices.SortFunc(names, func(a, b int) int { return bytes.Compare(d.Text(a), d.Text(b)) })
	}
	dst = append(dst, '{')
	for i, k := range names {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = d.Append(append(d.Append(dst, k, style), ':'), k+1, style)
	}
	return append(dst, '}')
}

// RepeatedItem returns an item of an array that equals an earlier one, or 0.
func (d *Doc) RepeatedItem(t int) int {
	d.clearSlots(d.Len(t))
	if len(d.hashes) == 0 {
		d.hashes = slices.Grow(d.hashes, len(d.tokens))[:len(d.tokens)]
		clear(d.hashes)
	}
	for item := t + 1; item < d.Next(t); item = d.Next(item) {
		slot := d.firstSlot(d.hash(item))
		for ; d.slots[slot] != 0; slot = d.nextSlot(slot) {
			earlier := int(d.slots[slot])
			if d.hash(earlier) == d.hash(item) && bytes.Equal(d.Append(nil, earlier, Canonical), d.Append(nil, item, Canonical)) {
				return item
			}
		}
		d.slots[slot] = uint32(item)
	}
	return 0
}

// hash is the same for equal values. It is kept, so that nested arrays hash each value once.
func (d *Doc) hash(t int) uint64 {
	if d.hashes[t] != 0 {
		return d.hashes[t]
	}
	sum := uint64(d.Kind(t))
	switch d.Kind(t) {
	case Object:
		for k := t + 1; k < d.Next(t); k = d.Next(k + 1) {
			sum += maphash.Comparable(seed, [2]uint64{d.hash(k), d.hash(k + 1)})
		}
	case Array:
		for item := t + 1; item < d.Next(t); item = d.Next(item) {
			sum = maphash.Comparable(seed, [2]uint64{sum, d.hash(item)})
		}
	case String:
		sum += maphash.Bytes(seed, d.Text(t))
	case Number:
		n := ParseDecimal(d.Raw(t))
		sum += maphash.Bytes(seed, n.append(make([]byte, 0, 48)))
	default:
		sum += maphash.Bytes(seed, d.Raw(t))
	}
	d.hashes[t] = sum
	return sum
}

// repeatedName returns a name that an object has already used, or 0.
func (d *Doc) repeatedName(t int) int {
	end := d.Next(t)
	if d.Len(t) > 24 {
		d.clearSlots(d.Len(t))
		for k := t + 1; k < end; k = d.Next(k + 1) {
			slot := d.firstSlot(maphash.Bytes(seed, d.Text(k)))
			for ; d.slots[slot] != 0; slot = d.nextSlot(slot) {
				if bytes.Equal(d.Text(int(d.slots[slot])), d.Text(k)) {
					return k
				}
			}
			d.slots[slot] = uint32(k)
		}
		return 0
	}
	var seen [4]uint64 // one bit for each rough hash, so that few names need comparing
	for k := t + 1; k < end; k = d.Next(k + 1) {
		name, hash := d.Text(k), uint8(0)
		if n := len(name); n > 0 {
			hash = uint8(n)*29 + name[0]*7 + name[n/2]*3 + name[n-1]
		}
		if seen[hash/64]&(1<<(hash%64)) != 0 {
			for earlier := t + 1; earlier < k; earlier = d.Next(earlier + 1) {
				if bytes.Equal(d.Text(earlier), name) {
					return k
				}
			}
		}
		seen[hash/64] |= 1 << (hash % 64)
	}
	return 0
}

// clearSlots readies an open-addressed table for n tokens.
func (d *Doc) clearSlots(n int) {
	size := 2 << bits.Len(uint(n))
	d.slots = slices.Grow(d.slots[:0], size)[:size]
	clear(d.slots)
}

func (d *Doc) firstSlot(hash uint64) int { return int(hash & uint64(len(d.slots)-1)) }
func (d *Doc) nextSlot(slot int) int     { return (slot + 1) & (len(d.slots) - 1) }
