package schema

import (
	"fmt"
	"slices"
	"strings"
)

const debeziumTime = "io.debezium.time."

// debeziumMeasures holds what Debezium's names store. Its timestamps are a
// column's clock reading, counted as if in UTC.
var debeziumMeasures = map[string]Logical{
	"Date": Date, "Time": TimeMillis, "MicroTime": TimeMicros, "NanoTime": timeNanos, "MicroDuration": spanMicros,
	"Timestamp": TimestampMillis, "MicroTimestamp": TimestampMicros, "NanoTimestamp": TimestampNanos,
}

func (n *Node) setMeasure() {
	n.Measure = n.Logical
	if l := debeziumMeasures[strings.TrimPrefix(n.DebeziumUnit(), debeziumTime)]; slices.Contains(logicals[l].on, n.Kind) {
		n.Measure = l
	}
}

// DebeziumUnit returns the unit of a number that Debezium marks as a time by its
// Connect name alone, such as "io.debezium.time.MicroTimestamp"; otherwise "".
func (n *Node) DebeziumUnit() string {
	name := n.Prop("connect.name").Text
	if n.Logical != None || n.Kind == String || !strings.HasPrefix(name, debeziumTime) {
		return ""
	}
	return name
}

// Unit names what n's stored value counts; it is empty for a plain type. Two
// types store alike if they have the same.
func (n *Node) Unit() string {
	switch {
	case n.Measure == Decimal:
		return fmt.Sprint("decimal scale ", n.Scale)
	case n.Measure.Family() != Plain:
		return n.Measure.String()
	}
	return n.DebeziumUnit()
}

// Commensurable reports whether two types that have a [Node.Unit] measure the same thing.
func Commensurable(a, b *Node) bool {
	if a.Measure == None || b.Measure == None {
		return a.Unit() == b.Unit()
	}
	isClock := func(n *Node) bool {
		return n.Measure.Family() == WallClocks || n.Logical == None && n.Measure.Family() == Instants
	}
	return a.Measure.Family() == b.Measure.Family() || isClock(a) && isClock(b)
}
