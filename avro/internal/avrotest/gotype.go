// Package avrotest makes schemas, values and Go types for the Avro tests.
package avrotest

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/magicbyte/magicbyte/avro/internal/logical"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// Node parses a schema that is known to be valid.
func Node(text string) *schema.Node {
	n, _, err := schema.Parse(text, nil)
	if err != nil {
		panic(fmt.Sprint(err, ": ", text))
	}
	return n
}

// GoType returns the static Go type that the manual gives for n. Where a record
// recurs, which reflect cannot build, it uses any.
func GoType(n *schema.Node) reflect.Type { return goType(n, nil) }

var leafTypes = map[schema.Kind]reflect.Type{
	schema.Null: reflect.TypeFor[any](), schema.Boolean: reflect.TypeFor[bool](),
	schema.Int: reflect.TypeFor[int32](), schema.Long: reflect.TypeFor[int64](),
	schema.Float: reflect.TypeFor[float32](), schema.Double: reflect.TypeFor[float64](),
	schema.Bytes: reflect.TypeFor[[]byte](), schema.String: reflect.TypeFor[string](), schema.Enum: reflect.TypeFor[string](),
}

func goType(n *schema.Node, open []*schema.Node) reflect.Type {
	switch {
	case slices.Contains(open, n):
		return reflect.TypeFor[any]()
	case n.Logical.IsTime():
		return reflect.TypeFor[time.Time]()
	case n.Logical.Unit() != 0:
		return reflect.TypeFor[time.Duration]()
	case n.Logical.IsDecimal():
		return reflect.TypeFor[*big.Rat]()
	case n.Logical == schema.Duration:
		return reflect.TypeFor[logical.Duration]()
	case n.Kind == schema.Fixed:
		return reflect.ArrayOf(n.Size, reflect.TypeFor[byte]())
	case n.Kind == schema.Array:
		return reflect.SliceOf(goType(n.Elem, open))
	case n.Kind == schema.Map:
		return reflect.MapOf(reflect.TypeFor[string](), goType(n.Elem, open))
	case n.Nullable() != nil:
		return pointerTo(goType(n.Nullable(), open))
	case n.Kind != schema.Record && n.Kind != schema.Union:
		return leafTypes[n.Kind]
	}
	var fields []reflect.StructField
	add := func(name string, t reflect.Type) {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", len(fields)), Type: t, Tag: reflect.StructTag(fmt.Sprintf("avro:%q", name))})
	}
	for _, f := range n.Fields {
		add(f.Name, goType(f.Type, append(open, n)))
	}
	for _, b := range n.Branches {
		if b.Kind != schema.Null {
			add(b.BranchName(), pointerTo(goType(b, open)))
		}
	}
	return reflect.StructOf(fields)
}

func pointerTo(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface {
		return t
	}
	return reflect.PointerTo(t)
}
