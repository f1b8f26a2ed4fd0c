package check

import (
	"cmp"
	"time"
	"unicode/utf8"

	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

func (v *validator) scalar(n *schema.Node, t int) bool {
	if (n.Enum != nil || n.Const != nil) && !v.fixed(n, t) {
		return false
	}
	switch v.doc.Kind(t) {
	case tape.String:
		return v.string(n, t)
	case tape.Number:
		return v.number(n, t)
	}
	return true
}

func (v *validator) string(n *schema.Node, t int) bool {
	text := v.doc.Text(t)
	if n.Length != schema.Unbounded {
		length := len(text)
		if !v.doc.ASCII(t) {
			length = utf8.RuneCount(text)
		}
		if !n.Length.Holds(length) {
			return v.fail(n, t, ruleLength)
		}
	}
	if n.Pattern != nil && !v.matches(n.Pattern, t) {
		return v.fail(n, t, rulePattern)
	}
	switch {
	case n.Format == nil || v.ignoreFormats:
		return true
	case n.SlowFormat:
		return v.timedFormat(n, t)
	}
	return n.Format(text) || v.fail(n, t, ruleFormat)
}

func (v *validator) timedFormat(n *schema.Node, t int) bool {
	if v.patternTime <= 0 {
		return v.giveUp(t, "format: the document's regular expressions take past the time limit to parse")
	}
	start := time.Now()
	ok := n.Format(v.doc.Text(t))
	v.patternTime -= time.Since(start)
	return ok || v.fail(n, t, ruleFormat)
}

func (v *validator) matches(p *schema.Pattern, t int) (matched bool) {
	if v.patternTime > 0 {
		var spent time.Duration
		matched, spent = p.Match(v.doc.Text(t))
		v.patternTime -= spent
	}
	if v.patternTime <= 0 {
		return v.giveUp(t, "pattern "+p.String()+" backtracks past the time limit, or that of memory, on this document; simplify the pattern")
	}
	return matched
}

func (v *validator) number(n *schema.Node, t int) bool {
	small, isSmall := v.doc.Small(t)
	var exact tape.Decimal
	parsed := false
	for i := range n.Bounds {
		bound := &n.Bounds[i]
		order := cmp.Compare(small, bound.Small)
		if !isSmall || !bound.IsSmall {
			if !parsed {
				exact, parsed = tape.ParseDecimal(v.doc.Raw(t)), true
			}
			order = exact.Cmp(&bound.Value)
		}
		if order == -bound.Side || order == 0 && bound.Exclusive {
			return v.failOn(n, t, ruleBound, bound.Keyword)
		}
	}
	if n.MultipleOf == nil {
		return true
	}
	exact = tape.ParseDecimal(v.doc.Raw(t))
	return exact.MultipleOf(&n.MultipleOf.Value) || v.fail(n, t, ruleMultipleOf)
}

func (v *validator) array(n *schema.Node, t int, seen []bool) bool {
	d := v.doc
	if !n.ItemCount.Holds(d.Len(t)) {
		return v.fail(n, t, ruleItemCount)
	}
	for i, item, end := 0, t+1, d.Next(t); item < end; i, item = i+1, d.Next(item) {
		sub := n.Items
		if i < len(n.Tuple) {
			sub = n.Tuple[i]
		} else if sub == nil {
			break
		}
		if !v.valid(sub, item, nil) {
			return sub.False() && v.fail(n, item, ruleExtraItem)
		}
		if seen != nil {
			seen[i] = true
		}
	}
	if n.Unique && d.Len(t) > 1 {
		if item := d.RepeatedItem(t); item != 0 {
			return v.fail(n, item, ruleUnique)
		}
	}
	return n.Contains == nil || v.contains(n, t, seen)
}

func (v *validator) contains(n *schema.Node, t int, seen []bool) bool {
	count := 0
	for i, item := 0, t+1; item < v.doc.Next(t); i, item = i+1, v.doc.Next(item) {
		if v.valid(n.Contains, item, nil) {
			if count++; seen != nil && n.ContainsEvaluates {
				seen[i] = true
			}
		}
	}
	return n.ContainsCount.Holds(count) || v.fail(n, t, ruleContains)
}

func (v *validator) object(n *schema.Node, t int, seen []bool) bool {
	d := v.doc
	if !n.PropertyCount.Holds(d.Len(t)) && !v.tolerant {
		return v.fail(n, t, rulePropertyCount)
	}
	guess, required := 0, 0
	for i, k, end := 0, t+1, d.Next(t); k < end; i, k = i+1, d.Next(k+1) {
		evaluated := false
		if at := n.Index(d.Text(k), guess); at >= 0 {
			p := &n.Properties[at]
			if guess = at + 1; p.Required {
				required++
			}
			if evaluated = p.Schema != nil; evaluated {
				if d.MarkDeclared(k); !v.valid(p.Schema, k+1, nil) {
					return false
				}
			}
		}
		if !evaluated || n.Patterns != nil || n.Names != nil {
			var ok bool
			if evaluated, ok = v.otherMember(n, k, evaluated); !ok {
				return false
			}
		}
		if seen != nil && evaluated {
			seen[i] = true
		}
	}
	return required == n.Required || v.required(n, t)
}

// otherMember applies to the member named by k all but the properties keyword.
func (v *validator) otherMember(n *schema.Node, k int, declared bool) (evaluated, ok bool) {
	if n.Names != nil && !v.valid(n.Names, k, nil) {
		return false, v.fail(n, k, rulePropertyNames)
	}
	if !declared && n.Folded(v.doc.Text(k)) != nil {
		v.doc.MarkLookalike(k)
	}
	evaluated = declared
	for _, p := range n.Patterns {
		if v.matches(p.Pattern, k) {
			if evaluated = true; !v.valid(p.Schema, k+1, nil) {
				return false, false
			}
		}
	}
	switch {
	case evaluated || n.Additional == nil:
		return evaluated, true
	case n.Additional.False():
		return true, v.tolerant || v.fail(n, k, ruleAdditional)
	}
	return true, v.valid(n.Additional, k+1, nil)
}

// required finds which required member is missing.
func (v *validator) required(n *schema.Node, t int) bool {
	for _, p := range n.Properties {
		if p.Required && v.doc.Member(t, p.Name) < 0 && (!v.tolerant || p.Schema == nil || p.Schema.Default() == "") {
			return v.failOn(n, t, ruleRequired, p.Name)
		}
	}
	return true
}
