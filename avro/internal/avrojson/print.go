// Package avrojson converts between Avro's binary encoding and JSON.
package avrojson

import (
	"math"
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// A Dialect is a way to spell Avro values in JSON.
type Dialect int

const (
	// Plain is for people: unions bare where that is clear, base64 bytes, logical types by their meaning.
	Plain Dialect = iota
	// Avro is the specification's JSON encoding.
	Avro
	// defaults is the specification's spelling of defaults: Avro, with bare unions.
	defaults
)

// FromBinary appends data, a value of type n, to dst as one line of JSON.
func FromBinary(dst []byte, n *schema.Node, data []byte, dialect Dialect, limits *format.Limits) ([]byte, error) {
	p := printer{Cursor: raw.Cursor{Data: data, Limits: limits}, out: dst, dialect: dialect, counted: len(dst)}
	if err := p.Finish(n, p.value(n, 0)); err != nil {
		return dst, err
	}
	return p.out, nil
}

type printer struct {
	raw.Cursor
	out     []byte
	dialect Dialect
	counted int // how much of out has been set against the limit
}

func (p *printer) value(n *schema.Node, pos int) int {
	switch n.Kind {
	case schema.Union:
		return p.union(n, pos)
	case schema.Record, schema.Array, schema.Map:
	default:
		return p.leaf(n, pos)
	}
	if !p.Enter() || !p.count() {
		return raw.Failed
	}
	defer p.Leave()
	if n.Kind == schema.Record {
		return p.record(n, pos)
	}
	return p.container(n, pos)
}

func (p *printer) count() bool {
	grown := len(p.out) - p.counted
	p.counted = len(p.out)
	return p.Spend(1, grown)
}

// key starts a member. Avro's names need no escapes.
func (p *printer) key(name string) {
	p.out = append(append(append(p.out, '"'), name...), '"', ':')
}

func (p *printer) record(n *schema.Node, pos int) int {
	p.out = append(p.out, '{')
	for i := range n.Fields {
		if i > 0 {
			p.out = append(p.out, ',')
		}
		p.key(n.Fields[i].Name)
		if pos = p.value(n.Fields[i].Type, pos); pos < 0 {
			p.Failure.Within("." + n.Fields[i].Name)
			return pos
		}
	}
	p.out = append(p.out, '}')
	return pos
}

func (p *printer) container(n *schema.Node, pos int) int {
	brackets := "[]"
	if n.Kind == schema.Map {
		brackets = "{}"
	}
	p.out = append(p.out, brackets[0])
	for i, left := 0, 0; ; i, left = i+1, left-1 {
		if left == 0 {
			if left, pos = p.Block(n, pos); left == 0 {
				p.out = append(p.out, brackets[1])
				return pos
			}
		}
		if i > 0 {
			p.out = append(p.out, ',')
		}
		if n.Kind == schema.Map {
			if pos = p.leaf(mapKey, pos); pos < 0 {
				return pos
			}
			p.out = append(p.out, ':')
		}
		if pos = p.value(n.Elem, pos); pos < 0 || !p.count() {
			p.Failure.WithinElem(n, i)
			return raw.Failed
		}
	}
}

var mapKey = &schema.Node{Kind: schema.String}

func (p *printer) union(n *schema.Node, pos int) int {
	i, pos := p.Index(len(n.Branches), pos)
	if pos < 0 {
		return pos
	}
	branch := n.Branches[i]
	if branch.Kind == schema.Null || p.dialect == Plain && n.Nullable() != nil {
		return p.value(branch, pos)
	}
	start, bare := len(p.out), p.dialect == Plain && !hasLookalike(n, branch)
	if !bare {
		p.out = appendOpening(p.out, branch)
	}
	if pos = p.value(branch, pos); pos < 0 || bare && readsAs(n, i, p.out[start:]) {
		return pos
	} else if bare {
		p.out = slices.Insert(p.out, start, appendOpening(nil, branch)...)
	}
	p.out = append(p.out, '}')
	return pos
}

// appendOpening starts the object that names a value's branch.
func appendOpening(dst []byte, branch *schema.Node) []byte {
	return append(jsontree.AppendString(append(dst, '{'), branch.BranchName()), ':')
}

// floatNames are the strings for what JSON's numbers cannot hold.
var floatNames = map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}
