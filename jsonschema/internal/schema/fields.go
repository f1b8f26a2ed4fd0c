package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// Fields lists the declared properties at every depth, and then those that are only required.
func (s *Schema) Fields() ([]format.Field, error) {
	l := lister{open: map[*Node]bool{}}
	for _, n := range s.Types {
		if len(s.Types) > 1 {
			l.owner = n.Title()
		}
		if err := l.list(n, "", false); err != nil {
			return nil, err
		}
	}
	listed := make(map[string]bool, len(l.fields))
	for i := range l.fields {
		listed[l.fields[i].Label()] = true
	}
	for _, f := range l.required {
		if !listed[f.Label()] {
			l.fields, listed[f.Label()] = append(l.fields, f), true
		}
	}
	return l.fields, nil
}

type lister struct {
	fields   []format.Field
	required []format.Field // with no schema in the place that requires them
	owner    string
	open     map[*Node]bool
	visits   int
}

// list adds the fields that n holds, through any list, map or union.
func (l *lister) list(n *Node, prefix string, optional bool) error {
	if n == nil || l.open[n.Target()] {
		return nil
	}
	if l.visits++; l.visits > 20*format.MaxFields || len(l.required) > format.MaxFields {
		return format.ErrTooManyFields
	}
	l.open[n.Target()] = true
	defer delete(l.open, n.Target())
	for _, p := range n.Members() {
		if len(l.fields) == format.MaxFields {
			return format.ErrTooManyFields
		}
		f := describe(p)
		f.Path, f.Owner, f.Optional = prefix+p.Name, l.owner, f.Optional || optional
		l.fields = append(l.fields, f)
		if err := l.list(p.Schema, f.Path+".", false); err != nil {
			return err
		}
	}
	for _, part := range n.Parts {
		for _, p := range part.Properties {
			if p.Schema == nil {
				l.required = append(l.required, format.Field{Path: prefix + p.Name, Owner: l.owner, Name: p.Name, Type: "any", Optional: true})
			}
		}
		inner := slices.Concat(part.OneOf, part.AnyOf, part.Tuple, present(part.Items, part.Additional, part.UnevaluatedItems, part.UnevaluatedProperties))
		for _, p := range part.Patterns {
			inner = append(inner, p.Schema)
		}
		conditional := len(inner)
		inner = append(inner, present(part.Then, part.Else, part.Contains)...)
		for _, d := range part.Dependents {
			inner = append(inner, d.Schema)
		}
		for i, child := range inner {
			if err := l.list(child, prefix, optional || i >= conditional); err != nil {
				return err
			}
		}
	}
	return nil
}

// maxWrappers is how many lists, maps and unions a description looks through.
const maxWrappers = 4

func describe(p Property) format.Field {
	f := format.Field{Name: p.Name, Type: Describe(p.Schema), Default: p.Schema.Default(), Optional: !p.Required}
	n := p.Schema
	for range maxWrappers {
		choices := slices.DeleteFunc(slices.Clone(n.Alternatives()), func(branch *Node) bool {
			f.Optional = f.Optional || !f.Repeated && branch.Admits()&n.Admits()&tape.Null != 0
			return branch.Admits() == tape.Null
		})
		if len(choices) == 1 && len(n.Members()) == 0 {
			n = choices[0]
		}
		inner := n.element()
		if inner == nil {
			break
		}
		f.Repeated, n = true, inner
	}
	f.Repeated = f.Repeated || n.Admits()&^tape.Null == tape.Array
	f.Kind, f.Unit = n.kind(), n.unit()
	if f.Kind == format.Enum {
		for _, text := range n.Fixed().Texts {
			symbol := text
			if text != "null" {
				_ = json.Unmarshal([]byte(text), &symbol) // any other value keeps its spelling
				f.Symbols = append(f.Symbols, symbol)
			}
		}
	}
	return f
}

// element returns the schema of a list's items or a map's values, or nil.
func (n *Node) element() *Node {
	switch kinds := n.Admits() &^ tape.Null; {
	case kinds == tape.Array && len(n.Target().Tuple) == 0:
		return n.Item(0)
	case kinds == tape.Object && len(n.Members()) == 0:
		return n.MapValue()
	}
	return nil
}

func (n *Node) unit() string {
	if name := n.Annotation("format"); name == "date-time" || name == "date" || name == "time" {
		return name
	}
	return ""
}

func (n *Node) kind() format.Kind {
	switch kinds := n.Admits() &^ tape.Null; {
	case n.Fixed() != nil && kinds == tape.String:
		return format.Enum
	case kinds == tape.String && n.unit() != "":
		return format.Time
	case kinds == tape.String && (n.Annotation("contentEncoding") != "" || n.Annotation("connect.type") == "bytes"):
		return format.Bytes
	case kinds == tape.String:
		return format.Text
	case kinds == tape.Boolean:
		return format.Boolean
	case kinds == tape.Integer:
		return format.Integer
	case kinds == tape.Integer|tape.Number:
		return format.Float
	case kinds == tape.Object || kinds&tape.Object != 0 && len(n.Members()) > 0:
		return format.Record
	}
	return format.Mixed
}

// Describe names a node's type for people.
func Describe(n *Node) string { return n.describe(maxWrappers) }

func (n *Node) describe(depth int) string {
	kinds := n.Admits()
	if branches := n.branches(); branches != nil && depth > 0 && len(n.Members()) == 0 {
		var names []string
		for _, branch := range branches[:min(len(branches), 12)] {
			names = append(names, branch.describe(depth-1))
		}
		return strings.Join(slices.Compact(names), " or ")
	}
	var text string
	switch inner := n.element(); {
	case kinds == 0:
		return "nothing"
	case kinds == tape.Any && len(n.Members()) == 0:
		return "any"
	case n.kind() == format.Enum:
		text = "enum"
	case n.kind() == format.Record && n.Title() != "":
		text = n.Title()
	case inner != nil && depth > 0 && kinds&tape.Array != 0:
		text = "array of " + inner.describe(depth-1)
	case inner != nil && depth > 0:
		text = "map of " + inner.describe(depth-1)
	case kinds == tape.Any:
		return "object"
	case n.Annotation("format") != "":
		return kinds.String() + " (" + n.Annotation("format") + ")"
	default:
		return kinds.String()
	}
	if kinds&tape.Null != 0 && kinds != tape.Any {
		return "null or " + text
	}
	return text
}
