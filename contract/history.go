package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/internal/schemafile"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A history is a subject as it will stand after the steps planned so far.
type history struct {
	subject  string
	versions []*version
	standing
	lowered bool // a step lowers its level
}

// A standing is a subject's level, as far as the registry tells.
type standing struct {
	level     registryclient.Level // empty if it does not
	inherited bool
	offline   bool // the answer came from a snapshot
}

// A version is registered, or is to be.
type version struct {
	subject string
	number  int               // a guess, while it is pending
	schema  *evolution.Schema // nil until it is needed
	pending bool

	file *schemafile.File // nil for one that only the registry holds
	uses []*version       // for each of the file's imports
}

func readHistory(ctx context.Context, client *registryclient.Client, subject string) (*history, error) {
	numbers, err := client.Versions(ctx, subject)
	if err != nil && !errors.Is(err, registryclient.ErrNotRegistered) {
		return nil, err
	}
	h := &history{subject: subject}
	for _, n := range numbers {
		h.versions = append(h.versions, &version{subject: subject, number: n})
	}
	h.standing, err = readStanding(ctx, client, subject)
	return h, err
}

func readStanding(ctx context.Context, client *registryclient.Client, subject string) (standing, error) {
	level, err := client.Level(ctx, subject)
	if err != nil && !withheld(err) {
		return standing{}, err
	}
	own, err := client.OwnLevel(ctx, subject)
	// A registry that is down has got this far only on a snapshot.
	_, replied := errors.AsType[*registryclient.Error](err)
	offline := errors.Is(err, registryclient.ErrUnsupported) && !replied || errors.Is(err, registryclient.ErrUnavailable) && !withheld(err)
	if err != nil && !offline && !withheld(err) {
		return standing{}, err
	}
	level, _ = levels.Parse(cmp.Or(own, level))
	return standing{level: level, inherited: err == nil && own == "", offline: offline}, nil
}

// withheld reports whether the registry lacks a route, or keeps it from these credentials.
func withheld(err error) bool {
	reply, replied := errors.AsType[*registryclient.Error](err)
	return errors.Is(err, registryclient.ErrUnsupported) ||
		replied && slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, reply.Status)
}

func (h *history) latest() *version {
	if len(h.versions) == 0 {
		return nil
	}
	return h.versions[len(h.versions)-1]
}

// errUnparsed marks a registered schema that cannot be compared.
var errUnparsed = errors.New("it cannot be compared")

// fetch sets v.schema.
func (v *version) fetch(ctx context.Context, client *registryclient.Client) error {
	if v.schema != nil {
		return nil
	}
	held, err := client.Version(ctx, v.subject, v.number)
	if err == nil {
		v.schema, err = parseHeld(ctx, client, &held.Schema)
	}
	return err
}

func parseHeld(ctx context.Context, client *registryclient.Client, held *registryclient.Schema) (*evolution.Schema, error) {
	deps, err := client.Dependencies(ctx, held.References)
	if err != nil && !errors.Is(err, registryclient.ErrBrokenReference) {
		return nil, err
	}
	var parsed format.Schema
	if err == nil {
		parsed, err = format.Parse(format.Source{Schema: held, Deps: deps})
	}
	var listed *evolution.Schema
	if err == nil {
		listed, err = evolution.NewSchema(held.Type, parsed)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnparsed, err)
	}
	return listed, nil
}

// request returns v's file as the registry takes it. ok is false while a reference is pending.
func (v *version) request() (request registryclient.Schema, ok bool) {
	request = registryclient.Schema{Type: v.file.Source.Type, Text: v.file.Source.Text}
	for i, used := range v.uses {
		request.References = append(request.References, registryclient.Reference{Name: v.file.Imports[i].Name, Subject: used.subject, Version: used.number})
	}
	return request, !slices.ContainsFunc(v.uses, func(used *version) bool { return used.pending })
}

// lookUp returns the registered version that holds v's file, or ErrNotRegistered.
func (v *version) lookUp(ctx context.Context, client *registryclient.Client) (*registryclient.Version, error) {
	request, ok := v.request()
	if !ok {
		return nil, registryclient.ErrNotRegistered
	}
	return client.Lookup(ctx, v.subject, request, registryclient.Matching(func(held *registryclient.Schema) bool {
		parsed, err := parseHeld(ctx, client, held)
		return err == nil && sameSchema(parsed, v.schema)
	}))
}

// sameSchema reports whether two schemas differ at most in spelling.
func sameSchema(a, b *evolution.Schema) bool {
	if a.Type != b.Type {
		return false
	}
	if respelled, ok := a.Schema.(format.Respelled); ok {
		return respelled.Meaning() == b.Schema.(format.Respelled).Meaning()
	}
	return a.Identity(true) == b.Identity(true)
}

// find returns the version that holds v's file, be it registered or planned, or nil.
func (h *history) find(ctx context.Context, client *registryclient.Client, v *version) (*version, error) {
	for _, planned := range h.versions {
		if planned.pending && slices.Equal(planned.uses, v.uses) && sameSchema(planned.schema, v.schema) {
			return planned, nil
		}
	}
	if len(h.versions) == 0 || h.versions[0].pending {
		return nil, nil
	}
	held, err := v.lookUp(ctx, client)
	if errors.Is(err, registryclient.ErrNotRegistered) || invalid(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return h.numbered(held.Version), nil
}

// invalid reports whether the registry refused a schema as malformed.
func invalid(err error) bool {
	reply, replied := errors.AsType[*registryclient.Error](err)
	const badVersion = 42202 // which is about the route
	return replied && reply.Status == http.StatusUnprocessableEntity && reply.Code != badVersion
}

func (h *history) numbered(number int) *version {
	if i := slices.IndexFunc(h.versions, func(v *version) bool { return v.number == number && !v.pending }); i >= 0 {
		return h.versions[i]
	}
	return nil
}
