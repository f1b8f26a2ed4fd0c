// Package schema turns JSON Schema text into a graph of nodes.
//
// santhosh-tekuri/jsonschema checks the text against its draft and resolves its
// references. The graph restates the result in one form for all drafts, laid out
// for walking beside a scanned document.
package schema

import (
	"fmt"
	"math"
	"strings"

	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A Node is one schema or subschema.
type Node struct {
	// Kinds is what the type keyword admits: every kind without one, and none for false.
	Kinds tape.Kind
	// Checked is the kinds of value that a keyword other than type has a rule for.
	Checked tape.Kind
	// Implied is the same but for const and enum, which are of no one type.
	Implied tape.Kind
	// InPlace is whether other nodes apply to the same value.
	InPlace bool
	// Shared is whether a reference leads here. Every cycle holds such a node.
	Shared bool
	// Adapts is whether a closed object or a default can be reached from here.
	Adapts bool
	// Alias is set if the node has no rule but a reference, and is where that ends.
	Alias *Node

	Enum, Const *Values

	Bounds     []Bound
	MultipleOf *Bound

	Length     Range
	Pattern    *Pattern
	Format     func(text []byte) bool
	SlowFormat bool // whether Format counts towards PatternTime

	ItemCount, ContainsCount          Range
	Tuple                             []*Node
	Items, Contains, UnevaluatedItems *Node // Items follows any tuple
	Unique                            bool
	ContainsEvaluates                 bool // whether what contains matches is no longer unevaluated

	PropertyCount                            Range
	Properties                               []Property // in schema order
	Required                                 int        // how many of Properties are
	Patterns                                 []PatternProperty
	Additional, Names, UnevaluatedProperties *Node
	Dependents                               []Dependent

	Ref                 *Node
	Dynamic             *DynamicRef
	AllOf, AnyOf, OneOf []*Node
	Not, If, Then, Else *Node

	// Anchors are the dynamic anchors of the resource that holds the node.
	Anchors map[string]*Node
	// Tags are the properties with a fixed set of values, which tell a union's branches apart.
	Tags []Property
	// Parts are the node and all that always apply with it, through $ref and allOf.
	Parts []*Node

	ID    int
	Typed bool // whether it has a type keyword

	byName, byFold map[string]int
	doc            *tape.Doc // nil within a draft's own metaschema
	at             int
}

// A Property is a name that an object schema declares, requires or both.
type Property struct {
	Name     string
	Schema   *Node // nil if it is only required
	Required bool
}

// A PatternProperty is one entry of patternProperties.
type PatternProperty struct {
	Pattern *Pattern
	Schema  *Node
}

// A Dependent is what an object must also satisfy when it has the member Name.
type Dependent struct {
	Name     string
	Required []string
	Schema   *Node
}

// A DynamicRef is a $dynamicRef or $recursiveRef.
type DynamicRef struct {
	Initial *Node
	// Anchor, unless empty, is sought in the outermost resource that was entered.
	Anchor string
}

// A Range is the limits on a count.
type Range struct{ Min, Max int }

// Unbounded is a [Range] with no limits.
var Unbounded = Range{0, math.MaxInt}

// Holds reports whether n is within r.
func (r Range) Holds(n int) bool { return r.Min <= n && n <= r.Max }

// A Bound is a numeric keyword.
type Bound struct {
	Keyword, Text string
	Value         tape.Decimal
	// Side is 1 for a lower bound and -1 for an upper one.
	Side      int
	Exclusive bool
	// Small is the value where IsSmall, to compare with [tape.Doc.Small].
	Small   int64
	IsSmall bool
}

// Values are those of an enum or a const.
type Values struct {
	Kinds tape.Kind
	Texts []string // as JSON, in schema order
	// Keys holds the same values, each as its [tape.Canonical] spelling.
	Keys    map[string]bool
	Strings map[string]bool
	// MaxTokens is the size of the largest, so that larger values need no look.
	MaxTokens int

	keys []string // in the order of Texts
}

// Without returns the values that other lacks, fit only to count and to print.
func (v *Values) Without(other *Values) *Values {
	rest := &Values{}
	for i, key := range v.keys {
		if !other.Keys[key] {
			rest.Texts = append(rest.Texts, v.Texts[i])
		}
	}
	return rest
}

// String lists the first few values.
func (v *Values) String() string {
	const most = 12
	if len(v.Texts) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(v.Texts[:most], ", "), len(v.Texts)-most)
	}
	return strings.Join(v.Texts, ", ")
}

// Index returns where a name is in Properties, or -1. Members mostly come in
// schema order, so it tries guess first.
func (n *Node) Index(name []byte, guess int) int {
	if guess < len(n.Properties) && n.Properties[guess].Name == string(name) {
		return guess
	}
	if i, ok := n.byName[string(name)]; ok {
		return i
	}
	return -1
}

// Property returns the entry of Properties that has a name, or nil.
func (n *Node) Property(name string) *Property {
	if i, ok := n.byName[name]; ok {
		return &n.Properties[i]
	}
	return nil
}

// Declared returns the schema that properties gives a name, or nil.
func (n *Node) Declared(name string) *Node {
	if p := n.Property(name); p != nil {
		return p.Schema
	}
	return nil
}

// Folded returns a declared property whose name is the same but for letter case, or nil.
func (n *Node) Folded(name []byte) *Property {
	if len(n.byFold) > 0 {
		if i, ok := n.byFold[string(tape.AppendFolded(make([]byte, 0, 64), name))]; ok {
			return &n.Properties[i]
		}
	}
	return nil
}

// False reports whether n is the schema false. A nil node is not.
func (n *Node) False() bool { return n != nil && n.Target().Kinds == 0 }

// True reports whether n has no rule at all, as a nil node has none.
func (n *Node) True() bool {
	if n == nil {
		return true
	}
	n = n.Target()
	return !n.Typed && n.Kinds != 0 && n.Checked == 0 && !n.InPlace
}

// Unstated reports whether n is nil or the literal true, which a registry tells from {}.
func (n *Node) Unstated() bool {
	return n == nil || n.True() && (n.doc == nil || n.doc.Kind(n.at) == tape.Boolean)
}

// Target returns the node that n stands for: its [Node.Alias], or itself.
func (n *Node) Target() *Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

// Keyword returns a keyword's value as JSON, or "" if the node lacks it.
func (n *Node) Keyword(name string) string {
	if n.doc != nil {
		if t := n.doc.Member(n.at, name); t >= 0 {
			return string(n.doc.Append(nil, t, tape.Sorted))
		}
	}
	return ""
}

// Spelling returns the node's text in a form that equal texts share, or "" if it has none.
func (n *Node) Spelling() string {
	if n.doc == nil {
		return ""
	}
	return string(n.doc.Append(nil, n.at, tape.Canonical))
}

// Annotation returns a keyword whose value is a string, from the node or what it refers to.
func (n *Node) Annotation(name string) string {
	for ; n != nil && n.doc != nil; n = n.Ref {
		if text := n.doc.StringMember(n.at, name); text != "" {
			return text
		}
	}
	return ""
}

// Title returns the name of the record type that n describes, or "".
func (n *Node) Title() string { return n.Annotation("title") }

// Default returns the default as JSON, or "". One beside a $ref counts in every draft.
func (n *Node) Default() string {
	for _, part := range n.Parts {
		if text := part.Keyword("default"); text != "" {
			return text
		}
	}
	return ""
}

// inPlace returns the nodes that may apply to the same value as n.
func (n *Node) inPlace() []*Node {
	nodes := present(n.Ref, n.Not, n.If, n.Then, n.Else)
	if n.Dynamic != nil && n.Dynamic.Anchor == "" {
		nodes = append(nodes, n.Dynamic.Initial)
	}
	for _, d := range n.Dependents {
		nodes = append(nodes, present(d.Schema)...)
	}
	return append(append(append(nodes, n.AllOf...), n.AnyOf...), n.OneOf...)
}

// within returns the nodes that apply to a value's items and members.
func (n *Node) within() []*Node {
	nodes := append(present(n.Items, n.Additional, n.UnevaluatedItems, n.UnevaluatedProperties), n.Tuple...)
	for _, p := range n.Properties {
		nodes = append(nodes, present(p.Schema)...)
	}
	for _, p := range n.Patterns {
		nodes = append(nodes, p.Schema)
	}
	return nodes
}

func present(nodes ...*Node) (found []*Node) {
	for _, n := range nodes {
		if n != nil {
			found = append(found, n)
		}
	}
	return found
}
