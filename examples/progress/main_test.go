package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunReadsBareAndFramedRecords(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out strings.Builder
	require.NoError(t, run(ctx, &out))
	assert.Equal(t, `not produced: serde: value of topic "learning.progress", schema id 1: /percent: maximum: must be at most 100; correct the value, or change the schema
offset 0: learner-1 started maps
offset 1: set aside: serde: value of topic "learning.progress": /event_time: type: must be integer, not string
offset 2: learner-1 completed maps
`, out.String())
}
