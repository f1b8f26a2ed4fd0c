package registrytest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/registryclient"
)

const (
	modeReadWrite = "READWRITE"
	modeReadOnly  = "READONLY"
	modeOverride  = "READONLY_OVERRIDE"
	modeImport    = "IMPORT"
)

type config struct {
	Level     registryclient.Level `json:"compatibilityLevel,omitempty"`
	Normalize *bool                `json:"normalize,omitempty"`
}

// config returns what holds for a subject: its own settings, then its context's, then the global ones.
func (s *store) config(sub subject) config {
	own, context, all := s.configs[sub], s.configs[subject{context: sub.context}], s.configs[global]
	return config{
		Level:     cmp.Or(own.Level, context.Level, all.Level, registryclient.Backward),
		Normalize: cmp.Or(own.Normalize, context.Normalize, all.Normalize),
	}
}

func (s *store) level(sub subject) registryclient.Level { return s.config(sub).Level }

func (s *store) normalizes(sub subject) bool {
	on := s.config(sub).Normalize
	return on != nil && *on
}

func (s *store) getConfig(r *request) (any, error) {
	sub := r.subject()
	if _, own := s.configs[sub]; !own && sub.name != "" && !r.flag("defaultToGlobal") {
		return nil, refuse(40408, "Subject '%s' has no compatibility level of its own", sub)
	}
	return s.config(sub), nil
}

func (s *store) putConfig(r *request) (any, error) {
	var change struct {
		Level     registryclient.Level `json:"compatibility,omitempty"`
		Normalize *bool                `json:"normalize,omitempty"`
	}
	if err := r.decode(&change); err != nil {
		return nil, err
	}
	change.Level = registryclient.Level(strings.ToUpper(string(change.Level)))
	if !slices.Contains(levels.All[registryclient.Level](), change.Level) && (change.Level != "" || change.Normalize == nil) {
		return nil, refuse(42203, "Invalid compatibility level %q: give NONE, or BACKWARD, FORWARD or FULL with or without _TRANSITIVE", change.Level)
	}
	sub := r.subject()
	if err := s.writable(sub); err != nil {
		return nil, err
	}
	old := s.configs[sub]
	s.configs[sub] = config{Level: cmp.Or(change.Level, old.Level), Normalize: cmp.Or(change.Normalize, old.Normalize)}
	return change, nil
}

func (s *store) deleteConfig(r *request) (any, error) {
	sub := r.subject()
	if _, own := s.configs[sub]; !own && sub.name != "" {
		return nil, refuse(40401, "Subject '%s' not found.", sub)
	}
	if err := s.writable(sub); err != nil {
		return nil, err
	}
	old := s.config(sub)
	delete(s.configs, sub)
	return old, nil
}

type modeDocument struct {
	Mode string `json:"mode"`
}

func (s *store) mode(sub subject) string {
	if s.modes[global] == modeOverride {
		return modeOverride
	}
	return cmp.Or(s.modes[sub], s.modes[subject{context: sub.context}], s.modes[global], modeReadWrite)
}

func (s *store) writable(sub subject) error {
	if mode := s.mode(sub); mode == modeReadOnly || mode == modeOverride {
		return refuse(42205, "Subject %s is in read-only mode", sub)
	}
	return nil
}

func (s *store) getMode(r *request) (any, error) {
	sub := r.subject()
	if s.modes[sub] == "" && sub.name != "" && !r.flag("defaultToGlobal") {
		return nil, refuse(40409, "Subject '%s' has no mode of its own", sub)
	}
	return modeDocument{s.mode(sub)}, nil
}

func (s *store) putMode(r *request) (any, error) {
	var change modeDocument
	if err := r.decode(&change); err != nil {
		return nil, err
	}
	change.Mode = strings.ToUpper(change.Mode)
	if modes := []string{modeReadWrite, modeReadOnly, modeOverride, modeImport}; !slices.Contains(modes, change.Mode) {
		return nil, refuse(42204, "Invalid mode %q: give one of %v", change.Mode, modes)
	}
	sub := r.subject()
	if change.Mode == modeImport && s.mode(sub) != modeImport && !r.flag("force") && s.inUse(sub) {
		return nil, refuse(42205, "Import mode needs an empty subject or context, or force=true")
	}
	s.modes[sub] = change.Mode
	return change, nil
}

// inUse reports whether a subject, or a whole context, has a live version.
func (s *store) inUse(scope subject) bool {
	for sub, versions := range s.subjects {
		if (sub == scope || scope == subject{context: sub.context}) && len(visible(versions, false)) > 0 {
			return true
		}
	}
	return false
}

func (s *store) deleteMode(r *request) (any, error) {
	sub := r.subject()
	old := s.modes[sub]
	if old == "" {
		return nil, refuse(40401, "Subject '%s' not found.", sub)
	}
	delete(s.modes, sub)
	return modeDocument{old}, nil
}
