package schema

import lib "github.com/santhosh-tekuri/jsonschema/v6"

const (
	usualDate = `\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`
	usualTime = `(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)`
	usualHost = `[a-zA-Z0-9]+(?:[.-][a-zA-Z0-9]+)*`
	// usualLength keeps every part of an address within its own limit.
	usualLength = 63
)

// usual matches the common spellings of the common formats, all of which are
// valid, so that the library, which allocates, is asked only about the rest.
var usual = map[string]*Pattern{
	"date":      mustPattern(`^` + usualDate + `$`),
	"time":      mustPattern(`^` + usualTime + `$`),
	"date-time": mustPattern(`^` + usualDate + `T` + usualTime + `$`),
	"uuid":      mustPattern(`^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`),
	"email":     mustPattern(`^[\w+-]+(?:\.[\w+-]+)*@` + usualHost + `$`),
	"hostname":  mustPattern(`^` + usualHost + `$`),
	"uri":       mustPattern(`^https?://` + usualHost + `(?::\d+)?(?:/[\w./~-]*(?:\?[\w.=&+-]*)?)?$`),
}

func mustPattern(source string) *Pattern {
	p, err := compilePattern(source)
	if err != nil {
		panic(err)
	}
	return p
}

// formatCheck returns the test for a format, or nil if it is only an annotation.
func formatCheck(f *lib.Format) func([]byte) bool {
	if f == nil || f.Name == "semver" || f.Name == "period" { // the library's own, which no draft defines
		return nil
	}
	if f.Name == "regex" {
		return isPattern
	}
	common, anyLength := usual[f.Name], f.Name == "uri"
	return func(text []byte) bool {
		if common != nil && (anyLength || len(text) <= usualLength) {
			if matched, _ := common.Match(text); matched {
				return true
			}
		}
		return f.Validate(string(text)) == nil
	}
}
