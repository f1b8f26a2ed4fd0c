package schema

import (
	"regexp"
	"slices"
	"strings"
)

// A Kinship is whether two schemas with different titles describe one record type.
type Kinship int

// The kinships, from least to most certain.
const (
	Unrelated Kinship = iota
	// Unsure schemas share most properties, but each has some of its own.
	Unsure
	// Alike schemas have the same properties, or one has a part of the other's.
	Alike
	// Same schemas share an $id, or titles that differ only in case, namespace or version.
	Same
)

// Kin judges a writer whose title is not the reader's.
func Kin(writer, reader *Node) Kinship {
	if exclusive(writer, reader) {
		return Unrelated
	}
	if id := writer.Annotation("$id"); id != "" && id == reader.Annotation("$id") || sameStem(writer.Title(), reader.Title()) {
		return Same
	}
	theirs, ours := only(writer, reader), only(reader, writer)
	shared := len(reader.Members()) - len(ours)
	nested, mostly := len(theirs) == 0 || len(ours) == 0, shared > len(theirs)+len(ours)
	supplied := !slices.ContainsFunc(ours, func(p Property) bool { return p.Required && p.Schema.Default() == "" })
	switch {
	case len(theirs)+len(ours) == 0, nested && (mostly || supplied && shared > 0):
		return Alike
	case mostly && supplied:
		return Unsure
	}
	return Unrelated
}

var titleNoise = regexp.MustCompile(`[ ._-]*v\d+(\.\d+)*$|[ _-]`)

// sameStem reports whether two titles are as Order, order_v2 and shop.Order are.
func sameStem(a, b string) bool {
	a, b = titleNoise.ReplaceAllString(strings.ToLower(a), ""), titleNoise.ReplaceAllString(strings.ToLower(b), "")
	return a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}

// only returns the properties that a declares and b does not.
func only(a, b *Node) []Property {
	return slices.DeleteFunc(a.Members(), func(p Property) bool { return b.Member(p.Name) != nil })
}

// exclusive reports whether two schemas are told apart by their types, or by a member's fixed values.
func exclusive(a, b *Node) bool {
	return a.Admits()&b.Admits() == 0 || slices.ContainsFunc(a.Members(), func(p Property) bool {
		other := b.Member(p.Name)
		if other == nil || p.Schema.Fixed() == nil || other.Fixed() == nil {
			return false
		}
		return len(p.Schema.Fixed().Without(other.Fixed()).Texts) == len(p.Schema.Fixed().Texts)
	})
}

// Counterpart returns the alternative of the reader's that stands for branch,
// one of the writer's, or nil if each plainly stands for another.
func Counterpart(branch *Node, writers, readers []*Node) (best *Node) {
	most := -1
	for _, candidate := range readers {
		if title := branch.Title(); title != "" && title == candidate.Title() && branch.Admits()&candidate.Admits() != 0 {
			return candidate
		}
		shared := len(branch.Members()) - len(only(branch, candidate))
		claimed := func(rival *Node) bool { return rival != branch && claims(rival, branch, candidate) }
		if shared > most && !exclusive(branch, candidate) && !slices.ContainsFunc(writers, claimed) {
			best, most = candidate, shared
		}
	}
	return best
}

// claims reports whether candidate stands for rival and not for branch: by its
// title, or since of the properties that tell the two apart it has only rival's.
func claims(rival, branch, candidate *Node) bool {
	declared := func(p Property) bool { return candidate.Member(p.Name) != nil }
	return !exclusive(rival, candidate) && (rival.Title() != "" && rival.Title() == candidate.Title() ||
		slices.ContainsFunc(only(rival, branch), declared) && !slices.ContainsFunc(only(branch, rival), declared))
}
