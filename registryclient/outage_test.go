package registryclient_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/registryclient"
)

func TestADroppedConnectionIsUnavailableUntilRecovery(t *testing.T) {
	t.Parallel()
	m := serve(t, drop)
	c := newClient(t, m.URL)
	_, err := c.SchemaByID(t.Context(), 7)
	requireClass(t, err, registryclient.ErrUnavailable)
	assert.Equal(t, 4, m.count(), "one try and three retries")
	m.set(reply(200, stringSchema))
	_, err = c.SchemaByID(t.Context(), 7)
	require.NoError(t, err)
}

func TestARetriedPostKeepsItsBody(t *testing.T) {
	t.Parallel()
	m := serve(t, inTurn(reply(503, "<html></html>"), func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, stringSchema, string(body))
		reply(200, `{"id":3}`)(w, r)
	}))
	assert.Equal(t, int32(3), register(t, newClient(t, m.URL), "s", registryclient.Schema{Text: `"string"`}))
}

func TestARefusalIsNotRetried(t *testing.T) {
	t.Parallel()
	m := serve(t, reply(401, ""))
	_, err := newClient(t, m.URL+","+m.URL).SchemaByID(t.Context(), 7)
	requireClass(t, err, registryclient.ErrUnauthorized)
	assert.Equal(t, 1, m.count())
}

func TestFailoverRemembersTheHealthyURL(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]http.HandlerFunc{
		"503": reply(503, "down"), "dropped": drop, "a proxy's 404": reply(404, "<html></html>"), "hung": hang,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bad, good := serve(t, broken), serve(t, reply(200, stringSchema))
			c := hasty(t, bad.URL+" , "+good.URL+",", registryclient.WithTimeout(time.Hour))
			for id := range int32(5) {
				_, err := c.SchemaByID(t.Context(), id+1)
				require.NoError(t, err)
			}
			assert.Equal(t, 1, bad.count())
		})
	}
}

func TestADenialIsRechecked(t *testing.T) {
	t.Parallel()
	denied, found, down := reply(404, noSuchID), reply(200, stringSchema), reply(503, "")
	for name, tt := range map[string]struct {
		first, second http.HandlerFunc
		class         error
	}{
		"the node catches up":        {inTurn(denied, found), denied, nil},
		"another node has it":        {denied, found, nil},
		"every node denies it":       {denied, denied, registryclient.ErrUnknownID},
		"the other node is down":     {denied, down, registryclient.ErrUnknownID},
		"nobody confirms the denial": {inTurn(denied, down), down, registryclient.ErrUnavailable},
		"the other node refuses us":  {denied, reply(403, ""), registryclient.ErrUnauthorized},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := hasty(t, serve(t, tt.first).URL+","+serve(t, tt.second).URL).SchemaByID(t.Context(), 8)
			if tt.class == nil {
				require.NoError(t, err)
			} else {
				requireClass(t, err, tt.class)
			}
		})
	}
}

func busy(retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(http.StatusTooManyRequests)
	}
}

func TestAShortRetryAfterIsWaitedOut(t *testing.T) {
	t.Parallel()
	m := serve(t, inTurn(busy("1"), reply(200, stringSchema)))
	_, err := newClient(t, m.URL).SchemaByID(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, 2, m.count())
}

func TestALongRetryAfterSilencesThatURL(t *testing.T) {
	t.Parallel()
	for _, header := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		m := serve(t, inTurn(busy(header), reply(200, stringSchema)))
		c := newClient(t, m.URL)
		for id := range int32(5) {
			_, err := c.SchemaByID(t.Context(), id)
			requireClass(t, err, registryclient.ErrUnavailable)
		}
		assert.Equal(t, 1, m.count())
	}
}

func TestAHungRegistryMeetsTheDeadline(t *testing.T) {
	t.Parallel()
	m := serve(t, hang)
	_, err := newClient(t, m.URL, registryclient.WithTimeout(20*time.Millisecond)).SchemaByID(t.Context(), 1)
	requireClass(t, err, registryclient.ErrUnavailable)
	assert.LessOrEqual(t, m.count(), 2)
}

func TestACallersContextEndsItsWait(t *testing.T) {
	t.Parallel()
	c := hasty(t, serve(t, hang).URL, registryclient.WithTimeout(time.Hour))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := c.SchemaByID(ctx, 1)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	requireClass(t, err, registryclient.ErrUnavailable)
	require.ErrorIs(t, c.SetLevel(ctx, "", registryclient.Full), context.DeadlineExceeded)
}

func TestAnOutageIsNotHammered(t *testing.T) {
	t.Parallel()
	m := serve(t, reply(503, ""))
	var events journal
	c := newClient(t, m.URL, events.option())
	for i := range int32(2000) {
		_, err := c.SchemaByID(t.Context(), i%500)
		requireClass(t, err, registryclient.ErrUnavailable)
	}
	assert.Less(t, m.count(), 400)

	m.set(reply(200, stringSchema))
	eventually(t, func(collect *assert.CollectT) {
		_, err := c.SchemaByID(t.Context(), 1)
		assert.NoError(collect, err)
	})
	assert.Len(t, events.of(registryclient.EventOutageBegan), 1)
	assert.Len(t, events.of(registryclient.EventOutageEnded), 1)
}

func TestTheFirstCallsAfterAnOutageSucceed(t *testing.T) {
	t.Parallel()
	m := serve(t, drop)
	c := hasty(t, m.URL)
	for range 100 {
		_, err := c.SchemaByID(t.Context(), 1)
		requireClass(t, err, registryclient.ErrUnavailable)
	}
	m.set(reply(200, stringSchema))
	together(50, func(i int) {
		_, err := c.SchemaByID(t.Context(), int32(i))
		assert.NoError(t, err)
	})
}

func TestOneFailingIDHidesNoOther(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.Handle("/schemas/ids/1", reply(500, ""))
	mux.Handle("/", reply(200, stringSchema))
	c := hasty(t, serve(t, mux.ServeHTTP).URL)
	for id := range int32(5) {
		for range 100 {
			_, err := c.SchemaByID(t.Context(), 1)
			requireClass(t, err, registryclient.ErrUnavailable)
		}
		_, err := c.SchemaByID(t.Context(), id+2)
		require.NoError(t, err)
	}
}

func TestHungIDsDelayNoOther(t *testing.T) {
	const hung = 100
	stuck, release := held(reply(200, stringSchema))
	mux := http.NewServeMux()
	mux.Handle("/schemas/ids/1000", reply(200, stringSchema))
	mux.Handle("/", stuck)
	m := serve(t, mux.ServeHTTP)
	c := newClient(t, m.URL, registryclient.WithTimeout(time.Hour))
	together(hung+1, func(i int) {
		id := int32(i)
		if i == hung {
			defer release()
			assert.Eventually(t, func() bool { return m.count() == hung }, patience, tick)
			id = 1000
		}
		_, err := c.SchemaByID(t.Context(), id)
		assert.NoError(t, err)
	})
}

func TestASilentReadIsSentAgainBeforeItsTimeout(t *testing.T) {
	t.Parallel()
	m := serve(t, inTurn(hang, reply(200, stringSchema)))
	_, err := hasty(t, m.URL, registryclient.WithTimeout(4*time.Second)).SchemaByID(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, 2, m.count())
}

func TestARequestThatStillHangsDoesNotOutlastTheOutage(t *testing.T) {
	t.Parallel()
	for name, call := range map[string]func(context.Context, *registryclient.Client) error{
		"by id": func(ctx context.Context, c *registryclient.Client) error { return failure(c.SchemaByID(ctx, 1)) },
		"look-up": func(ctx context.Context, c *registryclient.Client) error {
			return failure(c.Lookup(ctx, "s", record("R")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newClient(t, serve(t, inTurn(hang, latestIs(1))).URL, registryclient.WithTimeout(time.Hour))
			eventually(t, func(collect *assert.CollectT) {
				ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
				defer cancel()
				assert.NoError(collect, call(ctx, c))
			})
		})
	}
}

func TestAFailureThatOthersOvertookIsNoOutage(t *testing.T) {
	t.Parallel()
	late, release := held(drop)
	m := serve(t, inTurn(late, reply(200, stringSchema)))
	var events journal
	c := hasty(t, m.URL, registryclient.WithTimeout(time.Hour), events.option())
	together(2, func(i int) {
		if i == 0 {
			assert.ErrorIs(t, failure(c.SchemaByID(t.Context(), 1)), registryclient.ErrUnavailable)
			return
		}
		defer release()
		assert.Eventually(t, func() bool { return m.count() == 1 }, patience, tick)
		assert.NoError(t, failure(c.SchemaByID(t.Context(), 2)))
	})
	assert.Empty(t, events.of(registryclient.EventOutageBegan))
}

func TestAMissingRouteIsAskedOnceOfEachURL(t *testing.T) {
	t.Parallel()
	m := serve(t, routed(nil))
	_, err := newClient(t, m.URL+","+m.URL).Latest(t.Context(), "s")
	requireClass(t, err, registryclient.ErrUnavailable)
	assert.Equal(t, 2, m.count())
}
