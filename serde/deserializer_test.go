package serde_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/wire"
)

func TestBadBytesAreQuarantinedAndLeaveTheTarget(t *testing.T) {
	f := newFixture(t)
	f.register("t-value", workloads.PurchaseLineV1)
	d := must(avro.NewDeserializer[lineV2](f.client, v2))
	good := unhex("0000000001" + salePayload)
	var got lineV2
	require.NoError(t, d.Deserialize(t.Context(), "t", good, &got))

	bad := [][]byte{[]byte("garbage"), append([]byte{2}, good[1:]...), append(good[:len(good):len(good)], 0), unhex("010203040506")}
	for n := range good {
		bad = append(bad, good[:n])
	}
	assert.Zero(t, f.requestsDuring(func() {
		for _, data := range bad {
			assert.Equal(t, serde.Quarantine, serde.ActionFor(d.Deserialize(t.Context(), "t", data, &got)), "% x", data)
			assert.Equal(t, lineV2{sale, "USD"}, got)
		}
	}))
	assert.Equal(t, serde.Halt, serde.ActionFor(d.Deserialize(t.Context(), "t", good, nil)))
}

func TestAnOutageIsNotAnUnknownID(t *testing.T) {
	f := newFixture(t, registryclient.WithRetries(0))
	f.register("t-value", workloads.PurchaseLineV1)
	f.register("t-value", workloads.PurchaseLineV2)
	d := must(avro.NewDeserializer[lineV2](f.client, v2, serde.ForKey()))
	read := func(hex string) error { return d.Deserialize(t.Context(), "t", unhex(hex), new(lineV2)) }
	require.NoError(t, read("0000000001"+salePayload))

	f.Stop()
	require.NoError(t, read("0000000001"+salePayload))
	cold := "0000000002" + salePayload + "00"
	assert.Equal(t, serde.Retry, serde.ActionFor(read(cold)))
	f.Start()
	require.Eventually(t, func() bool { return read(cold) == nil }, time.Minute, 10*time.Millisecond)

	err := read("00000003e7 02")
	require.ErrorIs(t, err, registryclient.ErrUnknownID)
	assert.Equal(t, serde.Quarantine, serde.ActionFor(err))
	failure, _ := errors.AsType[*serde.Error](err)
	assert.Equal(t, serde.Error{Topic: "t", Key: true, ID: 999, Err: failure.Err}, *failure)
	require.ErrorContains(t, read("00 000000000000000f 02"), "8-byte")
}

func TestARegistryThatServesOnlyIDs(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		replies := map[string]string{
			"/schemas/ids/1": `{"schema":"\"long\""}`,
			"/schemas/ids/2": `{"schema":"{}","schemaType":"JSON","references":[{"name":"x","subject":"x","version":1}]}`,
			"/schemas/ids/3": `{"schema":"{\"type\":\"nope\"}"}`,
		}
		reply, ok := replies[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
			reply = `"Not Found"`
		}
		_, _ = fmt.Fprint(w, reply)
	}))
	defer server.Close()
	d := must(avro.NewDeserializer[int64](must(registryclient.New(server.URL)), nil))
	for data, want := range map[string]serde.Action{
		"0000000001 02":                          serde.Proceed,
		"0000000002 7b7d":                        serde.Quarantine, // another format
		"0000000003 02":                          serde.Halt,       // a schema that does not parse
		"01 000102030405060708090a0b0c0d0e0f 02": serde.Halt,       // no GUID route
	} {
		err := d.Deserialize(t.Context(), "t", unhex(data), new(int64))
		assert.Equal(t, want, serde.ActionFor(err), "%s: %v", data, err)
	}
}

func TestManyGoroutinesOnAColdIDMakeOneRequest(t *testing.T) {
	f := newFixture(t)
	f.register("t-value", workloads.PurchaseLineV1)
	f.SetLatency(20 * time.Millisecond)
	d := must(avro.NewDeserializer[lineV2](f.client, v2))
	m := serde.Message{Topic: "t", Data: unhex("0000000001" + salePayload)}
	assert.False(t, d.Warm(m))
	assert.Equal(t, 1, f.requestsDuring(func() {
		var wg sync.WaitGroup
		for range 1000 {
			wg.Go(func() {
				var got lineV2
				assert.NoError(t, d.Deserialize(t.Context(), "t", m.Data, &got))
				assert.Equal(t, lineV2{sale, "USD"}, got)
			})
		}
		wg.Wait()
	}))
	assert.True(t, d.Warm(m))
}

func TestPreflightNamesEachVersionAndWarmsTheCache(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.admin.SetLevel(t.Context(), "", registryclient.None))
	d := must(avro.NewDeserializer[lineV2](f.client, v2))
	require.ErrorIs(t, d.Preflight(t.Context(), "t"), registryclient.ErrNotRegistered)

	f.register("t-value", workloads.PurchaseLineV1)
	f.register("t-value", workloads.PurchaseLineRenamed)
	err := d.Preflight(t.Context(), "t")
	require.ErrorContains(t, err, "version 2")
	require.ErrorContains(t, err, "unit_price_cents")
	assert.NotContains(t, err.Error(), "version 1")
	assert.Equal(t, serde.Halt, serde.ActionFor(err))

	f.Stop()
	assert.NoError(t, d.Deserialize(t.Context(), "t", unhex("0000000001"+salePayload), new(lineV2)))
}

func TestASnapshotThatTheRegistryContradictsHalts(t *testing.T) {
	old := newFixture(t)
	old.register("t-value", workloads.PurchaseLineV1)
	restored := newFixture(t, registryclient.WithSnapshot(must(old.admin.Snapshot(t.Context(), "t-value"))), registryclient.WithRetries(0))
	restored.register("t-value", workloads.PurchaseLineRenamed)
	restored.Stop()

	s, d := must(avro.NewSerializer[lineV1](restored.client, v1)), must(avro.NewDeserializer[lineV1](restored.client, v1))
	data := must(s.Serialize(t.Context(), "t", &sale))
	require.NoError(t, d.Deserialize(t.Context(), "t", data, new(lineV1)))

	restored.Start()
	require.Eventually(t, func() bool {
		return errors.Is(d.Deserialize(t.Context(), "t", data, new(lineV1)), registryclient.ErrSnapshotMismatch) &&
			serde.ActionFor(s.Preflight(t.Context(), "t")) == serde.Halt
	}, time.Minute, 20*time.Millisecond)
}

func TestActionFor(t *testing.T) {
	for want, errs := range map[serde.Action][]error{
		serde.Proceed:    {serde.ErrTombstone},
		serde.Retry:      {registryclient.ErrUnavailable, context.Canceled, context.DeadlineExceeded},
		serde.Quarantine: {wire.ErrFraming, registryclient.ErrUnknownID, serde.ErrInvalid, serde.ErrStranger},
		serde.Halt: {
			registryclient.ErrUnauthorized, registryclient.ErrNotRegistered, registryclient.ErrIncompatible, registryclient.ErrBrokenReference,
			serde.ErrUnreadable, serde.ErrRule, errors.New("unclassified"), errors.Join(serde.ErrInvalid, registryclient.ErrUnauthorized),
		},
	} {
		for _, err := range errs {
			assert.Equal(t, want, serde.ActionFor(fmt.Errorf("wrapped: %w", err)), "%v", err)
		}
	}
	assert.Equal(t, serde.Proceed, serde.ActionFor(nil))
	assert.Equal(t, "Quarantine Action(9)", fmt.Sprint(serde.Quarantine, " ", serde.Action(9)))
}
