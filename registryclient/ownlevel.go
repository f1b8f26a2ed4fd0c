package registryclient

import (
	"context"
	"net/http"
)

// OwnLevel returns the level that is set on the subject itself, or "" if it only
// inherits the global one. It asks the registry each time: a snapshot does not
// tell the two apart.
func (c *Client) OwnLevel(ctx context.Context, subject string) (Level, error) {
	if subject = c.context.shorten(subject); subject == "" {
		return "", errNoSubject
	}
	r := request{call: "OwnLevel", method: http.MethodGet, path: settingPath("/config", subject)}
	s, err := ask(ctx, c, r, func(s *setting) bool { return s != nil })
	switch {
	case err == nil:
		return s.Level, nil
	case hasCode(err, codeNoSubject, codeNoSubjectConfig):
		return "", nil
	}
	return "", during(err, "compatibility level of %q", subject)
}
