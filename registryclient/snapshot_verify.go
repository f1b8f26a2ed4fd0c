package registryclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A Difference is something in a snapshot that the registry has lost or changed.
type Difference struct {
	_       struct{}
	Subject string `json:"subject,omitempty"` // empty for an id alone, or for the global level
	Version int    `json:"version,omitempty"`
	ID      int32  `json:"id,omitempty"` // as the snapshot has it
	Problem string `json:"problem"`      // a sentence that stands alone
}

// maxLostIDs stops Verify from asking an empty registry for every id. The
// versions that held them are still reported.
const maxLostIDs = 20

// Verify returns what the live registry has lost or changed since s was taken,
// as after a restore: versions, their ids, what those ids stand for, and levels.
// What the registry has gained is no difference. Use a client with no snapshot.
func (c *Client) Verify(ctx context.Context, s *Snapshot) ([]Difference, error) {
	v := verifier{Client: c, held: s, confirmed: map[schemaKey]bool{}}
	if err := v.run(ctx); err != nil {
		return nil, during(err, "verifying a snapshot")
	}
	return v.found, nil
}

type verifier struct {
	*Client
	held      *Snapshot
	confirmed map[schemaKey]bool
	found     []Difference
}

func (v *verifier) note(at Difference, problem string, args ...any) {
	at.Problem = fmt.Sprintf(problem, args...)
	v.found = append(v.found, at)
}

func (v *verifier) run(ctx context.Context) error {
	if v.transport == nil {
		return errNoURL
	}
	for _, name := range v.held.Subjects() {
		sub := v.held.subjects[name]
		for _, version := range sub.Versions {
			if err := v.checkVersion(ctx, name, version); err != nil {
				return err
			}
		}
		if err := v.checkLevel(ctx, name, sub.Level); err != nil {
			return err
		}
	}
	if err := v.checkIDs(ctx); err != nil {
		return err
	}
	return v.checkLevel(ctx, "", v.held.level)
}

func (v *verifier) checkVersion(ctx context.Context, subject string, want heldVersion) error {
	at, name := Difference{Subject: subject, Version: want.Version, ID: want.ID}, fmt.Sprintf("version %d of subject %q", want.Version, subject)
	got, err := v.versionQuestion(subject, want.Version, want.Deleted).fetch(ctx)
	switch schema := v.held.schema(subject, want.ID); {
	case errors.Is(err, ErrNotRegistered):
		v.note(at, "%s is missing", name)
	case err != nil:
		return err
	case schema != nil && !v.context.sameSchema(schema, &got.Schema):
		v.note(at, "%s is another schema", name)
	case got.ID != want.ID:
		v.note(at, "%s has id %d, and had id %d", name, got.ID, want.ID)
	default:
		v.confirmed[schemaKey{context: v.held.context.of(subject), id: want.ID}] = true
	}
	return nil
}

// checkIDs asks for the ids that no version has confirmed, since records carry them.
func (v *verifier) checkIDs(ctx context.Context) error {
	lost := 0
	for _, k := range slices.SortedFunc(maps.Keys(v.held.schemas), func(a, b schemaKey) int { return cmp.Compare(a.id, b.id) }) {
		if v.confirmed[k] || k.id == 0 || k.context != v.held.context || lost == maxLostIDs {
			continue
		}
		switch got, err := v.idQuestion(k.id).fetch(ctx); {
		case errors.Is(err, ErrUnknownID):
			lost++
			v.note(Difference{ID: k.id}, "id %d is unknown, so records that carry it cannot be read", k.id)
		case err != nil:
			return err
		case !v.context.sameSchema(v.held.schemas[k], &got.Schema):
			v.note(Difference{ID: k.id}, "id %d is another schema, so records that carry it would be misread", k.id)
		}
	}
	return nil
}

func (v *verifier) checkLevel(ctx context.Context, subject string, want Level) error {
	if want == "" {
		return nil
	}
	got, err := v.levelQuestion(subject).fetch(ctx)
	switch {
	case err != nil || got.level == want:
	case subject == "":
		v.note(Difference{}, "the global level is %s, and was %s", got.level, want)
	default:
		v.note(Difference{Subject: subject}, "the level of subject %q is %s, and was %s", subject, got.level, want)
	}
	return err
}
