package contract_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/registryclient"
)

func TestApplySetsLevelsFirstAndIsIdempotent(t *testing.T) {
	w := newWorld(t)
	c := shared.load(t, "key: {schema: key.avsc}", "value: {schema: v1.avsc}")
	assert.Equal(t, "t-key FULL_TRANSITIVE; t-value FULL_TRANSITIVE; t-key key.avsc; t-value v1.avsc", steps(w.apply(c)))
	for _, subject := range c.Subjects() {
		level, err := w.client.OwnLevel(t.Context(), subject)
		require.NoError(t, err)
		assert.Equal(t, registryclient.FullTransitive, level)
	}
	assert.Empty(t, steps(w.apply(c)))
	assert.EqualValues(t, 4, w.writes.Load())
}

func TestApplyChangesNothingIfAnyContractFails(t *testing.T) {
	w := newWorld(t)
	good, err := shared.try("topic: other\nvalue: {schema: v1.avsc}")
	require.NoError(t, err)
	for _, bad := range [][]*contract.Contract{
		{good, shared.load(t, "value: {schema: v2.avsc}", "prohibited: [currency]")},
		{good, shared.load(t, "value: {schema: v2.avsc}"), shared.load(t, "value: {schema: renamed.avsc}")},
	} {
		report, err := contract.Apply(t.Context(), w.client, contract.Options{}, bad...)
		require.ErrorIs(t, err, contract.ErrBroken)
		assert.False(t, report.OK)
		assert.Zero(t, w.writes.Load())
	}
}

func TestAStrictApplyMendsALevel(t *testing.T) {
	w := newWorld(t)
	w.seed("t-value", registryclient.None, shared["v1.avsc"])
	c := shared.load(t, "value: {schema: v1.avsc}")
	report, err := contract.Check(t.Context(), w.client, contract.Options{Strict: true}, c)
	require.NoError(t, err)
	assert.Equal(t, "error level", brief(report))
	for _, dry := range []bool{true, false} {
		report, err = contract.Apply(t.Context(), w.client, contract.Options{Strict: true, DryRun: dry}, c)
		require.NoError(t, err)
		assert.Equal(t, "t-value FULL_TRANSITIVE", steps(report))
		assert.Equal(t, !dry, report.Steps[0].Done)
	}
}

func TestApplyGoesOnAfterAFailedStep(t *testing.T) {
	w := newWorld(t)
	c := shared.load(t, "key: {schema: key.avsc}", "value: {schema: v1.avsc}")
	w.answer("POST /subjects/t-value/versions", http.StatusServiceUnavailable, "")
	report, err := contract.Apply(t.Context(), w.client, contract.Options{}, c)
	require.ErrorIs(t, err, registryclient.ErrUnavailable)
	assert.True(t, report.Steps[2].Done)
	assert.False(t, report.Steps[3].Done)
	w.override.Store(nil)
	assert.Equal(t, 1, w.apply(c).Steps[1].Version)
}

var linked = files{
	"order.avsc":  `{"type": "record", "name": "Order", "namespace": "shop", "fields": [{"name": "total", "type": "Money"}]}`,
	"money.avsc":  `{"type": "record", "name": "Money", "namespace": "shop", "fields": [{"name": "cents", "type": "long"}]}`,
	"order.json":  `{"type": "object", "properties": {"total": {"$ref": "money.json"}}}`,
	"money.json":  `{"type": "object", "properties": {"cents": {"type": "integer"}}}`,
	"order.proto": `syntax = "proto3"; import "money.proto"; message Order { Money total = 1; }`,
	"money.proto": `syntax = "proto3"; message Money { int64 cents = 1; }`,
}

func TestApplyRegistersReferencesFirstAndOnce(t *testing.T) {
	for ext, name := range map[string]string{"avsc": "shop.Money", "json": "money.json", "proto": "money.proto"} {
		t.Run(ext, func(t *testing.T) {
			w := newWorld(t)
			c := linked.load(t, "value: {schema: order."+ext+"}", "money: {total.cents: cents}")
			other, err := linked.try("topic: u\nvalue: {schema: order." + ext + "}")
			require.NoError(t, err)
			report := w.apply(c, other)
			assert.Contains(t, steps(report), name+" money."+ext+"; t-value order."+ext+"; u-value order."+ext)
			assert.Empty(t, brief(report))
			latest, err := w.client.Latest(t.Context(), "u-value")
			require.NoError(t, err)
			assert.Equal(t, []registryclient.Reference{{Name: name, Subject: name, Version: 1}}, latest.References)
			assert.Empty(t, steps(w.apply(c, other)))
		})
	}
}

func TestAChangedReferenceIsReviewedInItsUser(t *testing.T) {
	w := newWorld(t)
	const value = "value: {schema: order.avsc, references: [{name: shop.Money, schema: lib/m.avsc, subject: money}]}"
	with := func(fields string) *contract.Contract {
		return files{"order.avsc": linked["order.avsc"], "lib/m.avsc": strings.Replace(linked["money.avsc"], `"long"}`, fields, 1)}.load(t, value)
	}
	w.apply(with(`"long"}`))
	assert.Contains(t, brief(w.check(with(`"double"}`))), "error float total.cents")

	// A deleted version keeps its number, so the next one cannot be guessed.
	w.seed("money", "", strings.Replace(linked["money.avsc"], `"long"`, `"long", "doc": "a slip"`, 1))
	require.NoError(t, w.client.DeleteVersion(t.Context(), "money", 2))
	w.apply(with(`"long"}, ` + lenient))
	latest, err := w.client.Latest(t.Context(), "t-value")
	require.NoError(t, err)
	assert.Equal(t, []registryclient.Reference{{Name: "shop.Money", Subject: "money", Version: 3}}, latest.References)
}

func TestApplyNeverGuessesTheVersionOfAReference(t *testing.T) {
	w := newWorld(t)
	lagging := func(rw http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/subjects/shop.Money" {
			http.Error(rw, `{"error_code": 40401}`, http.StatusNotFound)
		}
		return r.URL.Path == "/subjects/shop.Money"
	}
	w.override.Store(&lagging)
	report, err := contract.Apply(t.Context(), w.client, contract.Options{}, linked.load(t, "value: {schema: order.avsc}"))
	require.ErrorIs(t, err, registryclient.ErrUnavailable)
	assert.True(t, report.Steps[1].Done)
	assert.False(t, report.Steps[2].Done)
}

func TestAPinnedReferenceIsNeverRegistered(t *testing.T) {
	w := newWorld(t)
	pinned := func(version string) *contract.Contract {
		return linked.load(t, "value: {schema: order.avsc, references: [{name: shop.Money, subject: money, version: "+version+"}]}")
	}
	assert.Equal(t, "error history", brief(w.check(pinned("1"))))
	w.seed("money", "", linked["money.avsc"], strings.Replace(linked["money.avsc"], "long", "double", 1))
	assert.Equal(t, "error history", brief(w.check(pinned("2"))))
	assert.Equal(t, "t-value FULL_TRANSITIVE; t-value order.avsc", steps(w.apply(pinned("1"))))
}
