package main

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	twmb "github.com/twmb/avro"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/serde"
)

const costs = "Avro: against itself, and the limit"

var costRows = []func() []row{lineCosts, growth}

func lineCosts() []row {
	old, current := register(oldLine.schema, oldLine.value), register(purchaseLine.schema, purchaseLine.value)
	d, dst := lineReader(), new(lineV2)
	if decodeByHand(old.data, dst); *dst != purchaseLine.value {
		panic("the hand-written decoder disagrees")
	}
	resolved := each("magicbyte", func() error { return d.Deserialize(ctx, "t", old.data, dst) })
	return []row{
		{group: costs, name: "resolved, against the same record unresolved", goal: 1 / 1.05, ours: resolved,
			peers: []contender{each("unresolved", func() error { return d.Deserialize(ctx, "t", current.data, dst) })}},
		{group: costs, name: "resolved, against a decoder written by hand", ours: resolved,
			peers: []contender{each("by hand", func() error { decodeByHand(old.data, dst); return nil })}},
		{group: costs, name: "two goroutines sharing one deserializer", goal: 0.95, ours: inTwoGoroutines("magicbyte", old.data, d, d),
			peers: []contender{inTwoGoroutines("one each", old.data, d, lineReader())}},
	}
}

func growth() []row {
	return []row{
		tenfold("items", func(scale int) func() error { return decodeOrder(500 * scale) }),
		tenfold("fields, from first use", func(scale int) func() error { return firstUseOfWide(100 * scale) }),
		tenfold("versions, from first use", func(scale int) func() error { return firstUseOfVersions(20 * scale) }),
		firstUse[lineV2]("purchase line, v1 to v2", oldLine.schema, purchaseLine.schema, oldLine.value),
		firstUse[envelope]("Debezium", debezium().schema, debezium().schema, debezium().value),
	}
}

func lineReader() *serde.Deserializer[lineV2] {
	return must(avro.NewDeserializer[lineV2](client(), avro.MustParse(purchaseLine.schema)))
}

func inTwoGoroutines(name string, data []byte, readers ...*serde.Deserializer[lineV2]) contender {
	return contender{name, func(n int) {
		var wg sync.WaitGroup
		for _, d := range readers {
			wg.Go(func() {
				dst := new(struct {
					lineV2
					_ [128]byte // keeps the two targets on separate cache lines
				})
				for range (n + 1) / 2 {
					check(d.Deserialize(ctx, "t", data, &dst.lineV2))
				}
			})
		}
		wg.Wait()
	}}
}

// tenfold sets work of ten times the size beside ten runs of the small one.
func tenfold(what string, work func(scale int) func() error) row {
	small := work(1)
	return row{group: costs, name: "ten times the " + what, goal: 10.0 / 12, heldOut: true, ours: each("magicbyte", work(10)),
		peers: []contender{{"ten small", func(n int) { each("", small).run(10 * n) }}}}
}

func decodeOrder(items int) func() error {
	s := orderOf("", items, false)
	f, d, dst := register(s.schema, s.value), must(avro.NewDeserializer[order](client(), avro.MustParse(s.schema))), new(order)
	return func() error { return d.Deserialize(ctx, "t", f.data, dst) }
}

func firstUseOfWide(fields int) func() error {
	var names []string
	for i := range fields {
		names = append(names, fmt.Sprintf("f%d ['null','string']", i))
	}
	schema, data := record("Wide", names...), slices.Repeat([]byte("\x02\x02x"), fields)
	return func() error { return avro.MustParse(schema).Unmarshal(data, new(any)) }
}

func firstUseOfVersions(n int) func() error {
	var records [][]byte
	for _, schema := range versions(n) {
		records = append(records, register(schema, oldLine.value).data)
	}
	return func() error {
		d, dst := lineReader(), new(lineV2)
		for _, data := range records {
			check(d.Deserialize(ctx, "t", data, dst))
		}
		return nil
	}
}

// firstUse parses both schemas, resolves them, and decodes one record.
func firstUse[T any](name, writer, reader string, value any) row {
	data, ours, theirs := register(writer, value).data[5:], new(T), new(T)
	r := row{group: "Avro: first use of a schema", name: name, goal: 1,
		ours: each("magicbyte", func() error {
			return must(avro.Resolve(avro.MustParse(writer), avro.MustParse(reader))).Unmarshal(data, ours)
		}),
		peers: []contender{each("twmb", func() error {
			_, err := must(twmb.Resolve(twmb.MustParse(writer), twmb.MustParse(reader))).Decode(data, theirs)
			return err
		})}}
	r.ours.run(1)
	if r.peers[0].run(1); !reflect.DeepEqual(ours, theirs) {
		panic("twmb disagrees on " + name)
	}
	return r
}
