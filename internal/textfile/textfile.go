// Package textfile reads the small text files that people write: contracts,
// schemas and credentials.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize is far above the 1 MB that a registry stores.
const maxSize = 8 << 20

// Disk is the operating system's files. Unlike [os.DirFS] it takes any path.
var Disk fs.FS = disk{}

type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read returns a file's text with no byte order mark and with "\n" ending each
// line, so that it is the same on every checkout. Its errors start with name.
func Read(fsys fs.FS, name string) (string, error) {
	data, err := read(fsys, name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, err)
	case len(data) > maxSize:
		return "", fmt.Errorf("%s: the file is over %d MiB", name, maxSize>>20)
	case !utf8.Valid(data) || strings.Contains(string(data), "\x00"):
		return "", fmt.Errorf("%s: the file is not UTF-8 text; save it as UTF-8", name)
	}
	return newlines.Replace(string(data)), nil
}

func read(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // it was only read
	return io.ReadAll(io.LimitReader(Decode(f), maxSize+1))
}

// Decode returns r's text as UTF-8, with no byte order mark.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }
