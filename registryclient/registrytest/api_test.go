package registrytest_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/cases"
)

// A step is a request and what must come of it: an error code, or a part of the reply.
type step struct{ request, body, want string }

func play(t *testing.T, steps ...step) {
	t.Helper()
	srv := start(t)
	for i, s := range steps {
		status, reply := send(t, srv, s.request, s.body)
		wantStatus, want := 200, s.want
		if code, refused := strings.CutPrefix(s.want, "error "); refused {
			wantStatus, _ = strconv.Atoi(code[:3])
			want = `"error_code":` + code + ","
		}
		require.Equal(t, wantStatus, status, "step %d, %s: %s", i, s.request, reply)
		require.Contains(t, reply, want, "step %d, %s", i, s.request)
	}
}

// body is a request for a schema, with any further members.
func body(text string, members ...string) string {
	return "{" + strings.Join(append(members, fmt.Sprintf(`"schema":%q`, text)), ",") + "}"
}

var (
	intBody, longBody = body(`"int"`), body(`"long"`)

	part  = body(`{"type":"fixed","name":"Part","size":1}`)
	whole = body(`{"type":"array","items":"Part"}`, `"references":[{"name":"Part","subject":"part","version":-1}]`)
)

func TestIdentity(t *testing.T) {
	const isJSON = `"schemaType":"JSON"`
	play(t,
		step{"POST /subjects/a/versions", intBody, `{"id":1,"guid":"`},
		step{"POST /subjects/b/versions", body(`{ "type": "int" }`), `{"id":1,"guid":"`},
		step{"POST /subjects/a/versions", longBody, `{"id":2,"guid":"`},
		step{"POST /subjects/a/versions", intBody, `{"id":1,"guid":"`},
		step{"GET /subjects/a/versions", "", "[1,2]"},
		step{"GET /subjects/a/versions/2/schema", "", `"long"`},
		step{"GET /schemas/ids/1/versions", "", `[{"subject":"a","version":1},{"subject":"b","version":1}]`},
		step{"GET /schemas/ids/1/subjects", "", `["a","b"]`},
		step{"POST /subjects/a", body(`{"type":"int","x":1}`), "error 40403"},
		step{"POST /subjects/c", intBody, "error 40401"},

		step{"POST /subjects/p/versions", body(`{"type":"int","y":1,"x":1}`), `{"id":3,"guid":"`},
		step{"POST /subjects/p?normalize=true", body(`{"type":"int","x":1,"y":1}`), `"id":3`},
		step{"POST /subjects/j/versions", body(`{"title":"T","type":"null"}`, isJSON), `{"id":4,"guid":"`},
		step{"POST /subjects/j", body(`{"type":"null","title":"T"}`, isJSON), "error 40403"},
		step{"PUT /config/j", `{"normalize":true}`, `{"normalize":true}`},
		step{"POST /subjects/j", body(`{"type":"null","title":"T"}`, isJSON), `"id":4`},
	)
}

func TestFormats(t *testing.T) {
	const descriptor = `"schema":"Cgg8c2NoZW1hPiIDCgFNYgZwcm90bzM="` // of a proto3 file with an empty message M
	message := body(`syntax = "proto3"; message M {}`, `"schemaType":"PROTOBUF"`)
	play(t,
		step{"POST /subjects/m/versions", message, `"id":1`},
		step{"GET /schemas/ids/1?format=serialized", "", descriptor},
		step{"GET /subjects/m/versions/latest?format=serialized", "", descriptor},
		step{"POST /subjects/m?format=serialized", message, descriptor},
		step{"GET /schemas/ids/1?format=resolved", "", "message M"},
		step{"POST /subjects/part/versions", part, `"id":2`},
		step{"POST /subjects/whole/versions", whole, `"id":3`},
		step{"GET /subjects/whole/versions/1/schema?format=resolved", "", `fixed`},
		step{"GET /schemas/ids/3?format=resolved", "", `fixed`},
		step{"GET /schemas/ids/3?format=serialized", "", `\"items\":\"Part\"`},
	)
}

func TestBadRequests(t *testing.T) {
	play(t,
		step{"POST /subjects/a/versions", "{", "error 400"},
		step{"POST /subjects/a/versions", "{}", "error 42201"},
		step{"POST /subjects/a/versions", body(`{"type":"nope"}`), "error 42201"},
		step{"POST /subjects/a/versions", body("x", `"schemaType":"XML"`), "error 42201"},
		step{"POST /subjects/a/versions", whole, "error 42201"},
		step{"POST /subjects/a%01/versions", intBody, "error 42208"},
		step{"POST /subjects/__GLOBAL/versions", intBody, "error 42208"},
		step{"GET /subjects/a/versions/0", "", "error 42202"},
		step{"GET /subjects/a/versions/2147483648", "", "error 42202"},
		step{"GET /schemas/ids/x", "", "error 404"},
		step{"GET /schemas/guids/x", "", "error 40403"},
		step{"PUT /config", `{"compatibility":"SIDEWAYS"}`, "error 42203"},
		step{"PUT /mode", `{"mode":"ASLEEP"}`, "error 42204"},
		step{"GET /config/a", "", "error 40408"},
		step{"GET /mode/a", "", "error 40409"},
		step{"POST /compatibility/subjects/a/versions/1", intBody, "error 40402"},
		step{"POST /compatibility/subjects/a/versions/latest", intBody, `{"is_compatible":true}`},
		step{"POST /compatibility/subjects/a/versions", body("{"), "error 42201"},
		step{"POST /compatibility/subjects/a/versions?verbose=true", body("{"), `"is_compatible":false`},
		step{"GET /subjects", "", "[]"},
	)
}

func TestDeletionAndReferences(t *testing.T) {
	play(t,
		step{"POST /subjects/part/versions", part, `{"id":1,"guid":"`},
		step{"POST /subjects/whole/versions", whole, `{"id":2,"guid":"`},
		step{"GET /schemas/ids/2", "", `"version":1}]`},
		step{"GET /subjects/part/versions/latest/referencedby", "", "[2]"},
		step{"DELETE /subjects/part", "", "error 42206"},
		step{"DELETE /subjects/whole?permanent=true", "", "error 40405"},
		step{"DELETE /subjects/whole", "", "[1]"},
		step{"DELETE /subjects/whole", "", "error 40404"},
		step{"GET /subjects/whole/versions", "", "error 40401"},
		step{"GET /schemas/ids/2", "", "Part"},
		step{"DELETE /subjects/part/versions/1?permanent=true", "", "error 40407"},
		step{"DELETE /subjects/part/versions/1", "", "1"},
		step{"DELETE /subjects/part/versions/1", "", "error 40406"},
		step{"GET /subjects/part/versions/1?deleted=true", "", `"deleted":true`},
		step{"DELETE /subjects/part?permanent=true", "", "error 42206"},
		step{"DELETE /subjects/whole?permanent=true", "", "[1]"},
		step{"GET /schemas/ids/2", "", "error 40403"},
		step{"POST /subjects/whole/versions", intBody, `{"id":3,"guid":"`},
		step{"GET /subjects/whole/versions", "", "[1]"},
	)
}

func TestContractsAreInherited(t *testing.T) {
	play(t,
		step{"POST /subjects/a/versions", body(`"int"`, `"ruleSet":{"domainRules":[{"name":"pii"}]}`), `{"id":1,"guid":"`},
		step{"POST /subjects/a", intBody, `"id":1`},
		step{"POST /subjects/a/versions", longBody, `{"id":2,"guid":"`},
		step{"GET /schemas/ids/2", "", "pii"},
		step{"POST /subjects/b/versions", intBody, `{"id":3,"guid":"`},
	)
}

func TestContexts(t *testing.T) {
	play(t,
		step{"POST /subjects/a/versions", intBody, `{"id":1,"guid":"`},
		step{"POST /subjects/:.prod:b/versions", longBody, `{"id":1,"guid":"`},
		step{"GET /schemas/ids/1", "", "int"},
		step{"GET /contexts/.prod/schemas/ids/1", "", "long"},
		step{"GET /schemas/ids/1?subject=b", "", "long"},
		step{"GET /schemas/ids/1?subject=c", "", "int"},
		step{"GET /schemas/ids/1?subject=:.prod:", "", "long"},
		step{"GET /schemas/ids/1?subject=:.prod:a", "", "error 40403"},
		step{"GET /subjects", "", `["a",":.prod:b"]`},
		step{"GET /subjects?offset=1&limit=5", "", `[":.prod:b"]`},
		step{"GET /subjects?offset=9", "", `[]`},
		step{"GET /contexts/.prod/subjects", "", `[":.prod:b"]`},
		step{"PUT /contexts/.prod/config", `{"compatibility":"none"}`, "NONE"},
		step{"GET /config/:.prod:b?defaultToGlobal=true", "", "NONE"},
		step{"GET /config", "", "BACKWARD"},
	)
}

func TestModes(t *testing.T) {
	play(t,
		step{"POST /subjects/a/versions", body(`"int"`, `"id":50`), "error 42205"},
		step{"PUT /mode", `{"mode":"IMPORT"}`, "IMPORT"},
		step{"POST /subjects/a/versions", intBody, "error 42205"},
		step{"POST /subjects/a/versions", body(`"int"`, `"id":50`, `"version":5`), `{"id":50,"guid":"`},
		step{"POST /subjects/b/versions", body(`"long"`, `"id":50`), "error 42205"},
		step{"PUT /mode", `{"mode":"READONLY"}`, "READONLY"},
		step{"DELETE /subjects/a", "", "error 42205"},
		step{"PUT /mode/a", `{"mode":"READWRITE"}`, "READWRITE"},
		step{"POST /subjects/a/versions", longBody, `{"id":51,"guid":"`},
		step{"GET /schemas?latestOnly=true", "", `[{"subject":"a","version":6,`},
	)
}

// TestAgreesWithKarapace replays a real registry's session. The exceptions are
// where Karapace is known to differ from Confluent's registry.
func TestAgreesWithKarapace(t *testing.T) {
	differs := map[string]bool{
		"compat-unknown-subject": true, "compat-no-version-route": true, "register-missing-schema-field": true,
		"by-id-after-hard-delete": true, "control-char-subject": true, "json-lookup-reordered": true,
		"avro-lookup-reference-inlined": true, "json-register-with-reference": true, "proto-by-id-serialized-with-reference": true,
		"proto-lookup-without-comment": true, "guid-route": true,
	}
	srv := start(t)
	for _, x := range cases.Load[struct {
		Name, Method, Path string
		Body, Reply        json.RawMessage
		Status             int
	}](t, "karapace-transcript.jsonl") {
		path := strings.Replace(x.Path, ":.ctx:", "ctx-", 1) // a plain name to Karapace
		status, reply := send(t, srv, x.Method+" "+path, string(x.Body))
		if !differs[x.Name] {
			assert.Equal(t, x.Status, status, "%s: %s", x.Name, reply)
			assert.Equal(t, verdictOf(x.Reply), verdictOf([]byte(reply)), x.Name)
		}
	}
}

type verdict struct {
	Code       int  `json:"error_code"`
	Compatible bool `json:"is_compatible"`
	Version    int  `json:"version"`
}

// verdictOf is zero for a reply that is no object.
func verdictOf(reply []byte) (v verdict) {
	_ = json.Unmarshal(reply, &v)
	return v
}
