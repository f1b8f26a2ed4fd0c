// Package check judges scanned documents against schemas, and adapts them to a reader's.
//
// It gives the verdicts of santhosh-tekuri/jsonschema, which tests hold it to,
// without building Go values, and in time linear in the document even where
// unions recur or numbers are huge.
package check

import (
	"math/bits"
	"time"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/schema"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// A validator holds the state of judging one document.
type validator struct {
	doc     *tape.Doc
	failure failure // of the last false result
	err     error   // a limit was passed, so no result counts

	// tolerant forgives what adapting would mend: members that a closed object
	// does not declare, and missing ones that have a default.
	tolerant bool

	ignoreFormats bool

	dynamic bool
	scope   []*schema.Node // the nodes entered, where dynamic

	// Results are remembered once steps passes memoAfter, which few documents reach.
	steps, memoAfter, maxSteps int64
	memo                       map[visit]failure
	maxMemo, depth             int
	patternTime                time.Duration

	flags   []bool // a stack, from which sets of children are cut
	scratch []byte
}

type visit struct {
	node, at int32
	tolerant bool
}

const (
	memoEntryBytes = 96
	// maxCallDepth keeps within Go's stack limit, which is smaller on 32 bits.
	maxCallDepth = 100_000 * (bits.UintSize / 32) * (bits.UintSize / 32)
)

// start readies v for doc. It must be called again when the schema changes.
func (v *validator) start(doc *tape.Doc, s *schema.Schema, limits format.Limits) {
	tokens := int64(doc.Tokens())
	v.doc, v.err, v.memo, v.dynamic = doc, nil, nil, s.Dynamic
	v.steps, v.memoAfter, v.maxSteps = 0, 1024+16*tokens, 1<<22+(16+8*int64(len(s.Nodes)))*tokens
	v.maxMemo = limits.MaxBytes / memoEntryBytes
	v.patternTime = schema.PatternTime + time.Duration(len(doc.Bytes()))*time.Microsecond
}

// run judges doc. The error is for a limit that was passed.
func (v *validator) run(doc *tape.Doc, s *schema.Schema, limits format.Limits) (bool, error) {
	v.start(doc, s, limits)
	ok := v.valid(s.Root, 0, nil)
	return ok && v.err == nil, v.err
}

func (v *validator) giveUp(t int, problem string) bool {
	if v.err == nil {
		v.err = format.Faultf(format.ErrInvalid, v.doc.Pointer(t), "%s", problem)
	}
	return false
}

func (v *validator) fail(n *schema.Node, t int, r rule) bool {
	v.failure = failure{node: n, at: t, rule: r}
	return false
}

func (v *validator) failOn(n *schema.Node, t int, r rule, name string) bool {
	v.failure = failure{node: n, at: t, rule: r, name: name}
	return false
}

// valid reports whether the value t satisfies n. Where seen is not nil, it
// gains the children that n evaluates, for unevaluatedProperties and unevaluatedItems.
func (v *validator) valid(n *schema.Node, t int, seen []bool) bool {
	if n.Alias != nil && !v.dynamic {
		n = n.Alias
	}
	kind := v.doc.Kind(t)
	switch {
	case n.Kinds&kind == 0 && !v.admits(n.Kinds, t):
		return v.fail(n, t, ruleType)
	case n.InPlace:
		return v.compound(n, t, seen)
	case n.Checked&kind == 0:
		return true
	case kind < tape.Array:
		return v.scalar(n, t)
	}
	return v.compound(n, t, seen)
}

func (v *validator) admits(kinds tape.Kind, t int) bool {
	kind := v.doc.Kind(t)
	return kinds&kind != 0 || kind == tape.Number && kinds&tape.Integer != 0 && v.doc.Whole(t)
}

// compound is where validation recurs, so it keeps the limits.
func (v *validator) compound(n *schema.Node, t int, seen []bool) bool {
	if v.steps++; v.steps > v.maxSteps || v.depth > maxCallDepth || len(v.memo) > v.maxMemo || v.err != nil {
		return v.giveUp(t, "the schema's unions and references need too much work on this document; simplify either")
	}
	remember := v.steps > v.memoAfter && n.Shared && seen == nil && !v.dynamic
	key := visit{int32(n.ID), int32(t), v.tolerant}
	if remember {
		if f, known := v.memo[key]; known {
			v.failure = f
			return f.node == nil
		}
	}
	if v.dynamic {
		defer v.leave(v.enter(n))
	}
	v.depth++
	var ok bool
	if n.InPlace {
		ok = v.combined(n, t, seen)
	} else {
		ok = v.own(n, t, seen)
	}
	v.depth--
	if remember {
		v.remember(key, ok)
	}
	return ok
}

func (v *validator) remember(key visit, ok bool) {
	if v.memo == nil {
		v.memo = map[visit]failure{}
	}
	if ok {
		v.memo[key] = failure{}
	} else {
		v.memo[key] = v.failure
	}
}

// own applies the keywords that need no other node to look at the same value.
func (v *validator) own(n *schema.Node, t int, seen []bool) bool {
	switch kind := v.doc.Kind(t); {
	case n.Checked&kind == 0:
		return true
	case kind == tape.Object:
		return v.fixed(n, t) && v.object(n, t, seen)
	case kind == tape.Array:
		return v.fixed(n, t) && v.array(n, t, seen)
	}
	return v.scalar(n, t)
}

func (v *validator) fixed(n *schema.Node, t int) bool {
	if n.Const != nil && !v.among(n.Const, t) {
		return v.fail(n, t, ruleConst)
	}
	return n.Enum == nil || v.among(n.Enum, t) || v.fail(n, t, ruleEnum)
}

func (v *validator) among(values *schema.Values, t int) bool {
	switch kind := v.doc.Kind(t); {
	case values.Kinds&kind == 0:
		return false
	case kind == tape.String:
		return values.Strings[string(v.doc.Text(t))]
	case kind >= tape.Array && v.doc.Next(t)-t > values.MaxTokens:
		return false
	}
	v.scratch = v.doc.Append(v.scratch[:0], t, tape.Canonical)
	return values.Keys[string(v.scratch)]
}

// set cuts n false flags from the stack. Truncating v.flags returns them.
func (v *validator) set(n int) []bool {
	from := len(v.flags)
	v.flags = append(v.flags, make([]bool, n+1)...) // one spare, so that the result is never nil
	return v.flags[from : from+n]
}
