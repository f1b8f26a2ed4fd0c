// Package schema parses Avro schemas into graphs, as leniently as Java does,
// and prints them. It knows no Go types.
package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
)

// A Kind is one of Avro's types.
type Kind uint8

// The kinds. Those up to String are the primitives.
const (
	Null Kind = iota
	Boolean
	Int
	Long
	Float
	Double
	Bytes
	String
	Record
	Enum
	Fixed
	Array
	Map
	Union
)

var kindNames = [...]string{"null", "boolean", "int", "long", "float", "double", "bytes", "string", "record", "enum", "fixed", "array", "map", "union"}

func (k Kind) String() string { return kindNames[k] }

// A Node is a type in a schema. Nodes do not change after parsing, and named
// ones may form cycles.
type Node struct {
	Kind      Kind
	Logical   Logical
	Measure   Logical // Logical, or else what a Debezium name stores
	ZeroWidth bool    // whether its values take no bytes
	Size      int     // of a fixed

	Elem     *Node   // of an array or map
	Branches []*Node // of a union
	Fields   []Field
	Symbols  []string
	Fallback string // an enum's default symbol; empty if none

	Name    string   // full; empty unless a record, enum or fixed
	Aliases []string // full
	Doc     string

	Precision, Scale int
	Props            []jsontree.Value // the attributes that Avro itself does not define

	index map[string]int // of fields, symbols or branches, by name, where there are many
}

// A Field is one of a record's fields.
type Field struct {
	Name    string
	Type    *Node
	Default *jsontree.Value // nil if none; as in Java, not yet checked against Type
	Aliases []string
	Doc     string
	Props   []jsontree.Value
}

// ShortName is the name without its namespace.
func (n *Node) ShortName() string { return n.Name[strings.LastIndexByte(n.Name, '.')+1:] }

// Namespace is the name's namespace, or empty.
func (n *Node) Namespace() string { return n.Name[:max(0, strings.LastIndexByte(n.Name, '.'))] }

// BranchName is what a union calls the type: its full name, or else its kind.
func (n *Node) BranchName() string {
	if n.Name != "" {
		return n.Name
	}
	return n.Kind.String()
}

// Index returns the position of a field, symbol or branch by its name, or -1.
func (n *Node) Index(name string) int {
	if n.index != nil {
		if i, ok := n.index[name]; ok {
			return i
		}
		return -1
	}
	for i := range n.members() {
		if n.member(i) == name {
			return i
		}
	}
	return -1
}

func (n *Node) members() int { return len(n.Fields) + len(n.Symbols) + len(n.Branches) }

func (n *Node) member(i int) string {
	switch n.Kind {
	case Record:
		return n.Fields[i].Name
	case Enum:
		return n.Symbols[i]
	}
	return n.Branches[i].BranchName()
}

// indexMembers prepares Index, and returns a name that stands twice, if any.
func (n *Node) indexMembers() (twice string, found bool) {
	const few = 12
	if n.members() > few {
		n.index = make(map[string]int, n.members())
		for i := range n.members() {
			n.index[n.member(i)] = i
		}
	}
	for i := range n.members() {
		if n.Index(n.member(i)) != i {
			return n.member(i), true
		}
	}
	return "", false
}

// NullBranch returns the position of a union's null branch, or -1.
func (n *Node) NullBranch() int {
	return slices.IndexFunc(n.Branches, func(b *Node) bool { return b.Kind == Null })
}

// Nullable returns the other branch, if n is a union of null and one other.
func (n *Node) Nullable() *Node {
	if len(n.Branches) != 2 || n.NullBranch() < 0 {
		return nil
	}
	return n.Branches[1-n.NullBranch()]
}

// Prop returns a custom attribute, or a value of Kind 0.
func (n *Node) Prop(key string) *jsontree.Value {
	return (&jsontree.Value{Kind: jsontree.Object, Items: n.Props}).Get(key)
}

// SomeSymbols lists an enum's first symbols, for a message.
func (n *Node) SomeSymbols() string {
	const most = 20
	if len(n.Symbols) > most {
		return fmt.Sprintf("%.200s and more", fmt.Sprint(n.Symbols[:most]))
	}
	return fmt.Sprintf("%.200s", fmt.Sprint(n.Symbols))
}

// String describes the type for people, in a few words.
func (n *Node) String() string { return n.describe(0) }

func (n *Node) describe(depth int) string {
	const deepest, widest = 4, 12
	text := n.Kind.String()
	switch {
	case n.Kind == Fixed:
		text = fmt.Sprintf("fixed %s of %d bytes", n.Name, n.Size)
	case n.Name != "":
		text += " " + n.Name
	case depth == deepest:
	case n.Elem != nil:
		text += " of " + n.Elem.describe(depth+1)
	case n.Kind == Union:
		var parts []string
		for _, b := range n.Branches[:min(len(n.Branches), widest)] {
			parts = append(parts, b.describe(depth+1))
		}
		if len(n.Branches) > widest {
			parts = append(parts, "...")
		}
		text = "[" + strings.Join(parts, ", ") + "]"
	}
	switch n.Logical {
	case None:
		return strings.TrimSuffix(text+" as "+n.DebeziumUnit(), " as ")
	case Decimal:
		return fmt.Sprintf("%s as decimal(%d,%d)", text, n.Precision, n.Scale)
	}
	return text + " as " + n.Logical.String()
}
