package serde

import (
	"errors"
	"slices"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/registryclient"
)

// An Option configures a serializer or deserializer. One that does not apply,
// or conflicts with another, fails construction.
type Option interface{ Setting() format.Setting }

const bothSides = format.Writing | format.Reading

func flag(name string, sides format.Side, set func(*format.Config)) format.Setting {
	return format.Setting{Name: name, Sides: sides, Apply: func(c *format.Config) error {
		set(c)
		return nil
	}}
}

// ForKey handles records' keys, not their values.
func ForKey() Option {
	return flag("ForKey", bothSides, func(c *format.Config) { c.Key = true })
}

// AutoRegister lets a serializer register its schema, and the schemas that it
// imports. Without it, a schema that review has not registered is refused.
func AutoRegister() Option {
	return flag("AutoRegister", format.Writing, func(c *format.Config) { c.AutoRegister = true })
}

// UseLatest writes with the subject's latest version, and follows it as it
// changes. A version that would drop one of the value's fields is refused.
func UseLatest() Option {
	return flag("UseLatest", format.Writing, func(c *format.Config) { c.UseLatest = true })
}

// UseID writes with the schema of this id, on every topic. A schema that would
// drop one of the value's fields is refused.
func UseID(id int32) Option {
	return format.Setting{Name: "UseID", Sides: format.Writing, Apply: func(c *format.Config) error {
		if id <= 0 {
			return errors.New("schema ids start at 1")
		}
		c.UseID = id
		return nil
	}}
}

// Normalize asks the registry to normalize the schema that a serializer looks
// up or registers. Use it where versions were registered that way.
func Normalize() Option {
	return flag("Normalize", format.Writing, func(c *format.Config) { c.Normalize = true })
}

// GUIDHeader makes [Serializer.Encode] name the schema by GUID in a header and
// leave the payload bare. The registry must have GUIDs. Deserializers read this
// form with no option.
func GUIDHeader() Option {
	return flag("GUIDHeader", format.Writing, func(c *format.Config) { c.GUIDHeader = true })
}

// WithSubject sets how subjects are named; the default is [TopicName].
// A deserializer needs it only for Preflight.
func WithSubject(s SubjectStrategy) Option {
	return format.Setting{Name: "WithSubject", Sides: bothSides, Apply: func(c *format.Config) error {
		if s == nil {
			return errors.New("the strategy is nil")
		}
		c.Subject = s
		return nil
	}}
}

// WithReferences gives the references that the schema was registered with.
// They are sent with the look-up.
func WithReferences(refs ...registryclient.Reference) Option {
	refs = slices.Clone(refs)
	s := flag("WithReferences", format.Writing, func(c *format.Config) { c.References = append(c.References, refs...) })
	s.Repeatable = true
	return s
}

// WithCheck runs check on each value before it is written, tombstones aside.
// Its error is returned wrapped, with [ErrInvalid]. T must be the serializer's.
func WithCheck[T any](check func(*T) error) Option {
	return format.Setting{Name: "WithCheck", Sides: format.Writing, Repeatable: true, Apply: func(c *format.Config) error {
		if check == nil {
			return errors.New("the check is nil")
		}
		c.Checks = append(c.Checks, check)
		return nil
	}}
}

// IgnoreRules accepts schemas that have rules of these names, without running
// them. Ignoring an encryption rule publishes plaintext and delivers ciphertext.
func IgnoreRules(names ...string) Option {
	names = slices.Clone(names)
	s := flag("IgnoreRules", bothSides, func(c *format.Config) { c.IgnoredRules = append(c.IgnoredRules, names...) })
	s.Repeatable = true
	return s
}

// Limits caps what one record may cost. A zero field keeps its default.
type Limits struct {
	// MaxDepth is how deeply values may nest. The default is 10,000.
	MaxDepth int
	// MaxZeroWidthItems is how many array items that take no bytes, such as Avro
	// nulls, a record may hold. The default is 262,144.
	MaxZeroWidthItems int
	// MaxBytes is about how much memory a decoded record may take. The default is 256 MiB.
	MaxBytes int
}

// deepest keeps the recursion within Go's stack limit on every platform.
const deepest = 200_000

// WithLimits changes the caps. A record past one is refused with [ErrInvalid].
func WithLimits(l Limits) Option {
	return format.Setting{Name: "WithLimits", Sides: bothSides, Apply: func(c *format.Config) error {
		switch {
		case l.MaxDepth < 0 || l.MaxZeroWidthItems < 0 || l.MaxBytes < 0:
			return errors.New("a limit is negative")
		case l.MaxDepth > deepest:
			return errors.New("MaxDepth is over 200,000, which could exhaust the stack")
		}
		c.Limits = format.Limits(l)
		return nil
	}}
}
