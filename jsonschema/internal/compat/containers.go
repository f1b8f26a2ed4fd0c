package compat

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A model is what an object or array says of one member that it does not declare.
type model struct {
	open  bool
	cover *schema.Node // set if it is partly open; with neither, it is closed
}

func modelOf(matched *schema.Node, patterned bool, additional, unevaluated *schema.Node) model {
	switch {
	case matched != nil:
		return model{cover: matched}
	case additional.False():
		return model{}
	case !additional.Unstated():
		return model{cover: additional}
	case unevaluated.Unstated():
		return model{open: !patterned}
	case unevaluated.False():
		return model{}
	}
	return model{cover: unevaluated}
}

func objectModel(n *schema.Node, name string) model {
	return modelOf(n.Matching(name), len(n.Patterns) > 0, n.Additional, n.UnevaluatedProperties)
}

func (d *diff) objects(was, is *schema.Node) {
	d.limits(was, is, "minProperties", "maxProperties")
	d.remainder("additionalProperties", was.Additional, is.Additional, d.strictly)
	d.remainder("unevaluatedProperties", was.UnevaluatedProperties, is.UnevaluatedProperties, d.strictly)
	d.dependents(was, is)
	d.unwatched(was, is, "propertyNames", "patternProperties")
	for _, p := range is.Properties {
		step, old := tape.Step(p.Name), was.Property(p.Name)
		demanded := p.Required && (old == nil || !old.Required) && (p.Schema == nil || p.Schema.Default() == "")
		missing := format.Break{
			Path: step, Kind: "REQUIRED_ATTRIBUTE_ADDED", Writer: "optional", Reader: "required",
			Problem: "the reader requires a property that the writer may leave out", Mend: "give it a default, or keep it optional",
		}
		switch {
		case p.Schema != nil && old != nil && old.Schema != nil:
			if d.descend(step, old.Schema, p.Schema); demanded {
				d.note(breaking, missing)
			}
		case p.Schema != nil && d.addedProperty(p, objectModel(was, p.Name)):
		case demanded:
			d.note(refusing, missing)
		}
	}
	for _, p := range was.Properties {
		if p.Schema != nil && is.Declared(p.Name) == nil {
			d.removed("PROPERTY", tape.Step(p.Name), p.Schema, objectModel(is, p.Name), d.strictly)
		}
	}
}

const closeFirst = "close objects from their first version with additionalProperties: false, or use the registry's LENIENT policy"

// addedProperty reports whether the registry judges if the property is required.
func (d *diff) addedProperty(p schema.Property, m model) bool {
	b := format.Break{Path: tape.Step(p.Name), Writer: "undeclared", Reader: schema.Describe(p.Schema)}
	if m.cover != nil {
		d.covered("PROPERTY_ADDED", b.Path, m.cover, p.Schema)
	}
	switch needed := p.Required && p.Schema.Default() == ""; {
	case m.open && d.term(p.Schema).kind == kindEmpty:
		return false
	case needed:
		b.Kind, b.Problem = "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL", "the reader requires a property that the writer does not declare"
		if b.Mend = "give it a default, or make it optional"; m.open {
			b.Kind, b.Mend = "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", b.Mend+"; as the writer's object is open, also "+closeFirst
		}
		d.note(breaking, b)
	case m.open:
		b.Problem = "the writer's object is open, so its records may already hold a property of this name with any type; adding even an optional one is a break"
		if b.Kind, b.Mend = "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", closeFirst; p.Required {
			b.Kind = "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL"
		}
		d.strictly(b)
	}
	return true
}

func (d *diff) covered(change, step string, was, is *schema.Node) {
	if !d.descend(step, was, is) {
		d.strictly(format.Break{
			Path: step, Kind: change + "_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
			Problem: "on one side this is declared, on the other it falls under the schema for undeclared ones, and the reader's takes less",
			Mend:    "widen the reader's",
		})
	}
}

func (d *diff) removed(noun, step string, was *schema.Node, m model, fail func(format.Break)) {
	switch {
	case m.cover != nil:
		d.covered(noun+"_REMOVED", step, was, m.cover)
	case !m.open && !was.False():
		fail(format.Break{
			Path: step, Kind: noun + "_REMOVED_FROM_CLOSED_CONTENT_MODEL", Writer: schema.Describe(was), Reader: "undeclared",
			Problem: "the reader is closed here and no longer declares what the writer's records may hold", Mend: "keep it, as optional",
		})
	}
}

// remainder compares a keyword that governs all undeclared members or items.
func (d *diff) remainder(keyword string, was, is *schema.Node, fail func(format.Break)) {
	b := format.Break{Writer: "true", Mend: "keep the writer's " + keyword}
	if !was.Unstated() {
		b.Writer = schema.Describe(was)
	}
	switch {
	case was.False() || is.Unstated():
	case is.False():
		b.Kind, b.Reader, b.Problem = kindOf(keyword)+"_REMOVED", "false", keyword+" became false, but the writer's records may hold undeclared ones"
		fail(b)
	case was.Unstated():
		b.Kind, b.Reader, b.Problem = kindOf(keyword)+"_NARROWED", schema.Describe(is), keyword+" gained a schema, but the writer's records may hold anything there"
		fail(b)
	default:
		d.descend("/*", was, is)
	}
}

func (d *diff) dependents(was, is *schema.Node) {
	for _, now := range is.Dependents {
		i := slices.IndexFunc(was.Dependents, func(old schema.Dependent) bool {
			return old.Name == now.Name && (old.Schema == nil) == (now.Schema == nil)
		})
		b := format.Break{
			Path: tape.Step(now.Name), Kind: "DEPENDENCY_ARRAY_ADDED",
			Problem: "the reader asks more of an object that has this property", Mend: "keep the writer's dependencies",
		}
		switch {
		case now.Schema != nil && i >= 0:
			d.descend("", was.Dependents[i].Schema, now.Schema)
			continue
		case now.Schema != nil:
			b.Kind = "DEPENDENCY_SCHEMA_ADDED"
		case i < 0 && len(now.Required) == 0, i >= 0 && subset(now.Required, was.Dependents[i].Required):
			continue
		case i >= 0:
			old := was.Dependents[i].Required
			if b.Kind, b.Writer, b.Reader = "DEPENDENCY_ARRAY_CHANGED", fmt.Sprint(old), fmt.Sprint(now.Required); subset(old, now.Required) {
				b.Kind = "DEPENDENCY_ARRAY_EXTENDED"
			}
		}
		d.note(breaking, b)
	}
}

func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(name string) bool { return !slices.Contains(whole, name) })
}

// itemsOf splits a node's Items into the schema for all items and the one for those after a tuple.
func itemsOf(n *schema.Node) (all, additional *schema.Node) {
	if n.Tuple == nil {
		return n.Items, nil
	}
	return nil, n.Items
}

func (d *diff) arrays(was, is *schema.Node) {
	fail := func(b format.Break) { d.note(breaking, b) }
	d.limits(was, is, "minItems", "maxItems", "minContains", "maxContains")
	if is.Unique && !was.Unique {
		d.tightened("uniqueItems", "added", "", "true")
	}
	d.unwatched(was, is, "contains")
	oldAll, oldRest := itemsOf(was)
	newAll, newRest := itemsOf(is)
	if oldAll != nil && newAll != nil {
		d.descend("/*", oldAll, newAll)
	} else if newAll != nil {
		fail(format.Break{Path: "/*", Kind: "SCHEMA_ADDED", Writer: "any", Reader: schema.Describe(newAll), Problem: "the items gained a schema", Mend: "remove it"})
	}
	d.remainder("additionalItems", oldRest, newRest, fail)
	d.remainder("unevaluatedItems", was.UnevaluatedItems, is.UnevaluatedItems, fail)
	oldModel := modelOf(nil, false, oldRest, was.UnevaluatedItems)
	for i := range max(len(was.Tuple), len(is.Tuple)) {
		switch step := "/" + strconv.Itoa(i); {
		case i >= len(is.Tuple):
			d.removed("ITEM", step, was.Tuple[i], modelOf(nil, false, newRest, is.UnevaluatedItems), fail)
		case i < len(was.Tuple):
			d.descend(step, was.Tuple[i], is.Tuple[i])
		case oldModel.cover != nil:
			d.covered("ITEM_ADDED", step, oldModel.cover, is.Tuple[i])
		case oldModel.open && d.term(is.Tuple[i]).kind != kindEmpty:
			fail(format.Break{
				Path: step, Kind: "ITEM_ADDED_TO_OPEN_CONTENT_MODEL", Writer: "any", Reader: schema.Describe(is.Tuple[i]),
				Problem: "the writer's tuple is open, so its records may already hold anything at this position", Mend: "close tuples from their first version",
			})
		}
	}
}
