package registryclient

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/levels"
)

// CheckCompatible asks the registry whether subject's level would let s in, and
// registers nothing. It returns nil if so, as for a subject with no versions.
// Otherwise the error is [ErrIncompatible], and its [Error] holds the reasons.
func (c *Client) CheckCompatible(ctx context.Context, subject string, s Schema, opts ...CallOption) error {
	return during(c.checkCompatible(ctx, subject, documentOf(s), gather(opts)), "compatibility with subject %q", subject)
}

func (c *Client) checkCompatible(ctx context.Context, subject string, sent document, o callOptions) error {
	if subject == "" {
		return errNoSubject
	}
	r := request{
		call: "CheckCompatible", method: http.MethodPost, body: sent,
		query: flags{"verbose": true, "normalize": o.normalize}.query(),
	}
	versions := []int{o.against}
	if o.against == 0 {
		whole := r
		whole.path, whole.optional = "/compatibility"+subjectPath(subject)+"/versions", true
		err := c.verdict(ctx, whole)
		if errors.Is(err, ErrUnsupported) && c.transport != nil {
			versions, err = c.rivals(ctx, subject)
		} else {
			versions = nil
		}
		if err != nil && !errors.Is(err, ErrNotRegistered) {
			return err
		}
	}
	for _, version := range slices.Backward(versions) {
		r.path = "/compatibility" + versionPath(subject, version)
		if err := c.verdict(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// rivals returns the versions that subject's level holds a new schema against,
// for the registries that check only one at a time.
func (c *Client) rivals(ctx context.Context, subject string) ([]int, error) {
	versions, err := c.live(ctx, c.versionsQuestion(subject, false))
	if err != nil {
		return nil, err
	}
	level, err := c.live(ctx, c.levelQuestion(subject))
	if err != nil {
		return nil, err
	}
	return levels.Rivals(levels.DemandOf(level.level), versions.numbers), nil
}

func (c *Client) verdict(ctx context.Context, r request) error {
	type verdict struct {
		Compatible *bool    `json:"is_compatible"`
		Messages   []string `json:"messages"`
	}
	v, err := ask(ctx, c, r, func(v verdict) bool { return v.Compatible != nil })
	if err != nil || *v.Compatible {
		return err
	}
	message := cmp.Or(strings.Join(v.Messages, "; "), "the registry gave no reason")
	return &Error{Status: http.StatusOK, Message: message, Reasons: v.Messages, class: ErrIncompatible}
}
