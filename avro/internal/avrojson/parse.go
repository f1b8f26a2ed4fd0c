package avrojson

import (
	"errors"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

var errNotUTF8 = errors.New("the string is not UTF-8, which JSON cannot hold; read it with a reader schema that says bytes")

// baseWork is how many values may be visited beyond a few for each byte of
// input. It stops defaults and unions whose cost doubles at each level.
const baseWork = 1 << 18

// ToBinary appends the JSON document doc to dst as a value of type n.
// A missing field takes its default; an unknown one is refused.
func ToBinary(dst []byte, n *schema.Node, doc []byte, dialect Dialect) ([]byte, error) {
	v, err := jsontree.Parse(strings.TrimPrefix(string(doc), "\ufeff"))
	if syntax, ok := errors.AsType[*jsontree.SyntaxError](err); ok && !slices.Contains(doc, '\n') { // it may be one line of many
		return dst, format.Faultf(format.ErrInvalid, "", "not valid JSON at column %d: %s", syntax.Column, syntax.Problem)
	} else if err != nil {
		return dst, format.Faultf(format.ErrInvalid, "", "%v", err)
	}
	p := parser{out: dst, dialect: dialect, work: baseWork + 64*min(len(doc), 1<<24)}
	if f := p.value(n, v); f != nil {
		return dst, f.Err(n)
	}
	return p.out, nil
}

// Default returns a field's default in the binary encoding. The result is never nil.
func Default(f *schema.Field) ([]byte, error) {
	p := parser{out: []byte{}, dialect: defaults, work: baseWork}
	if failure := p.value(f.Type, f.Default); failure != nil {
		return nil, failure.Err(&schema.Node{})
	}
	return p.out, nil
}

type parser struct {
	out         []byte
	dialect     Dialect
	work, depth int
}

func mismatch(n *schema.Node, v *jsontree.Value) *raw.Failure {
	return raw.Invalidf("the schema wants %s, and the JSON has %s", n, v.Describe())
}

func (p *parser) value(n *schema.Node, v *jsontree.Value) *raw.Failure {
	p.depth++
	defer func() { p.depth-- }()
	if p.work--; p.work < 0 || p.depth > 2*format.DefaultLimits.MaxDepth {
		p.work = -1
		return raw.Invalidf("the value's defaults or unions expand without end; name each union's branch, and check for a default that holds itself")
	}
	switch {
	case n.Kind == schema.Union:
		return p.union(n, v)
	case n.Kind == schema.Record && v.Kind == jsontree.Object:
		return p.record(n, v)
	case n.Kind == schema.Array && v.Kind == jsontree.Array, n.Kind == schema.Map && v.Kind == jsontree.Object:
		return p.container(n, v)
	}
	return p.leaf(n, v)
}

func (p *parser) record(n *schema.Node, v *jsontree.Value) *raw.Failure {
	var room [16]*jsontree.Value
	members := slices.Grow(room[:0], len(n.Fields))[:len(n.Fields)]
	for i := range v.Items {
		at, key := i, v.Items[i].Key
		if i >= len(n.Fields) || n.Fields[i].Name != key {
			at = n.Index(key)
		}
		if at >= 0 {
			members[at] = &v.Items[i]
		} else if p.dialect != defaults {
			return raw.Invalidf("the schema has no field %.64q; remove it, or add it to the schema", key)
		}
	}
	for i := range n.Fields {
		if f := p.field(&n.Fields[i], members[i]); f != nil {
			return f.Within("." + n.Fields[i].Name)
		}
	}
	return nil
}

func (p *parser) field(f *schema.Field, v *jsontree.Value) *raw.Failure {
	switch {
	case v != nil:
		return p.value(f.Type, v)
	case f.Default == nil:
		return raw.Invalidf("the field is missing, and has no default")
	}
	defer func(dialect Dialect) { p.dialect = dialect }(p.dialect)
	p.dialect = defaults
	return p.value(f.Type, f.Default)
}

func (p *parser) container(n *schema.Node, v *jsontree.Value) *raw.Failure {
	if len(v.Items) > 0 {
		p.out = raw.AppendLong(p.out, int64(len(v.Items)))
	}
	for i := range v.Items {
		if n.Kind == schema.Map {
			p.out = raw.AppendSpan(p.out, v.Items[i].Key)
		}
		if f := p.value(n.Elem, &v.Items[i]); f != nil {
			return f.WithinElem(n, i)
		}
	}
	p.out = append(p.out, 0)
	return nil
}

func (p *parser) branch(n *schema.Node, i int, v *jsontree.Value) *raw.Failure {
	p.out = raw.AppendLong(p.out, int64(i))
	return p.value(n.Branches[i], v)
}

func (p *parser) union(n *schema.Node, v *jsontree.Value) *raw.Failure {
	null := n.NullBranch()
	if v.Kind == jsontree.Null && null >= 0 {
		return p.branch(n, null, v)
	}
	named := -1
	if v.Kind == jsontree.Object && len(v.Items) == 1 && p.dialect != defaults {
		named = n.Index(v.Items[0].Key)
	}
	switch {
	case p.dialect == Avro && named < 0:
		return raw.Invalidf(`Avro's JSON spells a value of %s as {"<branch>": value}`, n)
	case p.dialect == Avro:
		return p.branch(n, named, &v.Items[0])
	case named < 0:
		return p.bare(n, v)
	}
	// The object may name a branch, or be a record or map of one key. A nullable's
	// value is always printed bare, so there that reading goes first.
	start, nullable := len(p.out), n.Nullable() != nil
	if nullable && p.bare(n, v) == nil {
		return nil
	}
	p.out = p.out[:start]
	failure := p.branch(n, named, &v.Items[0])
	if failure != nil && !nullable {
		if p.out = p.out[:start]; p.bare(n, v) == nil {
			return nil
		}
	}
	return failure
}

// numberOrder ranks the branches that can hold one number: the value is the
// same in each, so the choice need not be refused as ambiguous.
var numberOrder = []schema.Kind{schema.Int, schema.Long, schema.Double, schema.Float}

// yields reports whether a branch would take the default v only leniently, as
// an int takes 1.0 and a double "1", while the union has one of v's own sort.
func yields(union, branch *schema.Node, v *jsontree.Value) bool {
	var better []schema.Kind
	switch branch.Kind {
	case schema.Int, schema.Long:
		if v.Kind == jsontree.Number && strings.ContainsAny(v.Text, ".eE") {
			better = []schema.Kind{schema.Float, schema.Double}
		}
	case schema.Float, schema.Double:
		if v.Kind == jsontree.String {
			better = []schema.Kind{schema.String, schema.Bytes}
		}
	}
	return slices.ContainsFunc(better, func(k schema.Kind) bool { return union.Index(k.String()) >= 0 })
}

// bare writes v under the one branch that it fits. A default takes the first.
func (p *parser) bare(n *schema.Node, v *jsontree.Value) *raw.Failure {
	if n.Nullable() != nil {
		return p.branch(n, 1-n.NullBranch(), v)
	}
	start, best := len(p.out), -1
	isScalar := v.Kind != jsontree.Object && v.Kind != jsontree.Array
	for i, b := range n.Branches {
		if isScalar && (b.Kind == schema.Record || b.Elem != nil) || p.dialect == defaults && yields(n, b, v) {
			continue
		}
		mark := len(p.out)
		if f := p.branch(n, i, v); f != nil {
			if p.out = p.out[:mark]; p.work < 0 {
				return f
			}
			continue
		}
		if best >= 0 {
			held := n.Branches[best]
			old, rank := slices.Index(numberOrder, held.Kind), slices.Index(numberOrder, b.Kind)
			if old < 0 || rank < 0 || held.Logical != schema.None || b.Logical != schema.None {
				return raw.Invalidf(`the value fits both %s and %s; name the branch, as in {%q: value}`, held, b, b.BranchName())
			}
			if old < rank {
				p.out = p.out[:mark]
				continue
			}
			p.out = append(p.out[:start], p.out[mark:]...)
		}
		if best = i; p.dialect == defaults {
			break
		}
	}
	if best < 0 {
		return raw.Invalidf(`the JSON has %s that fits no branch of %s; to learn why, name the branch, as in {"<branch>": value}`, v.Describe(), n)
	}
	return nil
}
