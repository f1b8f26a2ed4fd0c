package jsonschema_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/cases"
	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/serde"
)

var dialects = map[string]string{
	"draft4":       "http://json-schema.org/draft-04/schema#",
	"draft6":       "http://json-schema.org/draft-06/schema#",
	"draft7":       "http://json-schema.org/draft-07/schema#",
	"draft2019-09": "https://json-schema.org/draft/2019-09/schema",
	"draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}

type suiteGroup struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Description string
		Data        json.RawMessage
		Valid       bool
	}
}

// inDialect names the draft in a schema that does not, as the suite's folders do.
func inDialect(t *testing.T, text []byte, dialect string) string {
	var object map[string]json.RawMessage
	if json.Unmarshal(text, &object) != nil || object["$schema"] != nil {
		return string(text)
	}
	object["$schema"] = json.RawMessage(`"` + dialect + `"`)
	text, err := json.Marshal(object)
	require.NoError(t, err)
	return string(text)
}

func suiteRemotes(t *testing.T) (refs []jsonschema.Ref) {
	remotes := os.DirFS(cases.Path(t, "json-schema-test-suite/remotes"))
	require.NoError(t, fs.WalkDir(remotes, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(remotes, path)
		refs = append(refs, jsonschema.Ref{Name: "http://localhost:1234/" + path, Text: string(text)})
		return err
	}))
	return refs
}

func TestSuiteRequiredTests(t *testing.T) {
	remotes := suiteRemotes(t)
	for draft, dialect := range dialects {
		t.Run(draft, func(t *testing.T) {
			files, err := filepath.Glob(filepath.Join(cases.Path(t, "json-schema-test-suite/tests/"+draft), "*.json"))
			require.NoError(t, err)
			require.NotEmpty(t, files)
			count := 0
			for _, file := range files {
				text, err := os.ReadFile(file)
				require.NoError(t, err)
				var groups []suiteGroup
				require.NoError(t, json.Unmarshal(text, &groups))
				for _, group := range groups {
					runSuiteGroup(t, filepath.Base(file), group, dialect, remotes)
					count += len(group.Tests)
				}
			}
			t.Log(count, "tests")
		})
	}
}

func runSuiteGroup(t *testing.T, file string, group suiteGroup, dialect string, remotes []jsonschema.Ref) {
	if !strings.Contains(string(group.Schema), "localhost:1234") {
		remotes = nil
	}
	s, err := jsonschema.Parse(inDialect(t, group.Schema, dialect), remotes...)
	if !assert.NoError(t, err, "%s: %s", file, group.Description) {
		return
	}
	assert.NoError(t, jsonschema.CheckCompatible(s, s), "%s: %s", file, group.Description)
	for _, test := range group.Tests {
		if err := s.Validate(test.Data); test.Valid {
			assert.NoError(t, err, "%s: %s: %s", file, group.Description, test.Description)
		} else {
			assert.ErrorIs(t, err, serde.ErrInvalid, "%s: %s: %s", file, group.Description, test.Description)
		}
	}
}
