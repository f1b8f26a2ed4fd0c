package schema

import (
	"net/url"
	"strconv"
	"strings"

	lib "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// recursiveAnchor stands for $recursiveAnchor, which is a dynamic anchor with no name.
const recursiveAnchor = "#"

var (
	stepUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
	stepEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
)

// locate returns the text at one of the library's locations, and the location
// of the resource that holds it. The text is nil for a draft's own metaschema.
func (b *builder) locate(location string) (doc *tape.Doc, at int, resource string) {
	base, pointer, _ := strings.Cut(location, "#")
	walked := base + "#"
	d := b.docs.known[base]
	if resource = walked; d == nil || len(d.urls) == 0 {
		return nil, 0, resource
	}
	for _, step := range strings.Split(pointer, "/")[1:] {
		walked += "/" + step
		step, _ = url.PathUnescape(step)
		if at = d.child(at, stepUnescaper.Replace(step)); at < 0 {
			return nil, 0, resource
		}
		if id := d.child(at, "$id"); id >= 0 && d.doc.Kind(id) == tape.String {
			resource = walked
		}
	}
	return &d.doc, at, resource
}

// child returns the member or item of t that a pointer's step names, or -1.
func (d *Document) child(t int, step string) int {
	if d.doc.Kind(t) == tape.Array {
		i, err := strconv.Atoi(step)
		if err != nil {
			return -1
		}
		return d.doc.Item(t, i)
	}
	if d.doc.Kind(t) != tape.Object || d.doc.Len(t) < 16 {
		return d.doc.Member(t, step)
	}
	if d.large[t] == nil {
		d.large[t] = map[string]int{}
		for k := t + 1; k < d.doc.Next(t); k = d.doc.Next(k + 1) {
			d.large[t][string(d.doc.Text(k))] = k + 1
		}
	}
	if member, ok := d.large[t][step]; ok {
		return member
	}
	return -1
}

func (b *builder) fillDynamic(n *Node, s *lib.Schema) {
	switch {
	case s.RecursiveRef != nil:
		if n.Dynamic = (&DynamicRef{Initial: b.node(s.RecursiveRef)}); s.RecursiveRef.RecursiveAnchor {
			n.Dynamic.Anchor = recursiveAnchor
		}
	case s.DynamicRef != nil:
		if n.Dynamic = (&DynamicRef{Initial: b.node(s.DynamicRef.Ref)}); s.DynamicRef.Ref.DynamicAnchor == s.DynamicRef.Anchor {
			n.Dynamic.Anchor = s.DynamicRef.Anchor
		}
	default:
		return
	}
	n.Dynamic.Initial.Shared = true
	b.Dynamic = b.Dynamic || n.Dynamic.Anchor != ""
}

// anchor gives a node the dynamic anchors of its resource, which the library keeps to itself.
func (b *builder) anchor(n *Node, resources map[string]map[string]*Node) {
	location := b.sources[n.ID].Location
	if location == "" {
		return
	}
	_, _, resource := b.locate(location)
	if n.Anchors = resources[resource]; n.Anchors != nil {
		return
	}
	n.Anchors = map[string]*Node{}
	resources[resource] = n.Anchors
	candidates := []string{resource}
	if doc, at, _ := b.locate(resource); doc != nil {
		candidates = appendAnchored(candidates, doc, at, resource)
	}
	for _, candidate := range candidates {
		switch s, err := b.compiler.Compile(candidate); {
		case err != nil: // data, as in an example, that only looks like a schema
		case s.DynamicAnchor != "":
			n.Anchors[s.DynamicAnchor] = b.node(s)
		case s.RecursiveAnchor && candidate == resource:
			n.Anchors[recursiveAnchor] = b.node(s)
		}
	}
}

// appendAnchored appends the locations below t that have a $dynamicAnchor, short of other resources.
func appendAnchored(found []string, doc *tape.Doc, t int, location string) []string {
	for child, i := t+1, 0; child < doc.Next(t); child, i = doc.Next(child), i+1 {
		step := strconv.Itoa(i)
		if doc.Kind(t) == tape.Object {
			step = url.PathEscape(stepEscaper.Replace(string(doc.Text(child))))
			child++
		}
		if doc.StringMember(child, "$id") != "" {
			continue
		}
		if doc.StringMember(child, "$dynamicAnchor") != "" {
			found = append(found, location+"/"+step)
		}
		found = appendAnchored(found, doc, child, location+"/"+step)
	}
	return found
}
