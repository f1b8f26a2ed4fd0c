package main

import (
	"encoding/json"
	"io"
)

// printJSON writes a report for --json.
func printJSON(w io.Writer, report any) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(report)
}
