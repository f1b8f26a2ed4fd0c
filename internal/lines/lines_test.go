package lines_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/magicbyte/magicbyte/internal/lines"
)

func nothing() error { return nil }

func ExampleReader() {
	r := lines.NewReader(context.Background(), strings.NewReader("\ufeffone\r\n\r\n  two"), nothing)
	for line, err := r.Next(); err == nil; line, err = r.Next() {
		fmt.Println(r.Number, string(line))
	}
	// Output:
	// 1 one
	// 3 two
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestALineThatNeverEndsIsRefused(t *testing.T) {
	_, err := lines.NewReader(t.Context(), endless{}, nothing).Next()
	require.ErrorIs(t, err, lines.ErrTooLong)
}

func TestALineCutByAFailedReadIsNoLine(t *testing.T) {
	failure := errors.New("disk failure")
	_, err := lines.NewReader(t.Context(), io.MultiReader(strings.NewReader("0000"), iotest.ErrReader(failure)), nothing).Next()
	require.ErrorIs(t, err, failure)
}
