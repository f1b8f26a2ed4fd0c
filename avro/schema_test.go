package avro_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/avro"
	"github.com/magicbyte/magicbyte/internal/workloads"
)

func TestParseTakesAFileAsItIsSaved(t *testing.T) {
	want := avro.MustParse(workloads.PurchaseLineV2)
	for name, text := range map[string]string{
		"BOM":         "\ufeff" + workloads.PurchaseLineV2,
		"CRLF":        strings.ReplaceAll(workloads.PurchaseLineV2, "\n", "\r\n"),
		"blank lines": "\n\n" + workloads.PurchaseLineV2 + "\n\n",
		"comments":    "// the \"line\"\n/* of a\n purchase */" + workloads.PurchaseLineV2 + "// end",
	} {
		got, err := avro.Parse(text)
		require.NoError(t, err, name)
		assert.JSONEq(t, want.String(), got.String(), name)
	}
	assert.Contains(t, avro.MustParse(field(`'int','doc':'see http://x /* y */'`)).String(), "http://x /* y */")
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, hint := range map[string]string{
		"":                              "ends too early",
		"{\n  'type': 'int',\n}":        "line 2",
		"'int' 'long'":                  "more text",
		"\xff\xfe'\x00":                 "UTF-16",
		"/* open 'int'":                 "line 1",
		field(`'Strng'`):                `R.f: unknown type "Strng"`,
		field(`'array','items':'int'`):  "an object of its own",
		field(`['int','int']`):          "two branches",
		field(`['null',['int']]`):       "another union",
		field(record("")):               "defined twice",
		field(enum(`['A','A']`)):        "A stands twice",
		record(`{'name':'a-b'}`):        "cannot name a field",
		`{'type':'fixed','name':'F'}`:   "size",
		strings.Repeat("[", 5000):       "not valid JSON",
		nestedArrays(3001):              "nest more than",
		record(`{'name':'f','type':1}`): "not a number",
	} {
		_, err := avro.Parse(quoted(text))
		require.ErrorContains(t, err, hint, "%.80s", text)
	}
	assert.Panics(t, func() { avro.MustParse("") })
}

func nestedArrays(n int) string {
	return strings.Repeat(`{'type':'array','items':`, n) + `'int'` + strings.Repeat("}", n)
}

func TestDependenciesSupplyNames(t *testing.T) {
	inner := avro.MustParse(quoted(pointX))
	middle := avro.MustParse(quoted(`{'type':'record','name':'a.Line','fields':[{'name':'p','type':'Point'}]}`), inner)
	outer := avro.MustParse(record(`{'name':'l','type':'a.Line'},{'name':'p','type':'a.Point'}`), middle)
	assert.Equal(t, object{"l": object{"p": object{"x": int32(1)}}, "p": object{"x": int32(2)}}, unmarshal(t, outer, unhex("02 04")))
	_, err := avro.Parse(`"int"`, nil)
	assert.Error(t, err)
}

func TestCanonicalFormAndFingerprint(t *testing.T) {
	s := avro.MustParse(quoted(`{'doc':'d','fields':[{'type':{'type':'enum','name':'K','symbols':['A'],'default':'A'},'name':'k'},
		{'name':'t','type':` + millis + `,'default':0},{'name':'again','type':'K'}],'name':'R','namespace':'n','type':'record'}`))
	assert.Equal(t, "n.R", s.Name())
	assert.Equal(t, quoted(`{'name':'n.R','type':'record','fields':[{'name':'k','type':{'name':'n.K','type':'enum','symbols':['A']}},`+
		`{'name':'t','type':'long'},{'name':'again','type':'n.K'}]}`), s.Canonical())
	assert.Equal(t, uint64(7195948357588979594), avro.MustParse(`"null"`).Fingerprint())
}
