// Package cases gives tests the conformance data in $MAGICBYTE_CASES.
package cases

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns where a file or folder of conformance data is. It skips the
// test when $MAGICBYTE_CASES is unset, and fails it when name is missing there.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("MAGICBYTE_CASES")
	if dir == "" {
		t.Skip("MAGICBYTE_CASES is unset; point it at the conformance data to run this test")
	}
	path := filepath.Join(dir, name)
	_, err := os.Stat(path)
	require.NoError(t, err)
	return path
}

// Load returns each line of a JSON Lines file as a T.
func Load[T any](t testing.TB, name string) []T {
	t.Helper()
	f, err := os.Open(Path(t, name))
	require.NoError(t, err)
	defer func() { require.NoError(t, f.Close()) }()
	var all []T
	for dec := json.NewDecoder(f); dec.More(); {
		var c T
		require.NoError(t, dec.Decode(&c))
		all = append(all, c)
	}
	require.NotEmpty(t, all)
	return all
}

// Hex is bytes that a case spells in hexadecimal.
type Hex []byte

// UnmarshalText implements [encoding.TextUnmarshaler]. The result is never nil.
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode([]byte{}, text)
	return err
}
