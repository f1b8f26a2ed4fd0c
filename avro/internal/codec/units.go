package codec

import (
	"reflect"
	"sync"

	"github.com/magicbyte/magicbyte/avro/internal/plan"
)

// A structField is a field of a Go struct.
type structField struct {
	owner reflect.Type
	name  string
}

// A storedUnit is the unit of the stored values that a field is given as they are.
type storedUnit struct {
	structField
	unit string
}

// writersUnit returns the writer's unit if a t gets the stored value, and the reader fixes no unit for it.
func (c *decodeCompiler) writersUnit(s *plan.Step, t reflect.Type) string {
	stored := isSigned(t) && t != timeOfDayType || isFloat(t) || isBytes(t) || t.Kind() == reflect.Array
	if stored && (c.project || s.Reader.Unit() == "") {
		return s.Writer.Unit()
	}
	return ""
}

// Units keeps the decoders of one deserializer from filling one struct field
// with numbers in two units. It is safe for concurrent use.
type Units struct {
	mu    sync.Mutex
	first map[structField]string
}

// Admit refuses d if it gives a field another unit than an earlier decoder does.
func (u *Units) Admit(d *Decoder) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, s := range d.units {
		if first, ok := u.first[s.structField]; ok && first != s.unit {
			return misfit("field %s of %v takes the stored value, which is in %s here and in %s under another schema; give a reader schema that states the unit, or use a time.Time, time.Duration or *big.Rat",
				s.name, s.owner, s.unit, first)
		}
	}
	if u.first == nil {
		u.first = map[structField]string{}
	}
	for _, s := range d.units {
		u.first[s.structField] = s.unit
	}
	return nil
}
