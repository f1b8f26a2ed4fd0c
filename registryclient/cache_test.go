package registryclient_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

func TestAThousandCallersMakeOneRequestForEachKey(t *testing.T) {
	m := serve(t, reply(200, `{"id":1,"version":1,"schema":"\"string\""}`))
	c := newClient(t, m.URL, registryclient.WithBasicAuth("user", "password"), registryclient.WithTimeout(patience))
	together(1000, func(int) {
		_, byID := c.SchemaByID(t.Context(), 1)
		_, lookup := c.Lookup(t.Context(), "s", record("R"))
		_, latest := c.Latest(t.Context(), "s")
		_, version := c.Version(t.Context(), "s", 1)
		assert.NoError(t, errors.Join(byID, lookup, latest, version))
	})
	assert.Equal(t, 4, m.count())
}

func TestOneCallersCancellationFailsNoOther(t *testing.T) {
	t.Parallel()
	h, release := held(reply(200, stringSchema))
	m := serve(t, h)
	c := newClient(t, m.URL, registryclient.WithTimeout(patience))
	ctx, cancel := context.WithCancel(t.Context())
	together(2, func(i int) {
		if i == 0 {
			defer release()
			_, err := c.SchemaByID(ctx, 1)
			assert.ErrorIs(t, err, context.Canceled)
			return
		}
		assert.Eventually(t, func() bool { return m.count() == 1 }, patience, tick)
		cancel()
		_, err := c.SchemaByID(t.Context(), 1)
		assert.NoError(t, err)
	})
	assert.Equal(t, 1, m.count())
}

func TestAnUnknownIDIsRememberedAndThenForgotten(t *testing.T) {
	t.Parallel()
	m := serve(t, reply(404, noSuchID))
	c := newClient(t, m.URL)
	for range 2000 {
		_, err := c.SchemaByID(t.Context(), 999)
		require.ErrorIs(t, err, registryclient.ErrUnknownID)
	}
	assert.LessOrEqual(t, m.count(), 6)
	m.set(reply(200, stringSchema))
	eventually(t, func(collect *assert.CollectT) {
		_, err := c.SchemaByID(t.Context(), 999)
		assert.NoError(collect, err)
	})
}

func TestAnIDThatTheClientRegistersIsKnownAtOnce(t *testing.T) {
	t.Parallel()
	c := newClient(t, startRegistry(t).URL)
	_, err := c.SchemaByID(t.Context(), 1)
	requireClass(t, err, registryclient.ErrUnknownID)
	_, err = c.SchemaByID(t.Context(), register(t, c, "s", record("R")))
	require.NoError(t, err)
}

func TestAFloodOfJunkIDsHarmsNothing(t *testing.T) {
	const cached, near, far, flooders = 100_001, 100_020, 7_000_000, 300
	var goodRequests atomic.Int64
	m := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case fmt.Sprint(cached), fmt.Sprint(near), fmt.Sprint(far):
			goodRequests.Add(1)
			reply(200, stringSchema)(w, r)
		default:
			reply(404, noSuchID)(w, r)
		}
	})
	c := newClient(t, m.URL, registryclient.WithCacheSize(4), registryclient.WithTimeout(patience))
	_, err := c.SchemaByID(t.Context(), cached)
	require.NoError(t, err)

	var junk atomic.Int32
	var over atomic.Bool
	together(flooders+1, func(i int) {
		for i < flooders && !over.Load() {
			_, err := c.SchemaByID(t.Context(), 1<<30+junk.Add(1))
			assert.True(t, errors.Is(err, registryclient.ErrUnknownID) || errors.Is(err, registryclient.ErrUnavailable), err)
		}
		if i == flooders {
			defer over.Store(true)
			assert.Eventually(t, func() bool { return junk.Load() > 20_000 }, patience, tick)
			_, err := c.SchemaByID(t.Context(), near)
			assert.Eventually(t, func() bool { return failure(c.SchemaByID(t.Context(), far)) == nil }, patience, tick)
			assert.NoError(t, err, "an id near the good ones gets through at once")
		}
	})
	_, err = c.SchemaByID(t.Context(), cached)
	require.NoError(t, err)
	assert.Equal(t, int64(3), goodRequests.Load())
	assert.Less(t, m.count(), 2000)
}

// inMemory is an HTTP transport that skips the network, for tests that need very many requests.
type inMemory string

func (body inMemory) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(body)))}, nil
}

func TestMemoryIsBoundedThroughManyIDs(t *testing.T) {
	body := inMemory(stringSchema)
	c := newClient(t, serve(t, drop).URL, registryclient.WithHTTPClient(&http.Client{Transport: body}), registryclient.WithTimeout(patience))
	for id := range int32(100_000) {
		if _, err := c.SchemaByID(t.Context(), id); err != nil {
			require.NoError(t, err)
		}
	}
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	runtime.KeepAlive(c)
	t.Log("bytes in use:", stats.HeapAlloc)
	assert.Less(t, stats.HeapAlloc, uint64(16<<20))
}

func TestTheLeastRecentlyUsedSchemaIsEvicted(t *testing.T) {
	t.Parallel()
	m := serve(t, reply(200, stringSchema))
	c := newClient(t, m.URL, registryclient.WithCacheSize(2))
	for _, id := range []int32{1, 2, 1, 3, 1, 2} {
		_, err := c.SchemaByID(t.Context(), id)
		require.NoError(t, err)
	}
	assert.Equal(t, 4, m.count())
}

func TestARepeatedMissIsThrottled(t *testing.T) {
	t.Parallel()
	m := serve(t, reply(404, noSuchID))
	c := newClient(t, m.URL)
	for range 2000 {
		_, err := c.Lookup(t.Context(), "s", record("R"))
		require.ErrorIs(t, err, registryclient.ErrNotRegistered)
	}
	assert.Less(t, m.count(), 15)
	m.set(reply(200, `{"id":1,"version":1}`))
	eventually(t, func(collect *assert.CollectT) {
		_, err := c.Lookup(t.Context(), "s", record("R"))
		assert.NoError(collect, err)
	})
}

func TestALookupSucceedsRightAfterRegistration(t *testing.T) {
	t.Parallel()
	srv := startRegistry(t)
	c := newClient(t, srv.URL)
	for subject, tt := range map[string]struct {
		misses    int
		registrar *registryclient.Client
	}{"by another client": {3, newClient(t, srv.URL)}, "by this client": {50, c}} {
		for range tt.misses {
			_, err := c.Lookup(t.Context(), subject, record("R"))
			requireClass(t, err, registryclient.ErrNotRegistered)
		}
		id := register(t, tt.registrar, subject, record("R"))
		v, err := c.Lookup(t.Context(), subject, record("R"))
		require.NoError(t, err)
		assert.Equal(t, id, v.ID)
	}
}

func latestIs(version int) http.HandlerFunc {
	return reply(200, fmt.Sprintf(`{"id":%d,"version":%[1]d,"schema":"\"string\""}`, version))
}

func latestNumber(t require.TestingT, c *registryclient.Client) int {
	v, err := c.Latest(context.Background(), "s")
	require.NoError(t, err)
	return v.Version
}

func TestLatestServesStaleAndRefreshesBehind(t *testing.T) {
	t.Parallel()
	m := serve(t, latestIs(2))
	var events journal
	c := hasty(t, m.URL, registryclient.WithLatestTTL(time.Millisecond), registryclient.WithTimeout(time.Hour), events.option())
	assert.Equal(t, 2, latestNumber(t, c))

	m.set(reply(503, ""))
	eventually(t, func(collect *assert.CollectT) {
		assert.Equal(t, 2, latestNumber(t, c))
		assert.NotEmpty(collect, events.of(registryclient.EventRefreshFailed))
	})
	requireClass(t, events.of(registryclient.EventRefreshFailed)[0].Err, registryclient.ErrUnavailable)
	assert.NotEmpty(t, events.of(registryclient.EventStale))

	h, release := held(latestIs(3))
	m.set(h)
	for before := m.count(); m.count() == before; time.Sleep(tick) {
		assert.Equal(t, 2, latestNumber(t, c))
	}
	assert.Equal(t, 2, latestNumber(t, c), "a hung refresh holds nobody up")
	release()
	eventually(t, func(collect *assert.CollectT) { assert.Equal(collect, 3, latestNumber(collect, c)) })
	assert.Len(t, events.of(registryclient.EventCacheMiss), 1)

	m.set(reply(404, `{"error_code":40401}`))
	eventually(t, func(collect *assert.CollectT) {
		_, err := c.Latest(t.Context(), "s")
		assert.ErrorIs(collect, err, registryclient.ErrNotRegistered)
	})
}

func TestLatestSeesTheClientsOwnWrites(t *testing.T) {
	t.Parallel()
	srv := startRegistry(t)
	c := hasty(t, srv.URL)
	register(t, c, "s", record("R"))
	assert.Equal(t, 1, latestNumber(t, c))
	register(t, c, "s", record("R", "a"))
	assert.Equal(t, 2, latestNumber(t, c))
	require.NoError(t, c.DeleteVersion(t.Context(), "s", 2))
	assert.Equal(t, 1, latestNumber(t, c))
	register(t, c, "s", record("R", "b"))
	srv.Stop()
	assert.Equal(t, 1, latestNumber(t, c), "the old answer still serves in an outage")
}

func TestAReusedVersionNumberIsNoticed(t *testing.T) {
	t.Parallel()
	m := serve(t, reply(200, `{"id":1,"schema":"\"int\""}`))
	c := hasty(t, m.URL, registryclient.WithLatestTTL(time.Nanosecond))
	for _, step := range []struct {
		handler http.HandlerFunc
		id      int32
	}{{latestIs(1), 1}, {reply(200, `{"id":9,"version":1,"schema":"\"long\""}`), 9}, {drop, 9}} {
		m.set(step.handler)
		time.Sleep(time.Millisecond)
		v, err := c.Version(t.Context(), "s", 1)
		require.NoError(t, err)
		assert.Equal(t, step.id, v.ID)
	}
}

func BenchmarkCachedSchemaByID(b *testing.B) {
	c, err := registryclient.New("http://registry.invalid", registryclient.WithHTTPClient(&http.Client{Transport: inMemory(stringSchema)}))
	require.NoError(b, err)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := c.SchemaByID(b.Context(), 1); err != nil {
			b.Fatal(err)
		}
	}
}
