// Package compat judges a change between two JSON Schemas as Confluent Schema Registry does.
package compat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
)

// Breaks returns why the registry's default policy says that reader cannot read writer's records.
func Breaks(writer, reader *schema.Node) []format.Break {
	return run(writer, reader, false, breaking)
}

// Hazards returns what the registry does not look at, but may refuse records or change their meaning.
func Hazards(writer, reader *schema.Node) []format.Break {
	hazards := run(writer, reader, false, refusing, misleading)
	if was, is := writer.Title(), reader.Title(); was != is && was != "" {
		hazards = append(hazards, format.Break{
			Kind: "TITLE_CHANGED", Writer: was, Reader: orNone(is),
			Problem: "the title is the record's name, which the record-name strategies and serde.Dispatch go by", Mend: "keep the title",
		})
	}
	return hazards
}

// Gaps returns why a deserializer may refuse some of writer's records. It
// forgives what the registry's lenient policy does, since reading drops the
// properties that a closed reader lacks, and adds what the registry overlooks.
func Gaps(writer, reader *schema.Node) []format.Break {
	return run(writer, reader, true, breaking, refusing)
}

// FormatChanged is the kind of gap that only a check of formats can cause.
const FormatChanged = "FORMAT_CHANGED"

// A weight is how bad a difference is.
type weight int

const (
	breaking   weight = iota // the registry refuses the change
	refusing                 // it does not, but a reader may refuse records
	misleading               // records are read, with another meaning
)

// A finding's path is relative to the pair that was compared.
type finding struct {
	format.Break
	weight weight
}

// maxFindings bounds those of one weight, since reused definitions can multiply them.
const maxFindings = 200

// A diff is the findings for one pair of terms.
type diff struct {
	*comparer
	findings []finding
	counts   [misleading + 1]int
}

func (d *diff) passes() bool { return d.counts[breaking] == 0 }

func (d *diff) note(w weight, b format.Break) {
	if d.counts[w]++; d.counts[w] <= maxFindings {
		d.findings = append(d.findings, finding{b, w})
	}
}

// strictly notes a break that the lenient policy allows.
func (d *diff) strictly(b format.Break) {
	if !d.lenient {
		d.note(breaking, b)
	}
}

func (d *diff) include(step string, inner *diff) {
	for _, f := range inner.findings {
		f.Path = step + f.Path
		d.note(f.weight, f.Break)
	}
}

// descend compares two subschemas, includes the result, and reports whether it passes.
func (d *diff) descend(step string, was, is *schema.Node) bool {
	inner := d.compare(d.term(was), d.term(is))
	d.include(step, inner)
	if before, after := was.Default(), is.Default(); before != "" && before != after {
		d.note(misleading, format.Break{
			Path: step, Kind: "DEFAULT_CHANGED", Writer: before, Reader: orNone(after),
			Problem: "records that leave this out change their meaning", Mend: "keep the default",
		})
	}
	return inner.passes()
}

type comparer struct {
	lenient bool
	terms   map[*schema.Node]*term
	diffs   map[[2]*term]*diff
}

func run(writer, reader *schema.Node, lenient bool, wanted ...weight) []format.Break {
	c := &comparer{lenient: lenient, terms: map[*schema.Node]*term{}, diffs: map[[2]*term]*diff{}}
	var breaks []format.Break
	for _, f := range c.compare(c.term(writer), c.term(reader)).findings {
		if slices.Contains(wanted, f.weight) && !slices.Contains(breaks, f.Break) {
			breaks = append(breaks, f.Break)
		}
	}
	return breaks
}

// compare judges each pair once. One met again within itself passes there.
func (c *comparer) compare(was, is *term) *diff {
	pair := [2]*term{was, is}
	if d := c.diffs[pair]; d != nil {
		return d
	}
	c.diffs[pair] = &diff{}
	d := &diff{comparer: c}
	if was.kind == is.kind {
		d.sameKind(was, is)
	} else {
		d.otherKind(was, is)
	}
	if c.lenient && !d.passes() {
		d = cmp.Or(c.forgive(was, is), d)
	}
	c.diffs[pair] = d
	return d
}

func (d *diff) sameKind(was, is *term) {
	switch old, now := was.node, is.node; was.kind {
	case "string":
		d.strings(old, now)
	case "number":
		d.numbers(was, is)
	case "array":
		d.arrays(old, now)
	case "object":
		d.objects(old, now)
	case kindEnum, kindConst:
		d.values(was.values(), is.values())
	case kindCombined:
		d.combined(was, is)
	case kindConditional:
		d.unwatched(old, now, "if", "then", "else")
	case kindNot:
		if !d.compare(d.term(now.Not), d.term(old.Not)).passes() {
			d.note(breaking, format.Break{Kind: "NOT_TYPE_EXTENDED", Problem: "the reader's not rules out more than the writer's", Mend: "narrow it again"})
		}
	}
}

func (d *diff) otherKind(was, is *term) {
	var tried []*diff
	switch {
	case is.kind == kindCombined && (len(is.branches) == 1 || is.keyword != "allOf"):
		for _, branch := range is.branches {
			if tried = append(tried, d.compare(was, branch)); branch.kind != was.kind && !tried[len(tried)-1].passes() {
				tried = tried[:len(tried)-1]
			}
		}
	case was.kind == kindCombined && (len(was.branches) == 1 || was.keyword == "allOf"):
		for _, branch := range was.branches {
			if tried = append(tried, d.compare(branch, is)); branch.kind != is.kind && !tried[len(tried)-1].passes() {
				tried = tried[:len(tried)-1]
			}
		}
	}
	if i := slices.IndexFunc(tried, (*diff).passes); i >= 0 {
		d.include("", tried[i])
		return
	}
	asBytes := was.node.Annotation("connect.type") == "bytes" && is.node.Annotation("connect.type") == "bytes"
	if was.kind != kindFalse && is.kind != kindEmpty && !asBytes {
		d.note(breaking, format.Break{
			Kind: "TYPE_CHANGED", Writer: was.String(), Reader: is.String(),
			Problem: "the type changed" + because(tried), Mend: "keep the writer's type, alone or as a branch of a oneOf",
		})
	}
}

// because explains a failure to pair branches by the attempt that came nearest.
func because(tried []*diff) string {
	if len(tried) == 0 {
		return ""
	}
	nearest := slices.MinFunc(tried, func(a, b *diff) int { return a.counts[breaking] - b.counts[breaking] })
	for _, f := range nearest.findings {
		if f.weight == breaking {
			return fmt.Sprintf(" [nearest branch: %.600s]", f.String())
		}
	}
	return ""
}

// unwatched notes the keywords that the registry never compares, where the reader's differ.
func (d *diff) unwatched(was, is *schema.Node, keywords ...string) {
	for _, keyword := range keywords {
		if before, after := was.Keyword(keyword), is.Keyword(keyword); after != "" && before != after {
			kind := "UNCHECKED_KEYWORD_CHANGED"
			if keyword == "format" {
				kind = FormatChanged
			}
			d.note(refusing, format.Break{
				Kind: kind, Writer: fmt.Sprintf("%.80s", orNone(before)), Reader: fmt.Sprintf("%.80s", after),
				Problem: keyword + " changed, which the registry does not compare", Mend: "make sure that the writer's records satisfy it",
			})
		}
	}
}

func orNone(text string) string {
	if text == "" {
		return "none"
	}
	return text
}
