package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A rule is a way to fail a schema.
type rule uint8

const (
	ruleType rule = iota + 1
	ruleConst
	ruleEnum
	ruleLength
	rulePattern
	ruleFormat
	ruleBound
	ruleMultipleOf
	ruleItemCount
	ruleExtraItem
	ruleUnique
	ruleContains
	rulePropertyCount
	rulePropertyNames
	ruleAdditional
	ruleRequired
	ruleDependent
	ruleUnevaluated
	ruleAnyOf
	ruleOneOf
	ruleManyOf
	ruleNot
)

// A failure is a broken rule. It is put into words only if it is the final one.
type failure struct {
	node  *schema.Node
	name  string // the member or keyword, where the rule has several
	at    int
	rule  rule
	byTag bool // a union failed on the value of a const or enum member
	union rule // set if this is just the nearest of several branches that failed
}

var unionKeywords = map[rule]string{ruleAnyOf: "anyOf", ruleOneOf: "oneOf"}

// text gives the keyword and what it asks for. It quotes the schema, never the document.
func (f *failure) text(doc *tape.Doc) string {
	if f.union != 0 {
		return fmt.Sprintf("%s: matches no branch; in the nearest, %s", unionKeywords[f.union], f.keywordText(doc))
	}
	return f.keywordText(doc)
}

func (f *failure) keywordText(doc *tape.Doc) string {
	switch n := f.node; f.rule {
	case ruleType:
		if n.Kinds == 0 {
			return "the schema is false here, so no value is allowed"
		}
		return fmt.Sprintf("type: must be %v, not %v", n.Kinds, doc.Kind(f.at))
	case ruleConst:
		return "const: must be " + n.Const.String()
	case ruleEnum:
		return "enum: must be one of " + n.Enum.String()
	case ruleLength:
		return outside(n.Length, len([]rune(string(doc.Text(f.at)))), "Length", "characters")
	case rulePattern:
		return "pattern: must match " + n.Pattern.String()
	case ruleFormat:
		return "format: must be a valid " + n.Annotation("format") + " (jsonschema.IgnoreFormats turns this check off)"
	case ruleBound:
		bound := n.Bounds[slices.IndexFunc(n.Bounds, func(b schema.Bound) bool { return b.Keyword == f.name })]
		return fmt.Sprintf("%s: must be %s %s", f.name, relations[f.name], bound.Text)
	case ruleMultipleOf:
		return "multipleOf: must be a multiple of " + n.MultipleOf.Text
	case ruleItemCount:
		return outside(n.ItemCount, doc.Len(f.at), "Items", "items")
	case ruleExtraItem:
		return "items: the array allows no item at this position"
	case ruleUnique:
		return "uniqueItems: repeats an earlier item"
	case ruleContains:
		if n.ContainsCount.Max != schema.Unbounded.Max {
			return fmt.Sprintf("contains: from %d to %d items must match it (minContains, maxContains)", n.ContainsCount.Min, n.ContainsCount.Max)
		}
		return fmt.Sprintf("contains: at least %d of the items must match it", n.ContainsCount.Min)
	case rulePropertyCount:
		return outside(n.PropertyCount, doc.Len(f.at), "Properties", "properties")
	case rulePropertyNames:
		return "propertyNames: the name is not allowed"
	case ruleAdditional:
		return "additionalProperties: the object is closed and does not declare this property"
	case ruleRequired:
		return fmt.Sprintf("required: the property %q is missing", f.name)
	case ruleDependent:
		return fmt.Sprintf("dependencies: with this property, %q is required too", f.name)
	case ruleUnevaluated:
		return f.name + ": no part of the schema declares this"
	case ruleAnyOf:
		return "anyOf: matches no branch" + branchNames(n.AnyOf)
	case ruleOneOf:
		return "oneOf: matches no branch" + branchNames(n.OneOf)
	case ruleManyOf:
		return "oneOf: matches more than one branch"
	}
	return "not: matches the schema that it must not"
}

var relations = map[string]string{"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "above", "exclusiveMaximum": "below"}

func outside(r schema.Range, count int, keyword, noun string) string {
	if count < r.Min {
		return fmt.Sprintf("min%s: the number of %s must be at least %d", keyword, noun, r.Min)
	}
	return fmt.Sprintf("max%s: the number of %s must be at most %d", keyword, noun, r.Max)
}

func branchNames(branches []*schema.Node) string {
	var names []string
	for _, branch := range branches[:min(len(branches), 10)] {
		names = append(names, schema.Describe(branch))
	}
	if len(branches) > len(names) {
		names = append(names, "...")
	}
	return " (" + strings.Join(names, ", ") + ")"
}
