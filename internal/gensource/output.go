package gensource

import (
	"bytes"
	"fmt"
	"go/token"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Package names the package of the file out, which is empty for standard output.
// It is go:generate's, if there is one and out is in its directory.
func Package(out, generating string) string {
	if generating != "" && filepath.Dir(out) == "." {
		return generating
	}
	if path, err := filepath.Abs(out); out != "" && err == nil && token.IsIdentifier(filepath.Base(filepath.Dir(path))) {
		return filepath.Base(filepath.Dir(path))
	}
	return "events"
}

// Write replaces a file whole, unless it is one that a person wrote.
func Write(path string, code []byte) error {
	banner, _, _ := bytes.Cut(code, []byte("\n"))
	switch old, err := os.ReadFile(path); {
	case err != nil:
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			err = os.WriteFile(path, code, 0o666)
		}
		return err
	case len(old) > 0 && !bytes.Contains(old, banner):
		return fmt.Errorf("%s is not a file that gen wrote; remove it, or name another", path)
	case bytes.Equal(old, code):
		return nil
	}
	if err := atomic.WriteFile(path, bytes.NewReader(code)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
