package schema

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
)

// A Logical is one of Avro 1.12's logical types.
type Logical uint8

// The logical types.
const (
	None Logical = iota
	Decimal
	BigDecimal
	UUID
	Date
	TimeMillis
	TimeMicros
	TimestampMillis
	TimestampMicros
	TimestampNanos
	LocalMillis
	LocalMicros
	LocalNanos
	Duration

	// These have no name in Avro. Only Debezium's types measure in them.
	timeNanos
	spanMicros
)

// A Family is a set of logical types that measure the same thing, so that one
// converts to another.
type Family uint8

// The families. A UUID has no unit to mistake, and so is Plain.
const (
	Plain Family = iota
	Decimals
	BigDecimals
	Dates
	TimesOfDay
	Instants
	WallClocks
	Durations
	spans
)

type logicalInfo struct {
	name   string
	on     []Kind
	size   int // that a fixed must have; 0 for any
	family Family
	unit   time.Duration
}

var logicals = [...]logicalInfo{
	Decimal:         {name: "decimal", on: []Kind{Bytes, Fixed}, family: Decimals},
	BigDecimal:      {name: "big-decimal", on: []Kind{Bytes}, family: BigDecimals},
	UUID:            {name: "uuid", on: []Kind{String, Fixed}, size: 16},
	Date:            {name: "date", on: []Kind{Int}, family: Dates, unit: 24 * time.Hour},
	TimeMillis:      {name: "time-millis", on: []Kind{Int}, family: TimesOfDay, unit: time.Millisecond},
	TimeMicros:      {name: "time-micros", on: []Kind{Long}, family: TimesOfDay, unit: time.Microsecond},
	TimestampMillis: {name: "timestamp-millis", on: []Kind{Long}, family: Instants, unit: time.Millisecond},
	TimestampMicros: {name: "timestamp-micros", on: []Kind{Long}, family: Instants, unit: time.Microsecond},
	TimestampNanos:  {name: "timestamp-nanos", on: []Kind{Long}, family: Instants, unit: time.Nanosecond},
	LocalMillis:     {name: "local-timestamp-millis", on: []Kind{Long}, family: WallClocks, unit: time.Millisecond},
	LocalMicros:     {name: "local-timestamp-micros", on: []Kind{Long}, family: WallClocks, unit: time.Microsecond},
	LocalNanos:      {name: "local-timestamp-nanos", on: []Kind{Long}, family: WallClocks, unit: time.Nanosecond},
	Duration:        {name: "duration", on: []Kind{Fixed}, size: 12, family: Durations},
	timeNanos:       {name: "time of day in nanoseconds", on: []Kind{Long}, family: TimesOfDay, unit: time.Nanosecond},
	spanMicros:      {name: "span of microseconds", on: []Kind{Long}, family: spans, unit: time.Microsecond},
}

func (l Logical) String() string { return logicals[l].name }

// Family returns what l measures.
func (l Logical) Family() Family { return logicals[l].family }

// Unit returns the length of one tick of a date, time or timestamp; otherwise 0.
func (l Logical) Unit() time.Duration { return logicals[l].unit }

// IsTime reports whether l is a date or a timestamp: what Go calls a Time.
func (l Logical) IsTime() bool {
	return l == Date || l.Family() == Instants || l.Family() == WallClocks
}

// IsDecimal reports whether l is either kind of decimal.
func (l Logical) IsDecimal() bool { return l == Decimal || l == BigDecimal }

// setLogical reads n's logicalType. One that is unknown or invalid is ignored,
// as the specification asks.
func (n *Node) setLogical() {
	defer n.setMeasure()
	name := n.Prop("logicalType")
	if name.Kind != jsontree.String {
		return
	}
	i := slices.IndexFunc(logicals[:timeNanos], func(l logicalInfo) bool { return l.name == name.Text })
	if i <= 0 || !slices.Contains(logicals[i].on, n.Kind) || n.Kind == Fixed && logicals[i].size != 0 && logicals[i].size != n.Size {
		return
	}
	if Logical(i) == Decimal {
		precision, hasPrecision := count(n.Prop("precision"))
		scale, hasScale := count(n.Prop("scale"))
		if !hasPrecision || precision == 0 || scale > precision || !hasScale && n.Prop("scale").Kind != 0 ||
			n.Kind == Fixed && float64(precision) > math.Floor(math.Log10(2)*(8*float64(n.Size)-1)) {
			return
		}
		n.Precision, n.Scale = precision, scale
	}
	n.Logical = Logical(i)
}

// count reads a whole number from 0 to 2^31-1.
func count(v *jsontree.Value) (int, bool) {
	n, err := strconv.ParseInt(v.Text, 10, 32)
	if err != nil || n < 0 || v.Kind != jsontree.Number {
		return 0, false
	}
	return int(n), true
}
