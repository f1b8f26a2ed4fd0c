package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
	"github.com/magicbyte/magicbyte/internal/format"
)

// Breaks is Java's verdict: every reason why it calls the pair incompatible.
func (s *Step) Breaks() []format.Break {
	return s.report(true, func(s *Step) bool { return s.broken }, func(p problem) bool { return p.counted })
}

// Gaps is every reason why some record would be refused or converted.
func (s *Step) Gaps() []format.Break {
	return s.report(false, flawed, func(problem) bool { return true })
}

// Hazards is the gaps that Java's verdict overlooks.
func (s *Step) Hazards() []format.Break {
	return s.report(false, flawed, func(p problem) bool { return !p.counted || !s.broken })
}

// Err reports why no record at all can be read, if so. A writer of some other
// named type is a stranger, and not a version of the reader's own.
func (s *Step) Err() error {
	if !s.doomed {
		return nil
	}
	if s.Op == Mismatch && (s.Writer.Name != "" || s.Reader.Name != "" || s.Reader.Kind == schema.Union) {
		return raw.Fail(s.Refusal(true)).Err(s.Reader)
	}
	return format.Incompatible(s.report(false, func(s *Step) bool { return s.doomed }, func(p problem) bool { return p.refuses }))
}

// Dropped lists the writer's fields that the reader has no place for.
func (s *Step) Dropped() []string {
	var paths []string
	s.walk(false, nil, func(s *Step, path func(string) string) {
		for i, f := range s.Fields {
			if f.Step == nil {
				paths = append(paths, path("."+s.Writer.Fields[i].Name))
			}
		}
	})
	return paths
}

// Replaced lists the reader's fields that take their default in a record of
// which a writer's field is skipped, as happens when a field is renamed.
func (s *Step) Replaced() []format.Break {
	var breaks []format.Break
	s.walk(false, nil, func(s *Step, path func(string) string) {
		i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Step == nil })
		if i < 0 {
			return
		}
		for _, d := range s.Defaults {
			skipped := s.Writer.Fields[i].Name
			breaks = append(breaks, format.Break{
				Path: path("." + s.Reader.Fields[d.Reader].Name), Kind: "FIELD_REPLACED",
				Problem: fmt.Sprintf("the writer lacks this field and has %s instead, so every key would read as the default", skipped),
				Mend:    fmt.Sprintf("if it was renamed, add an alias %q to it; otherwise add %[1]s to the reader", skipped),
			})
		}
	})
	return breaks
}

func (s *Step) report(shadows bool, enter func(*Step) bool, keep func(problem) bool) []format.Break {
	var breaks []format.Break
	s.walk(shadows, enter, func(s *Step, path func(string) string) {
		for _, p := range s.problems {
			if keep(p) {
				p.Path = path(p.Path)
				breaks = append(breaks, p.Break)
			}
		}
	})
	return breaks
}

// walk visits the steps that enter accepts, or all if that is nil. A record
// that stands in several places is visited at the first.
func (s *Step) walk(shadows bool, enter func(*Step) bool, visit func(s *Step, path func(suffix string) string)) {
	var segments []string
	path := func(suffix string) string { return strings.TrimPrefix(strings.Join(segments, "")+suffix, ".") }
	seen := map[*Step]bool{}
	var descend func(s *Step, segment string)
	descend = func(s *Step, segment string) {
		if s == nil || seen[s] || enter != nil && !enter(s) {
			return
		}
		seen[s], segments = true, append(segments, segment)
		visit(s, path)
		fields := s.Fields
		if shadows {
			fields = append(fields[:len(fields):len(fields)], s.shadows...)
		}
		for _, f := range fields {
			if f.Step != nil {
				descend(f.Step, "."+s.Reader.Fields[f.Reader].Name)
			}
		}
		for _, b := range s.Branches {
			descend(b, "")
		}
		switch {
		case s.Op == Container:
			descend(s.Elem, raw.AnyElem)
		case s.Op == IntoUnion && s.Reader.Nullable() == nil && s.Elem.Reader.Name != "":
			descend(s.Elem, "."+s.Elem.Reader.ShortName())
		default:
			descend(s.Elem, "")
		}
		segments = segments[:len(segments)-1]
	}
	descend(s, s.Reader.ShortName())
}
