package tape_test

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

const sample = ` {"a":[0,-1.5e+3,10E2,true,false,null,{},[]],"b":{"a":"0123456789é\n\u00e9\ud83d\ude00\\","c":"01234567"},"":"é"} `

// agreeWithJSONText holds the scanner to another strict parser's verdict and compact form.
func agreeWithJSONText(t *testing.T, data []byte) {
	var doc tape.Doc
	err, want := doc.Scan(data, format.DefaultLimits), jsontext.Value(bytes.TrimPrefix(data, []byte("\ufeff"))).Clone()
	require.Equal(t, want.IsValid(), err == nil, "%q: %v", data, err)
	if err == nil {
		require.NoError(t, want.Compact())
		require.Equal(t, string(want), string(doc.Append(nil, 0, tape.Verbatim)))
	}
}

func TestScanAgreesOnEveryOneByteChange(t *testing.T) {
	for i := range len(sample) {
		agreeWithJSONText(t, []byte(sample[:i]))
		agreeWithJSONText(t, []byte(sample[:i]+sample[i+1:]))
		for c := range 256 {
			agreeWithJSONText(t, []byte(sample[:i]+string([]byte{byte(c)})+sample[i+1:]))
		}
	}
}

func TestScanFindsDuplicatesInObjectsOfEverySize(t *testing.T) {
	var members []string
	for i := range 70 {
		members = append(members, fmt.Sprintf(`"k%d_x":0`, i))
		agreeWithJSONText(t, []byte("{"+strings.Join(members, ",")+"}"))
		agreeWithJSONText(t, []byte("{"+strings.Join(members, ",")+","+members[i/2]+"}"))
	}
}

func FuzzScan(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(agreeWithJSONText)
}

func TestDecimalsAgreeWithFractions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	number := func() (string, tape.Decimal, *big.Rat) {
		text := pick("", "", "-") + pick("0", "1", "8", "25", "100", "18446744073709551615", "18446744073709551616") +
			pick("", "", ".0", ".5", ".050", ".125") + pick("", "", "e0", "e1", "E-2", "e+3", "e70")
		fraction, _ := new(big.Rat).SetString(text)
		return text, tape.ParseDecimal([]byte(text)), fraction
	}
	var doc tape.Doc
	for range 10_000 {
		a, x, p := number()
		b, y, q := number()
		require.Equal(t, p.Cmp(q), x.Cmp(&y), "%s against %s", a, b)
		if q.Sign() > 0 {
			require.Equal(t, new(big.Rat).Quo(p, q).IsInt(), x.MultipleOf(&y), "%s by %s", a, b)
		}
		require.NoError(t, doc.Scan([]byte("["+a+","+b+"]"), format.DefaultLimits))
		require.Equal(t, p.Cmp(q) == 0, doc.RepeatedItem(0) != 0, "%s beside %s", a, b)
		require.Equal(t, p.IsInt(), doc.Whole(1), a)
		size, _, ok := doc.Magnitude(1)
		want := new(big.Int).Abs(p.Num())
		require.Equal(t, p.IsInt() && want.IsUint64(), ok, a)
		require.True(t, !ok || size == want.Uint64(), a)
	}
}
