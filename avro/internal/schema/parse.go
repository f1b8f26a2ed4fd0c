package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
)

// MaxNesting is how deeply a schema's text may nest types.
const MaxNesting = 3000

// Parse returns a schema's root and the named types that its text defines.
// known resolves the names that it uses without defining.
func Parse(text string, known func(name string) *Node) (*Node, Names, error) {
	tree, err := parseJSON(text)
	if err != nil {
		return nil, nil, err
	}
	p := parser{names: Names{}, known: known}
	var root *Node
	if err := p.parse(&root, tree, scope{}); err != nil {
		return nil, nil, err
	}
	if err := p.finish(); err != nil {
		return nil, nil, err
	}
	return root, p.names, nil
}

type parser struct {
	names  Names
	known  func(string) *Node
	uses   []use   // resolved last, since a name may be used before it is defined
	unions []place // checked once their branches are resolved
}

// A scope is where in the schema the parser is.
type scope struct {
	namespace     string
	record, field string
	depth         int
}

func (s scope) errorf(text string, args ...any) error {
	if s.record == "" {
		return fmt.Errorf(text, args...)
	}
	return fmt.Errorf("%.200s: %s", strings.TrimSuffix(s.record+"."+s.field, "."), fmt.Sprintf(text, args...))
}

type use struct {
	scope
	name string
	dst  **Node
}

type place struct {
	scope
	node *Node
}

func (p *parser) parse(dst **Node, v *jsontree.Value, s scope) error {
	if s.depth++; s.depth > MaxNesting {
		return errors.New("types nest more than 3,000 deep")
	}
	switch v.Kind {
	case jsontree.String:
		if *dst = primitive(v.Text); *dst == nil {
			p.uses = append(p.uses, use{s, v.Text, dst})
		}
		return nil
	case jsontree.Array:
		n := &Node{Kind: Union, Branches: make([]*Node, len(v.Items))}
		*dst, p.unions = n, append(p.unions, place{s, n})
		for i := range v.Items {
			if err := p.parse(&n.Branches[i], &v.Items[i], s); err != nil {
				return err
			}
		}
		return nil
	case jsontree.Object:
		return p.object(dst, v, s)
	}
	return s.errorf("a type is a name, an object or an array, not %s", v.Describe())
}

func (p *parser) object(dst **Node, v *jsontree.Value, s scope) error {
	kind := v.Get("type")
	if kind.Kind != jsontree.String {
		return s.errorf(`a type in object form needs "type" to be a string, not %s`, kind.Describe())
	}
	switch kind.Text {
	case "record", "error":
		return p.named(dst, &Node{Kind: Record, Props: props(v, "type", "name", "namespace", "doc", "aliases", "fields")}, v, s)
	case "enum":
		return p.named(dst, &Node{Kind: Enum, Props: props(v, "type", "name", "namespace", "doc", "aliases", "symbols", "default")}, v, s)
	case "fixed":
		return p.named(dst, &Node{Kind: Fixed, Props: props(v, "type", "name", "namespace", "doc", "aliases", "size")}, v, s)
	case "array":
		return p.container(dst, Array, "items", v, s)
	case "map":
		return p.container(dst, Map, "values", v, s)
	}
	base := primitive(kind.Text)
	if base == nil || len(v.Items) == 1 {
		return p.parse(dst, kind, s)
	}
	*dst = &Node{Kind: base.Kind, ZeroWidth: base.ZeroWidth, Props: props(v, "type")}
	(*dst).setLogical()
	return nil
}

func (p *parser) container(dst **Node, kind Kind, key string, v *jsontree.Value, s scope) error {
	if v.Get(key).Kind == 0 {
		return s.errorf("the %s has no %q", kind, key)
	}
	*dst = &Node{Kind: kind, Props: props(v, "type", key)}
	return p.parse(&(*dst).Elem, v.Get(key), s)
}

func (p *parser) named(dst **Node, n *Node, v *jsontree.Value, s scope) error {
	name := v.Get("name")
	if name.Kind != jsontree.String {
		return s.errorf(`the %s has no "name"`, n.Kind)
	}
	if namespace := v.Get("namespace"); namespace.Kind == jsontree.String {
		s.namespace = namespace.Text
	}
	n.Name, n.Doc = qualify(name.Text, s.namespace), v.Get("doc").Text
	if !validName(n.ShortName()) {
		return s.errorf("%.100q cannot name a %s: %s", name.Text, n.Kind, nameRule)
	}
	if primitive(n.Name) != nil {
		return s.errorf("%q is a primitive type, and cannot name a %s", n.Name, n.Kind)
	}
	s.namespace, s.record, s.field = n.Namespace(), n.Name, ""
	var err error
	if n.Aliases, err = stringList(v, "aliases", s); err != nil {
		return err
	}
	for i, alias := range n.Aliases {
		n.Aliases[i] = qualify(alias, s.namespace)
	}
	earlier := p.names[n.Name]
	*dst, p.names[n.Name] = n, n
	switch n.Kind {
	case Record:
		err = p.fields(n, v.Get("fields"), s)
	case Enum:
		err = symbols(n, v, s)
	default:
		err = size(n, v.Get("size"), s)
	}
	if err != nil || earlier == nil {
		return err
	}
	if n.Kind == Record || earlier.Kind == Record || n.JSON(false) != earlier.JSON(false) {
		return s.errorf("the name is defined twice; define it once, and then refer to it by name")
	}
	*dst, p.names[n.Name] = earlier, earlier
	return nil
}

func (p *parser) fields(n *Node, list *jsontree.Value, s scope) error {
	if list.Kind != jsontree.Array {
		return s.errorf(`a record needs an array of "fields"`)
	}
	n.Fields = make([]Field, len(list.Items))
	for i := range list.Items {
		v, f := &list.Items[i], &n.Fields[i]
		s.field = ""
		name := v.Get("name")
		if name.Kind != jsontree.String {
			return s.errorf(`field %d has no "name"`, i+1)
		}
		if !validName(name.Text) {
			return s.errorf("%.100q cannot name a field: %s", name.Text, nameRule)
		}
		f.Name, f.Doc, f.Props = name.Text, v.Get("doc").Text, props(v, "name", "type", "doc", "default", "aliases")
		f.Props = slices.DeleteFunc(f.Props, func(p jsontree.Value) bool { return p.Key == "order" && p.Text == "ascending" })
		s.field = f.Name
		if v.Get("type").Kind == 0 {
			return s.errorf(`the field has no "type"`)
		}
		if def := v.Get("default"); def.Kind != 0 {
			f.Default = def
		}
		var err error
		if f.Aliases, err = stringList(v, "aliases", s); err != nil {
			return err
		}
		if err := p.parse(&f.Type, v.Get("type"), s); err != nil {
			return err
		}
	}
	if name, twice := n.indexMembers(); twice {
		s.field = name
		return s.errorf("the record has two fields of this name")
	}
	return nil
}

func symbols(n *Node, v *jsontree.Value, s scope) (err error) {
	if v.Get("symbols").Kind == 0 {
		return s.errorf(`an enum needs an array of "symbols"`)
	}
	if n.Symbols, err = stringList(v, "symbols", s); err != nil {
		return err
	}
	if i := slices.IndexFunc(n.Symbols, func(name string) bool { return !validName(name) }); i >= 0 {
		return s.errorf("%.100q cannot be a symbol: %s", n.Symbols[i], nameRule)
	}
	if name, twice := n.indexMembers(); twice {
		return s.errorf("the symbol %.100s stands twice", name)
	}
	if def := v.Get("default"); def.Kind == jsontree.String {
		if n.Fallback = def.Text; n.Index(def.Text) < 0 {
			return s.errorf("the default %.100q is not one of the symbols", def.Text)
		}
	}
	return nil
}

func size(n *Node, v *jsontree.Value, s scope) error {
	var ok bool
	if n.Size, ok = count(v); !ok {
		return s.errorf(`a fixed needs a "size" that is a whole number of bytes`)
	}
	n.ZeroWidth = n.Size == 0
	n.setLogical()
	return nil
}

func stringList(v *jsontree.Value, key string, s scope) ([]string, error) {
	list := v.Get(key)
	if list.Kind == 0 {
		return nil, nil
	}
	texts := make([]string, 0, len(list.Items))
	for _, item := range list.Items {
		if item.Kind == jsontree.String {
			texts = append(texts, item.Text)
		}
	}
	if list.Kind != jsontree.Array || len(texts) < len(list.Items) {
		return nil, s.errorf("%q must be an array of strings", key)
	}
	return texts, nil
}

// props returns an object's members other than the standard ones.
func props(v *jsontree.Value, standard ...string) []jsontree.Value {
	var rest []jsontree.Value
	for _, member := range v.Items {
		if !slices.Contains(standard, member.Key) {
			rest = append(rest, member)
		}
	}
	return rest
}
