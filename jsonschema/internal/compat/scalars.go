package compat

import (
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// kindOf spells a keyword as the registry's kinds do: maxLength is MAX_LENGTH.
func kindOf(keyword string) string {
	var kind strings.Builder
	for _, r := range keyword {
		if r < 'a' {
			kind.WriteByte('_')
		}
		kind.WriteRune(r)
	}
	return strings.ToUpper(kind.String())
}

// tightened notes a keyword that refuses more than it did.
func (d *diff) tightened(keyword, how, before, after string) {
	mend := "keep the writer's " + keyword
	if how == "added" {
		mend = "remove it, or check it in the consumer"
	}
	d.note(breaking, format.Break{
		Kind: kindOf(keyword) + "_" + strings.ToUpper(how), Writer: orNone(before), Reader: after,
		Problem: keyword + " was " + how + ", so the reader may refuse the writer's values", Mend: mend,
	})
}

// numeric returns a keyword's value if it is a number, as draft 4's exclusive flags are not.
func numeric(n *schema.Node, keyword string) (text string, value tape.Decimal) {
	if text = n.Keyword(keyword); text == "" || text[0] != '-' && text[0]-'0' > 9 {
		return "", value
	}
	return text, tape.ParseDecimal([]byte(text))
}

// limits compares keywords that are each a lower or an upper limit.
func (d *diff) limits(was, is *schema.Node, keywords ...string) {
	for _, keyword := range keywords {
		before, old := numeric(was, keyword)
		after, now := numeric(is, keyword)
		switch upper := strings.Contains(strings.ToLower(keyword), "max"); {
		case after == "":
		case before == "":
			d.tightened(keyword, "added", before, after)
		case upper && now.Cmp(&old) < 0:
			d.tightened(keyword, "decreased", before, after)
		case !upper && now.Cmp(&old) > 0:
			d.tightened(keyword, "increased", before, after)
		}
	}
}

func (d *diff) strings(was, is *schema.Node) {
	d.limits(was, is, "minLength", "maxLength")
	switch {
	case is.Pattern == nil:
	case was.Pattern == nil:
		d.tightened("pattern", "added", "", is.Pattern.String())
	case was.Pattern.String() != is.Pattern.String():
		d.tightened("pattern", "changed", was.Pattern.String(), is.Pattern.String())
	}
	if is.Format != nil {
		d.unwatched(was, is, "format")
	}
}

func (d *diff) numbers(was, is *term) {
	if is.integer && !was.integer {
		d.note(breaking, format.Break{Kind: "TYPE_NARROWED", Writer: "number", Reader: "integer", Problem: "the reader takes only whole numbers", Mend: "keep number"})
	}
	d.limits(was.node, is.node, "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
	for _, flag := range []string{"exclusiveMinimum", "exclusiveMaximum"} {
		if is.node.Keyword(flag) == "true" {
			d.unwatched(was.node, is.node, flag)
		}
	}
	switch old, now := was.node.MultipleOf, is.node.MultipleOf; {
	case now == nil:
	case old == nil:
		d.tightened("multipleOf", "added", "", now.Text)
	case old.Value.MultipleOf(&now.Value):
	case now.Value.MultipleOf(&old.Value):
		d.tightened("multipleOf", "expanded", old.Text, now.Text)
	default:
		d.tightened("multipleOf", "changed", old.Text, now.Text)
	}
}

func (d *diff) values(was, is *schema.Values) {
	lost := was.Without(is)
	if len(lost.Texts) == 0 {
		return
	}
	kind := "ENUM_ARRAY_CHANGED"
	if len(is.Without(was).Texts) == 0 {
		kind = "ENUM_ARRAY_NARROWED"
	}
	d.note(breaking, format.Break{
		Kind: kind, Writer: was.String(), Reader: is.String(),
		Problem: "the reader lacks the value " + lost.String(), Mend: "keep every value that was ever written",
	})
}
