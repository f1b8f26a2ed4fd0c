package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	twmb "github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
	"github.com/magicbyte/magicbyte/wire"
)

// streamLength is how many records a stream has. The tests shorten it.
var streamLength = 400_000

func loopRows(yield func(row) bool) bool {
	const partitions = 6
	s := purchaseLine
	f, d := register(s.schema, s.value), lineReader()
	cluster := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, f.topic)))
	defer cluster.Close()
	connect := func(opts ...kgo.Opt) *kgo.Client {
		return must(kgo.NewClient(append(opts, kgo.SeedBrokers(cluster.ListenAddrs()...))...))
	}
	producer := connect(kgo.DefaultProduceTopic(f.topic))
	for i := range streamLength {
		producer.Produce(ctx, &kgo.Record{Key: fmt.Append(nil, "ord-", i), Value: f.data}, func(_ *kgo.Record, err error) { check(err) })
	}
	check(producer.Flush(ctx))
	producer.Close()

	// reading joins a new group and reads the whole topic through loop.
	reading := func(name string, loop func(context.Context, *kgo.Client, func(*lineV2)) error, opts ...kgo.Opt) contender {
		return each(name, func() error {
			cl := connect(append(opts, kgo.ConsumerGroup(rand.Text()), kgo.ConsumeTopics(f.topic))...)
			defer cl.Close()
			ctx, stop := context.WithCancel(ctx)
			defer stop()
			left := streamLength * int(s.value.Quantity)
			return loop(ctx, cl, func(line *lineV2) {
				if left -= int(line.Quantity); left == 0 {
					stop()
				}
			})
		})
	}
	codec := must(kgoserde.NewCodec(kgoserde.Bytes(), kgoserde.Schema(nil, d)))
	consume := func(opts ...kgoserde.ConsumeOption) contender {
		return reading("magicbyte", func(ctx context.Context, cl *kgo.Client, handle func(*lineV2)) error {
			return kgoserde.Consume(ctx, cl, codec, func(_ context.Context, r kgoserde.Record[[]byte, lineV2]) error { handle(r.Value); return nil }, opts...)
		}, kgo.AutoCommitMarks(), kgo.BlockRebalanceOnPoll())
	}
	bare := func(target func() *lineV2) []contender {
		return []contender{reading("bare loop", func(ctx context.Context, cl *kgo.Client, handle func(*lineV2)) error {
			for ctx.Err() == nil {
				for r := range cl.PollFetches(ctx).RecordsAll() {
					line := target()
					check(d.Deserialize(ctx, r.Topic, r.Value, line))
					handle(line)
				}
			}
			return nil
		})}
	}
	const group = "kgoserde: Consume against a bare poll loop, for each record"
	reused := new(lineV2)
	return yield(row{group: group, name: "a new value for each record", goal: 0.85, noisy: true, records: streamLength,
		ours: consume(), peers: bare(func() *lineV2 { return new(lineV2) })}) &&
		yield(row{group: group, name: "both reusing their values", goal: 0.85, noisy: true, records: streamLength,
			ours: consume(kgoserde.ReuseValues()), peers: bare(func() *lineV2 { return reused })})
}

// commandRows sets the built command, its start and pipes included, beside a
// loop over twmb/avro in this process. Both use plain JSON, though twmb's has numbers for times.
func commandRows(yield func(row) bool) bool {
	dir := must(os.MkdirTemp("", "magicbyte-bench"))
	defer func() { check(os.RemoveAll(dir)) }()
	binary := filepath.Join(dir, "magicbyte")
	build := exec.Command("go", "build", "-o", binary, "./cmd/magicbyte")
	build.Dir, build.Stderr = "..", os.Stderr
	check(build.Run())

	s := purchaseLine
	f, theirs := register(s.schema, s.value), twmb.MustParse(s.schema)
	lines := func(line []byte) []byte { return bytes.Repeat(append(line, '\n'), streamLength) }
	records := lines(hex.AppendEncode(nil, f.data))
	ourDocs, theirDocs := lines(must(avro.MustParse(s.schema).ToJSON(s.value, avro.PlainJSON))), lines(must(theirs.EncodeJSON(s.value)))

	command := func(input, want []byte, args ...string) contender {
		return converting("magicbyte", want, func(out io.Writer) error {
			cmd := exec.Command(binary, append(args, "--registry", registry().URL)...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), out, os.Stderr
			return cmd.Run()
		})
	}
	peer := func(input, want []byte, convert func(dst, line []byte) []byte) []contender {
		return []contender{converting("twmb", want, func(out io.Writer) error {
			w := bufio.NewWriter(out)
			for line := range bytes.Lines(input) {
				must(w.Write(append(convert(w.AvailableBuffer(), line[:len(line)-1]), '\n')))
			}
			return w.Flush()
		})}
	}
	const group = "The command, for each line"
	return yield(row{group: group, name: "encode", goal: 1, records: streamLength, ours: command(ourDocs, records, "encode", "--topic", f.topic),
		peers: peer(theirDocs, records, func(dst, line []byte) []byte {
			var v any
			check(theirs.DecodeJSON(line, &v))
			return hex.AppendEncode(dst, must(theirs.AppendEncode(wire.Append(make([]byte, 0, 128), f.id), v)))
		})}) &&
		yield(row{group: group, name: "decode", goal: 1, records: streamLength, ours: command(records, ourDocs, "decode"),
			peers: peer(records, theirDocs, func(dst, line []byte) []byte {
				var v any
				must(theirs.Decode(must(hex.AppendDecode(nil, line))[5:], &v))
				return must(theirs.AppendEncodeJSON(dst, v))
			})})
}

func converting(name string, want []byte, convert func(io.Writer) error) contender {
	var out bytes.Buffer
	return each(name, func() error {
		out.Reset()
		if check(convert(&out)); !bytes.Equal(want, out.Bytes()) {
			return fmt.Errorf("%s's output is not what was expected", name)
		}
		return nil
	})
}
