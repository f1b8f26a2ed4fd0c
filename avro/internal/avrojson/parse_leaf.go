package avrojson

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

func (p *parser) leaf(n *schema.Node, v *jsontree.Value) *raw.Failure {
	meaning := schema.None
	if p.dialect == Plain {
		meaning = n.Logical
	}
	text, number := v.Kind == jsontree.String, v.Kind == jsontree.Number
	var err error
	switch {
	case n.Kind == schema.Null && v.Kind == jsontree.Null:
	case n.Kind == schema.Boolean && (v.Kind == jsontree.True || v.Kind == jsontree.False):
		p.out = raw.AppendBool(p.out, v.Kind == jsontree.True)
	case (n.Kind == schema.Int || n.Kind == schema.Long) && number:
		err = p.integer(n, v.Text)
	case meaning.Unit() != 0 && text:
		err = p.time(meaning, v.Text)
	case (n.Kind == schema.Float || n.Kind == schema.Double) && (number || text):
		err = p.real(n, v)
	case n.Kind == schema.Enum && text:
		i := n.Index(v.Text)
		if i < 0 {
			return raw.Invalidf("the string is not a symbol of %s, which has %s", n, n.SomeSymbols())
		}
		p.out = raw.AppendLong(p.out, int64(i))
	case meaning.IsDecimal() && (number || text), meaning == schema.UUID && text:
		p.out, err = logical.AppendParsed(p.out, n, v.Text)
	case meaning == schema.Duration:
		err = p.duration(v)
	case n.Kind == schema.String && text:
		p.out = raw.AppendSpan(p.out, v.Text)
	case (n.Kind == schema.Bytes || n.Kind == schema.Fixed) && text:
		err = p.bytes(n, v.Text)
	default:
		return mismatch(n, v)
	}
	if err != nil {
		return raw.Fail(err)
	}
	return nil
}

func (p *parser) integer(n *schema.Node, text string) error {
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil { // 1.0 and 1e3 are whole too
		r, err := logical.ParseDecimal(text)
		if err != nil || !r.IsInt() || !r.Num().IsInt64() {
			return fmt.Errorf("the number is not whole, or is outside the range of %s", n.Kind)
		}
		v = r.Num().Int64()
	}
	if n.Kind == schema.Int && !raw.FitsInt(v) {
		return errors.New("the number is outside the range of int")
	}
	p.out = raw.AppendLong(p.out, v)
	return nil
}

func (p *parser) real(n *schema.Node, v *jsontree.Value) error {
	f, named := floatNames[v.Text]
	if !named {
		var err error
		// Java also takes a default that is a number in quotes.
		if f, err = strconv.ParseFloat(v.Text, floatBits(n)); err != nil || v.Kind == jsontree.String && p.dialect != defaults {
			return fmt.Errorf(`a %s is a number in its range, "NaN", "Infinity" or "-Infinity"`, n.Kind)
		}
	}
	if math.IsNaN(f) {
		f = math.Float64frombits(0x7ff8 << 48) // the NaN that other languages write
	}
	if n.Kind == schema.Float {
		p.out = raw.AppendFloat(p.out, float32(f))
	} else {
		p.out = raw.AppendDouble(p.out, f)
	}
	return nil
}

var example = time.Date(2024, 3, 31, 13, 45, 30, 250e6, time.UTC)

func (p *parser) time(l schema.Logical, text string) error {
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == ' ' { // RFC 3339 allows a space, and lower case
		text = strings.Replace(text, " ", "T", 1)
	}
	t, err := time.Parse(layouts[l.Family()], strings.ToUpper(text))
	if err != nil {
		return fmt.Errorf("a %s is text such as %q, or the stored integer", l, example.Format(layouts[l.Family()]))
	}
	if time.Duration(t.Nanosecond())%l.Unit() != 0 {
		return fmt.Errorf("the time is finer than a %s can hold; round it first", l)
	}
	var ticks int64
	if l.IsTime() {
		ticks, err = logical.FromTime(l, t)
	} else {
		ticks, err = logical.FromTimeOfDay(l, t.Sub(t.Truncate(24*time.Hour)))
	}
	p.out = raw.AppendLong(p.out, ticks)
	return err
}

func (p *parser) duration(v *jsontree.Value) error {
	var parts [3]uint32
	for i, key := range []string{"months", "days", "milliseconds"} {
		part, err := strconv.ParseUint(v.Get(key).Text, 10, 32)
		if err != nil || len(v.Items) != len(parts) {
			return errors.New(`a duration is {"months": m, "days": d, "milliseconds": ms}, each a whole number from 0`)
		}
		parts[i] = uint32(part)
	}
	p.out = logical.AppendDuration(p.out, logical.Duration{Months: parts[0], Days: parts[1], Milliseconds: parts[2]})
	return nil
}

func (p *parser) bytes(n *schema.Node, text string) (err error) {
	var content []byte
	if p.dialect == Plain {
		if content, err = base64.StdEncoding.DecodeString(text); err != nil {
			return errors.New("bytes are spelled in standard base64, and the string is not that")
		}
	} else {
		for _, r := range text {
			if r > 0xff {
				return errors.New(`bytes are spelled with the characters \u0000 to \u00ff, and the string has another`)
			}
			content = append(content, byte(r))
		}
	}
	p.out, err = raw.AppendContent(p.out, n, content)
	return err
}
