package contract_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/internal/workloads"
	"github.com/magicbyte/magicbyte/registryclient"
)

const (
	bare    = `{"name": "a", "type": "long"}`
	lenient = `{"name": "a", "type": "long", "default": 0}`
	price   = `{"name": "price_cents", "type": "long", "default": 0}`
	amount  = `{"name": "amount_cents", "type": "long", "default": 0}`
)

func TestCheckAgainstHistory(t *testing.T) {
	for _, tt := range []struct {
		name    string
		history []string
		next    string
		level   registryclient.Level
		more    string
		want    string
	}{
		{"a safe change", []string{workloads.PurchaseLineV1}, workloads.PurchaseLineV2, registryclient.FullTransitive, "}", ""},
		{"a first version's bad default", nil, record(`{"name": "a", "type": "long", "default": null}`), registryclient.Full, "}", "error default a"},
		{"only the latest counts", []string{record(), record(lenient)}, record(bare), registryclient.Backward, "}", "warning default a"},
		{"every version counts", []string{record(), record(lenient)}, record(bare), registryclient.BackwardTransitive, "}", "error backward R.a; warning default a"},
		{"a forward break", []string{record(bare)}, record(), registryclient.Forward, "}", "error forward R.a"},
		{"a forward break that is allowed", []string{record(bare)}, record(), registryclient.Backward, "}", ""},
		{"an order that is promised", []string{record(bare)}, record(), registryclient.Backward, "}\nupgrade: producers first", "error forward R.a"},
		{"a hidden rename", []string{record(price)}, record(amount), registryclient.Full, "}", "error rename amount_cents"},
		{"a rename in two steps", []string{record(price), record()}, record(amount), registryclient.FullTransitive, "}", "error rename amount_cents"},
		{"an accepted rename", []string{record(price)}, record(amount), registryclient.Full, ", accept: {amount_cents: rename}}", "accepted rename amount_cents"},
		{"a stale acceptance", []string{record()}, record(amount), registryclient.Full, ", accept: {amount_cents: [unit]}}", "warning accept amount_cents"},
		{"a rename that is already in", []string{record(price), record(amount)}, record(amount), registryclient.FullTransitive, "}", ""},
		{"an old version", []string{record(), record(price)}, record(), registryclient.Full, "}", "warning history"},
		{"a deployed reader", []string{record(bare)}, record(), registryclient.Backward, ", readers: {billing: r.avsc}}", "error reader R.a"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.seed("t-value", tt.level, tt.history...)
			c := files{"s.avsc": tt.next, "r.avsc": record(bare)}.load(t, "compatibility: "+string(tt.level), "value: {schema: s.avsc"+tt.more)
			report := w.check(c)
			assert.Equal(t, tt.want, brief(report))
			assert.Equal(t, !strings.Contains(tt.want, "error"), report.OK)
		})
	}
}

func TestTheReportNamesFieldsVersionsAndReaders(t *testing.T) {
	w := newWorld(t)
	w.seed("t-value", registryclient.FullTransitive, workloads.PurchaseLineV1, workloads.PurchaseLineV2)
	report := w.check(shared.load(t, "value: {schema: renamed.avsc, readers: {billing: v1.avsc}}"))
	s := report.Contracts[0].Subjects[0]
	assert.Equal(t, []contract.Change{
		{Field: "amount_cents", Kind: "added", Text: "adds amount_cents (long)"},
		{Field: "unit_price_cents", Kind: "removed", Text: "removes unit_price_cents (long)"},
	}, s.Changes)
	assert.Equal(t, contract.NoOrder, s.Upgrade)
	require.Len(t, s.Findings, 4)
	assert.Contains(t, s.Findings[1].Problem, "versions 1, 2")
	assert.Contains(t, s.Findings[3].Problem, `"billing"`)
	assert.Empty(t, report.Steps)
}

func TestTheContractsLevelHoldsWhereTheRegistrysIsNone(t *testing.T) {
	w := newWorld(t)
	w.seed("t-value", registryclient.None, record())
	c := files{"s.avsc": record(bare)}.load(t, "value: {schema: s.avsc}")
	assert.Equal(t, "error backward R.a; warning level", brief(w.check(c)))
	w.seed("t-value", "", record(bare))
	assert.Equal(t, "error backward R.a; warning level", brief(w.check(c)), "registering it by hand does not make it right")
}

func TestLevels(t *testing.T) {
	for _, tt := range []struct {
		name              string
		global, own, want registryclient.Level
		fresh             bool
		says, sets        string
	}{
		{"as promised", "", "FULL", "FULL", false, "", ""},
		{"weaker", "", "BACKWARD", "FULL", false, "weaker than the contract's", "FULL"},
		{"not transitive", "", "FULL", "FULL_TRANSITIVE", false, "weaker than the contract's", "FULL_TRANSITIVE"},
		{"none", "", "NONE", "FULL", false, "NONE, so the registry accepts any change", "FULL"},
		{"inherited", "FULL", "", "FULL", false, "inherited from the global one", "FULL"},
		{"stronger", "", "FULL", "BACKWARD", false, "stays so", ""},
		{"stronger by inheritance", "FULL", "", "NONE", true, "stays so", "FULL"},
		{"stronger by inheritance, with versions", "FULL", "", "BACKWARD", false, "stays so", "FULL"},
		{"none by inheritance", "NONE", "", "FULL", true, "NONE, inherited from the global one", "FULL"},
		{"sideways", "", "BACKWARD", "FORWARD", false, "would weaken", ""},
		{"a new subject", "", "", "FORWARD", true, "", "FORWARD"},
		{"a contract of none", "", "", "NONE", true, "the contract's level is NONE", "NONE"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.seed("", tt.global)
			if w.seed("t-value", tt.own); !tt.fresh {
				w.seed("t-value", "", workloads.PurchaseLineV1)
			}
			report := w.check(shared.load(t, "value: {schema: v1.avsc}", "compatibility: "+string(tt.want)))
			var says, sets string
			for _, f := range report.Contracts[0].Subjects[0].Findings {
				says += f.Problem
			}
			for _, s := range report.Steps {
				sets += string(s.Level)
			}
			assert.Contains(t, says, tt.says)
			assert.Equal(t, tt.says == "", says == "")
			assert.Equal(t, tt.sets, sets)
		})
	}
}

func TestAStrongerLevelThatStaysStillJudges(t *testing.T) {
	w := newWorld(t)
	w.seed("t-value", registryclient.Full, record(bare))
	c := files{"s.avsc": record()}.load(t, "value: {schema: s.avsc}", "compatibility: BACKWARD")
	assert.Equal(t, "error forward R.a; warning level", brief(w.check(c)))
	report, err := contract.Apply(t.Context(), w.client, contract.Options{AllowWeaker: true}, c)
	require.NoError(t, err)
	assert.Equal(t, "t-value BACKWARD; t-value s.avsc", steps(report))
}

func TestAChangeOfKeyOrFormatIsCalledOut(t *testing.T) {
	w := newWorld(t)
	w.seed("t-key", registryclient.FullTransitive, record())
	w.seed("t-value", registryclient.FullTransitive, record())
	c := files{"k.avsc": record(lenient)}.load(t, "key: {schema: k.avsc}", "value: {schema: progress.json}")
	assert.Equal(t, "error backward; error forward; warning key", brief(w.check(c)))
}

func TestCheckFromASnapshot(t *testing.T) {
	w := newWorld(t)
	w.apply(shared.load(t, "value: {schema: v1.avsc}"), shared.load(t, "value: {schema: v2.avsc}"))
	snapshot, err := w.client.Snapshot(t.Context())
	require.NoError(t, err)
	snapshot, err = registryclient.ParseSnapshot(snapshot.Bytes())
	require.NoError(t, err)
	renamed := shared.load(t, "value: {schema: renamed.avsc}")
	live := w.check(renamed)
	w.client, err = registryclient.New("", registryclient.WithSnapshot(snapshot))
	require.NoError(t, err)
	assert.Equal(t, live, w.check(renamed))
	assert.Empty(t, steps(w.check(shared.load(t, "value: {schema: v2.avsc}"))))
	assert.Equal(t, "warning history", brief(w.check(shared.load(t, "key: {schema: key.avsc}", "value: {schema: v2.avsc}"))))
}

func TestCheckOnOtherRegistries(t *testing.T) {
	for _, tt := range []struct {
		name, route string
		status      int
		body, want  string
	}{
		{"no compatibility route", "POST /compatibility", http.StatusNotFound, `"Not Found"`, ""},
		{"no config route", "GET /config", http.StatusNotFound, `"Not Found"`, "warning level"},
		{"no right to the config", "GET /config", http.StatusForbidden, `{"error_code": 40301}`, "warning level"},
		{"stricter rules", "POST /compatibility", http.StatusOK, `{"is_compatible": false, "messages": ["no"]}`, "error registry"},
		{"a version that cannot be parsed", "GET /subjects/t-value/versions/1", http.StatusOK, `{"id": 1, "version": 1, "schema": "{"}`, "error history"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.seed("t-value", registryclient.FullTransitive, workloads.PurchaseLineV1)
			w.answer(tt.route, tt.status, tt.body)
			assert.Equal(t, tt.want, brief(w.check(shared.load(t, "value: {schema: v2.avsc}"))))
		})
	}
}

func TestAFirstVersionThatTheRegistryCallsInvalidFailsTheCheck(t *testing.T) {
	w := newWorld(t)
	w.answer("POST /compatibility", http.StatusUnprocessableEntity, `{"error_code": 42201, "message": "Invalid schema"}`)
	assert.Equal(t, "error registry", brief(w.check(shared.load(t, "value: {schema: v1.avsc}"))))
}

func TestAnOutageIsNoVerdict(t *testing.T) {
	for _, route := range []string{"GET", "GET /config", "GET /subjects/t-value/versions/1", "POST /subjects"} {
		w := newWorld(t)
		w.seed("t-value", registryclient.FullTransitive, workloads.PurchaseLineV1)
		w.answer(route, http.StatusServiceUnavailable, "")
		_, err := contract.Check(t.Context(), w.client, contract.Options{}, shared.load(t, "value: {schema: v2.avsc}"))
		require.ErrorIs(t, err, registryclient.ErrUnavailable, route)
	}
}
