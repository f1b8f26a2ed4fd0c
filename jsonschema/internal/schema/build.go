package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	lib "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A builder makes a node of each schema that the library compiled.
type builder struct {
	*Schema
	docs     *catalog
	compiler *lib.Compiler
	built    map[*lib.Schema]*Node
	sources  []*lib.Schema // by ID
}

// node returns the node for s, which fill will complete.
func (b *builder) node(s *lib.Schema) *Node {
	if s == nil {
		return nil
	}
	n := b.built[s]
	if n == nil {
		n = &Node{ID: len(b.Nodes), Kinds: tape.Any, Length: Unbounded, ItemCount: Unbounded, ContainsCount: Unbounded, PropertyCount: Unbounded}
		n.doc, n.at, _ = b.locate(s.Location)
		b.built[s], b.Nodes, b.sources = n, append(b.Nodes, n), append(b.sources, s)
	}
	return n
}

func (b *builder) nodes(list []*lib.Schema) (nodes []*Node) {
	for _, s := range list {
		nodes = append(nodes, b.node(s))
	}
	return nodes
}

// either returns the node for a keyword that the library holds as a schema or a bool.
func (b *builder) either(value any) *Node {
	if allowed, ok := value.(bool); ok {
		return b.node(&lib.Schema{Bool: &allowed})
	}
	s, _ := value.(*lib.Schema)
	return b.node(s)
}

func (b *builder) fill(n *Node, s *lib.Schema) {
	if s.Bool != nil {
		if !*s.Bool {
			n.Kinds = 0
		}
		return
	}
	if n.Ref = b.node(s.Ref); n.Ref != nil {
		if n.Ref.Shared = true; s.DraftVersion < 2019 {
			n.InPlace = true
			return // these drafts ignore what stands beside a $ref
		}
	}
	if n.Typed = s.Types != nil; n.Typed {
		n.Kinds = 0
		for _, name := range s.Types.ToStrings() {
			n.Kinds |= tape.KindNamed(name)
		}
	}
	fillScalar(n, s)
	b.fillArray(n, s)
	b.fillObject(n, s)
	b.fillDependents(n, s)
	b.fillDynamic(n, s)
	n.AllOf, n.AnyOf, n.OneOf = b.nodes(s.AllOf), b.nodes(s.AnyOf), b.nodes(s.OneOf)
	n.Not, n.If, n.Then, n.Else = b.node(s.Not), b.node(s.If), b.node(s.Then), b.node(s.Else)
	n.InPlace = len(n.inPlace()) > 0 || n.Dynamic != nil || len(n.Dependents) > 0 || n.UnevaluatedItems != nil || n.UnevaluatedProperties != nil
}

func (n *Node) checks(kinds tape.Kind, does bool) {
	if does {
		n.Checked, n.Implied = n.Checked|kinds, n.Implied|kinds
	}
}

func fillScalar(n *Node, s *lib.Schema) {
	if s.Enum != nil {
		n.Enum = newValues(s.Enum.Values...)
	}
	if s.Const != nil {
		n.Const = newValues(*s.Const)
	}
	if n.Enum != nil || n.Const != nil {
		n.Checked = tape.Any
	}
	for _, bound := range []*Bound{
		newBound("minimum", s.Minimum, 1), newBound("exclusiveMinimum", s.ExclusiveMinimum, 1),
		newBound("maximum", s.Maximum, -1), newBound("exclusiveMaximum", s.ExclusiveMaximum, -1),
	} {
		if bound != nil {
			n.Bounds = append(n.Bounds, *bound)
		}
	}
	n.MultipleOf = newBound("multipleOf", s.MultipleOf, 0)
	n.checks(tape.Number, n.Bounds != nil || n.MultipleOf != nil)
	n.Length = n.newRange("Length", s.MinLength, s.MaxLength)
	n.Pattern, _ = s.Pattern.(*Pattern)
	n.Format, n.SlowFormat = formatCheck(s.Format), s.Format != nil && s.Format.Name == "regex"
	n.checks(tape.String, n.Length != Unbounded || n.Pattern != nil || n.Format != nil)
}

func newValues(list ...any) *Values {
	v := &Values{Keys: map[string]bool{}, Strings: map[string]bool{}}
	var doc tape.Doc
	for _, value := range list {
		text, _ := json.Marshal(value) // it was read from JSON
		_ = doc.Scan(text, textLimits)
		v.Kinds, v.MaxTokens = v.Kinds|doc.Kind(0), max(v.MaxTokens, doc.Tokens())
		v.Texts = append(v.Texts, string(doc.Append(nil, 0, tape.Requoted)))
		key := string(doc.Append(nil, 0, tape.Canonical))
		v.Keys[key], v.keys = true, append(v.keys, key)
		if s, ok := value.(string); ok {
			v.Strings[s] = true
		}
	}
	return v
}

func newBound(keyword string, value *big.Rat, side int) *Bound {
	if value == nil {
		return nil
	}
	places, _ := value.FloatPrec()
	b := &Bound{Keyword: keyword, Text: value.FloatString(places), Side: side, Exclusive: strings.HasPrefix(keyword, "exclusive")}
	b.Value = tape.ParseDecimal([]byte(b.Text))
	b.Small, b.IsSmall = value.Num().Int64(), value.IsInt() && value.Num().IsInt64()
	return b
}

func (n *Node) newRange(noun string, low, high *int) Range {
	return Range{n.count("min"+noun, low, 0), n.count("max"+noun, high, math.MaxInt)}
}

// count reads a keyword again where it can, since the library wraps one too large for an int.
func (n *Node) count(keyword string, value *int, absent int) int {
	if value == nil {
		return absent
	}
	if size, _ := strconv.ParseFloat(n.Keyword(keyword), 64); size >= math.MaxInt32 {
		return math.MaxInt32 - 1 // more than any document holds
	}
	return *value
}

func (b *builder) fillArray(n *Node, s *lib.Schema) {
	n.Tuple, n.Items = b.nodes(s.PrefixItems), b.node(s.Items2020)
	switch items := s.Items.(type) {
	case *lib.Schema:
		n.Items = b.node(items)
	case []*lib.Schema:
		n.Tuple, n.Items = b.nodes(items), b.either(s.AdditionalItems)
	}
	n.ItemCount, n.Unique = n.newRange("Items", s.MinItems, s.MaxItems), s.UniqueItems
	if n.Contains = b.node(s.Contains); n.Contains != nil {
		n.ContainsCount = Range{n.count("minContains", s.MinContains, 1), n.count("maxContains", s.MaxContains, math.MaxInt)}
		n.ContainsEvaluates = s.DraftVersion >= 2020
	}
	n.UnevaluatedItems = b.node(s.UnevaluatedItems)
	n.checks(tape.Array, n.Tuple != nil || n.Items != nil || n.ItemCount != Unbounded || n.Unique || n.Contains != nil || n.UnevaluatedItems != nil)
}

func (b *builder) fillObject(n *Node, s *lib.Schema) {
	names := slices.Sorted(maps.Keys(s.Properties))
	for _, name := range names {
		n.Properties = append(n.Properties, Property{Name: name, Schema: b.node(s.Properties[name])})
	}
	slices.SortStableFunc(n.Properties, func(p, q Property) int { return cmp.Compare(p.Schema.at, q.Schema.at) })
	n.byName, n.byFold = map[string]int{}, map[string]int{}
	for i, p := range n.Properties {
		n.byName[p.Name], n.byFold[string(tape.AppendFolded(nil, []byte(p.Name)))] = i, i
	}
	for _, name := range s.Required {
		if n.Property(name) == nil {
			n.byName[name], n.Properties = len(n.Properties), append(n.Properties, Property{Name: name})
		}
		if p := n.Property(name); !p.Required {
			p.Required = true
			n.Required++
		}
	}
	for pattern, value := range s.PatternProperties {
		n.Patterns = append(n.Patterns, PatternProperty{pattern.(*Pattern), b.node(value)})
	}
	slices.SortFunc(n.Patterns, func(p, q PatternProperty) int { return cmp.Compare(p.Schema.at, q.Schema.at) })
	n.PropertyCount = n.newRange("Properties", s.MinProperties, s.MaxProperties)
	n.Additional, n.Names, n.UnevaluatedProperties = b.either(s.AdditionalProperties), b.node(s.PropertyNames), b.node(s.UnevaluatedProperties)
	n.checks(tape.Object, n.Properties != nil || n.Patterns != nil || n.PropertyCount != Unbounded || n.Additional != nil || n.Names != nil || n.UnevaluatedProperties != nil)
}

func (b *builder) fillDependents(n *Node, s *lib.Schema) {
	for name, value := range s.Dependencies {
		required, _ := value.([]string)
		n.Dependents = append(n.Dependents, Dependent{name, required, b.either(value)})
	}
	for name, required := range s.DependentRequired {
		n.Dependents = append(n.Dependents, Dependent{Name: name, Required: required})
	}
	for name, value := range s.DependentSchemas {
		n.Dependents = append(n.Dependents, Dependent{Name: name, Schema: b.node(value)})
	}
	slices.SortStableFunc(n.Dependents, func(p, q Dependent) int { return cmp.Compare(p.Name, q.Name) })
	n.checks(tape.Object, n.Dependents != nil)
}
