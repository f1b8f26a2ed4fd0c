package codec

import (
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/magicbyte/magicbyte/avro/internal/plan"
)

// A storedUnit is the unit of the stored values that a place in the target is given as they are.
type storedUnit struct{ place, unit string }

// unitNotes collects a compilation's stored units. A value in an any has none,
// since the program gives it no one meaning.
type unitNotes struct {
	place   []string // the Go names of the fields being compiled
	dynamic bool     // whether that is within an any
	units   []storedUnit
}

// inField compiles the struct field of that name.
func (u *unitNotes) inField(name string, compile func() ([]op, error)) ([]op, error) {
	u.place = append(u.place, name)
	ops, err := compile()
	u.place = u.place[:len(u.place)-1]
	return ops, err
}

// inAny compiles the contents of an any.
func (u *unitNotes) inAny(compile func() ([]op, error)) ([]op, error) {
	outer := u.dynamic
	u.dynamic = true
	ops, err := compile()
	u.dynamic = outer
	return ops, err
}

// noteUnit notes the writer's unit if a t gets the stored value, and the reader fixes no unit for it.
func (c *decodeCompiler) noteUnit(s *plan.Step, t reflect.Type) {
	unit := s.Writer.Unit()
	if unit == "" || c.dynamic || !c.project && s.Reader.Unit() != "" || usesText(s.Reader) && has(t, unmarshalerType) {
		return
	}
	if isSigned(t) && t != timeOfDayType || isFloat(t) || isBytes(t) || t.Kind() == reflect.Array {
		c.units = append(c.units, storedUnit{strings.Join(c.place, "."), unit})
	}
}

// Units keeps the decoders of one deserializer from filling one place with
// numbers in two units. It is safe for concurrent use.
type Units struct {
	mu    sync.Mutex
	known map[string]string // by place
}

// Admit refuses d if it gives a place another unit than that has had.
func (u *Units) Admit(d *Decoder) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	known := map[string]string{}
	maps.Copy(known, u.known)
	for _, s := range d.units {
		if first, ok := known[s.place]; ok && first != s.unit {
			return misfit("%s takes the stored value, which is in %s here and in %s elsewhere; give a reader schema that states the unit, or use a time.Time, time.Duration or *big.Rat",
				s.place, s.unit, first)
		}
		known[s.place] = s.unit
	}
	u.known = known
	return nil
}
