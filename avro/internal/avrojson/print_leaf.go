package avrojson

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

func (p *printer) leaf(n *schema.Node, pos int) int {
	switch n.Kind {
	case schema.Null:
		p.out = append(p.out, "null"...)
	case schema.Boolean:
		var v bool
		v, pos = p.Bool(pos)
		p.out = strconv.AppendBool(p.out, v)
	case schema.Int, schema.Long:
		var v int64
		v, pos = p.Integer(n, pos)
		p.integer(n.Logical, v)
	case schema.Float, schema.Double:
		var v float64
		v, pos = p.Real(n, pos)
		p.real(n, v)
	case schema.Enum:
		var i int
		if i, pos = p.Index(len(n.Symbols), pos); pos >= 0 {
			p.out = jsontree.AppendString(p.out, n.Symbols[i])
		}
	default:
		var content []byte
		if content, pos = p.Content(n, pos); pos >= 0 {
			if err := p.content(n, content); err != nil {
				return p.Fail(err)
			}
		}
	}
	return pos
}

// layouts spell each family of times in the Plain dialect.
var layouts = map[schema.Family]string{
	schema.Dates:      time.DateOnly,
	schema.TimesOfDay: "15:04:05.999999999",
	schema.Instants:   time.RFC3339Nano,
	schema.WallClocks: "2006-01-02T15:04:05.999999999",
}

// integer prints a time as text where its layout can hold it, and else the number.
func (p *printer) integer(l schema.Logical, v int64) {
	if l != schema.None && p.dialect == Plain {
		t := logical.Time(l, v)
		spelled := t.Year() >= 0 && t.Year() <= 9999
		if !l.IsTime() {
			spelled = v >= 0 && v < int64(24*time.Hour/l.Unit())
		}
		if spelled {
			p.out = append(t.AppendFormat(append(p.out, '"'), layouts[l.Family()]), '"')
			return
		}
	}
	p.out = strconv.AppendInt(p.out, v, 10)
}

func (p *printer) real(n *schema.Node, v float64) {
	if !math.IsNaN(v) && !math.IsInf(v, 0) {
		p.out = jsontext.AppendFloat(p.out, v, floatBits(n))
		return
	}
	for name, special := range floatNames {
		if v == special || math.IsNaN(v) && math.IsNaN(special) {
			p.out = jsontree.AppendString(p.out, name)
		}
	}
}

func floatBits(n *schema.Node) int {
	if n.Kind == schema.Float {
		return 32
	}
	return 64
}

func (p *printer) content(n *schema.Node, content []byte) (err error) {
	switch {
	case n.Kind == schema.String:
		if p.out, err = jsontext.AppendQuote(p.out, content); err != nil {
			return errNotUTF8
		}
	case p.dialect != Plain:
		runes := make([]rune, len(content))
		for i, b := range content {
			runes[i] = rune(b)
		}
		p.out = jsontree.AppendString(p.out, string(runes))
	case n.Logical.IsDecimal():
		d, err := logical.ReadDecimal(n, content)
		if err != nil {
			return err
		}
		p.out = d.AppendText(p.out)
	case n.Logical == schema.UUID:
		p.out = append(logical.AppendUUID(append(p.out, '"'), (*[16]byte)(content)), '"')
	case n.Logical == schema.Duration:
		d := logical.ReadDuration(content)
		p.out = fmt.Appendf(p.out, `{"months":%d,"days":%d,"milliseconds":%d}`, d.Months, d.Days, d.Milliseconds)
	default:
		p.out = append(base64.StdEncoding.AppendEncode(append(p.out, '"'), content), '"')
	}
	return nil
}
