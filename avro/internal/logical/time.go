// Package logical converts between the stored form of Avro's logical types and
// what they mean. Its errors never quote a value.
package logical

import (
	"fmt"
	"math"
	"time"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

const secondsPerDay = 24 * 60 * 60

// Time returns a date or timestamp in UTC. A local timestamp's clock reading is kept.
func Time(l schema.Logical, ticks int64) time.Time {
	if l == schema.Date {
		return time.Unix(ticks*secondsPerDay, 0).UTC()
	}
	perSecond := int64(time.Second / l.Unit())
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(l.Unit())).UTC()
}

// FromTime returns t as a date or timestamp, dropping what is finer than the
// unit. Dates and local timestamps go by the clock in t's own zone.
func FromTime(l schema.Logical, t time.Time) (int64, error) {
	seconds := t.Unix()
	if l.Family() != schema.Instants {
		_, offset := t.Zone()
		seconds += int64(offset)
	}
	if l == schema.Date {
		days := seconds / secondsPerDay
		if seconds%secondsPerDay < 0 {
			days--
		}
		return fit(l, days, raw.FitsInt(days))
	}
	perSecond := int64(time.Second / l.Unit())
	ticks := seconds*perSecond + int64(t.Nanosecond())/int64(l.Unit())
	// After an overflow, ticks no longer divides back into the same second.
	back := ticks / perSecond
	if ticks%perSecond < 0 {
		back--
	}
	return fit(l, ticks, back == seconds)
}

// TimeOfDay returns a time of day as the time since midnight, or a span as its length.
func TimeOfDay(l schema.Logical, ticks int64) (time.Duration, error) {
	nanos, ok := multiply(ticks, int64(l.Unit()))
	if !ok {
		return 0, fmt.Errorf("the %s is beyond a time.Duration; read it as an int64", l)
	}
	return time.Duration(nanos), nil
}

// FromTimeOfDay is the reverse of [TimeOfDay], dropping what is finer than the unit.
func FromTimeOfDay(l schema.Logical, d time.Duration) (int64, error) {
	ticks := int64(d / l.Unit())
	return fit(l, ticks, l != schema.TimeMillis || raw.FitsInt(ticks))
}

// Convert returns ticks of one unit in another of its family, if that is exact.
func Convert(from, to schema.Logical, ticks int64) (int64, bool) {
	if from.Unit() >= to.Unit() {
		return multiply(ticks, int64(from.Unit()/to.Unit()))
	}
	divisor := int64(to.Unit() / from.Unit())
	return ticks / divisor, ticks%divisor == 0
}

// multiply needs a positive factor.
func multiply(v, factor int64) (int64, bool) {
	return v * factor, v <= math.MaxInt64/factor && v >= math.MinInt64/factor
}

func fit(l schema.Logical, ticks int64, fits bool) (int64, error) {
	if !fits {
		return 0, fmt.Errorf("the time is outside the range of a %s; check that it is set", l)
	}
	return ticks, nil
}
