package avro_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAvroProgramLinksNoOtherFormatOrClient(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "magicbyte/registryclient")
	assert.NotRegexp(t, `franz-go|protobuf|protocompile|jsonschema|cobra|yaml|goavro|testify`, string(out))
}
