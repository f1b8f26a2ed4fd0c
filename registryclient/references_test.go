package registryclient_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

func refs(subjects ...string) []registryclient.Reference {
	var all []registryclient.Reference
	for _, s := range subjects {
		all = append(all, registryclient.Reference{Name: s, Subject: s, Version: 1})
	}
	return all
}

// graph serves soft-deleted versions, each referring to the subjects that uses returns.
func graph(uses func(subject string) []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		subject := strings.Split(r.URL.Path, "/")[2]
		if subject == "gone" || r.FormValue("deleted") != "true" {
			reply(404, `{"error_code":40402,"message":"Version 1 not found."}`)(w, r)
			return
		}
		var list []string
		for _, s := range uses(subject) {
			list = append(list, fmt.Sprintf(`{"name":%q,"subject":%[1]q,"version":1}`, s))
		}
		reply(200, fmt.Sprintf(`{"id":1,"schema":%q,"references":[%s]}`, subject, strings.Join(list, ",")))(w, r)
	}
}

func edges(uses map[string][]string) http.HandlerFunc {
	return graph(func(subject string) []string { return uses[subject] })
}

func TestDependenciesComeOnceAndInOrder(t *testing.T) {
	t.Parallel()
	m := serve(t, edges(map[string][]string{"left": {"base"}, "right": {"base", "left"}}))
	c := newClient(t, m.URL)
	for range 1000 {
		deps, err := c.Dependencies(t.Context(), refs("right", "left"))
		require.NoError(t, err)
		var order []string
		for _, d := range deps {
			require.Equal(t, d.Name, d.Schema.Text)
			order = append(order, d.Name)
		}
		require.Equal(t, []string{"base", "left", "right"}, order)
	}
	deps, err := c.Dependencies(t.Context(), nil)
	require.NoError(t, err)
	assert.Empty(t, deps)
	assert.Equal(t, 3, m.count())
}

func TestBrokenReferences(t *testing.T) {
	wide := make([]string, 2500)
	for i := range wide {
		wide[i] = fmt.Sprint("s", i)
	}
	for hint, h := range map[string]http.HandlerFunc{
		`subject "gone"`:     edges(map[string][]string{"a": {"gone"}}),
		"names no subject":   edges(map[string][]string{"a": {""}}),
		"back to itself":     edges(map[string][]string{"a": {"b"}, "b": {"a"}}),
		"more than 100 deep": graph(func(subject string) []string { return []string{subject + "a"} }),
		"more than 2000":     edges(map[string][]string{"a": wide}),
		"42202":              reply(422, `{"error_code":42202}`),
	} {
		_, err := newClient(t, serve(t, h).URL).Dependencies(t.Context(), refs("a"))
		requireClass(t, err, registryclient.ErrBrokenReference)
		assert.ErrorContains(t, err, hint)
	}
}

func TestAnOutageBreaksNoReference(t *testing.T) {
	t.Parallel()
	_, err := hasty(t, serve(t, reply(404, "<html></html>")).URL).Dependencies(t.Context(), refs("a"))
	requireClass(t, err, registryclient.ErrUnavailable)
}

func TestABareReferenceIsInItsReferrersContext(t *testing.T) {
	t.Parallel()
	srv := startRegistry(t)
	c, shared := newClient(t, srv.URL), newClient(t, srv.URL+"/contexts/.shared")
	register(t, c, "Base", record("Base", "wrong"))
	register(t, shared, "Base", record("Base", "right"))
	register(t, shared, "Mid", holder("Mid", "Base", 1))
	top := holder("Top", ":.shared:Mid", 1)
	id := register(t, c, "top", top)

	snapshot, err := c.Snapshot(t.Context(), "top", "Base")
	require.NoError(t, err)
	for _, c := range []*registryclient.Client{c, offline(t, snapshot)} {
		deps, err := c.Dependencies(t.Context(), top.References)
		require.NoError(t, err)
		require.Len(t, deps, 2)
		assert.Contains(t, deps[0].Schema.Text, "right")
		for id, text := range map[int32]string{1: "wrong", id: "Top"} {
			s, err := c.SchemaByID(t.Context(), id)
			require.NoError(t, err)
			assert.Contains(t, s.Text, text)
		}
	}
}
