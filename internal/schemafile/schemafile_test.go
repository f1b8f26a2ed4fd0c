package schemafile_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/schemafile"
)

type files map[string]string

func (f files) load(name string) (*schemafile.File, error) {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return schemafile.Loader{FS: fsys}.Load(name)
}

const (
	order = `{"type": "record", "name": "Order", "namespace": "shop", "fields": [{"name": "total", "type": "Money"}]}`
	money = `{"type": "record", "name": "Money", "namespace": "shop", "fields": [{"name": "in", "type": "iso.Currency"}]}`
	code  = `{"type": "enum", "name": "iso.Currency", "symbols": ["USD"]}`
)

func TestLoadFindsReferences(t *testing.T) {
	for _, tt := range []struct {
		name, root string
		files      files
		deps       []string
	}{
		{"Avro by declared name", "o.AVSC", files{"o.AVSC": order, "m.avsc": money, "c.avsc": code, "junk.avsc": "{"}, []string{"iso.Currency", "shop.Money"}},
		{"Avro with no namespace", "o.avsc", files{"o.avsc": order, "m.avsc": `{"type": "fixed", "name": "Money", "size": 8}`}, []string{"Money"}},
		{"Avro with comments", "o.avsc", files{"o.avsc": order, "m.avsc": "// the amount\n" + money, "c.avsc": code}, []string{"iso.Currency", "shop.Money"}},
		{"JSON by path", "a/o.json", files{
			"a/o.json":      `{"properties": {"t": {"$ref": "../common/m.json#/properties/in"}}}`,
			"common/m.json": `{"properties": {"in": {"$ref": "./c.json"}}}`, "common/c.json": `{"type": "string"}`,
		}, []string{"./c.json", "../common/m.json"}},
		{"JSON under an $id", "o.json", files{
			"o.json": `{"$id": "https://example.com/s/o.json", "properties": {"a": {"$ref": "m.json"}, "b": {"$ref": "https://example.com/code"}}}`,
			"m.json": `{"type": "integer"}`, "c.json": `{"$id": "https://example.com/code", "type": "string"}`,
		}, []string{"m.json", "https://example.com/code"}},
		{"Protobuf from the package root", "proto/shop/o.proto", files{
			"proto/shop/o.proto": `syntax = "proto3"; import "shop/m.proto"; import "google/protobuf/timestamp.proto"; message O { M m = 1; }`,
			"proto/shop/m.proto": `syntax = "proto3"; message M { int64 cents = 1; }`,
		}, []string{"shop/m.proto"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f, err := tt.files.load(tt.root)
			require.NoError(t, err)
			var deps []string
			for _, d := range f.Source.Deps {
				deps = append(deps, d.Name)
			}
			assert.ElementsMatch(t, tt.deps, deps)
		})
	}
}

func TestLoadRefuses(t *testing.T) {
	for _, tt := range []struct {
		root  string
		files files
		want  string
	}{
		{"o.txt", files{"o.txt": order}, "ends in .avsc"},
		{"o.avsc", files{"o.avsc": order}, `o.avsc: shop.Order.total: unknown type "shop.Money"`},
		{"o.avsc", files{"o.avsc": order, "m1.avsc": money, "m2.avsc": money}, "m1.avsc, m2.avsc all define"},
		{"o.avsc", files{"o.avsc": order, "m.avsc": `{"type": "record", "name": "shop.Money"}`}, "m.avsc: "},
		{"o.avsc", files{"o.avsc": order, "shop.Money.avsc": code}, `"shop.Money"`},
		{"a.json", files{"a.json": `{"items": {"$ref": "b.json"}}`, "b.json": `{"items": {"$ref": "a.json"}}`}, "cycle"},
		{"a.json", files{"a.json": `{"$ref": "token"}`, "token": `{}`}, `"token" is in no file`},
		{"a.json", files{"a.json": order}, "name it .avsc"},
	} {
		_, err := tt.files.load(tt.root)
		assert.ErrorContains(t, err, tt.want)
	}
}
