package avrotest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// A Gen makes random schemas, evolutions and data from a seed.
type Gen struct {
	*rand.Rand
	names    int
	defined  []string // the named types that may be used again
	building []string // the records that may be used only where that can end
}

// New returns the generator for a seed.
func New(seed uint64) *Gen { return &Gen{Rand: rand.New(rand.NewPCG(seed, 1))} }

type object = map[string]any

func pick[T any](g *Gen, from ...T) T { return from[g.IntN(len(from))] }

func (g *Gen) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// Schema returns a random schema's text.
func (g *Gen) Schema() string {
	if g.IntN(8) == 0 {
		return text(g.typ(3))
	}
	return text(g.record(3))
}

func text(v any) string {
	out, _ := json.Marshal(v) // maps, slices and strings always marshal
	return string(out)
}

func (g *Gen) named(o object) object {
	o["name"] = pick(g, "a.", "a.b.") + g.name("T")
	if o["type"] != "record" {
		g.defined = append(g.defined, o["name"].(string))
	}
	return o
}

func (g *Gen) leaf() any {
	switch g.IntN(12) {
	case 0:
		return g.named(object{"type": "enum", "symbols": []any{"A", "B", "C"}})
	case 1:
		return g.named(object{"type": "fixed", "size": g.IntN(5)})
	case 2:
		return object{"type": "int", "logicalType": pick(g, "date", "time-millis")}
	case 3:
		return object{"type": "long", "logicalType": pick(g, "time-micros", "timestamp-millis", "timestamp-micros", "timestamp-nanos", "local-timestamp-micros")}
	case 4:
		return pick(g, object{"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": g.IntN(22)}, object{"type": "string", "logicalType": "uuid"})
	case 5:
		return g.named(pick(g, object{"type": "fixed", "size": 12, "logicalType": "duration"}, object{"type": "fixed", "size": 16, "logicalType": "uuid"},
			object{"type": "fixed", "size": 13, "logicalType": "decimal", "precision": 30, "scale": 2}))
	}
	return pick(g, "null", "boolean", "int", "long", "float", "double", "bytes", "string", "string")
}

func (g *Gen) typ(depth int) any {
	switch n := g.IntN(14); {
	case depth == 0 || n < 6:
		return g.leaf()
	case n == 6:
		return object{"type": "array", "items": g.typ(depth - 1)}
	case n == 7:
		return object{"type": "map", "values": g.typ(depth - 1)}
	case n == 8:
		return g.record(depth - 1)
	case n == 9 && len(g.building) > 0:
		again := pick(g, g.building...)
		return pick[any](g, []any{"null", again}, object{"type": "array", "items": again})
	case n == 10 && len(g.defined) > 0:
		return pick(g, g.defined...)
	}
	return g.union(depth)
}

func (g *Gen) union(depth int) any {
	branches, taken := []any{}, map[string]bool{}
	for i := range pick(g, 1, 2, 2, 2, 3, 5) {
		var b any = "null"
		if i > 0 || g.IntN(4) == 0 {
			defined := len(g.defined)
			if b = g.typ(depth - 1); taken[branchKey(b)] || branchKey(b) == "" {
				g.defined = g.defined[:defined]
				continue
			}
		}
		branches, taken[branchKey(b)] = append(branches, b), true
	}
	if len(branches) == 0 {
		return "long"
	}
	if len(branches) == 2 && branches[0] == "null" && g.IntN(3) == 0 {
		slices.Reverse(branches)
	}
	return branches
}

func branchKey(b any) string {
	if o, ok := b.(object); ok {
		if name, ok := o["name"].(string); ok {
			return name
		}
		b = o["type"]
	}
	key, _ := b.(string)
	return key
}

func (g *Gen) record(depth int) any {
	r := g.named(object{"type": "record"})
	g.building = append(g.building, r["name"].(string))
	fields := []any{}
	for range g.IntN(7) {
		fields = append(fields, object{"name": g.name("f"), "type": g.typ(depth)})
	}
	r["fields"], g.building = fields, g.building[:len(g.building)-1]
	g.defined = append(g.defined, r["name"].(string))
	return r
}

// Evolve returns a changed schema, which may or may not be compatible or valid.
// It leaves logical types alone.
func (g *Gen) Evolve(schema string) string {
	var tree any
	_ = json.Unmarshal([]byte(schema), &tree) // it came from Schema
	return text(g.evolve(tree, false))
}

var promotions = map[string][]any{
	"int": {"long", "float", "double"}, "long": {"float", "double", "int"}, "float": {"double"}, "string": {"bytes"}, "bytes": {"string"},
}

func (g *Gen) evolve(t any, inUnion bool) any {
	switch v := t.(type) {
	case string:
		if wider := promotions[v]; wider != nil && g.IntN(4) == 0 {
			t = pick(g, wider...)
		}
	case []any:
		for i := range v {
			v[i] = g.evolve(v[i], true)
		}
		g.Shuffle(len(v), func(i, j int) { v[i], v[j] = v[j], v[i] })
		return pick[any](g, v, v, v, v, append(slices.Clone(v), "boolean"), v[:len(v)-1], v[0])
	case object:
		g.evolveObject(v)
	}
	if !inUnion && t != "null" && g.IntN(8) == 0 {
		return pick(g, []any{"null", t}, []any{t, "null", g.named(object{"type": "fixed", "size": 1})})
	}
	return t
}

var newFields = []object{
	{"type": "string", "default": "USD"},
	{"type": "long", "default": int64(1) << 60},
	{"type": "boolean", "default": true},
	{"type": "bytes", "default": "\u00ff"},
	{"type": []any{"null", "double"}, "default": nil},
	{"type": []any{"string", "null"}, "default": "x"},
	{"type": []any{"int", "string"}, "default": "x"},
	{"type": object{"type": "array", "items": "string"}, "default": []any{"a", "b"}},
	{"type": object{"type": "map", "values": "int"}, "default": object{"k": 1}},
	{"type": object{"type": "long", "logicalType": "timestamp-millis"}, "default": 5},
}

func (g *Gen) evolveObject(o object) {
	for _, key := range []string{"items", "values"} {
		if o[key] != nil {
			o[key] = g.evolve(o[key], false)
		}
	}
	if o["type"] == "enum" {
		o["symbols"] = pick(g, []any{"A", "B", "C"}, []any{"C", "D", "B", "A"}, []any{"B", "A"})
		if g.IntN(2) == 0 {
			o["default"] = "B"
		}
	}
	old, ok := o["fields"].([]any)
	if !ok {
		return
	}
	fields := []any{}
	for _, f := range old {
		field := f.(object)
		field["type"] = g.evolve(field["type"], false)
		switch g.IntN(8) {
		case 0:
			continue
		case 1:
			field["aliases"], field["name"] = []any{field["name"]}, g.name("f")
		case 2:
			added := maps.Clone(pick(g, newFields...))
			added["name"], fields = g.name("f"), append(fields, added)
		}
		fields = append(fields, field)
	}
	if g.IntN(3) == 0 {
		g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	}
	o["fields"] = fields
}
