package textfile_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/textfile"
)

func read(data string) (string, error) {
	return textfile.Read(fstest.MapFS{"f": {Data: []byte(data)}}, "f")
}

func TestReadGivesOneTextHoweverItWasSaved(t *testing.T) {
	for _, data := range []string{"é\nb\n", "é\r\nb\r\n", "é\rb\r", "\ufeffé\nb\n", "\xff\xfe\xe9\x00\n\x00b\x00\n\x00"} {
		text, err := read(data)
		require.NoError(t, err)
		assert.Equal(t, "é\nb\n", text)
	}
}

func TestReadRefuses(t *testing.T) {
	for data, want := range map[string]string{"caf\xe9": "not UTF-8", "a\x00b\x00": "not UTF-8", strings.Repeat("a", 8<<20+1): "over 8 MiB"} {
		_, err := read(data)
		require.ErrorContains(t, err, want)
	}
	_, err := textfile.Read(textfile.Disk, "no/such/file")
	require.ErrorIs(t, err, fs.ErrNotExist)
}
