package avrogen_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"go/format"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro/avrogen"
	"github.com/magicbyte/magicbyte/avro/internal/avrotest"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/cases"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
)

func TestAwkwardSchemasCompileAndRoundTrip(t *testing.T) {
	t.Parallel()
	lines, err := os.ReadFile("testdata/awkward.jsonl")
	require.NoError(t, err)
	texts := append(strings.Split(strings.TrimSpace(string(lines)), "\n"),
		workloads.PurchaseLineV2, doubling(40),
		"{\"type\":\"enum\",\n\"name\":\"Ticks\",\"doc\":\"`a` ``\",\"symbols\":[\"a\"]}",
		"\ufeff{\"type\":\"enum\", // note\n\"name\":\"Raw\",\"doc\":\"\ufeff \xff \u202e\",\"symbols\":[\"a\"]}")
	var packages [][]string
	for _, text := range texts {
		packages = append(packages, []string{text})
	}
	roundTrip(t, append(packages, texts))
}

func TestConformanceSchemasCompileAndRoundTrip(t *testing.T) {
	t.Parallel()
	var texts []string
	seen := map[string]bool{}
	add := func(text string) {
		if !seen[text] {
			seen[text], texts = true, append(texts, text)
		}
	}
	for _, c := range cases.Load[struct {
		Schema string
		Valid  bool
	}](t, "avro-schemas.jsonl") {
		if c.Valid {
			add(c.Schema)
		}
	}
	for _, c := range cases.Load[struct{ Writer, Reader string }](t, "avro-resolution.jsonl") {
		add(c.Writer)
		add(c.Reader)
	}
	roundTrip(t, [][]string{texts})
}

func TestGeneratedCodeServesASerializer(t *testing.T) {
	t.Parallel()
	driver, err := os.ReadFile("testdata/registry.go.txt")
	require.NoError(t, err)
	code, err := avrogen.Generate("main",
		avrogen.Schema{Text: `{"type":"record","name":"s.Money","fields":[{"name":"amount","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}}]}`},
		avrogen.Schema{
			Text: `{"type":"record","name":"s.Order","doc":"a \"b\"","fields":[{"name":"total","type":["null","string","Money"]},
				{"name":"kind","type":{"type":"enum","name":"Kind","symbols":["sale","refund"]}},
				{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}}]}`,
			References: []registryclient.Reference{{Name: "s.Money", Subject: "money", Version: 1}},
		})
	require.NoError(t, err)
	assert.Equal(t, "000000000204047d0002d00f\n320 refund 1000\n", string(run(t, map[string][]byte{"driver.go": driver, "types.go": code}, nil)))
}

// doubling returns a record whose size in place would double at each level.
func doubling(levels int) string {
	text := `{"type":"fixed","name":"L0","size":4096}`
	for i := 1; i <= levels; i++ {
		text = fmt.Sprintf(`{"type":"record","name":"L%d","fields":[{"name":"a","type":%s},{"name":"b","type":"L%d"}]}`, i, text, i-1)
	}
	return text
}

var (
	schemaVar = regexp.MustCompile(`(?m)^var (\S+)Schema = avro\.MustParse`)
	directive = regexp.MustCompile(`(?m)^\s*(//[a-z]|// *\+build)`)
)

// roundTrip generates a package from each list of schemas, and runs a program
// that passes sample records through the generated types.
func roundTrip(t *testing.T, packages [][]string) {
	driver, err := os.ReadFile("testdata/driver.go.txt")
	require.NoError(t, err)
	files := map[string][]byte{"driver.go": driver}
	var imports, calls string
	var texts []string
	var samples [][][]byte
	for i, list := range packages {
		var schemas []avrogen.Schema
		for _, text := range list {
			schemas = append(schemas, avrogen.Schema{Name: "dir/2 events.avsc", Text: text})
			texts, samples = append(texts, text), append(samples, sampleRecords(avrotest.Node(text)))
		}
		pkg := fmt.Sprint("p", i)
		code, err := avrogen.Generate(pkg, schemas...)
		require.NoError(t, err)
		formatted, err := format.Source(code)
		require.NoError(t, err)
		require.Equal(t, string(formatted), string(code))
		require.NotRegexp(t, directive, string(code))
		files[pkg+"/types.go"] = code
		imports += fmt.Sprintf("import \"github.com/magicbyte/magicbyte/avro/avrogen/generated/%s\"\n", pkg)
		for _, match := range schemaVar.FindAllSubmatch(code, -1) {
			calls += fmt.Sprintf("trip(new(%s.%s), %[1]s.%[2]sSchema)\n", pkg, match[1])
		}
	}
	files["trips.go"] = fmt.Appendf(nil, "package main\n%sfunc trips() {\n%s}\n", imports, calls)

	var results []struct {
		Text, Err string
		Records   [][]byte
	}
	require.NoError(t, json.Unmarshal(run(t, files, samples), &results))
	require.Len(t, results, len(texts))
	for i, r := range results {
		assert.Empty(t, r.Err, texts[i])
		assert.Equal(t, samples[i], r.Records, texts[i])
		assert.Equal(t, avrotest.Node(texts[i]).JSON(false), avrotest.Node(r.Text).JSON(false), "the embedded schema")
	}
}

// run builds files as if they were the directory "generated" here, and runs them on input.
func run(t *testing.T, files map[string][]byte, input any) []byte {
	dir, replace := t.TempDir(), map[string]string{}
	for name, code := range files {
		path := filepath.Join(dir, strings.ReplaceAll(name, "/", "_"))
		require.NoError(t, os.WriteFile(path, code, 0o600))
		replace[filepath.Join("generated", name)] = path
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	stdin, err := json.Marshal(input)
	require.NoError(t, err)

	cmd := exec.CommandContext(t.Context(), "go", "run", "-overlay", filepath.Join(dir, "overlay.json"), "./generated")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return out
}

// sampleRecords returns records of n, or none if it has no small ones.
func sampleRecords(n *schema.Node) (records [][]byte) {
	for seed := range uint64(40) {
		s := sampler{random: rand.New(rand.NewPCG(seed, 1)), out: []byte{}, budget: 200}
		if s.value(n); s.budget >= 0 {
			records = append(records, s.out)
		}
	}
	return records
}

// A sampler writes values in the one encoding that Marshal would choose.
type sampler struct {
	random *rand.Rand
	out    []byte
	budget int
}

func (s *sampler) long(v int) { s.out = binary.AppendVarint(s.out, int64(v)) }

func (s *sampler) span(text string) {
	s.long(len(text))
	s.out = append(s.out, text...)
}

// pick writes one of n indexes. With none to pick, there is no value.
func (s *sampler) pick(n int) int {
	if n == 0 {
		s.budget = -1
		return -1
	}
	i := s.random.IntN(n)
	s.long(i)
	return i
}

func (s *sampler) value(n *schema.Node) {
	if s.budget--; s.budget < 0 {
		return
	}
	switch n.Kind {
	case schema.Boolean:
		s.out = append(s.out, byte(s.random.IntN(2)))
	case schema.Int, schema.Long:
		s.pick(100_000)
	case schema.Float:
		s.out = append(s.out, 1, 2, 3, byte(s.random.IntN(100)))
	case schema.Double:
		s.out = append(s.out, 1, 2, 3, 4, 5, 6, 7, byte(s.random.IntN(100)))
	case schema.String:
		s.span(fmt.Sprintf("123e4567-e89b-12d3-a456-42661417400%d", s.random.IntN(10)))
	case schema.Bytes:
		if n.Logical == schema.BigDecimal {
			s.span("\x02\x07\x02") // 0.7
		} else {
			s.span(string(rune(1 + s.random.IntN(9))))
		}
	case schema.Fixed:
		if s.out = append(s.out, make([]byte, n.Size)...); n.Size > 0 {
			s.out[len(s.out)-1] = byte(s.random.IntN(10))
		}
	case schema.Enum:
		s.pick(len(n.Symbols))
	case schema.Union:
		if i := s.pick(len(n.Branches)); i >= 0 {
			s.value(n.Branches[i])
		}
	case schema.Record:
		for _, f := range n.Fields {
			s.value(f.Type)
		}
	case schema.Array, schema.Map:
		if s.pick(2) == 1 {
			if n.Kind == schema.Map {
				s.span("k")
			}
			s.value(n.Elem)
			s.long(0)
		}
	}
}
