package avrogen

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// A generator writes the declarations of a model.
type generator struct {
	*model
	layout  layout
	out     bytes.Buffer
	imports map[string]bool
	unions  []*schema.Node // named, and not yet declared
}

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.out, format, args...) }

func (g *generator) declare(sources []*source) {
	g.layout = layout{sizes: map[*schema.Node]int{}, indirect: map[*schema.Field]bool{}}
	for _, src := range sources {
		g.root(src)
		g.pendingUnions()
	}
	for _, n := range g.order {
		g.printf("\n%s", comment(fmt.Sprintf("%s is the Avro %s %s.", g.names[n], n.Kind, n.Name), n.Doc))
		switch n.Kind {
		case schema.Record:
			g.record(n)
		case schema.Enum:
			g.enum(n)
		default:
			g.fixed(n)
		}
		g.pendingUnions()
	}
	for _, src := range sources {
		g.embed(src)
	}
}

// root gives a schema's type the schema's name, if it does not have it yet.
func (g *generator) root(src *source) {
	if isStruct(src.root) {
		g.names[src.root], g.unions = src.goName, append(g.unions, src.root)
	}
	if t := g.typeOf(src.root, src.goName); t != src.goName {
		g.printf("\n%stype %s = %s\n", comment(fmt.Sprintf("%s is a value of %[1]sSchema.", src.goName), src.root.Doc), src.goName, t)
	}
}

func (g *generator) record(n *schema.Node) {
	g.layout.size(g.model, n)
	g.printf("type %s struct {", g.names[n])
	fields := scope{}
	for i := range n.Fields {
		f := &n.Fields[i]
		name := fields.claim(exported(memberName(f.Name)))
		t := g.typeOf(f.Type, g.names[n]+name)
		if g.layout.indirect[f] {
			t = "*" + t
		}
		g.printf("\n%s%s %s %s", comment(f.Doc, defaultNote(f)), name, t, tag(f.Name))
	}
	if len(n.Fields) > 0 {
		g.printf("\n")
	}
	g.printf("}\n")
}

// defaultNote warns of a default, since a struct is written as it is.
func defaultNote(f *schema.Field) string {
	if f.Default == nil || string(f.Default.Append(nil)) == "null" {
		return ""
	}
	return fmt.Sprintf("Records written without this field read as %.200s.", f.Default.Append(nil))
}

func (g *generator) enum(n *schema.Node) {
	name := g.names[n]
	g.printf("type %s string\n", name)
	verdict := "return false"
	if len(n.Symbols) > 0 {
		constants := make([]string, len(n.Symbols))
		g.printf("\n// The symbols of %s.\nconst (\n", name)
		for i, symbol := range n.Symbols {
			constants[i] = g.scope.claim(name + memberName(symbol))
			g.printf("%s %s = %q\n", constants[i], name, symbol)
		}
		g.printf(")\n")
		verdict = fmt.Sprintf("switch e {\ncase %s:\nreturn true\n}\n%s", strings.Join(constants, ",\n"), verdict)
	}
	g.printf("\n// Valid reports whether e is one of the symbols.\nfunc (e %s) Valid() bool {\n%s\n}\n", name, verdict)
}

func (g *generator) fixed(n *schema.Node) {
	length := ""
	if n.Size <= largest {
		length = strconv.Itoa(n.Size)
	}
	g.printf("type %s [%s]byte\n", g.names[n], length)
}

func (g *generator) pendingUnions() {
	for ; len(g.unions) > 0; g.unions = g.unions[1:] {
		n, rule := g.unions[0], "exactly one field is set"
		if n.NullBranch() >= 0 {
			rule = "one field is set, or none for null"
		}
		g.printf("\n// %s is an Avro union: %s.\ntype %[1]s struct {\n", g.names[n], rule)
		fields := scope{}
		for _, b := range valued(n) {
			name := typeName(b.Kind.String())
			if declared(b) {
				name = g.names[g.first[b]]
			} else if b.Name != "" {
				name = typeName(b.ShortName())
			}
			g.printf("%s %s %s\n", fields.claim(name), pointer(g.typeOf(b, g.names[n]+name)), tag(b.BranchName()))
		}
		g.printf("}\n")
	}
}

// embed writes a schema's own text, which is what the registry is asked about.
func (g *generator) embed(src *source) {
	args := []string{literal(src.Text)}
	for _, dep := range src.deps {
		args = append(args, dep.goName+"Schema")
	}
	g.printf("\n// %sSchema is the schema of [%[1]s].\nvar %[1]sSchema = %s(%s)\n", src.goName, g.use(module+"/avro", "avro.MustParse"), strings.Join(args, ", "))
	if len(src.References) == 0 {
		return
	}
	g.printf("\n// %sReferences are what [%[1]sSchema] was registered with, for serde.WithReferences.\nvar %[1]sReferences = []%s{\n",
		src.goName, g.use(module+"/registryclient", "registryclient.Reference"))
	for _, r := range src.References {
		g.printf("{Name: %q, Subject: %q, Version: %d},\n", r.Name, r.Subject, r.Version)
	}
	g.printf("}\n")
}

// use imports path for the sake of name.
func (g *generator) use(path, name string) string {
	g.imports[path] = true
	return name
}

var primitives = map[schema.Kind]string{
	schema.Null: "struct{}", schema.Boolean: "bool", schema.Int: "int32", schema.Long: "int64",
	schema.Float: "float32", schema.Double: "float64", schema.Bytes: "[]byte", schema.String: "string",
}

// typeOf returns the Go type for n. place names it if it is a union.
func (g *generator) typeOf(n *schema.Node, place string) string {
	switch {
	case declared(n):
		return g.names[g.first[n]]
	case n.Measure.IsTime():
		return g.use("time", "time.Time")
	case n.Measure.Unit() != 0:
		return g.use("time", "time.Duration")
	case n.Logical.IsDecimal():
		return g.use("math/big", "*big.Rat")
	case n.Logical == schema.UUID:
		return "string"
	case n.Logical == schema.Duration:
		return g.use(module+"/avro", "avro.Duration")
	case n.Kind == schema.Array:
		return "[]" + g.typeOf(n.Elem, place+"Item")
	case n.Kind == schema.Map:
		return "map[string]" + g.typeOf(n.Elem, place+"Value")
	case n.Kind != schema.Union:
		return primitives[n.Kind]
	case n.Nullable() != nil:
		return pointer(g.typeOf(n.Nullable(), place))
	case !isStruct(n):
		return "any"
	}
	if g.names[n] == "" {
		g.names[n], g.unions = g.scope.claim(place), append(g.unions, n)
	}
	return g.names[n]
}

func pointer(t string) string { return "*" + strings.TrimPrefix(t, "*") }

// valued returns a union's branches other than null.
func valued(n *schema.Node) []*schema.Node {
	return slices.DeleteFunc(slices.Clone(n.Branches), func(b *schema.Node) bool { return b.Kind == schema.Null })
}

// isStruct reports whether n is a union that a struct of pointers stands for.
// None can if a branch's name has a comma, which ends a tag, or if the struct
// would also pass for one of the union's records.
func isStruct(n *schema.Node) bool {
	branches := valued(n)
	return len(branches) > 0 && n.Nullable() == nil && !slices.ContainsFunc(branches, func(b *schema.Node) bool {
		alike := len(b.Fields) == len(branches) && !slices.ContainsFunc(b.Fields, func(f schema.Field) bool { return n.Index(f.Name) < 0 })
		return alike || strings.Contains(b.Name, ",")
	})
}
