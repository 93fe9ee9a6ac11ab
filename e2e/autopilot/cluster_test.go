package autopilot_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

// The Temporal stays the same, so the workflow is on the queue that every machine serves.
func TestItStaysWithItsFolderThroughAMoveIntoACluster(t *testing.T) {
	t.Parallel()
	c, r := harness.NewCluster(t), prepare(t)
	r.issue("a", until("go")+work)
	r.issue("b", work, "a")
	r.start("BDX_TEMPORAL_ADDRESS=" + c.Temporal.Address)
	r.fly("--verify=true")
	harness.Eventually(t, func() error {
		if r.runs("a") == 0 {
			return errors.New("the agent has not started")
		}
		return nil
	})
	require.NoError(t, r.Stop())
	r.Env, r.SecretsDir = append(r.Env, c.Env...), c.SecretsDir
	r.CLI(t, "move")

	other := c.Machine(t, "serve")
	require.NoError(t, other.Start())
	harness.Eventually(t, func() error {
		for line := range strings.Lines(other.Log()) {
			if strings.Contains(line, "WorkBacklog") && strings.Contains(line, "belongs to another machine") {
				return nil
			}
		}
		return errors.New("the other machine has not turned the autopilot down")
	})
	require.NoError(t, r.Start())
	r.write("go", "")
	assert.Equal(t, 2, r.awaitState(models.AutopilotFinished).Counts[models.NodeDone])
	assert.Equal(t, []int{1, 1}, []int{r.runs("a"), r.runs("b")})
	assert.Equal(t, map[string]string{"a": "closed", "b": "closed"}, r.inLedger())
}
