package registryclient

import (
	"context"
	"errors"
	"net/http"
)

// A Level is a compatibility level: what a subject demands of a new version.
type Level string

// The levels. Backward means that the new schema reads the latest version's
// records, Forward the reverse, and Full both. The transitive ones hold against
// every version and not only the latest.
const (
	Backward           Level = "BACKWARD"
	BackwardTransitive Level = "BACKWARD_TRANSITIVE"
	Forward            Level = "FORWARD"
	ForwardTransitive  Level = "FORWARD_TRANSITIVE"
	Full               Level = "FULL"
	FullTransitive     Level = "FULL_TRANSITIVE"
	None               Level = "NONE"
)

// A Mode says which writes a registry or a subject accepts.
type Mode string

// The modes. ReadOnlyOverride is global, and overrules the subjects' own.
const (
	ReadWrite        Mode = "READWRITE"
	ReadOnly         Mode = "READONLY"
	ReadOnlyOverride Mode = "READONLY_OVERRIDE"
	Import           Mode = "IMPORT"
)

// A setting is a reply about a level or a mode.
type setting struct {
	Level    Level `json:"compatibilityLevel,omitempty"`
	NewLevel Level `json:"compatibility,omitempty"` // a PUT's spelling
	Mode     Mode  `json:"mode,omitempty"`
}

func settingPath(root, subject string) string {
	if subject == "" {
		return root
	}
	return root + "/" + segment(subject)
}

// getSetting reads what holds for subject. Not every registry falls back to the
// global setting by itself, and a subject's own may set other things only.
func (c *Client) getSetting(ctx context.Context, r request, subject string, has func(setting) bool) (setting, error) {
	r.method = http.MethodGet
	if subject != "" {
		own := r
		own.path, own.query = settingPath(r.path, subject), flags{"defaultToGlobal": true}.query()
		s, err := ask(ctx, c, own, func(s *setting) bool { return s != nil })
		if err == nil && has(*s) {
			return *s, nil
		}
		if err != nil && !hasCode(err, codeNoSubject, codeNoSubjectConfig, codeNoSubjectMode) {
			return setting{}, err
		}
	}
	return ask(ctx, c, r, has)
}

func (c *Client) changeSetting(ctx context.Context, r request, valid func(setting) bool) error {
	r.writes = true
	_, err := ask(ctx, c, r, valid)
	if err == nil {
		c.changedSettings()
	}
	return err
}

func anySetting(setting) bool { return true }

// Level returns the level that holds for a subject: its own, or else the global
// one, which is also the answer for "". It asks the registry each time.
func (c *Client) Level(ctx context.Context, subject string) (Level, error) {
	a, err := c.resolve(ctx, c.levelQuestion(subject))
	if err != nil {
		return "", during(err, "compatibility level of %q", subject)
	}
	return a.level, nil
}

func (c *Client) levelQuestion(subject string) *question {
	k := key{call: callLevel, subject: c.context.shorten(subject)}
	return &question{
		key: k, retention: recorded,
		held: func() (*answer, error) { return c.snapshot.levelOf(k.subject) },
		fetch: func(ctx context.Context) (*answer, error) {
			s, err := c.getSetting(ctx, request{call: k.call, path: "/config"}, k.subject, func(s setting) bool { return s.Level != "" })
			return &answer{level: s.Level}, err
		},
	}
}

// SetLevel sets a subject's level, or for "" the global one.
func (c *Client) SetLevel(ctx context.Context, subject string, l Level) error {
	if l == "" {
		return errors.New("registryclient: the level is empty; to remove a subject's own, call ResetLevel")
	}
	r := request{call: "SetLevel", method: http.MethodPut, path: settingPath("/config", subject), body: setting{NewLevel: l}}
	return during(c.changeSetting(ctx, r, nonZero[setting]), "setting the compatibility level of %q", subject)
}

// ResetLevel removes a subject's own configuration, so that the global level holds.
func (c *Client) ResetLevel(ctx context.Context, subject string) error {
	return during(c.reset(ctx, "ResetLevel", "/config", subject), "resetting the compatibility level of %q", subject)
}

// Mode returns the mode that holds for a subject, or for "" the global one.
func (c *Client) Mode(ctx context.Context, subject string) (Mode, error) {
	s, err := c.getSetting(ctx, request{call: "Mode", path: "/mode", optional: true}, subject, func(s setting) bool { return s.Mode != "" })
	return s.Mode, during(err, "mode of %q", subject)
}

// SetMode sets a subject's mode, or for "" the global one.
func (c *Client) SetMode(ctx context.Context, subject string, m Mode, opts ...CallOption) error {
	if m == "" {
		return errors.New("registryclient: the mode is empty; to remove a subject's own, call ResetMode")
	}
	r := request{
		call: "SetMode", method: http.MethodPut, path: settingPath("/mode", subject), body: setting{Mode: m}, optional: true,
		query: flags{"force": gather(opts).force}.query(),
	}
	return during(c.changeSetting(ctx, r, nonZero[setting]), "setting the mode of %q", subject)
}

// ResetMode removes a subject's own mode, so that the global one holds.
func (c *Client) ResetMode(ctx context.Context, subject string) error {
	return during(c.reset(ctx, "ResetMode", "/mode", subject), "resetting the mode of %q", subject)
}

func (c *Client) reset(ctx context.Context, call, root, subject string) error {
	if subject == "" {
		return errNoSubject
	}
	return c.changeSetting(ctx, request{call: call, method: http.MethodDelete, path: settingPath(root, subject), optional: true}, anySetting)
}
