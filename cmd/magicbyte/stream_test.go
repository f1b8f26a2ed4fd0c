package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"golang.org/x/text/encoding/unicode"

	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

const (
	purchaseJSON = `{"line_seq":1,"order_id":"o-1","line_id":"l-1","course_id":"c-9","line_type":"sale","unit_price_cents":4900,` +
		`"quantity":1,"event_time":"2024-03-31T13:45:30.25Z","event_id":"e-1","currency":"EUR"}` + "\n"
	purchaseHex = "000000000102066f2d31066c2d3106632d3900c84c0294c690ccd26306652d3106455552\n"
)

// withSchema points the commands at a registry in which orders-value is text.
func withSchema(t testing.TB, text string) *registrytest.Server {
	server := registrytest.NewServer()
	t.Cleanup(server.Close)
	t.Setenv("SCHEMA_REGISTRY_URL", server.URL)
	client, err := registryclient.New(server.URL)
	require.NoError(t, err)
	_, err = client.Register(t.Context(), "orders-value", registryclient.Schema{Text: text})
	require.NoError(t, err)
	return server
}

// runInProcess returns a command line's exit status and its standard error.
func runInProcess(ctx context.Context, in io.Reader, out io.Writer, line string) (int, string) {
	root := newRoot()
	var stderr bytes.Buffer
	root.SetArgs(strings.Fields(line))
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(&stderr)
	return execute(ctx, root), stderr.String()
}

func convert(t *testing.T, line, input string) string {
	t.Helper()
	var out strings.Builder
	status, stderr := runInProcess(t.Context(), strings.NewReader(input), &out, line)
	require.Equal(t, exitFine, status, stderr)
	return out.String()
}

// A session is a running command, on pipes.
type session struct {
	in        *io.PipeWriter
	out       *bufio.Reader
	interrupt func()
	status    chan int
}

func startSession(t *testing.T, line string) session {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	s := session{in, bufio.NewReader(out), interrupt, make(chan int, 1)}
	t.Cleanup(func() { _, _ = in.Close(), out.Close() })
	go func() {
		status, stderr := runInProcess(ctx, stdin, stdout, line)
		stdout.CloseWithError(usagef("the command ended: %s", stderr))
		s.status <- status
	}()
	return s
}

func (s session) send(t *testing.T, text string) {
	_, err := io.WriteString(s.in, text)
	require.NoError(t, err)
}

func (s session) line(t *testing.T) string {
	line, err := s.out.ReadString('\n')
	require.NoError(t, err)
	return line
}

func TestLinesAsPeopleSaveThem(t *testing.T) {
	withSchema(t, workloads.PurchaseLineV2)
	utf16 := func(text string) string {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return text
	}
	for name, save := range map[string]func(string) string{
		"BOM and CRLF":     func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"blank lines":      func(s string) string { return "\n" + strings.ReplaceAll(s, "\n", " \n\t\n ") },
		"CR alone":         func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"no last line end": strings.TrimSpace,
		"files joined":     func(s string) string { return strings.ReplaceAll(s, "\n", "\n\ufeff") },
		"UTF-16":           utf16,
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, purchaseHex+purchaseHex, convert(t, "encode --topic orders", save(purchaseJSON+purchaseJSON)))
			assert.Equal(t, purchaseJSON+purchaseJSON, convert(t, "decode", save(purchaseHex+purchaseHex))) //nolint:testifylint // the bytes matter
		})
	}
}

func TestLongLines(t *testing.T) {
	withSchema(t, `"string"`)
	input := `"a"` + "\n" + `"` + strings.Repeat("é", 1<<20) + `"` + "\n" + `"b"` + "\n"
	assert.Zero(t, strings.Compare(input, convert(t, "decode", convert(t, "encode --topic orders", input))))
}

func TestAPipeIsAnsweredLineByLine(t *testing.T) {
	server := withSchema(t, workloads.PurchaseLineV2)
	encode, decode := startSession(t, "encode --topic orders"), startSession(t, "decode")
	for range 2 {
		encode.send(t, purchaseJSON)
		decode.send(t, encode.line(t))
		assert.JSONEq(t, purchaseJSON, decode.line(t))
	}
	encode.interrupt()
	assert.Equal(t, exitFinding, <-encode.status, "interrupted while it waits for input")
	server.Stop()
	decode.send(t, "0000000002\n")
	assert.Equal(t, exitUnavailable, <-decode.status)
}

// withTopic points the commands at a cluster that has the topic orders.
func withTopic(t *testing.T) *kfake.Cluster {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.SeedTopics(4, "orders"))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	t.Setenv("KAFKA_BROKERS", cluster.ListenAddrs()[0])
	return cluster
}

func TestConsumeGetsEachRecordOnce(t *testing.T) {
	withSchema(t, `"long"`)
	withTopic(t)
	var input strings.Builder
	var want []string
	for i := range 10_000 {
		_, _ = fmt.Fprintf(&input, `{"key":"%d","value":%[1]d}`+"\n", i)
		want = append(want, strconv.Itoa(i))
	}
	slices.Sort(want)
	convert(t, "produce --topic orders --envelope", input.String())
	whole := convert(t, "consume --topic orders", "")
	inParts := convert(t, "consume --topic orders --group g --max 3333", "") + convert(t, "consume --topic orders --group g", "")
	for _, output := range []string{whole, inParts} {
		assert.True(t, slices.Equal(want, slices.Sorted(strings.FieldsSeq(output))))
	}
}

func TestProduceNamesTheLineThatABrokerWouldRefuse(t *testing.T) {
	withSchema(t, `"string"`)
	withTopic(t)
	input := `"a"` + "\n" + `"` + strings.Repeat("x", 2<<20) + `"`
	status, stderr := runInProcess(t.Context(), strings.NewReader(input), io.Discard, "produce --topic orders")
	assert.Equal(t, exitFinding, status)
	assert.Regexp(t, `produced 1 record to orders\nmagicbyte: line 2: .*MESSAGE_TOO_LARGE`, stderr)
}

func TestConsumeFollowsWhatProduceIsGiven(t *testing.T) {
	withSchema(t, workloads.PurchaseLineV2)
	cluster := withTopic(t)
	produce, consume := startSession(t, "produce --topic orders --timeout 2s"), startSession(t, "consume --topic orders --follow")
	for range 2 {
		produce.send(t, purchaseJSON)
		assert.JSONEq(t, purchaseJSON, consume.line(t))
	}
	consume.interrupt()
	assert.Equal(t, exitFine, <-consume.status)
	cluster.Close()
	produce.send(t, purchaseJSON)
	assert.Equal(t, exitUnavailable, <-produce.status, "the broker is lost while the input is still open")
}

func TestServe(t *testing.T) {
	serve := startSession(t, "serve --listen :0")
	url := strings.TrimSpace(serve.line(t))
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+$`, url)
	client, err := registryclient.New(url)
	require.NoError(t, err)
	_, err = client.Register(t.Context(), "orders-value", registryclient.Schema{Text: workloads.PurchaseLineV2})
	require.NoError(t, err)
	assert.Equal(t, purchaseHex, convert(t, "encode --topic orders --registry "+url, purchaseJSON))
	serve.interrupt()
	assert.Equal(t, exitFine, <-serve.status)
}

// repeat reads as n copies of line, where n is a multiple of 1,000.
func repeat(line string, n int) io.Reader {
	block := strings.Repeat(line, 1000)
	blocks := make([]io.Reader, n/1000)
	for i := range blocks {
		blocks[i] = strings.NewReader(block)
	}
	return io.MultiReader(blocks...)
}

// A heapGauge counts lines, and now and then measures the live heap.
type heapGauge struct {
	lines int
	heaps []uint64
}

func (g *heapGauge) Write(p []byte) (int, error) {
	if g.lines += bytes.Count(p, []byte("\n")); g.lines > len(g.heaps)*100_000 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		g.heaps = append(g.heaps, stats.HeapAlloc)
	}
	return len(p), nil
}

func TestAMillionLinesTakeConstantMemory(t *testing.T) {
	if testing.Short() || raceEnabled {
		t.Skip("it takes several seconds, and a minute under the race detector")
	}
	withSchema(t, workloads.PurchaseLineV2)
	for line, input := range map[string]string{"encode --topic orders": purchaseJSON, "decode": purchaseHex} {
		var gauge heapGauge
		status, stderr := runInProcess(t.Context(), repeat(input, 1_000_000), &gauge, line)
		require.Equal(t, exitFine, status, stderr)
		assert.Equal(t, 1_000_000, gauge.lines)
		for _, heap := range gauge.heaps {
			assert.Less(t, heap, gauge.heaps[0]+1<<20, line)
		}
	}
}

func BenchmarkStream(b *testing.B) {
	withSchema(b, workloads.PurchaseLineV2)
	for line, input := range map[string]string{"encode --topic orders": purchaseJSON, "decode": purchaseHex} {
		b.Run(strings.Fields(line)[0], func(b *testing.B) {
			const lines = 100_000
			for b.Loop() {
				status, stderr := runInProcess(b.Context(), repeat(input, lines), io.Discard, line)
				require.Equal(b, exitFine, status, stderr)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/lines, "ns/line")
		})
	}
}
