package schema

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/magicbyte/magicbyte/avro/internal/jsontree"
)

// Clean returns text as plain JSON: without a byte order mark, and with spaces
// in place of the comments that Java allows. Lines keep their numbers.
func Clean(text string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	if !strings.Contains(text, "/*") && !strings.Contains(text, "//") {
		return text
	}
	out := []byte(text)
	for i, quoted := 0, false; i < len(text); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case quoted && text[i] == '\\':
			i++
		case !quoted && text[i] == '/':
			n := commentLen(text[i:])
			for j := i; j < i+n; j++ {
				if out[j] != '\n' {
					out[j] = ' '
				}
			}
			if n == 0 {
				return string(out) // not JSON, as the parser will say
			}
			i += n - 1
		}
	}
	return string(out)
}

// commentLen measures the comment that starts text; 0 if none does.
func commentLen(text string) int {
	if strings.HasPrefix(text, "//") {
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	}
	if rest, ok := strings.CutPrefix(text, "/*"); ok {
		if body, _, closed := strings.Cut(rest, "*/"); closed {
			return len(body) + 4
		}
	}
	return 0
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func parseJSON(text string) (*jsontree.Value, error) { return jsontree.Parse(Clean(text), lenient...) }
