package serde_test

import (
	"errors"
	"fmt"
	"strings"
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

func TestAnUnregisteredSchemaIsRefusedUntilItIsRegistered(t *testing.T) {
	f := newFixture(t)
	s := must(avro.NewSerializer[lineV2](f.client, v2))
	err := s.Preflight(t.Context(), "t")
	require.ErrorIs(t, err, registryclient.ErrNotRegistered)
	require.ErrorContains(t, err, `"t-value"`)

	f.register("t-value", workloads.PurchaseLineV1)
	data, err := s.Serialize(t.Context(), "t", &lineV2{sale, "EUR"})
	require.ErrorContains(t, err, `adds currency (string, default "USD")`)
	assert.Equal(t, serde.Halt, serde.ActionFor(err))
	assert.Nil(t, data)
	assert.Equal(t, []int{1}, must(f.admin.Versions(t.Context(), "t-value")))

	f.register("t-value", workloads.PurchaseLineV2)
	assert.Equal(t, unhex("0000000002"+salePayload+"06455552"), must(s.Serialize(t.Context(), "t", &lineV2{sale, "EUR"})))
}

func TestARefusalNamesADifferenceOutsideTheFields(t *testing.T) {
	f := newFixture(t)
	id := f.register("t-value", `"string"`)
	local := avro.MustParse(`{"type":"string","avro.java.string":"String"}`)
	require.ErrorContains(t, must(avro.NewSerializer[string](f.client, local)).Preflight(t.Context(), "t"), "avro.java.string")
	assert.NoError(t, must(avro.NewSerializer[string](f.client, local, serde.UseID(id))).Preflight(t.Context(), "t"))
}

func TestSubjectStrategies(t *testing.T) {
	const name = "pro.techlearning.commerce.PurchaseLine"
	own := func(topic, _ string, key bool) (string, error) { return fmt.Sprint("a/", topic, "+", key), nil }
	for subject, opts := range map[string][]serde.Option{
		"t-value":   nil,
		"t-key":     {serde.ForKey()},
		name:        {serde.WithSubject(serde.RecordName)},
		"t-" + name: {serde.WithSubject(serde.TopicRecordName), serde.ForKey()},
		"a/t+false": {serde.WithSubject(own)},
	} {
		f := newFixture(t)
		f.register(subject, workloads.PurchaseLineV1)
		require.NoError(t, must(avro.NewSerializer[lineV1](f.client, v1, opts...)).Preflight(t.Context(), "t"), subject)
		require.NoError(t, must(avro.NewDeserializer[lineV2](f.client, v2, opts...)).Preflight(t.Context(), "t"), subject)
	}
}

func TestEachTopicIsLookedUpOnce(t *testing.T) {
	f := newFixture(t)
	s := must(avro.NewSerializer[lineV1](f.client, v1, serde.AutoRegister()))
	write := func() {
		for i := range 20 {
			assert.Equal(t, unhex("0000000001"+salePayload), must(s.Serialize(t.Context(), fmt.Sprint("t", i), &sale)))
		}
	}
	write()
	assert.Len(t, must(f.admin.Subjects(t.Context())), 20)
	f.Stop()
	assert.Zero(t, f.requestsDuring(write))
}

func TestAutoRegisterReportsAConflict(t *testing.T) {
	f := newFixture(t)
	f.register("t-value", workloads.PurchaseLineV2)
	err := must(avro.NewSerializer[any](f.client, avro.MustParse(workloads.PurchaseLineRenamed), serde.AutoRegister())).Preflight(t.Context(), "t")
	require.ErrorIs(t, err, registryclient.ErrIncompatible)
	require.ErrorContains(t, err, "amount_cents")
	assert.Equal(t, serde.Halt, serde.ActionFor(err))
}

func TestUseLatestFollowsTheSubjectAndRidesOutAnOutage(t *testing.T) {
	f := newFixture(t, registryclient.WithLatestTTL(10*time.Millisecond))
	f.register("t-value", workloads.PurchaseLineV1)
	s := must(avro.NewSerializer[lineV1](f.client, v1, serde.UseLatest()))
	writes := func(want string) func() bool {
		return func() bool { return string(unhex(want)) == string(must(s.Serialize(t.Context(), "t", &sale))) }
	}
	require.True(t, writes("0000000001"+salePayload)())
	f.register("t-value", workloads.PurchaseLineV2)
	second := writes("0000000002" + salePayload + "06555344")
	require.Eventually(t, second, time.Minute, 10*time.Millisecond)

	f.SetOutage(503)
	before := f.Requests()
	require.Eventually(t, func() bool { return assert.True(t, second()) && f.Requests() > before }, time.Minute, 10*time.Millisecond)
	assert.True(t, second())
}

func TestAnUnknownPinnedIDHalts(t *testing.T) {
	err := must(avro.NewSerializer[lineV1](newFixture(t).client, v1, serde.UseID(9))).Preflight(t.Context(), "t")
	assert.Equal(t, serde.Halt, serde.ActionFor(err))
}

func TestTombstonesNeedNoRegistry(t *testing.T) {
	f := newFixture(t)
	s, d := must(avro.NewSerializer[lineV1](f.client, v1)), must(avro.NewDeserializer[lineV1](f.client, v1))
	assert.Nil(t, must(s.Serialize(t.Context(), "t", nil)))
	out, err := s.Append(t.Context(), []byte{1}, "t", nil)
	require.ErrorContains(t, err, "tombstone")
	assert.Equal(t, []byte{1}, out)
	m := serde.Message{Topic: "t", Data: []byte{1}, Headers: []wire.Header{{Key: wire.ValueHeader, Value: []byte{1}}}}
	require.NoError(t, s.Encode(t.Context(), &m, nil))
	assert.Nil(t, m.Data)
	assert.Empty(t, m.Headers)

	kept := sale
	err = d.Deserialize(t.Context(), "t", nil, &kept)
	require.ErrorIs(t, err, serde.ErrTombstone)
	assert.Equal(t, serde.Proceed, serde.ActionFor(err))
	assert.Equal(t, sale, kept)
	assert.Zero(t, f.Requests())
}

func TestChecksAndBadValuesWriteNothing(t *testing.T) {
	errFree := errors.New("nothing is free")
	s := must(avro.NewSerializer[lineV1](newFixture(t).client, v1, serde.AutoRegister(), serde.WithCheck(func(l *lineV1) error {
		if l.Cents == 0 {
			return errFree
		}
		return nil
	})))
	out, err := s.Append(t.Context(), []byte{1}, "t", &lineV1{})
	require.ErrorIs(t, err, errFree)
	assert.Equal(t, []byte{1}, out)

	out, err = s.Append(t.Context(), out, "t", &lineV1{Cents: 1, Type: "gift"})
	failure, _ := errors.AsType[*serde.Error](err)
	assert.Equal(t, serde.Error{Topic: "t", ID: 1, Path: "PurchaseLine.line_type", Err: failure.Err}, *failure)
	assert.Equal(t, serde.Quarantine, serde.ActionFor(err))
	assert.Equal(t, []byte{1}, out)
}

func TestHeaderForm(t *testing.T) {
	f := newFixture(t)
	guid := must(f.admin.SchemaByID(t.Context(), f.register("t-key", workloads.PurchaseLineV1))).GUID
	s := must(avro.NewSerializer[lineV1](f.client, v1, serde.ForKey(), serde.GUIDHeader()))
	d := must(avro.NewDeserializer[lineV1](f.client, v1, serde.ForKey()))

	m := serde.Message{Topic: "t", Headers: []wire.Header{{Key: wire.KeyHeader, Value: []byte("stale")}, {Key: wire.ValueHeader, Value: []byte("other side")}}}
	require.NoError(t, s.Encode(t.Context(), &m, &sale))
	prefix := unhex("01" + strings.ReplaceAll(guid, "-", ""))
	assert.Equal(t, serde.Message{Topic: "t", Data: unhex(salePayload), Headers: []wire.Header{
		{Key: wire.ValueHeader, Value: []byte("other side")}, {Key: wire.KeyHeader, Value: prefix},
	}}, m)

	for name, m := range map[string]serde.Message{
		"GUID header": m,
		"GUID prefix": {Data: append(prefix, m.Data...)},
		"id header":   {Data: m.Data, Headers: []wire.Header{{Key: wire.KeyHeader, Value: unhex("0000000001")}}},
		"null header": {Data: unhex("0000000001" + salePayload), Headers: append(m.Headers, wire.Header{Key: wire.KeyHeader})},
	} {
		var got lineV1
		info, err := d.Decode(t.Context(), m, &got)
		require.NoError(t, err, name)
		assert.Equal(t, sale, got, name)
		assert.Equal(t, guid, info.GUID, name)
		assert.Equal(t, v1.Name(), info.Name, name)
	}

	_, err := s.Serialize(t.Context(), "t", &sale)
	require.ErrorContains(t, err, "call Encode")
	require.NoError(t, must(avro.NewSerializer[lineV1](f.client, v1, serde.ForKey())).Encode(t.Context(), &m, &sale))
	assert.Nil(t, wire.FindHeader(m.Headers, wire.KeyHeader), "a stale header would win over the new prefix")
}

func TestConstructionRefuses(t *testing.T) {
	client := newFixture(t).client
	for hint, opts := range map[string][]serde.Option{
		"AutoRegister conflicts with UseLatest": {serde.AutoRegister(), serde.UseLatest()},
		"UseLatest conflicts with UseID":        {serde.UseID(1), serde.UseLatest()},
		"given twice":                           {serde.UseID(1), serde.UseID(2)},
		"start at 1":                            {serde.UseID(0)},
		"strategy is nil":                       {serde.WithSubject(nil)},
		"option is nil":                         {nil},
		"negative":                              {serde.WithLimits(serde.Limits{MaxDepth: -1})},
		"the serializer writes":                 {serde.WithCheck(func(*int) error { return nil })},
		"needs a record name":                   {serde.WithSubject(serde.RecordName)},
	} {
		_, err := avro.NewSerializer[string](client, avro.MustParse(`"string"`), opts...)
		require.ErrorContains(t, err, hint)
	}
	_, err := avro.NewSerializer[lineV1](client, nil)
	require.ErrorContains(t, err, "UseLatest or UseID")
	_, err = avro.NewSerializer[lineV1](nil, v1)
	require.ErrorContains(t, err, "client is nil")
	for _, opt := range []serde.Option{serde.AutoRegister(), serde.UseLatest(), serde.UseID(1), serde.GUIDHeader(), serde.WithReferences()} {
		_, err = avro.NewDeserializer[lineV1](client, v1, opt)
		require.ErrorContains(t, err, "does not apply to a deserializer")
	}
}

func TestRulesThatWeCannotRunAreRefused(t *testing.T) {
	for _, tt := range []struct {
		name        string
		rules       registryclient.RuleSet
		write, read bool
	}{
		{"encryption", registryclient.RuleSet{DomainRules: []registryclient.Rule{{Name: "r", Kind: "TRANSFORM", Type: "ENCRYPT", Mode: "WRITEREAD"}}}, false, false},
		{"payload encryption", registryclient.RuleSet{EncodingRules: []registryclient.Rule{{Name: "r", Kind: "TRANSFORM", Type: "ENCRYPT_PAYLOAD", Mode: "WRITEREAD"}}}, false, false},
		{"a check on write", registryclient.RuleSet{DomainRules: []registryclient.Rule{{Name: "r", Kind: "CONDITION", Type: "CEL", Mode: "WRITE"}}}, false, true},
		{"a check on read", registryclient.RuleSet{DomainRules: []registryclient.Rule{{Name: "r", Kind: "CONDITION", Type: "CEL", Mode: "READ"}}}, true, false},
		{"disabled", registryclient.RuleSet{DomainRules: []registryclient.Rule{{Name: "r", Kind: "TRANSFORM", Type: "ENCRYPT", Mode: "WRITEREAD", Disabled: true}}}, true, true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f := newFixture(t)
			must(f.admin.Register(t.Context(), "t-value", registryclient.Schema{Text: workloads.PurchaseLineV1, RuleSet: &tt.rules}))
			check := func(allowed bool, try func(opts ...serde.Option) error) {
				if err := try(serde.IgnoreRules("another")); allowed {
					require.NoError(t, err)
				} else {
					require.ErrorIs(t, err, serde.ErrRule)
					assert.Equal(t, serde.Halt, serde.ActionFor(err))
				}
				require.NoError(t, try(serde.IgnoreRules("r")))
			}
			for _, mode := range [][]serde.Option{nil, {serde.AutoRegister()}, {serde.UseLatest()}, {serde.UseID(1)}} {
				check(tt.write, func(opts ...serde.Option) error {
					return must(avro.NewSerializer[lineV1](f.client, v1, append(opts, mode...)...)).Preflight(t.Context(), "t")
				})
			}
			check(tt.read, func(opts ...serde.Option) error {
				return must(avro.NewDeserializer[lineV1](f.client, v1, opts...)).Deserialize(t.Context(), "t", unhex("0000000001"+salePayload), new(lineV1))
			})
		})
	}
}
