package logical

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// MaxDigits bounds a decimal's digits and scale, as arithmetic on them is
// quadratic. No database's declared precision comes near it.
const MaxDigits = 4000

const maxBytes = MaxDigits*5/12 + 2 // a digit is under 5/12 of a byte

var errHuge = fmt.Errorf("the decimal has more than %d digits, or a scale past that; read it as bytes", MaxDigits)

// A Decimal is an unscaled integer and a scale.
type Decimal struct {
	small int64
	large *big.Int // nil where small holds it
	scale int
}

// split returns a decimal's unscaled bytes and scale, and whether it has them.
func split(n *schema.Node, content []byte) (unscaled []byte, scale int, ok bool) {
	if n.Logical != schema.BigDecimal {
		return content, n.Scale, true
	}
	c := raw.Cursor{Data: content}
	start, end := c.Span(0)
	if end < 0 {
		return nil, 0, false
	}
	stored, pos := c.Int(end)
	return content[start:end], int(stored), pos == len(content)
}

// Footprint is about how much memory content of type n takes once it is read.
// A few bytes of decimal can stand for thousands of digits.
func Footprint(n *schema.Node, content []byte) int {
	_, scale, _ := split(n, content)
	return len(content) + min(max(scale, -scale, 0), MaxDigits)
}

// ReadDecimal reads the content of a decimal or big-decimal of type n.
func ReadDecimal(n *schema.Node, content []byte) (Decimal, error) {
	content, scale, ok := split(n, content)
	d := Decimal{scale: scale}
	switch {
	case !ok:
		return d, errors.New("the big-decimal is not an unscaled integer followed by a scale")
	case len(content) == 0:
		return d, errors.New("the decimal has no bytes")
	case len(content) > maxBytes || d.scale > MaxDigits || d.scale < -MaxDigits:
		return d, errHuge
	}
	for len(content) > 8 && content[0] == byte(int8(content[1])>>7) { // sign padding
		content = content[1:]
	}
	if len(content) <= 8 {
		d.small = int64(int8(content[0]))
		for _, b := range content[1:] {
			d.small = d.small<<8 | int64(b)
		}
		return d, nil
	}
	d.large = new(big.Int).SetBytes(content)
	if content[0] >= 0x80 {
		d.large.Sub(d.large, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(content))))
	}
	return d, nil
}

var smallPowers = func() (powers [19]int64) {
	for i := range powers {
		powers[i] = int64(math.Pow10(i))
	}
	return powers
}()

func power(n int) *big.Int {
	if n < len(smallPowers) {
		return big.NewInt(smallPowers[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func (d Decimal) unscaled() *big.Int {
	if d.large != nil {
		return d.large
	}
	return big.NewInt(d.small)
}

// SetRat sets r to d, without writing to any memory that r points to.
func (d Decimal) SetRat(r *big.Rat) {
	*r = big.Rat{}
	switch {
	case d.scale < 0:
		r.SetInt(new(big.Int).Mul(d.unscaled(), power(-d.scale)))
	case d.large != nil || d.scale >= len(smallPowers):
		r.SetFrac(d.unscaled(), power(d.scale))
	default:
		// A power of ten has only twos and fives to cancel, so no GCD is needed.
		twos := min(bits.TrailingZeros64(uint64(d.small)), d.scale)
		num, denom := d.small>>twos, smallPowers[d.scale]>>twos
		for num%5 == 0 && denom%5 == 0 {
			num, denom = num/5, denom/5
		}
		r.SetInt64(num).Denom().SetInt64(denom)
	}
}

// AppendText appends d in plain notation, with as many places as its scale.
func (d Decimal) AppendText(dst []byte) []byte {
	var room [24]byte
	digits := strconv.AppendInt(room[:0], d.small, 10)
	if d.large != nil {
		digits = d.large.Append(nil, 10)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	whole := len(digits) - d.scale
	switch {
	case d.scale <= 0 && digits[0] == '0':
		return append(dst, '0')
	case d.scale <= 0:
		return append(append(dst, digits...), strings.Repeat("0", -d.scale)...)
	case whole <= 0:
		return append(append(append(dst, "0."...), strings.Repeat("0", -whole)...), digits...)
	}
	return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
}

var decimalText = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?0*\d{1,4})?$`)

// ParseDecimal reads a number in plain or exponent notation, exactly.
func ParseDecimal(text string) (*big.Rat, error) {
	if len(text) > 2*MaxDigits {
		return nil, errHuge
	}
	if decimalText.MatchString(text) {
		if r, ok := new(big.Rat).SetString(text); ok {
			return r, nil
		}
	}
	return nil, errors.New("the text is not a decimal number such as -12.50")
}

// AppendDecimal appends r as a value of type n. It never rounds.
func AppendDecimal(dst []byte, n *schema.Node, r *big.Rat) ([]byte, error) {
	scale := n.Scale
	if n.Logical == schema.BigDecimal {
		var exact bool
		if scale, exact = r.FloatPrec(); !exact {
			return dst, errors.New("the number has no exact decimal form; round it first")
		}
	}
	if scale > MaxDigits {
		return dst, errHuge
	}
	var room [8]byte
	content, err := twosComplement(&room, n, r, scale)
	switch {
	case err != nil:
		return dst, err
	case len(content) > maxBytes || n.Size > maxBytes:
		return dst, errHuge
	case n.Logical == schema.BigDecimal:
		return raw.AppendSpan(dst, raw.AppendLong(raw.AppendSpan(nil, content), int64(scale))), nil
	case n.Kind == schema.Bytes:
		return raw.AppendSpan(dst, content), nil
	}
	for range n.Size - len(content) { // the precision has made sure that it fits
		dst = append(dst, byte(int8(content[0])>>7))
	}
	return append(dst, content...), nil
}

// twosComplement returns r at a scale, in the fewest bytes.
func twosComplement(room *[8]byte, n *schema.Node, r *big.Rat, scale int) ([]byte, error) {
	if small, ok := smallUnscaled(r, scale); ok {
		if p := n.Precision; p > 0 && p < len(smallPowers) && (small >= smallPowers[p] || small <= -smallPowers[p]) {
			return nil, precisionError(n)
		}
		binary.BigEndian.PutUint64(room[:], uint64(small))
		return room[7-bits.Len64(uint64(small^small>>63))/8:], nil
	}
	v, rest := new(big.Int).QuoRem(new(big.Int).Mul(r.Num(), power(scale)), r.Denom(), new(big.Int))
	if rest.Sign() != 0 {
		return nil, fmt.Errorf("the number has more than the schema's %d decimal places; round it first", scale)
	}
	if n.Precision > 0 && v.CmpAbs(power(min(n.Precision, MaxDigits))) >= 0 {
		return nil, precisionError(n)
	}
	negative := v.Sign() < 0
	if negative {
		v.Not(v)
	}
	content := v.FillBytes(make([]byte, v.BitLen()/8+1))
	for i := 0; negative && i < len(content); i++ {
		content[i] = ^content[i]
	}
	return content, nil
}

// smallUnscaled returns r at a scale, if that is exact and fits an int64.
func smallUnscaled(r *big.Rat, scale int) (int64, bool) {
	if scale >= len(smallPowers) || !r.Num().IsInt64() {
		return 0, false
	}
	denom := int64(1)
	if !r.IsInt() {
		if !r.Denom().IsInt64() {
			return 0, false
		}
		denom = r.Denom().Int64()
	}
	if smallPowers[scale]%denom != 0 {
		return 0, false
	}
	return multiply(r.Num().Int64(), smallPowers[scale]/denom)
}

func precisionError(n *schema.Node) error {
	return fmt.Errorf("the number needs more than the schema's %d digits at scale %d", n.Precision, n.Scale)
}
