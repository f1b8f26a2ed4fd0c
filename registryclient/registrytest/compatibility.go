package registrytest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/levels"
)

// rivals returns the versions that the subject's level holds a new schema against.
func (s *store) rivals(sub subject) []*version {
	return levels.Rivals(levels.DemandOf(s.level(sub)), visible(s.subjects[sub], false))
}

// incompatibilities returns why next cannot follow the newest of rivals that it breaks with.
func (s *store) incompatibilities(sub subject, next *schema, rivals []*version) []string {
	level := s.level(sub)
	for _, old := range slices.Backward(rivals) {
		var reasons []string
		if levels.DemandOf(level).Backward {
			reasons = explain(breaks(next, old.schema), fmt.Sprintf("the new schema cannot read version %d", old.number))
		}
		if levels.DemandOf(level).Forward {
			reasons = append(reasons, explain(breaks(old.schema, next), fmt.Sprintf("version %d cannot read the new schema", old.number))...)
		}
		if len(reasons) > 0 {
			return append(reasons, fmt.Sprintf("{oldSchemaVersion: %d}", old.number), fmt.Sprintf("{compatibility: '%s'}", level))
		}
	}
	return nil
}

func breaks(reader, writer *schema) []format.Break {
	if reader.Type != writer.Type {
		return []format.Break{{
			Kind: "SCHEMA_TYPE_CHANGED", Problem: "the schema types differ", Writer: string(writer.Type), Reader: string(reader.Type),
		}}
	}
	return reader.parsed.Breaks(writer.parsed)
}

func explain(found []format.Break, direction string) []string {
	return each(found, func(b format.Break) string {
		return fmt.Sprintf("{errorType:'%s', description:'%s: %s'}", b.Kind, direction, strings.ReplaceAll(b.String(), "\n", " "))
	})
}

type verdict struct {
	Compatible bool     `json:"is_compatible"`
	Messages   []string `json:"messages,omitempty"`
}

func (s *store) checkCompatibility(r *request) (any, error) {
	sub := r.subject()
	rivals, err := s.requestedRivals(r, sub)
	if err != nil {
		return nil, err
	}
	in, err := s.submitted(r, sub)
	if refusal, ok := errors.AsType[*refusalError](err); ok && refusal.Code == 42201 && r.flag("verbose") {
		return verdict{Messages: []string{refusal.Message}}, nil
	}
	if err != nil {
		return nil, err
	}
	reasons := s.incompatibilities(sub, &in.schema, rivals)
	if r.flag("verbose") {
		return verdict{len(reasons) == 0, reasons}, nil
	}
	return verdict{Compatible: len(reasons) == 0}, nil
}

// requestedRivals returns the one version that the path names, or else those of the level.
func (s *store) requestedRivals(r *request, sub subject) ([]*version, error) {
	if r.PathValue("version") == "" {
		return s.rivals(sub), nil
	}
	number, err := r.version()
	if err != nil {
		return nil, err
	}
	if v, err := s.version(sub, number, false); err == nil {
		return []*version{v}, nil
	}
	if number == latest {
		return nil, nil
	}
	return nil, refuse(40402, "Version %d not found.", number)
}
