package registryclient_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

// must returns a call's value, for tests that expect no error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func TestReadingWhatWasRegistered(t *testing.T) {
	t.Parallel()
	srv, ctx := startRegistry(t), t.Context()
	c := newClient(t, srv.URL)
	part := register(t, c, "Part", record("Part"))
	whole := holder("Whole", "Part", 1)
	whole.Metadata = &registryclient.Metadata{Properties: map[string]string{"owner": "sales"}}
	whole.RuleSet = &registryclient.RuleSet{DomainRules: []registryclient.Rule{{Name: "pii", Type: "ENCRYPT"}}}
	id := register(t, c, "a-key", whole)
	assert.Equal(t, id, register(t, c, "b-key", whole))

	s := must(c.SchemaByID(ctx, id))
	assert.Equal(t, []any{whole.Type, whole.References, whole.Metadata, whole.RuleSet}, []any{s.Type, s.References, s.Metadata, s.RuleSet})
	assert.Equal(t, s.Text, must(c.SchemaByGUID(ctx, strings.ToUpper(s.GUID))).Text)
	want := &registryclient.Version{Subject: "b-key", Version: 1, Schema: *s}
	assert.Equal(t, want, must(c.Lookup(ctx, "b-key", whole)))
	assert.Equal(t, want, must(c.Latest(ctx, "b-key")))
	assert.Equal(t, want, must(c.Version(ctx, "b-key", 1)))
	assert.Equal(t, []registryclient.Version{*want}, must(c.Schemas(ctx, registryclient.Prefixed("b-"))))
	assert.Equal(t, []string{"Part", "a-key", "b-key"}, must(c.Subjects(ctx)))
	assert.Equal(t, []int32{id}, must(c.ReferencedBy(ctx, "Part", 1)))
	assert.Equal(t, []registryclient.SubjectVersion{{Subject: "Part", Version: 1}}, must(c.VersionsOfID(ctx, part)))
	requireClass(t, failure(c.Version(ctx, "b-key", 2)), registryclient.ErrNotRegistered)
	requireClass(t, failure(c.Register(ctx, "c", registryclient.Schema{Type: registryclient.JSON, Text: "{"})), nil)
}

func TestASubjectStaysOneSegment(t *testing.T) {
	t.Parallel()
	c := newClient(t, startRegistry(t).URL)
	for _, subject := range []string{"a/b c+d%é", ".", "..", "../config", "a?permanent=true", "a#b", "a/versions/1"} {
		register(t, c, subject, record("R"))
		assert.Equal(t, []string{subject}, must(c.Subjects(t.Context())))
		assert.Equal(t, []int{1}, must(c.DeleteSubject(t.Context(), subject)))
	}
}

func TestAnEmptySubjectIsRefusedUnsent(t *testing.T) {
	t.Parallel()
	m, ctx := serve(t, drop), t.Context()
	c := newClient(t, m.URL)
	for _, err := range []error{
		failure(c.Lookup(ctx, "", record("R"))), failure(c.Register(ctx, "", record("R"))), failure(c.Latest(ctx, "")),
		failure(c.Versions(ctx, "")), failure(c.DeleteSubject(ctx, "")), failure(c.ReferencedBy(ctx, "", 1)), c.DeleteVersion(ctx, "", 1),
		c.CheckCompatible(ctx, "", record("R")), c.ResetLevel(ctx, ""), c.Import(ctx, registryclient.Version{}),
	} {
		require.ErrorContains(t, err, "the subject is empty")
	}
	assert.Zero(t, m.count())
}

func TestDeleting(t *testing.T) {
	t.Parallel()
	c, ctx := newClient(t, startRegistry(t).URL), t.Context()
	id := register(t, c, "s", record("R"))
	register(t, c, "s", record("R", "a"))
	must(c.Lookup(ctx, "s", record("R")))

	requireClass(t, c.DeleteVersion(ctx, "s", 1, registryclient.Permanently()), nil)
	require.NoError(t, c.DeleteVersion(ctx, "s", 1))
	requireClass(t, failure(c.Lookup(ctx, "s", record("R"))), registryclient.ErrNotRegistered)
	assert.True(t, must(c.Lookup(ctx, "s", record("R"), registryclient.IncludeDeleted())).Deleted)
	assert.Equal(t, []int{2}, must(c.Versions(ctx, "s")))
	assert.Equal(t, []int{1, 2}, must(c.Versions(ctx, "s", registryclient.IncludeDeleted())))

	assert.Equal(t, id, register(t, c, "s", record("R")), "registering again is a request, and no cache hit")
	assert.Equal(t, []int{2, 3}, must(c.DeleteSubject(ctx, "s")))
	assert.Empty(t, must(c.Subjects(ctx)))
	assert.Equal(t, []string{"s"}, must(c.Subjects(ctx, registryclient.IncludeDeleted())))
	assert.Equal(t, []int{1, 2, 3}, must(c.DeleteSubject(ctx, "s", registryclient.Permanently())))
	requireClass(t, failure(c.SchemaByID(ctx, id)), registryclient.ErrUnknownID)
}

func TestLevelsAndModes(t *testing.T) {
	t.Parallel()
	c, ctx := newClient(t, startRegistry(t).URL), t.Context()
	require.NoError(t, c.SetLevel(ctx, "", registryclient.Full))
	require.NoError(t, c.SetLevel(ctx, "s", registryclient.None))
	assert.Equal(t, registryclient.None, must(c.Level(ctx, "s")))
	require.NoError(t, c.ResetLevel(ctx, "s"))
	assert.Equal(t, registryclient.Full, must(c.Level(ctx, "s")))
	requireClass(t, c.SetLevel(ctx, "s", "SIDEWAYS"), nil)

	register(t, c, "s", record("R"))
	require.NoError(t, c.SetMode(ctx, "s", registryclient.ReadOnly))
	require.ErrorContains(t, failure(c.Register(ctx, "s", record("R", "a"))), "read-only")
	require.Error(t, c.SetMode(ctx, "s", registryclient.Import))
	require.NoError(t, c.SetMode(ctx, "s", registryclient.Import, registryclient.Force()))
	assert.Equal(t, registryclient.Import, must(c.Mode(ctx, "s")))
	v := registryclient.Version{Subject: "s", Version: 7, Schema: record("Other")}
	v.ID = 70
	require.NoError(t, c.Import(ctx, v))
	assert.Equal(t, int32(70), must(c.Version(ctx, "s", 7)).ID)
	require.NoError(t, c.ResetMode(ctx, "s"))
	assert.Equal(t, registryclient.ReadWrite, must(c.Mode(ctx, "s")))
}

func TestLevelFallsBackToTheGlobalOne(t *testing.T) {
	t.Parallel()
	for _, own := range []http.HandlerFunc{reply(404, `{"error_code":40401}`), reply(404, `{"error_code":40408}`), reply(200, `{"normalize":true}`)} {
		c := hasty(t, serve(t, inTurn(own, reply(200, `{"compatibilityLevel":"FULL"}`))).URL)
		assert.Equal(t, registryclient.Full, must(c.Level(t.Context(), "s")))
	}
}

func TestCheckCompatibleFollowsTheLevelOnEveryRegistry(t *testing.T) {
	t.Parallel()
	for _, hasRoute := range []bool{true, false} {
		mux := http.NewServeMux()
		mux.Handle("/", startRegistry(t).Registry)
		if !hasRoute {
			mux.Handle("/compatibility/subjects/{subject}/versions", reply(404, `"Not Found"`))
		}
		c, ctx := newClient(t, serve(t, mux.ServeHTTP).URL), t.Context()
		retyped := registryclient.Schema{Type: registryclient.Protobuf, Text: `syntax = "proto3"; message R { string a = 1; }`}
		require.NoError(t, c.CheckCompatible(ctx, "s", retyped), "an empty subject")
		register(t, c, "s", record("R", "a"))
		register(t, c, "s", record("R"))
		require.NoError(t, c.CheckCompatible(ctx, "s", retyped))
		requireClass(t, c.CheckCompatible(ctx, "s", retyped, registryclient.Against(1)), registryclient.ErrIncompatible)
		requireClass(t, c.CheckCompatible(ctx, "s", retyped, registryclient.Against(9)), registryclient.ErrNotRegistered)

		require.NoError(t, c.SetLevel(ctx, "s", registryclient.BackwardTransitive))
		err := c.CheckCompatible(ctx, "s", retyped)
		requireClass(t, err, registryclient.ErrIncompatible)
		var e *registryclient.Error
		require.ErrorAs(t, err, &e)
		assert.Contains(t, e.Reasons[0], "version 1")
		assert.Equal(t, []int{1, 2}, must(c.Versions(ctx, "s")))
	}
}

func TestListsAreReadToTheirEnd(t *testing.T) {
	t.Parallel()
	all := make([]string, 2500)
	for i := range all {
		all[i] = fmt.Sprintf("s%04d", i)
	}
	for name, pageOf := range map[string]func(offset, limit int) []string{
		"paged":          func(offset, limit int) []string { return all[offset:min(offset+limit, len(all))] },
		"capped":         func(offset, _ int) []string { return all[offset:min(offset+300, len(all))] },
		"paging ignored": func(int, int) []string { return all },
	} {
		m := serve(t, func(w http.ResponseWriter, r *http.Request) {
			assert.NoError(t, json.NewEncoder(w).Encode(pageOf(must(strconv.Atoi(r.FormValue("offset"))), must(strconv.Atoi(r.FormValue("limit"))))))
		})
		c := newClient(t, m.URL)
		assert.Equal(t, all, must(c.Subjects(t.Context())), name)
		assert.Equal(t, all[2400:], must(c.Subjects(t.Context(), registryclient.Prefixed("s24"))), name)
	}
}

func TestEachContextHasItsOwnIDs(t *testing.T) {
	t.Parallel()
	srv, ctx := startRegistry(t), t.Context()
	plain, prod := newClient(t, srv.URL), newClient(t, srv.URL+"/contexts/.prod/")
	assert.Equal(t, int32(1), register(t, plain, "a", record("Plain")))
	assert.Equal(t, int32(1), register(t, prod, "b", record("Prod")))
	assert.Contains(t, must(plain.SchemaByID(ctx, 1)).Text, "Plain")
	assert.Contains(t, must(prod.SchemaByID(ctx, 1)).Text, "Prod")
	assert.Equal(t, []string{"a"}, must(plain.Subjects(ctx)))
	assert.Equal(t, []string{"b"}, must(prod.Subjects(ctx)))
	assert.Equal(t, "b", must(prod.Latest(ctx, "b")).Subject)
	assert.Equal(t, []string{".", ".prod"}, must(plain.Contexts(ctx)))

	// The registry finds "b" in .prod, but writing its id here would name Plain.
	for _, err := range []error{failure(plain.Lookup(ctx, "b", record("Prod"))), failure(plain.Latest(ctx, "b"))} {
		requireClass(t, err, registryclient.ErrNotRegistered)
		require.ErrorContains(t, err, "/contexts/.prod")
	}
	assert.Equal(t, ":.prod:b", must(plain.Latest(ctx, ":.prod:b")).Subject)
}

func TestARegistryWithOneRouteServesSchemas(t *testing.T) {
	t.Parallel()
	m := serve(t, routed(map[string]string{"/apis/ccompat/v7/schemas/ids/1": stringSchema}))
	c := newClient(t, m.URL+"/apis/ccompat/v7")
	assert.Empty(t, must(c.Dependencies(t.Context(), must(c.SchemaByID(t.Context(), 1)).References)))
	assert.Equal(t, 1, m.count())
	requireClass(t, failure(c.Contexts(t.Context())), registryclient.ErrUnsupported)
}
