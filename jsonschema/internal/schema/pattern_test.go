package schema

import (
	"math/rand/v2"
	"strings"
	"testing"

	lib "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
)

func TestAutomatonAgreesWithRegexp(t *testing.T) {
	random, built := rand.New(rand.NewPCG(1, 2)), 0
	join := func(most int, parts ...string) string {
		var text strings.Builder
		for range random.IntN(most) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		return text.String()
	}
	for range 1000 {
		p, err := compilePattern(join(7, "a", "b", ".", `\d`, "[^a]", "é", "^", "$", "|", "*", "+", "?", "{2}", "(a|b$)", "(^a)*", "(?i)", "(?m)", `\b`))
		if err != nil || p.linear == nil {
			continue
		}
		if p.ascii() != nil {
			built++
		}
		for range 40 {
			text := join(6, "a", "a", "b", "A", "1", "\n", "é")
			require.Equal(t, p.linear.MatchString(text), p.MatchString(text), "%s on %q", p, text)
		}
	}
	require.Greater(t, built, 400)
}

func TestFormatShortcutsAgreeWithTheLibrary(t *testing.T) {
	for name, samples := range map[string][]string{
		"date":      {"2023-02-28", "2023-04-30", "2023-12-31"},
		"time":      {"23:59:59.5+23:59"},
		"date-time": {"2023-01-29T19:00:00Z"},
		"uuid":      {"7f9c2ba4-e88f-4a1b-9d3e-5c1f0a6b8d27"},
		"email":     {"a.b+c@d-e.example"},
		"hostname":  {"a-b.c1.example"},
		"uri":       {"https://a-b.example:8/c/d.e?f=g"},
	} {
		compiler := lib.NewCompiler()
		compiler.AssertFormat()
		require.NoError(t, compiler.AddResource(rootURL, map[string]any{"format": name}))
		f := compiler.MustCompile(rootURL).Format
		check := formatCheck(f)
		require.NotNil(t, usual[name].ascii(), name)
		for _, sample := range samples {
			require.True(t, usual[name].MatchString(sample), sample)
			for i := range sample {
				for c := range rune(128) {
					for _, text := range []string{sample[:i] + string(c) + sample[i+1:], sample[:i] + strings.Repeat(string(c), 70) + sample[i:]} {
						require.Equal(t, f.Validate(text) == nil, check([]byte(text)), "%s %q", name, text)
					}
				}
			}
		}
	}
}
