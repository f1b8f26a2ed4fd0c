package registryclient_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

// offline returns a client with no URL, whose snapshot has been through its file format.
func offline(t *testing.T, s *registryclient.Snapshot) *registryclient.Client {
	t.Helper()
	return newClient(t, "", registryclient.WithSnapshot(must(registryclient.ParseSnapshot(s.Bytes()))))
}

// The ids in a shop.
const (
	partID = iota + 1
	deletedID
	orderID
)

var order = holder("Order", "Part", 1)

// shop returns a registry whose subject "orders" has a soft-deleted version,
// and then one that refers to "Part".
func shop(t *testing.T, part registryclient.Schema) *registrytest.Server {
	t.Helper()
	srv := startRegistry(t)
	c := newClient(t, srv.URL)
	register(t, c, "Part", part)
	register(t, c, "orders", record("Order"))
	register(t, c, "orders", order)
	register(t, c, "other", record("Other"))
	require.NoError(t, c.DeleteVersion(t.Context(), "orders", 1))
	require.NoError(t, c.SetLevel(t.Context(), "orders", registryclient.Full))
	return srv
}

// shopSnapshot exports "orders" through a client that has looked order up.
func shopSnapshot(t *testing.T) *registryclient.Snapshot {
	t.Helper()
	c := newClient(t, shop(t, record("Part")).URL)
	must(c.Lookup(t.Context(), "orders", order))
	return must(c.Snapshot(t.Context(), "orders"))
}

// uses are the ways in which a program comes by the order's id. Each returns whether that is provisional.
func uses(t *testing.T) map[string]func(*registryclient.Client) (bool, error) {
	inSubject := func(v *registryclient.Version, err error) (bool, error) { return err == nil && v.Provisional, err }
	return map[string]func(*registryclient.Client) (bool, error){
		"by id": func(c *registryclient.Client) (bool, error) {
			s, err := c.SchemaByID(t.Context(), orderID)
			return err == nil && s.Provisional, err
		},
		"look-up": func(c *registryclient.Client) (bool, error) { return inSubject(c.Lookup(t.Context(), "orders", order)) },
		"latest":  func(c *registryclient.Client) (bool, error) { return inSubject(c.Latest(t.Context(), "orders")) },
	}
}

func TestASnapshotStandsInForTheRegistry(t *testing.T) {
	t.Parallel()
	snapshot, ctx := shopSnapshot(t), t.Context()
	assert.Equal(t, 3, snapshot.Len())
	assert.Equal(t, []string{"Part", "orders"}, snapshot.Subjects())
	for provisional, c := range map[bool]*registryclient.Client{
		false: offline(t, snapshot),
		true:  hasty(t, serve(t, drop).URL, registryclient.WithSnapshot(snapshot)),
	} {
		s := must(c.SchemaByID(ctx, orderID))
		assert.Equal(t, provisional, s.Provisional)
		assert.Equal(t, s, must(c.SchemaByGUID(ctx, s.GUID)))
		want := &registryclient.Version{Subject: "orders", Version: 2, Schema: *s}
		assert.Equal(t, want, must(c.Lookup(ctx, "orders", order)))
		assert.Equal(t, want, must(c.Latest(ctx, "orders")))
		assert.Equal(t, want, must(c.Version(ctx, "orders", 2)))
		assert.Equal(t, int32(orderID), register(t, c, "orders", order))
		assert.Equal(t, int32(partID), must(c.Dependencies(ctx, s.References))[0].Schema.ID)
		assert.Equal(t, int32(deletedID), must(c.SchemaByID(ctx, deletedID)).ID)
		assert.Equal(t, []int{2}, must(c.Versions(ctx, "orders")))
		assert.Equal(t, []int{1, 2}, must(c.Versions(ctx, "orders", registryclient.IncludeDeleted())))
		assert.Equal(t, registryclient.Full, must(c.Level(ctx, "orders")))
		assert.Equal(t, registryclient.Backward, must(c.Level(ctx, "")))
	}
}

func TestWhatASnapshotLacksIsNeverAnUnknownID(t *testing.T) {
	t.Parallel()
	snapshot, ctx := shopSnapshot(t), t.Context()
	for class, c := range map[error]*registryclient.Client{
		registryclient.ErrNotRegistered: offline(t, snapshot),
		registryclient.ErrUnavailable:   hasty(t, serve(t, drop).URL, registryclient.WithSnapshot(snapshot)),
	} {
		for _, err := range []error{
			failure(c.SchemaByID(ctx, 99)), failure(c.SchemaByGUID(ctx, "00000000-0000-0000-0000-000000000001")),
			failure(c.Latest(ctx, "other")), failure(c.Version(ctx, "orders", 1)), failure(c.Lookup(ctx, "orders", record("Order", "x"))),
		} {
			requireClass(t, err, class)
		}
	}
	c := offline(t, snapshot)
	assert.Equal(t, []string{"orders"}, must(c.Subjects(ctx)))
	// Part came in as a reference, so it may have other versions.
	for _, err := range []error{failure(c.Versions(ctx, "Part")), failure(c.Latest(ctx, "Part")), c.SetLevel(ctx, "", registryclient.None)} {
		requireClass(t, err, registryclient.ErrUnsupported)
	}
}

func TestASnapshotFindsTheUsersOwnText(t *testing.T) {
	t.Parallel()
	c, ctx := newClient(t, startRegistry(t).URL), t.Context()
	object := registryclient.Schema{Type: registryclient.JSON, Text: `{"type":"object","maxProperties":9007199254740993}`}
	objectID, partID := register(t, c, "object", object), register(t, c, "Part", record("Part"))
	register(t, c, "orders", order)
	c = offline(t, must(c.Snapshot(ctx)))

	object.Text = "{\r\n  \"maxProperties\": 9007199254740993,\r\n  \"type\": \"object\"\r\n}"
	assert.Equal(t, objectID, must(c.Lookup(ctx, "object", object)).ID)
	object.Text = strings.Replace(object.Text, "993", "992", 1)
	requireClass(t, failure(c.Lookup(ctx, "object", object)), registryclient.ErrNotRegistered)

	commented := record("Part")
	commented.Text += " // of an order"
	always := registryclient.Matching(func(*registryclient.Schema) bool { return true })
	requireClass(t, failure(c.Lookup(ctx, "Part", commented)), registryclient.ErrNotRegistered)
	assert.Equal(t, partID, must(c.Lookup(ctx, "Part", commented, always)).ID)
	requireClass(t, failure(c.Lookup(ctx, "orders", holder("Order", "Part", 2), always)), registryclient.ErrNotRegistered)
	requireClass(t, failure(c.Lookup(ctx, "Part", object, always)), registryclient.ErrNotRegistered)
}

func TestSnapshotSeenHoldsWhatWasUsed(t *testing.T) {
	t.Parallel()
	srv, ctx := shop(t, record("Part")), t.Context()
	c := newClient(t, srv.URL)
	must(c.SchemaByID(ctx, deletedID))
	must(c.Lookup(ctx, "orders", order))
	must(c.Versions(ctx, "orders"))
	fresh := register(t, c, "fresh", record("Fresh"))
	first := must(c.SnapshotSeen(ctx))

	c = newClient(t, srv.URL, registryclient.WithSnapshot(first))
	other := must(c.Latest(ctx, "other"))
	c = offline(t, must(c.SnapshotSeen(ctx)))
	assert.Equal(t, 4, first.Len(), "a snapshot never changes")

	assert.Equal(t, other, must(c.Latest(ctx, "other")))
	assert.Equal(t, fresh, register(t, c, "fresh", record("Fresh")))
	assert.Equal(t, int32(orderID), must(c.Lookup(ctx, "orders", order)).ID)
	assert.Equal(t, []int{2}, must(c.Versions(ctx, "orders")))
	assert.Len(t, must(c.Dependencies(ctx, order.References)), 1)
	assert.Contains(t, must(c.SchemaByID(ctx, deletedID)).Text, "Order")
}

func TestAProvisionalAnswerIsConfirmedInTheBackground(t *testing.T) {
	t.Parallel()
	snapshot := shopSnapshot(t)
	for name, use := range uses(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, release := held(shop(t, record("Part")).ServeHTTP)
			var events journal
			c := newClient(t, serve(t, h).URL, registryclient.WithSnapshot(snapshot), registryclient.WithTimeout(time.Hour), events.option())
			for range 100 {
				require.True(t, must(use(c)))
			}
			assert.Len(t, events.of(registryclient.EventCacheMiss), 1, "only the first call waits")
			release()
			eventually(t, func(collect *assert.CollectT) { assert.False(collect, must(use(c))) })
		})
	}
}

// badRestores are registries in which the order's id means something else.
func badRestores(t *testing.T) map[string]http.HandlerFunc {
	t.Helper()
	renumbered := startRegistry(t)
	c := newClient(t, renumbered.URL)
	for _, name := range []string{"Part", "A", "B"} {
		register(t, c, name, record(name))
	}
	register(t, c, "orders", order)
	return map[string]http.HandlerFunc{"ids": renumbered.ServeHTTP, "a reference": shop(t, record("Part", "extra")).ServeHTTP}
}

func TestABadRestoreIsAMismatch(t *testing.T) {
	t.Parallel()
	snapshot := shopSnapshot(t)
	for what, restored := range badRestores(t) {
		for name, use := range uses(t) {
			t.Run(what+" differ, "+name, func(t *testing.T) {
				t.Parallel()
				m := serve(t, restored)
				requireClass(t, failure(use(hasty(t, m.URL, registryclient.WithSnapshot(snapshot)))), registryclient.ErrSnapshotMismatch)

				m.set(drop)
				c := hasty(t, m.URL, registryclient.WithSnapshot(snapshot))
				require.True(t, must(use(c)))
				m.set(restored)
				eventually(t, func(collect *assert.CollectT) { assert.Error(collect, failure(use(c))) })
				m.set(drop)
				requireClass(t, failure(use(c)), registryclient.ErrSnapshotMismatch)
				requireClass(t, failure(c.SnapshotSeen(t.Context())), registryclient.ErrSnapshotMismatch)
			})
		}
	}
}

func TestARePrintedSchemaIsNoMismatch(t *testing.T) {
	t.Parallel()
	c := newClient(t, serve(t, reply(200, `{"schema":"{\"type\":\"array\",\"items\":\"int\"}"}`)).URL)
	must(c.SchemaByID(t.Context(), 1))
	snapshot := registryclient.WithSnapshot(must(c.SnapshotSeen(t.Context())))
	c = newClient(t, serve(t, reply(200, `{"schema":"{\"items\": \"int\", \"type\": \"array\"}"}`)).URL, snapshot)
	eventually(t, func(collect *assert.CollectT) { assert.False(collect, must(c.SchemaByID(t.Context(), 1)).Provisional) })
}

func TestAnIDThatTheRegistryLostStillDecodes(t *testing.T) {
	t.Parallel()
	c := newClient(t, startRegistry(t).URL, registryclient.WithSnapshot(shopSnapshot(t)))
	together(50, func(int) { assert.True(t, must(c.SchemaByID(t.Context(), deletedID)).Provisional) })
	requireClass(t, failure(c.SchemaByID(t.Context(), 99)), registryclient.ErrUnknownID)
}

func TestASnapshotHidesNoRefusal(t *testing.T) {
	t.Parallel()
	c := newClient(t, serve(t, reply(401, "")).URL, registryclient.WithSnapshot(shopSnapshot(t)))
	requireClass(t, failure(c.SchemaByID(t.Context(), orderID)), registryclient.ErrUnauthorized)
}

func TestAnExportNeedsTheRegistryAndItsSubjects(t *testing.T) {
	t.Parallel()
	snapshot := registryclient.WithSnapshot(shopSnapshot(t))
	requireClass(t, failure(hasty(t, serve(t, drop).URL, snapshot).Snapshot(t.Context(), "orders")), registryclient.ErrUnavailable)
	requireClass(t, failure(hasty(t, startRegistry(t).URL).Snapshot(t.Context(), "typo")), registryclient.ErrNotRegistered)
	_, err := registryclient.New("http://registry.invalid/contexts/.prod", snapshot)
	require.ErrorContains(t, err, "schema context")
}

func TestANewSchemaIsNotJoinedToAnUnconfirmedReference(t *testing.T) {
	t.Parallel()
	srv := shop(t, record("Part", "extra"))
	id := register(t, newClient(t, srv.URL), "new", holder("New", "Part", 1))
	c := hasty(t, serve(t, inTurn(srv.ServeHTTP, drop)).URL, registryclient.WithSnapshot(shopSnapshot(t)))
	requireClass(t, failure(c.SchemaByID(t.Context(), id)), registryclient.ErrUnavailable)
}
