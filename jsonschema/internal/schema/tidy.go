package schema

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// tidy removes the slips that registries accept and the drafts do not, where
// the meaning is not in doubt: an annotation of the wrong type, an entry that a
// list repeats, an empty required, and an $id that is only a JSON pointer.
func tidy(value any, underURN bool) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			tidy(item, underURN)
		}
	}
	object, _ := value.(map[string]any)
	underURN = rebase(object, underURN)
	for keyword, inner := range object {
		list, isList := inner.([]any)
		_, isText := inner.(string)
		switch keyword {
		case "title", "description", "$comment":
			if !isText {
				delete(object, keyword)
			}
		case "readOnly", "writeOnly", "deprecated":
			if _, isBool := inner.(bool); !isBool {
				delete(object, keyword)
			}
		case "$id":
			if strings.HasPrefix(stringIn(inner), "#/") {
				delete(object, keyword)
			}
		case "examples":
			if !isList {
				delete(object, keyword)
			}
		case "required", "enum", "type":
			if isList && len(list) == 0 && keyword == "required" {
				delete(object, keyword)
			} else if isList {
				object[keyword] = distinct(list)
			}
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			named, _ := inner.(map[string]any)
			for _, sub := range named {
				tidy(sub, underURN)
			}
		case "items", "prefixItems", "additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties",
			"contains", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			tidy(inner, underURN)
		}
	}
}

// rebase makes a relative $ref absolute where the nearest $id is a URN, against
// which the library would resolve it to the schema itself. It reports whether that is so.
func rebase(object map[string]any, underURN bool) bool {
	id := cmp.Or(stringIn(object["$id"]), stringIn(object["id"]))
	if base, err := url.Parse(id); err == nil && base.IsAbs() {
		underURN = base.Opaque != ""
	}
	if ref := stringIn(object["$ref"]); underURN && ref != "" && ref[0] != '#' {
		_, fragment, _ := strings.Cut(ref, "#")
		object["$ref"] = resolve(rootURL, ref) + "#" + fragment
	}
	return underURN
}

func stringIn(value any) string {
	s, _ := value.(string)
	return s
}

func distinct(list []any) []any {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(item any) bool {
		text, _ := json.Marshal(item) // it was read from JSON
		repeated := seen[string(text)]
		seen[string(text)] = true
		return repeated
	})
}
