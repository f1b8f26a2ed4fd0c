package codec

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// A member is a struct's field, perhaps promoted from an embedded struct.
type member struct {
	name     string // in the schema
	goName   string
	tagged   bool
	omitZero bool // whether its zero value stands for null
	typ      reflect.Type
	hops     []hop   // the embedded pointers that lead to it
	off      uintptr // from the last of those, or else from the struct
	depth    int
}

// A hop is an embedded pointer.
type hop struct {
	off uintptr
	to  reflect.Type
}

// membersOf lists t's mapped fields in order. As in Go, a field hides deeper
// ones of its name.
func membersOf(t reflect.Type) ([]member, error) {
	all, err := collect(nil, t, member{}, []reflect.Type{t})
	if err != nil {
		return nil, err
	}
	shallowest := make(map[string]*member, len(all))
	for i := range all {
		if held := shallowest[all[i].name]; held == nil || all[i].depth < held.depth {
			shallowest[all[i].name] = &all[i]
		}
	}
	visible := make([]member, 0, len(shallowest))
	for i, m := range all {
		held := shallowest[m.name]
		if held == &all[i] {
			visible = append(visible, m)
		} else if held.depth == m.depth {
			return nil, misfit("fields %s and %s of %v both map to %q; rename one", held.goName, m.goName, t, m.name)
		}
	}
	return visible, nil
}

func collect(all []member, t reflect.Type, outer member, open []reflect.Type) ([]member, error) {
	all = slices.Grow(all, t.NumField())
	for i := range t.NumField() {
		f := t.Field(i)
		name, options, _ := strings.Cut(f.Tag.Get("avro"), ",")
		m := member{name: name, goName: f.Name, tagged: name != "", typ: f.Type, hops: outer.hops, off: outer.off + f.Offset, depth: outer.depth + 1}
		m.omitZero = hasOption(options, "omitzero")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case name == "-":
		case inner.Kind() == reflect.Struct && (f.Anonymous && !m.tagged || hasOption(options, "inline")):
			if slices.Contains(open, inner) {
				continue
			}
			if inner != f.Type {
				m.hops, m.off = append(slices.Clip(m.hops), hop{m.off, inner}), 0
			}
			var err error
			if all, err = collect(all, inner, m, append(open, inner)); err != nil {
				return nil, err
			}
		case f.IsExported():
			if !m.tagged {
				m.name = f.Name
			}
			all = append(all, m)
		case m.tagged:
			return nil, misfit("field %s of %v has an avro tag but is not exported; export it", f.Name, t)
		}
	}
	return all, nil
}

func hasOption(options, name string) bool {
	return options != "" && slices.Contains(strings.Split(options, ","), name)
}

// recordMembers returns t's member for each field of n, nil where it has none.
// A member that n lacks is an error, and so is a field that t lacks unless spare allows it.
func recordMembers(n *schema.Node, t reflect.Type, spare func(*schema.Field) bool) ([]*member, error) {
	members, err := membersOf(t)
	if err != nil {
		return nil, err
	}
	byField := make([]*member, len(n.Fields))
	var extra *member
	for i := range members {
		if at := n.Index(members[i].name); at >= 0 {
			byField[at] = &members[i]
		} else if extra == nil {
			extra = &members[i]
		}
	}
	for i, m := range byField {
		if f := &n.Fields[i]; m == nil && !spare(f) {
			also := ""
			if extra != nil {
				also = ", and its " + extra.goName + ` maps to "` + extra.name + `", which the schema lacks`
			}
			return nil, within("."+f.Name, misfit("%v has no field for it%s; add one tagged `avro:%q`, or give a schema without it", t, also, f.Name))
		}
	}
	if extra != nil {
		return nil, within("."+extra.name, misfit("field %s of %v is not in the schema of %s; correct its avro tag, tag it `avro:\"-\"`, or give a schema that has it, with a default if some records lack it", extra.goName, t, n.Name))
	}
	return byField, nil
}

// unionMembers returns t's member for each branch of n; nil for a null branch
// that has none. Members are matched by name; an untagged one whose name is no
// branch's is matched by position.
func unionMembers(n *schema.Node, t reflect.Type) ([]*member, error) {
	if t.Kind() != reflect.Struct {
		return nil, wrongType(n, t)
	}
	members, err := membersOf(t)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(members, func(m member) bool { return !isNilable(m.typ) || len(m.hops) > 0 }) {
		return nil, wrongType(n, t)
	}
	byBranch := make([]*member, len(n.Branches))
	null, folded := n.NullBranch(), foldedBranches(n)
	for i := range members {
		m := &members[i]
		at := branchOf(n, folded, m.name)
		if at < 0 && !m.tagged {
			if at = i; null >= 0 && i >= null && len(members) < len(n.Branches) {
				at++
			}
		}
		if at < 0 || at >= len(byBranch) || byBranch[at] != nil {
			return nil, misfit("field %s of %v is not one branch of %s; tag it with the branch's full name", m.goName, t, n)
		}
		byBranch[at] = m
	}
	for i, b := range n.Branches {
		if byBranch[i] == nil && b.Kind != schema.Null {
			return nil, misfit("%v has no field for a branch of %s; add a pointer tagged `avro:%q`", t, n, b.BranchName())
		}
	}
	return byBranch, nil
}

// branchOf finds a branch by its name or else among the [foldedBranches]; -1 if neither.
func branchOf(n *schema.Node, folded map[string]int, name string) int {
	if i := n.Index(name); i >= 0 {
		return i
	}
	if i, ok := folded[strings.ToLower(name)]; ok {
		return i
	}
	return -1
}

// foldedBranches holds a union's branches by their full and short names in
// lower case; -1 for a name that several have.
func foldedBranches(n *schema.Node) map[string]int {
	folded := make(map[string]int, len(n.Branches))
	for i, b := range n.Branches {
		for _, name := range []string{b.BranchName(), cmp.Or(b.ShortName(), b.BranchName())} {
			name = strings.ToLower(name)
			if held, ok := folded[name]; ok && held != i {
				folded[name] = -1
			} else {
				folded[name] = i
			}
		}
	}
	return folded
}
