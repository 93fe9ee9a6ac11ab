package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
)

func TestThePromisesHoldThroughRandomKills(t *testing.T) {
	harness.NeedLinuxSandbox(t)
	const kills = 12
	counts, err := runCampaign(t.Context(), t.TempDir(), kills, 1, os.Stdout)
	require.NoError(t, err)
	assert.Equal(t, kills, counts["kills"])
	for _, what := range []string{"kills of the main server", "changes looked for", "alerts looked for"} {
		assert.Positive(t, counts[what], what)
	}
}

func TestEachMutantStillFitsTheCode(t *testing.T) {
	for name, m := range mutants {
		_, _, err := m.patch()
		assert.NoError(t, err, name)
	}
}
