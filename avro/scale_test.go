package avro_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
)

// list joins n copies of pattern, with # standing for each one's number.
func list(n int, pattern string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(pattern, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

// nested puts an int in n copies of pattern, at @. # is a level's number, and ^ its parent's.
func nested(n int, pattern string) string {
	var opening, closing []string
	for i := range n {
		before, after, _ := strings.Cut(strings.NewReplacer("#", fmt.Sprint(i), "^", fmt.Sprint(max(i-1, 0))).Replace(pattern), "@")
		opening, closing = append(opening, before), append([]string{after}, closing...)
	}
	return strings.Join(opening, "") + `'int'` + strings.Join(closing, "")
}

func tagged(name string, t reflect.Type) reflect.StructField {
	return reflect.StructField{Name: strings.ToUpper(name), Type: t, Tag: reflect.StructTag(`avro:"` + name + `"`)}
}

// A shape is a schema that grows one way, with a value of it and perhaps a type for that.
type shape struct {
	schema string
	data   []byte
	typ    reflect.Type
}

var shapes = map[string]func(n int) shape{
	"fields with aliases": func(n int) shape {
		return shape{schema: record(list(n, `{'name':'a#','type':'int','aliases':['b#']},{'name':'b#','type':'int'}`)), data: make([]byte, 2*n)}
	},
	"uses of a large enum": func(n int) shape {
		enum := `{'name':'e','type':{'type':'enum','name':'E','symbols':[` + list(n, `'S#'`) + `]}},`
		return shape{schema: record(enum + list(n, `{'name':'f#','type':'E'}`)), data: make([]byte, n+1)}
	},
	"branches of one short name": func(n int) shape {
		return shape{schema: field(`[` + list(n, `{'type':'record','name':'t#.Value','fields':[{'name':'x','type':'int'}]}`) + `]`), data: []byte{0, 0}}
	},
	"branches in a struct of pointers": func(n int) shape {
		members := make([]reflect.StructField, n)
		for i := range members {
			members[i] = reflect.StructField{Name: fmt.Sprint("B", i), Type: reflect.TypeFor[*point]()}
		}
		return shape{`[` + list(n, `{'type':'record','name':'P#','fields':[{'name':'x','type':'int'}]}`) + `]`, []byte{0, 0}, reflect.StructOf(members)}
	},
	"nested maps": func(n int) shape {
		return shape{schema: nested(n, `{'type':'map','values':@}`), data: []byte{0}}
	},
	"nested structs": func(n int) shape {
		typ := reflect.TypeFor[int32]()
		for range n {
			typ = reflect.StructOf([]reflect.StructField{tagged("x", reflect.TypeFor[int32]()), tagged("f", typ)})
		}
		return shape{nested(n, `{'type':'record','name':'L#','fields':[{'name':'x','type':'int'},{'name':'f','type':@}]}`), make([]byte, n+1), typ}
	},
	"nested nullable records": func(n int) shape {
		return shape{schema: nested(n, `{'type':'record','name':'L#','fields':[{'name':'f','type':['null',@]}]}`), data: append([]byte(strings.Repeat("\x02", n)), 0)}
	},
}

// exercise takes a shape through parsing, resolution, reading and writing.
func (s shape) exercise(t require.TestingT) {
	writer, reader := avro.MustParse(quoted(s.schema)), avro.MustParse(quoted(s.schema))
	require.NoError(t, avro.CheckCompatible(writer, reader))
	var dst any = new(any)
	if s.typ != nil {
		dst = reflect.New(s.typ).Interface()
	}
	require.NoError(t, must(avro.Resolve(writer, reader)).Unmarshal(s.data, dst))
	require.Equal(t, s.data, must(reader.Marshal(dst)))
}

func TestMemoryGrowsWithTheSchema(t *testing.T) {
	for name, grow := range shapes {
		small, large := grow(100), grow(1000)
		assert.Less(t, allocated(func() { large.exercise(t) }), 20*allocated(func() { small.exercise(t) }), name)
	}
}

func BenchmarkSchemaGrowth(b *testing.B) {
	for name, grow := range shapes {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				s := grow(n)
				for b.Loop() {
					s.exercise(b)
				}
			})
		}
	}
}

// chain returns the last of n schemas that each use the one before.
func chain(n int) *avro.Schema {
	s := avro.MustParse(quoted(`{'type':'fixed','name':'L0','size':1}`))
	for i := range n {
		s = avro.MustParse(quoted(fmt.Sprintf(`{'type':'record','name':'L%d','fields':[{'name':'f','type':'L%d'}]}`, i+1, i)), s)
	}
	return s
}

func TestAChainOfDependenciesCostsEachLinkLittle(t *testing.T) {
	assert.Less(t, allocated(func() { chain(1000) }), 20*allocated(func() { chain(100) }))
	assert.Equal(t, map[string]any{"f": []byte{7}}, unmarshal(t, avro.MustParse(field(`'L0'`), chain(100)), []byte{7}), "the far end is found")
}

func TestAChangeReachesEveryRecordOfACycle(t *testing.T) {
	// Each level refers back to its parent, and only the outermost differs.
	ladder := func(kind string) string {
		levels := nested(50, `{'type':'record','name':'L#','fields':[{'name':'up','type':['null','L^']},{'name':'down','type':['null',@]}]}`)
		return quoted(strings.Replace(levels, `'fields':[`, `'fields':[{'name':'x','type':'`+kind+`'},`, 1))
	}
	deep := strings.Repeat("0002", 49) + strings.Repeat("02", 49)
	rest := "0000" + strings.Repeat("00", 49)
	got, err := transcoded(ladder("int"), ladder("float"), unhex("02"+deep+"02"+rest))
	require.NoError(t, err)
	assert.Equal(t, unhex("0000803f"+deep+"0000803f"+rest), got)
}

func TestBranchesThatShareARecordPayForItOnce(t *testing.T) {
	preflight := func(n int) uint64 {
		text := quoted(`[{'type':'record','name':'H','fields':[` + list(n, `{'name':'a#','type':'int'}`) + `]},` +
			list(n, `{'type':'record','name':'P#','fields':[{'name':'h','type':'H'}]}`) + `]`)
		d := must(avro.NewDeserializer[any](registry(t, text), nil))
		return allocated(func() { require.NoError(t, d.Preflight(t.Context(), "t")) })
	}
	assert.Less(t, preflight(1000), 20*preflight(100))
}

func TestABareStringCostsLittleBesideALargeEnum(t *testing.T) {
	write := func(n int) uint64 {
		s := avro.MustParse(quoted(`{'type':'array','items':['string',{'type':'enum','name':'E','symbols':[` + list(n, `'S#'`) + `]}]}`))
		values := strings.Split(list(n, "x#"), ",")
		return allocated(func() { must(s.Marshal(values)) })
	}
	assert.Less(t, write(1000), 20*write(100))
}
