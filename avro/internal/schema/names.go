package schema

import (
	"slices"
	"strings"
	"unicode"
)

// Names holds named types by their full names.
type Names map[string]*Node

// validName applies Java's rule, which allows letters of any script.
func validName(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

const nameRule = "a name is letters, digits and _, and starts with no digit"

// qualify returns name's full form in a namespace. Namespaces are not checked:
// registries hold many, such as Debezium's "my-server.db", that are not names.
func qualify(name, namespace string) string {
	if strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}

// primitives are shared by all schemas that give them no attributes.
var primitives = func() (nodes [String + 1]*Node) {
	for k := range nodes {
		nodes[k] = &Node{Kind: Kind(k), ZeroWidth: Kind(k) == Null}
	}
	return nodes
}()

func primitive(name string) *Node {
	if k := slices.Index(kindNames[:String+1], name); k >= 0 {
		return primitives[k]
	}
	return nil
}
