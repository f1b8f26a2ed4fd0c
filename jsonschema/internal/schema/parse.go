package schema

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	lib "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// The limits on a schema, with all that it refers to.
const (
	maxDepth   = 512
	maxObjects = 25_000
	maxDigits  = 1000
)

var textLimits = format.Limits{MaxDepth: maxDepth, MaxBytes: format.DefaultLimits.MaxBytes}

// A Ref is a schema that another may refer to by Name.
type Ref struct{ Name, Text string }

// A Schema is a parsed schema with all that it refers to.
type Schema struct {
	Root  *Node
	Nodes []*Node // by ID
	// Types are the record types that it holds: the branches of a top-level
	// union if they have titles, and otherwise just the root.
	Types []*Node
	// Dynamic is whether some reference depends on the way it was reached.
	Dynamic bool
	// Source is the root document.
	Source *Document
	// Library is the library's own validator, which tests hold the graph against.
	Library *lib.Schema

	key string
}

// Same reports whether two schemas are spelled alike, references included.
func (s *Schema) Same(other *Schema) bool { return s.key == other.key }

// Parse compiles text. A $ref reaches only refs and the drafts' own metaschemas.
func Parse(text string, refs []Ref) (*Schema, error) {
	docs, err := newCatalog(text, refs)
	if err != nil {
		return nil, err
	}
	compiler := lib.NewCompiler()
	compiler.DefaultDraft(cmp.Or(docs.root.draft(), lib.Draft7)) // references that name none take the root's
	compiler.UseLoader(docs)
	compiler.UseRegexpEngine(func(source string) (lib.Regexp, error) { return compilePattern(source) })
	compiled, err := compiler.Compile(rootURL)
	if err != nil {
		return nil, explain(err)
	}
	s := &Schema{Source: docs.root, Library: compiled, key: docs.key()}
	b := builder{Schema: s, docs: docs, compiler: compiler, built: map[*lib.Schema]*Node{}}
	s.Root = b.node(compiled)
	if err := b.finish(); err != nil {
		return nil, err
	}
	s.Types = s.Root.recordTypes()
	docs.link(docs.root, map[*Document]bool{})
	return s, nil
}

// explain restates the library's error without the URLs that were made up for it.
func explain(err error) error {
	if load, ok := errors.AsType[*lib.LoadURLError](err); ok {
		return load.Err
	}
	if invalid, ok := errors.AsType[*lib.SchemaValidationError](err); ok {
		return fmt.Errorf("%s breaks the rules of its draft (draft-07 unless $schema names another): %s", describeURL(invalid.URL), deepest(invalid.Err))
	}
	return errors.New(strings.NewReplacer(rootURL, "", baseURL, "").Replace(err.Error()))
}

// deepest returns the first of the causes that lie furthest into the schema.
// The others are mostly the metaschema's other ways to read the same place.
func deepest(err error) string {
	var best *lib.ValidationError
	var walk func(*lib.ValidationError)
	walk = func(e *lib.ValidationError) {
		if len(e.Causes) == 0 && (best == nil || len(e.InstanceLocation) > len(best.InstanceLocation)) {
			best = e
		}
		for _, cause := range e.Causes {
			walk(cause)
		}
	}
	if all, ok := errors.AsType[*lib.ValidationError](err); ok {
		walk(all)
		err = best
	}
	return err.Error()
}

func describeURL(location string) string {
	if strings.HasPrefix(location, rootURL) {
		return "the schema"
	}
	return fmt.Sprintf("reference %q", strings.TrimSuffix(strings.TrimPrefix(location, baseURL), "#"))
}

// A Document is one schema text.
type Document struct {
	Name string // empty for the root
	Text string
	// Imports are the references that this document itself uses.
	Imports []*Document

	doc   tape.Doc
	urls  []string               // that it was loaded under
	large map[int]map[string]int // the members of large objects, by name
}

// Compact returns the text as a registry compares it.
func (d *Document) Compact(sorted bool) string {
	if sorted {
		return string(d.doc.Append(nil, 0, tape.Sorted))
	}
	return string(d.doc.Append(nil, 0, tape.Requoted))
}

// scan checks the text's syntax and limits, and adds its objects to a count.
func (d *Document) scan(objects *int) error {
	d.Text, d.large = strings.TrimPrefix(d.Text, "\ufeff"), map[int]map[string]int{}
	if strings.HasPrefix(d.Text, "\xff\xfe") || strings.HasPrefix(d.Text, "\xfe\xff") {
		return errors.New("the text is UTF-16; save it as UTF-8")
	}
	if err := d.doc.Scan([]byte(d.Text), textLimits); err != nil {
		if syntax, ok := errors.AsType[*tape.SyntaxError](err); ok {
			return fmt.Errorf("malformed JSON on line %d: %w", 1+strings.Count(d.Text[:syntax.Offset], "\n"), syntax)
		}
		return errors.New(err.Error()) // a bad schema is not a bad record
	}
	for t := range d.doc.Tokens() {
		switch d.doc.Kind(t) {
		case tape.Object, tape.Boolean:
			if *objects++; *objects > maxObjects {
				return fmt.Errorf("the schema and its references hold more than %d objects and booleans", maxObjects)
			}
		case tape.Number:
			if n := tape.ParseDecimal(d.doc.Raw(t)); !n.Within(maxDigits) || len(d.doc.Raw(t)) > 2*maxDigits {
				return fmt.Errorf("%s: the number has more than %d digits", d.doc.Pointer(t), maxDigits)
			}
		}
	}
	return nil
}

// id returns the document's own URL, if it states one.
func (d *Document) id() string {
	if id := d.doc.StringMember(0, "$id"); id != "" {
		return id
	}
	return d.doc.StringMember(0, "id")
}
