package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/contract"
	"github.com/magicbyte/magicbyte/internal/workloads"
)

const plain = `topic: commerce.purchase_line
owner: commerce data
compatibility: BACKWARD_TRANSITIVE
key: {schema: key.avsc}
value: {schema: v2.avsc}
prohibited: [currency]
`

func TestLoadTakesFilesAsPeopleSaveThem(t *testing.T) {
	w := newWorld(t)
	clean, err := shared.try(plain)
	require.NoError(t, err)
	want := w.check(clean)
	require.Equal(t, "error prohibited currency", brief(want))
	windows := files{"v2.avsc": "\ufeff" + strings.ReplaceAll(workloads.PurchaseLineV2, "\n", "\r\n")}
	for name, text := range map[string]string{
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"blank lines":      "\n\n" + strings.ReplaceAll(plain, "\n", "  \n\n"),
		"document markers": "---\n" + plain + "---\n",
		"lower case":       strings.Replace(plain, "BACKWARD_TRANSITIVE", "backward-transitive", 1),
		"a capital key":    strings.Replace(plain, "prohibited", "Prohibited", 1),
		"a Windows path":   strings.Replace(plain, "v2.avsc", `.\v2.avsc`, 1),
		"a version":        "version: 1\n" + plain,
	} {
		c, err := windows.try(text)
		require.NoError(t, err, name)
		assert.Equal(t, want, w.check(c), name)
		assert.Equal(t, workloads.PurchaseLineV2, c.ValueSchema(), name)
	}
}

func TestLoadNamesEachMistakeAndItsLine(t *testing.T) {
	const head = "topic: t\nvalue: {schema: v1.avsc}\n"
	for _, tt := range []struct{ text, want string }{
		{"", "the file is empty"},
		{"[a]", "line 1: the file must be a mapping"},
		{"topic: t", `lacks the key "value"`},
		{"topic: a/b\nvalue: {schema: v1.avsc}", "line 1: a topic's name"},
		{"topic: t\nvalue:\n  shcema: v1.avsc", `line 3: unknown key "shcema"; did you mean "schema"?`},
		{"topic: t\nvalue:", `line 2: value lacks the key "schema"`},
		{"topic: t\nvalue: {schema: gone.avsc}", "c.yaml: value: gone.avsc: "},
		{"topic: t\nvalue: {schema: v1.avsc, message: M}", "only for Protobuf"},
		{"topic: t\nvalue: {schema: v1.avsc, readers: {x: gone.avsc}}", `reader "x": gone.avsc`},
		{"topic: t\nvalue: {schema: v1.avsc, references: [{name: a.B}]}", `no reference named "a.B"`},
		{"topic: t\nvalue: {schema: v1.avsc, accept: {a: prohibited}}", `line 2: a cannot be "prohibited"`},
		{head + "prohibted: [email]", `line 3: unknown key "prohibted"; did you mean "prohibited"?`},
		{head + "colour: red", "use one of compatibility, "},
		{head + "compatibility: FUL", `line 3: compatibility cannot be "FUL"; did you mean "FULL"?`},
		{head + "compatibility:", "line 3: compatibility needs a single value"},
		{head + "prohibited: [a]\nprohibited: [b]", "line 4: \"prohibited\" is already on line 3"},
		{head + "prohibited: [a]\nPROHIBITED: [b]", "line 4: prohibited is given twice"},
		{head + "prohibited: email, pan", "line 3: prohibited must be a list"},
		{head + "prohibited:\n- email, pan", "line 4: \"email, pan\" is not one name"},
		{head + "prohibited:\n- email\n  - pan", "line 4: \"email - pan\" is not one name"},
		{head + "prohibited: [email card_number]", "line 3: \"email card_number\" is not one name"},
		{head + "prohibited:\n- card_number\n  email", "line 4: \"card_number email\" is not one name"},
		{head + "money: [unit_price_cents]", "line 3: money must be a mapping"},
		{head + "null_key: maybe", "true or false"},
		{head + "version: 2", "upgrade it"},
		{head + "---\n" + head, "line 3: a second document"},
		{head + "\towner: x", "line 3 is indented with a tab"},
		{"owner:\u00a0x\n" + head, "line 1 has a no-break space"},
		{"```yaml\n" + head + "```", "line 1 is a Markdown fence"},
		{head + "#" + strings.Repeat("x", 1<<20), "over 1 MiB"},
	} {
		_, err := shared.try(tt.text)
		assert.ErrorContains(t, err, tt.want)
	}
}

func TestStrategiesNameTheSubjects(t *testing.T) {
	c := shared.load(t, "key: {schema: key.avsc, strategy: RecordName}", "value: {schema: v1.avsc, strategy: topic_record_name}")
	assert.Equal(t, []string{"pro.techlearning.commerce.PurchaseLineKey", "t-pro.techlearning.commerce.PurchaseLine"}, c.Subjects())
	two := files{"s.proto": `syntax = "proto3"; package p; message A { int32 a = 1; } message B { int32 b = 1; }`}
	assert.Equal(t, []string{"p.B"}, two.load(t, "value: {schema: s.proto, message: B, strategy: record-name}").Subjects())
}

func TestPromises(t *testing.T) {
	const (
		all    = "idempotency: [id]\nevent_time: at\nmoney: {cents: cents}\nprohibited: [email, pan, card_number]"
		id     = `{"name": "id", "type": "string"}`
		at     = `{"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}}`
		cents  = `{"name": "cents", "type": "long"}`
		object = `{"type": "object", "required": ["id", "at"], "properties": {"id": {"type": "string"}, "at": {"type": "string", "format": "date-time"}, %s}}`
		proto  = `syntax = "proto3"; import "google/protobuf/timestamp.proto"; message R { string id = 1; google.protobuf.Timestamp at = 2; %s }`
	)
	deep := func(name, inner string) string {
		return fmt.Sprintf(`{"name": %q, "type": ["null", {"type": "array", "items": {"type": "record", "name": "N", "fields": [{"name": %q, "type": "string"}]}}]}`, name, inner)
	}
	for _, tt := range []struct{ name, ext, schema, more, want string }{
		{"kept in Avro", "avsc", record(id, at, cents, `{"name": "company", "type": "string"}`), "", ""},
		{"kept in JSON", "json", fmt.Sprintf(object, `"cents": {"type": "integer"}`), "", ""},
		{"kept in Protobuf", "proto", fmt.Sprintf(proto, `int64 cents = 3;`), "", ""},
		{"all missing", "avsc", record(), "", "error idempotency id; error event-time at; error money cents"},
		{"a nullable id", "avsc", record(`{"name": "id", "type": ["null", "string"]}`, at, cents), "", "error idempotency id"},
		{"a list of ids", "avsc", record(`{"name": "id", "type": {"type": "array", "items": "string"}}`, at, cents), "", "error idempotency id"},
		{"a time as text", "avsc", record(id, `{"name": "at", "type": "string"}`, cents), "", "error event-time at"},
		{"an Avro double", "avsc", record(id, at, `{"name": "cents", "type": "double"}`), "", "error money cents"},
		{"a JSON number", "json", fmt.Sprintf(object, `"cents": {"type": "number"}`), "", "error money cents"},
		{"a Protobuf double", "proto", fmt.Sprintf(proto, `double cents = 3;`), "", "error money R.cents"},
		{"undeclared cents", "avsc", record(id, at, cents, `{"name": "tax_cents", "type": "float"}`), "", "warning float tax_cents"},
		{"a deep name", "avsc", record(id, at, cents, deep("buyers", "customerEmail")), "", "error prohibited buyers.customerEmail"},
		{"a name in two parts", "avsc", record(id, at, cents, deep("card", "number")), "", "error prohibited card.number"},
		{"an alias", "avsc", record(id, at, cents, `{"name": "c", "type": "string", "aliases": ["email"]}`), "", "error prohibited c"},
		{"a JSON name", "json", fmt.Sprintf(object, `"cents": {"type": "integer"}, "to": {"items": {"properties": {"E-Mail": {}}}}`), "", "error prohibited to.E-Mail"},
		{"a Protobuf name", "proto", fmt.Sprintf(proto, `int64 cents = 3; message C { string masked_pan = 1; } map<string, C> c = 4;`), "", "error prohibited R.c.masked_pan"},
		{"an exemption by name", "avsc", record(id, at, cents, deep("user", "email_opt_in")), "exempt: [email_opt_in]", ""},
		{"an exemption elsewhere", "avsc", record(id, at, cents, deep("user", "email")), "exempt: [support.email]", "error prohibited user.email"},
		{"one branch lacks the id", "avsc", "[" + record(id, at, cents) + `, {"type": "record", "name": "S", "fields": [` + at + "]}]", "", "error idempotency S.id"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := files{"s." + tt.ext: tt.schema}.load(t, "value: {schema: s."+tt.ext+"}", all, tt.more)
			report := newWorld(t).check(c)
			assert.Equal(t, tt.want, brief(report))
			if !report.OK {
				require.ErrorIs(t, c.Verify(), contract.ErrBroken)
			} else {
				require.NoError(t, c.Verify())
			}
		})
	}
}

func TestAKeyMayHoldNoProhibitedName(t *testing.T) {
	c := shared.load(t, "key: {schema: key.avsc}", "value: {schema: progress.json}", "prohibited: [order_id]")
	assert.ErrorContains(t, c.Verify(), "order_id")
}

func TestMoneyMustBeInTheUnitThatItsNameSays(t *testing.T) {
	assert.ErrorContains(t, shared.load(t, "value: {schema: v1.avsc}", "money: {unit_price_cents: dollars}").Verify(), "its name says cents")
}

func TestTheExampleContractHolds(t *testing.T) {
	c, err := contract.Load("../examples/contracts/purchase_line.contract.yaml")
	require.NoError(t, err)
	assert.Empty(t, brief(newWorld(t).apply(c)))
	assert.Equal(t, workloads.PurchaseLineKey, c.KeySchema())
}
