package progress_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/magicbyte/magicbyte/internal/progress"
)

func ExampleStart() {
	meter := progress.Start(os.Stdout, "records", false)
	defer meter.Stop()
	meter.Add()
	_, _ = fmt.Fprintln(meter, "wrote", meter.Count())
	// Output: wrote 1
}

func TestTheCountMakesWayForMessages(t *testing.T) {
	const count, erased = "\r1 records, 0s", "\r             \r"
	for visible, want := range map[bool]string{true: count + erased + "bad\n\r1 records, 1s" + erased, false: "bad\n"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			meter := progress.Start(&out, "records", visible)
			meter.Add()
			time.Sleep(600 * time.Millisecond)
			_, _ = fmt.Fprintln(meter, "bad")
			time.Sleep(600 * time.Millisecond)
			meter.Stop()
			time.Sleep(time.Minute)
			assert.Equal(t, want, out.String())
		})
	}
}
