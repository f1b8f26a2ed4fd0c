package contract_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

// FuzzContract holds that any text is refused by its file's name, or gives a
// contract that Verify, Check and a producer's check all treat alike.
func FuzzContract(f *testing.F) {
	f.Add(plain, `{}`)
	f.Add("topic: t\nvalue: {schema: e.json, readers: {a: progress.json}, accept: {a: [unit]}}\n"+promises, string(asJSON(samples[0].event)))
	f.Add("topic: t\nvalue: {schema: e.proto, message: E, strategy: record-name}\nmoney: {seq: cents}\nupgrade: any\n"+promises, `[{"email": 1}]`)
	f.Add("topic: &t t\nowner: *t\nnull_key: yes\nkey: &s {schema: e.avsc, references: [{name: a, version: 1}]}\nvalue: *s", `null`)
	server := registrytest.NewServer()
	defer server.Close()
	live, err := registryclient.New(server.URL)
	require.NoError(f, err)
	snapshot, err := live.Snapshot(f.Context())
	require.NoError(f, err)
	empty, err := registryclient.New("", registryclient.WithSnapshot(snapshot))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text, doc string) {
		c, err := events.try(text)
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "c.yaml: "), err.Error())
			return
		}
		report, err := contract.Check(t.Context(), empty, contract.Options{}, c)
		require.NoError(t, err)
		if report.OK {
			require.NoError(t, c.Verify())
		}
		var v any
		if json.Unmarshal([]byte(doc), &v) == nil {
			err := contract.ValueCheck[any](c)(&v)
			require.True(t, err == nil || errors.Is(err, contract.ErrBroken))
		}
	})
}
