// Package words compares names by their words, however those are joined:
// card_number, cardNumber, CARD-NUMBER and cardnumber are one name.
package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split returns a name's words in lower case.
func Split(name string) []string {
	var all []string
	for word := range each(name) {
		all = append(all, strings.ToLower(word))
	}
	return all
}

// Fold returns a name with no case and no separators.
func Fold(name string) string { return strings.Join(Split(name), "") }

func each(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, last := 0, ' '
		for i, r := range name {
			if !inWord(r) || !inWord(last) || startsWord(last, r, name[i+utf8.RuneLen(r):]) {
				if inWord(last) && !yield(name[start:i]) {
					return
				}
				start = i
			}
			last = r
		}
		if inWord(last) {
			yield(name[start:])
		}
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// startsWord finds the joints in userEmail, email2 and SSNHash.
func startsWord(last, r rune, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsDigit(last) != unicode.IsDigit(r) || unicode.IsUpper(r) && (!unicode.IsUpper(last) || unicode.IsLower(next))
}

// A List finds its terms, and their plurals, as whole words of names.
type List struct {
	terms   map[string]string // as given, by each folded form
	longest int
}

// NewList returns a list of terms. One that has no letters or digits matches nothing.
func NewList(terms ...string) List {
	l := List{terms: map[string]string{}}
	for _, term := range slices.Backward(terms) {
		if folded := Fold(term); folded != "" {
			l.terms[folded], l.terms[plural(folded)] = term, term
			l.longest = max(l.longest, len(plural(folded)))
		}
	}
	return l
}

func plural(word string) string {
	if stem, ok := strings.CutSuffix(word, "y"); ok && strings.TrimRight(stem, "aeiou") == stem {
		return stem + "ies"
	}
	if strings.HasSuffix(word, "s") || strings.HasSuffix(word, "x") || strings.HasSuffix(word, "ch") || strings.HasSuffix(word, "sh") {
		return word + "es"
	}
	return word + "s"
}

// Empty reports whether the list has no terms.
func (l List) Empty() bool { return len(l.terms) == 0 }

// Find returns the first term that name holds, or "". A term may begin in the
// name of the parent, so that card.number holds card_number.
func (l List) Find(parent, name string) string {
	text, starts := make([]byte, 0, 128), make([]int, 0, 16)
	for i, part := range [...]string{parent, name} {
		for word := range each(part) {
			starts = append(starts, len(text))
			for _, r := range word {
				text = utf8.AppendRune(text, unicode.ToLower(r))
			}
			for at := len(starts) - 1; i == 1 && at >= 0 && len(text)-starts[at] <= l.longest; at-- {
				if term, ok := l.terms[string(text[starts[at]:])]; ok {
					return term
				}
			}
		}
	}
	return ""
}

// Nearest returns the one of known that name is likely a slip for, or "".
func Nearest(name string, known []string) string {
	name = Fold(name)
	best, least := "", min(len(name)/3, 3)+1
	for _, k := range known {
		if d := distance(name, Fold(k), least); d < least {
			best, least = k, d
		}
	}
	return best
}

// maxCompared keeps the cost of distance, which is a product of lengths, small.
const maxCompared = 64

// distance counts the letters added, dropped, changed or swapped between a and
// b. It may stop at limit.
func distance(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) >= limit || max(len(a), len(b)) > maxCompared {
		return limit
	}
	var older, last, row [maxCompared + 1]int
	for i := range len(a) + 1 {
		for j := range len(b) + 1 {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = last[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = older[j-2] + 1
			default:
				row[j] = 1 + min(last[j], row[j-1], last[j-1])
			}
		}
		older, last = last, row
	}
	return last[len(b)]
}
