package avrogen

import (
	"strconv"
	"strings"
	"unicode"
)

// comment returns paragraphs as comment lines that can be nothing else: no
// directive, no build constraint, and no character that Go refuses or that hides text.
func comment(paragraphs ...string) string {
	var out strings.Builder
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(strings.Map(visible, strings.ReplaceAll(paragraph, "\r\n", "\n"))); paragraph == "" {
			continue
		}
		if out.Len() > 0 {
			out.WriteString("//\n")
		}
		for line := range strings.Lines(paragraph) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "+build") {
				line = strconv.Quote(line) // gofmt would lift it to the top of the file
			}
			out.WriteString("// " + line + "\n")
		}
	}
	return out.String()
}

func visible(r rune) rune {
	const nonJoiner, joiner = '\u200c', '\u200d' // part of ordinary words in several scripts
	switch {
	case r == '\n', r == '\r':
		return '\n'
	case unicode.IsPrint(r), r == nonJoiner, r == joiner:
		return r
	}
	return ' '
}

// literal returns a Go string literal of exactly text, raw where that shows it faithfully.
func literal(text string) string {
	hidden := func(r rune) bool { return r != '\t' && r != '\n' && !unicode.IsPrint(r) }
	if strings.ContainsFunc(text, hidden) || strings.ContainsRune(text, unicode.ReplacementChar) {
		return strconv.Quote(text)
	}
	if !strings.Contains(text, "\n") && strings.Contains(text, "`") {
		return strconv.Quote(text) // as a struct tag must be one literal
	}
	return "`" + strings.ReplaceAll(text, "`", "` + \"`\" + `") + "`"
}

// tag returns the struct tag for a field or branch.
func tag(name string) string { return literal("avro:" + strconv.Quote(name)) }
