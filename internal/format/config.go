package format

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/magicbyte/magicbyte/registryclient"
)

// Limits caps what one record may cost. serde exports and documents it.
type Limits struct {
	MaxDepth          int
	MaxZeroWidthItems int
	MaxBytes          int
}

// DefaultLimits are above what real records need.
var DefaultLimits = Limits{MaxDepth: 10_000, MaxZeroWidthItems: 1 << 18, MaxBytes: 256 << 20}

// A Side says whether something is for serializers, deserializers or both.
type Side int

// The sides.
const (
	Writing Side = 1 << iota
	Reading
)

// A Config is the sum of a constructor's options.
type Config struct {
	Key          bool
	AutoRegister bool
	UseLatest    bool
	UseID        int32 // 0 if unset
	Normalize    bool
	GUIDHeader   bool
	Subject      func(topic, name string, key bool) (string, error) // nil if unset
	References   []registryclient.Reference
	Checks       []any // each a func(*T) error
	IgnoredRules []string
	Limits       Limits // no field is zero

	SkipValidation bool // JSON Schema
	IgnoreFormats  bool // JSON Schema
	Unframed       bool // JSON Schema

	CountMapEntries bool // Protobuf
}

// Pinned reports whether the registry, and not the local schema, decides what is written.
func (c *Config) Pinned() bool { return c.UseLatest || c.UseID != 0 }

// A Setting is the one implementation of serde.Option.
type Setting struct {
	Name       string
	Sides      Side
	Only       registryclient.Type // empty for every format
	Repeatable bool
	Apply      func(*Config) error
}

// Setting seals serde.Option: programs cannot name its result.
func (s Setting) Setting() Setting { return s }

// Configure applies options for one side of one format, or of all if t is empty.
// It refuses any that does not apply there, or conflicts with another.
func Configure[O interface{ Setting() Setting }](t registryclient.Type, side Side, opts []O) (*Config, error) {
	c := &Config{}
	seen := map[string]bool{}
	for _, o := range opts {
		if any(o) == nil {
			return nil, errors.New("serde: an option is nil")
		}
		s := o.Setting()
		if err := s.fits(t, side, seen[s.Name]); err != nil {
			return nil, fmt.Errorf("serde: %s %w; remove it", s.Name, err)
		}
		if err := s.Apply(c); err != nil {
			return nil, fmt.Errorf("serde: %s: %w", s.Name, err)
		}
		seen[s.Name] = true
	}
	for _, pair := range conflicts {
		if seen[pair[0]] && seen[pair[1]] {
			return nil, fmt.Errorf("serde: %s conflicts with %s; give one of them", pair[0], pair[1])
		}
	}
	c.Limits = Limits{
		MaxDepth:          cmp.Or(c.Limits.MaxDepth, DefaultLimits.MaxDepth),
		MaxZeroWidthItems: cmp.Or(c.Limits.MaxZeroWidthItems, DefaultLimits.MaxZeroWidthItems),
		MaxBytes:          cmp.Or(c.Limits.MaxBytes, DefaultLimits.MaxBytes),
	}
	return c, nil
}

var conflicts = [][2]string{
	{"AutoRegister", "UseLatest"},
	{"AutoRegister", "UseID"},
	{"UseLatest", "UseID"},
	{"UseLatest", "WithReferences"},
	{"UseID", "WithReferences"},
	{"UseLatest", "Normalize"},
	{"UseID", "Normalize"},
}

func (s Setting) fits(t registryclient.Type, side Side, again bool) error {
	switch {
	case s.Sides&side == 0 && side == Reading:
		return errors.New("does not apply to a deserializer")
	case s.Sides&side == 0:
		return errors.New("does not apply to a serializer")
	case s.Only != "" && t != "" && s.Only != t:
		return fmt.Errorf("applies only to %s schemas", s.Only)
	case again && !s.Repeatable:
		return errors.New("is given twice")
	}
	return nil
}
