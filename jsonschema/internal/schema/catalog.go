package schema

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	lib "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/magicbyte/magicbyte/internal/format"
)

// The library works on absolute URLs, so names are resolved against one that no network has.
const (
	baseURL = "registry://references/"
	rootURL = baseURL + "(root)"
)

// A catalog is all the documents that one schema may load.
type catalog struct {
	root    *Document
	refs    []*Document
	known   map[string]*Document // by every URL that may mean it
	objects int
}

func newCatalog(text string, refs []Ref) (*catalog, error) {
	c := &catalog{root: &Document{Text: text}}
	c.known = map[string]*Document{rootURL: c.root}
	if err := c.root.scan(&c.objects); err != nil {
		return nil, err
	}
	for _, ref := range refs {
		d := &Document{Name: ref.Name, Text: ref.Text}
		if i := slices.IndexFunc(c.refs, func(d *Document) bool { return d.Name == ref.Name }); i >= 0 {
			if c.refs[i].Text != strings.TrimPrefix(ref.Text, "\ufeff") {
				return nil, fmt.Errorf("two references are named %q; keep one", ref.Name)
			}
			continue
		}
		if ref.Name == "" {
			return nil, errors.New("a reference has no name; name it as the $ref does")
		}
		if err := d.scan(&c.objects); err != nil {
			return nil, fmt.Errorf("reference %q: %w", ref.Name, err)
		}
		c.refs = append(c.refs, d)
	}
	c.learn(resolve(rootURL, c.root.id()))
	c.learn(rootURL)
	for _, d := range c.refs {
		if d.id() != "" {
			c.offer(resolve(resolve(rootURL, d.Name), d.id()), d)
		}
	}
	return c, nil
}

// learn notes what each reference's name means to a document whose URL is base.
func (c *catalog) learn(base string) {
	for _, d := range c.refs {
		c.offer(resolve(base, d.Name), d)
	}
}

func (c *catalog) offer(location string, d *Document) {
	if c.known[location] == nil {
		c.known[location] = d
	}
}

// resolve returns ref as an absolute URL with no fragment.
func resolve(base, ref string) string {
	ref, _, _ = strings.Cut(ref, "#")
	from, err := url.Parse(base)
	if err != nil {
		return ref
	}
	to, err := from.Parse(ref)
	if err != nil {
		return ref
	}
	return to.String()
}

// Load implements [lib.URLLoader].
func (c *catalog) Load(location string) (any, error) {
	d := c.known[location]
	if d == nil {
		name := strings.TrimPrefix(location, baseURL)
		err := fmt.Errorf("$ref %q is not among the schema's references, and files and URLs are never read; give a reference of that name", name)
		return nil, &format.MissingReferenceError{Name: name, Err: err}
	}
	if d.urls = append(d.urls, location); len(d.urls) > 16 {
		return nil, fmt.Errorf("reference %q is reached by too many different URLs; give it an absolute $id", d.Name)
	}
	c.learn(resolve(location, d.id()))
	value, err := lib.UnmarshalJSON(bytes.NewReader(d.doc.Bytes()))
	if object, ok := value.(map[string]any); ok && d.draft() == nil && c.known[d.dialect()] == nil {
		delete(object, "$schema") // registries read an unknown one as none
	}
	tidy(value, false)
	return value, err
}

var drafts = map[string]*lib.Draft{
	"draft-04/schema": lib.Draft4, "draft-06/schema": lib.Draft6, "draft-07/schema": lib.Draft7,
	"draft/2019-09/schema": lib.Draft2019, "draft/2020-12/schema": lib.Draft2020,
}

// draft returns the draft that the document names, or nil.
func (d *Document) draft() *lib.Draft {
	_, path, _ := strings.Cut(d.dialect(), "://json-schema.org/")
	return drafts[path]
}

func (d *Document) dialect() string { return strings.TrimSuffix(d.doc.StringMember(0, "$schema"), "#") }

// link sets the imports of d and of all that it reaches. A registry cannot hold
// a cycle of references, so an edge that would close one is left out.
func (c *catalog) link(d *Document, open map[*Document]bool) {
	open[d] = true
	base := resolve(rootURL, d.Name)
	if len(d.urls) > 0 {
		base = d.urls[0]
	}
	base = resolve(base, d.id())
	for t := range d.doc.Tokens() {
		target, _, _ := strings.Cut(d.doc.StringMember(t, "$ref"), "#")
		if target == "" {
			continue
		}
		to := c.known[resolve(base, target)]
		if i := slices.IndexFunc(c.refs, func(d *Document) bool { return d.Name == target }); i >= 0 {
			to = c.refs[i]
		}
		if busy, seen := open[to]; to != nil && !busy && !slices.Contains(d.Imports, to) {
			if d.Imports = append(d.Imports, to); !seen {
				c.link(to, open)
			}
		}
	}
	open[d] = false
}

func (c *catalog) key() string {
	parts := []string{c.root.Compact(true)}
	for _, d := range c.refs {
		if len(d.urls) > 0 {
			parts = append(parts, d.Name+"\x00"+d.Compact(true))
		}
	}
	slices.Sort(parts[1:])
	return strings.Join(parts, "\x00")
}
