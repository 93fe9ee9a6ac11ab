package operate

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

func TestRetentionKeepsWhatIsLiveOrHasNotArrived(t *testing.T) {
	t.Parallel()
	const work = "sh echo work > new.txt"
	shared := t.TempDir()
	away := filepath.Join(shared, "away")
	r := withAgent(t, harness.Script(work, "say Done."), harness.Script(work, "await "+away), harness.Script("hang"))
	r.start(t, "BDX_AGENTS_SANDBOX_WRITE="+shared)
	arrived := r.Await(t, r.tackle(t), models.Succeeded)
	r.awaitFiles(t, "checkouts/clones/*/new.txt", 0)
	stuck, live := r.Await(t, r.tackle(t), models.Running), r.Await(t, r.tackle(t), models.Running)
	// While the repository is away, the second agent's work cannot arrive.
	require.NoError(t, os.Rename(filepath.Join(r.dir, ".git"), away))
	r.Await(t, stuck, models.Failed)
	r.AwaitRecord(t, stuck, func(m models.Record) bool { return m.IssueStatus != "" })
	r.awaitFiles(t, "checkouts/clones/*/new.txt", 1)

	require.NoError(t, r.Stop())
	r.start(t, "BDX_RETENTION_HISTORY=1ms", "BDX_RETENTION_AUDIT=1ms")
	harness.Eventually(t, func() error { // the audit log is pruned last
		if audit := r.answer(t, "/api/console/audit"); bytes.Contains(audit, []byte(arrived.ID)) {
			return fmt.Errorf("the audit log is still %s", audit)
		}
		return nil
	})
	r.awaitFiles(t, "agents/runs/"+arrived.ID, 0)
	r.awaitFiles(t, "checkouts/missions/*", 2)
	r.awaitFiles(t, "agents/private/*/beads", 2)
	r.awaitFiles(t, "agents/runs/"+live.ID, 1)
	r.awaitFiles(t, "checkouts/clones/*/new.txt", 1)

	var kept []models.EventType
	for event, err := range r.Client.History(t.Context(), arrived) {
		require.NoError(t, err)
		kept = append(kept, event.Type)
	}
	assert.Equal(t, []models.EventType{models.EventResult}, kept)
	assert.Equal(t, []string{"Done."}, r.Said(t, arrived, models.FromAgent))

	require.NoError(t, os.Rename(away, filepath.Join(r.dir, ".git")))
	r.CLI(t, "cancel", live.ID)
	r.Await(t, live, models.Cancelled)
	require.NoError(t, r.Restart())
	r.awaitFiles(t, "checkouts/clones/*/new.txt", 0)
	for n := 1; n <= 2; n++ {
		text, err := harness.Git(r.dir, "show", "bdx/"+harness.Issue(n)+":new.txt")
		require.NoError(t, err)
		assert.Contains(t, text, "work")
	}
}

// awaitFiles waits until so many files in the data folder match a pattern.
func (r *rig) awaitFiles(t *testing.T, pattern string, want int) {
	t.Helper()
	harness.Eventually(t, func() error {
		found, err := filepath.Glob(filepath.Join(r.DataDir, pattern))
		if len(found) != want {
			return fmt.Errorf("%s matches %q, and not %d files", pattern, found, want)
		}
		return err
	})
}
