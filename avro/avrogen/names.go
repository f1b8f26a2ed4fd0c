package avrogen

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Every generated name is exported, so none can be a keyword, a predeclared
// name or an import.

// A scope holds the names that are taken, each with how many times it was wanted.
type scope map[string]int

// claim takes want, or else a numbered form of it, together with the names
// that the suffixes make of that.
func (s scope) claim(want string, suffixes ...string) string {
	name := want
	for s[name] > 0 || slices.ContainsFunc(suffixes, func(suffix string) bool { return s[name+suffix] > 0 }) {
		s[want] = max(s[want], 1) + 1
		name = fmt.Sprint(want, "_", s[want])
	}
	s[name] = 1
	for _, suffix := range suffixes {
		s[name+suffix] = 1
	}
	return name
}

// typeName keeps a type's spelling as far as Go allows: purchase_line is PurchaseLine.
func typeName(name string) string {
	var out strings.Builder
	for _, word := range parts(name) {
		out.WriteString(capital(word))
	}
	return exported(out.String())
}

// memberName spells a field or symbol as Go does: order_id, orderId and ORDER_ID are OrderID.
func memberName(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	var out strings.Builder
	for _, part := range parts(name) {
		for _, word := range humps(part) {
			if upper := strings.ToUpper(word); slices.Contains(initialisms, upper) {
				word = upper
			}
			out.WriteString(capital(word))
		}
	}
	return out.String()
}

var initialisms = strings.Fields("API CPU DNS GUID HTML HTTP HTTPS ID IP JSON SKU SQL SSH TCP TLS TTL UDP UI URI URL UTC UUID XML")

func parts(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// humps splits a word before each capital that follows a small letter.
func humps(word string) (words []string) {
	start, afterLower := 0, false
	for i, r := range word {
		if afterLower && unicode.IsUpper(r) {
			words, start = append(words, word[start:i]), i
		}
		afterLower = unicode.IsLower(r)
	}
	return append(words, word[start:])
}

func capital(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

// exported puts an X before a name that starts with no capital, as in a script that has none.
func exported(name string) string {
	if token.IsExported(name) {
		return name
	}
	return "X" + name
}
