package registryclient_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/magicbyte/magicbyte/registryclient"
)

const snapshotFile = `{
  "magicbyteSnapshot": 1,
  "context": ".",
  "level": "BACKWARD",
  "subjects": [
    {
      "name": "k",
      "level": "BACKWARD",
      "complete": true,
      "latest": 1,
      "versions": [
        {
          "version": 1,
          "id": 7
        }
      ],
      "lookups": {
        "1b54a302bcf74163b3552d649df29c9f37bb346ebf78c95cea770b12c52f6920": 7
      }
    }
  ],
  "schemas": [
    {
      "id": 7,
      "schemaType": "AVRO",
      "schema": "\"string\""
    }
  ]
}
`

func TestTheSnapshotFileFormat(t *testing.T) {
	t.Parallel()
	const version, level = `{"id":7,"version":1,"schema":"\"string\""}`, `{"compatibilityLevel":"BACKWARD"}`
	c := newClient(t, serve(t, routed(map[string]string{
		"/config": level, "/config/k": level, "/subjects/k": version, "/subjects/k/versions": "[1]", "/subjects/k/versions/1": version,
	})).URL)
	must(c.Lookup(t.Context(), "k", registryclient.Schema{Text: `{"type":"string"}`}))
	dir := t.TempDir()
	path := filepath.Join(dir, "schemas.json")
	for range 2 {
		require.NoError(t, must(c.Snapshot(t.Context(), "k")).WriteFile(path))
		assert.Equal(t, snapshotFile, string(must(os.ReadFile(path)))) //nolint:testifylint // the layout is under test
	}
	assert.Len(t, must(os.ReadDir(dir)), 1)
	assert.Equal(t, 1, must(registryclient.ReadSnapshot(path)).Len())
	require.ErrorIs(t, failure(registryclient.ReadSnapshot(path+".missing")), os.ErrNotExist)
}

func TestASnapshotSavedByAnEditorIsTheSame(t *testing.T) {
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(snapshotFile)))
	for _, data := range [][]byte{savedOnWindows([]byte(snapshotFile)), utf16, []byte("\n\n" + strings.ReplaceAll(snapshotFile, "BACKWARD", " backward"))} {
		assert.Equal(t, []byte(snapshotFile), must(registryclient.ParseSnapshot(data)).Bytes()) //nolint:testifylint // the layout is under test
	}
}

func TestADamagedSnapshotIsRefused(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(snapshotFile, old, replacement, 1) }
	for data, hint := range map[string]string{
		"":                          "line 1 is not JSON",
		"[]":                        "not a snapshot",
		`{"type":"string"}`:         "not a snapshot",
		snapshotFile[:200]:          "not JSON",
		snapshotFile + snapshotFile: "not JSON",

		edited(`  "level"`, "<<<<<<< HEAD\n"):                         "line 4",
		edited(`Snapshot": 1`, `Snapshot": 2, "new": 1`):              "format 2",
		edited(`"schemaType"`, `"type"`):                              `unknown field "type"`,
		edited(`"id": 7`, `"id": 8`):                                  "schema id 8",
		edited("BACKWARD", "SIDEWAYS"):                                "SIDEWAYS",
		edited(`"latest": 1`, `"latest": 2`):                          "version 2",
		edited(`"\"string\""`, `""`):                                  "no text",
		edited(`"schemas": [`, `"schemas": [{"id":7,"schema":"1"},`):  "listed twice",
		edited(`"subjects": [`, `"subjects": [{"name":"k"},`):         "listed twice",
		edited(`"versions": [`, `"versions": [{"version":1,"id":7},`): "listed twice",
		edited(`"subjects": [`, `"subjects": [null,`):                 "null",
	} {
		require.ErrorContains(t, failure(registryclient.ParseSnapshot([]byte(data))), hint)
	}
}

// FuzzParseSnapshot checks that whatever parses survives its own format, and answers without a panic.
func FuzzParseSnapshot(f *testing.F) {
	f.Add([]byte(snapshotFile))
	f.Add([]byte(`{"magicbyteSnapshot":1,"context":".a","subjects":[{"name":":.b:s","versions":[{"version":1,"id":1,"deleted":true}]}],
		"schemas":[{"context":".b","id":1,"schema":"x","references":[{"name":"n","subject":":.b:s","version":1}]},{"guid":"g","schema":"y"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := registryclient.ParseSnapshot(data)
		if err != nil {
			return
		}
		require.Equal(t, s.Bytes(), must(registryclient.ParseSnapshot(s.Bytes())).Bytes())
		c, ctx := offline(t, s), t.Context()
		for _, subject := range s.Subjects() {
			numbers, _ := c.Versions(ctx, subject, registryclient.IncludeDeleted())
			for _, n := range append(numbers, -1, 1) {
				if v, err := c.Version(ctx, subject, n, registryclient.IncludeDeleted()); err == nil {
					require.NotEmpty(t, v.Text)
					require.NoError(t, failure(c.Lookup(ctx, subject, v.Schema, registryclient.IncludeDeleted())))
					require.NotErrorIs(t, failure(c.Dependencies(ctx, v.References)), registryclient.ErrUnknownID)
				}
			}
		}
	})
}
