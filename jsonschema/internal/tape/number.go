package tape

import (
	"bytes"
	"cmp"
	"math/big"
	"strconv"
)

// A Decimal is a JSON number, exactly. Working on the digits keeps every
// operation linear in the text, even for 1e999999999.
type Decimal struct {
	negative bool
	// The significant digits, with no zero at either end, are head then tail.
	head, tail []byte
	// The value is 0.digits times ten to this power.
	point int64
}

// maxExponent is where exponents stop counting, far past any that a schema may hold.
const maxExponent = 1 << 58

// ParseDecimal reads a well-formed JSON number, which the result aliases.
func ParseDecimal(text []byte) Decimal {
	var n Decimal
	if n.negative = text[0] == '-'; n.negative {
		text = text[1:]
	}
	if n.head, text = cutDigits(text); len(text) > 0 && text[0] == '.' {
		n.tail, text = cutDigits(text[1:])
	}
	if len(text) > 0 {
		exponent, _ := strconv.ParseInt(string(text[1:]), 10, 64) // saturates
		n.point = max(-maxExponent, min(exponent, maxExponent))
	}
	if n.head[0] == '0' {
		for n.head = nil; len(n.tail) > 0 && n.tail[0] == '0'; n.point-- {
			n.tail = n.tail[1:]
		}
	}
	n.point += int64(len(n.head))
	if n.tail = trimZeros(n.tail); len(n.tail) == 0 {
		n.head = trimZeros(n.head)
	}
	if n.len() == 0 {
		return Decimal{}
	}
	return n
}

func cutDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}

func trimZeros(digits []byte) []byte {
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	return digits
}

func (n *Decimal) len() int { return len(n.head) + len(n.tail) }

func (n *Decimal) digit(i int) byte {
	if i < len(n.head) {
		return n.head[i] - '0'
	}
	return n.tail[i-len(n.head)] - '0'
}

// scale is the power of ten of the last digit.
func (n *Decimal) scale() int64 { return n.point - int64(n.len()) }

func (n *Decimal) sign() int {
	if n.negative {
		return -1
	}
	return min(n.len(), 1)
}

// Cmp returns -1, 0 or 1 as n is below, equal to or above m.
func (n *Decimal) Cmp(m *Decimal) int {
	if n.sign() != m.sign() {
		return cmp.Compare(n.sign(), m.sign())
	}
	order := cmp.Compare(n.point, m.point)
	for i := 0; order == 0 && i < min(n.len(), m.len()); i++ {
		order = cmp.Compare(n.digit(i), m.digit(i))
	}
	if order == 0 {
		order = cmp.Compare(n.len(), m.len())
	}
	return order * n.sign()
}

// MultipleOf reports whether n is a whole number of times m, which is positive.
func (n *Decimal) MultipleOf(m *Decimal) bool {
	if n.len() == 0 {
		return true
	}
	// Past four zeros for each of m's digits, more supply no factor that it has.
	zeros := min(n.scale()-m.scale(), 4*int64(m.len()))
	if zeros < 0 {
		return false
	}
	if m.len() > 18 {
		return n.wideMultipleOf(m, int(zeros))
	}
	var divisor, rest uint64
	for i := range m.len() {
		divisor = divisor*10 + uint64(m.digit(i))
	}
	for i := range n.len() {
		rest = (rest*10 + uint64(n.digit(i))) % divisor
	}
	for ; zeros > 0 && rest != 0; zeros-- {
		rest = rest * 10 % divisor
	}
	return rest == 0
}

func (n *Decimal) wideMultipleOf(m *Decimal, zeros int) bool {
	divisor, _ := new(big.Int).SetString(string(m.head)+string(m.tail), 10)
	rest, ten := new(big.Int), big.NewInt(10)
	for _, c := range bytes.Join([][]byte{n.head, n.tail, bytes.Repeat([]byte("0"), zeros)}, nil) {
		rest.Mul(rest, ten).Add(rest, big.NewInt(int64(c-'0'))).Mod(rest, divisor)
	}
	return rest.Sign() == 0
}

// Within reports whether n's digits, and the size of its exponent, are at most limit.
func (n *Decimal) Within(limit int) bool {
	return n.len() <= limit && max(n.point, -n.point) <= int64(limit)
}

// append appends a spelling that equal numbers share.
func (n *Decimal) append(dst []byte) []byte {
	if n.len() == 0 {
		return append(dst, '0')
	}
	if n.negative {
		dst = append(dst, '-')
	}
	return strconv.AppendInt(append(append(append(dst, n.head...), n.tail...), 'e'), n.scale(), 10)
}

// Whole reports whether a number has no fractional part, as with 1, 1.0 and 1e2.
func (d *Doc) Whole(t int) bool {
	if d.tokens[t].marks&markDigits != 0 {
		return true
	}
	n := ParseDecimal(d.Raw(t))
	return n.scale() >= 0
}

// Small returns a number that is written as at most 18 characters of plain integer.
func (d *Doc) Small(t int) (value int64, ok bool) {
	text := d.Raw(t)
	if d.tokens[t].marks&markDigits == 0 || len(text) > 18 {
		return 0, false
	}
	sign := int64(1)
	if text[0] == '-' {
		sign, text = -1, text[1:]
	}
	for _, c := range text {
		value = value*10 + int64(c-'0')
	}
	return sign * value, true
}

// Magnitude returns a whole number's size and sign, however it is spelled, if 64 bits hold the size.
func (d *Doc) Magnitude(t int) (size uint64, negative, ok bool) {
	n := ParseDecimal(d.Raw(t))
	if n.scale() < 0 || n.point > 20 {
		return 0, false, false
	}
	for i := range int(n.point) {
		digit := uint64(0)
		if i < n.len() {
			digit = uint64(n.digit(i))
		}
		if size > (1<<64-1-digit)/10 {
			return 0, false, false
		}
		size = size*10 + digit
	}
	return size, n.negative, true
}
