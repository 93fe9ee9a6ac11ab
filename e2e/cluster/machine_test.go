package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"bdx/e2e/harness"
	"bdx/models"
)

func TestAMissionStaysWithItsMachine(t *testing.T) {
	t.Parallel()
	c, signals := harness.NewCluster(t), t.TempDir()
	release := filepath.Join(signals, "release")
	t.Cleanup(func() { _ = os.WriteFile(release, nil, 0o600) }) // agents outlive their workers
	agent := append(harness.FakeAgentEnv(t), "BDX_AGENTS_SANDBOX_READ="+signals, "BDX_OS_EXEC=1")
	never := filepath.Join(signals, "never")
	t.Cleanup(func() { _ = os.WriteFile(never, nil, 0o600) })
	dir, err := harness.WriteGitProject(t.TempDir(), 1,
		harness.Script("say Begun.", "await "+release, "say Done."),
		harness.Script("sh echo unfinished > file-1.txt", "say Begun.", "await "+never),
		harness.Script("say Done."))
	require.NoError(t, err)
	server, home, other := c.Machine(t, "serve"), c.Machine(t, "worker", agent...), c.Machine(t, "worker", agent...)
	home.Args = []string{dir}
	start(t, server, home, other)
	awaitProvider(t, server, "claude")
	name := home.Machine(t)

	begun := func(issue int) models.Record {
		m := server.Dispatch(t, harness.Project, tackle(issue))
		for event, err := range server.Client.Events(t.Context(), m, 0) {
			require.NoError(t, err)
			if event.Text == "Begun." {
				break
			}
		}
		return m
	}
	stalled := func(m models.Record) bool { return m.Attention == models.AttentionStalled }
	runsOn := func(s harness.Site, m models.Record) int {
		runs, _ := os.ReadDir(filepath.Join(s.DataDir, "agents", "runs", m.ID))
		return len(runs)
	}

	kept, lost := begun(1), begun(2)
	assert.Equal(t, name, kept.Machine)
	assert.Contains(t, refusal(t, server, "machines", "give-up", name), "is up")
	home.Kill9()
	kept = server.AwaitRecord(t, kept, stalled)
	assert.Equal(t, models.Running, kept.Status)
	assert.Contains(t, kept.WaitReason, "machine "+name+" is gone")
	assert.Regexp(t, name+` +worker +gone`, server.CLI(t, "machines"))
	harness.Eventually(t, func() error {
		for _, s := range []harness.Site{server, other} {
			if alerts, _ := os.ReadFile(filepath.Join(s.DataDir, "alerts.jsonl")); strings.Contains(string(alerts), kept.ID) {
				return nil
			}
		}
		return fmt.Errorf("no alert names %s", kept.ID)
	})

	// What has not launched can still be cancelled.
	waiting := server.AwaitRecord(t, server.Dispatch(t, harness.Project, tackle(3)), stalled)
	server.CLI(t, "cancel", waiting.ID)
	server.Await(t, waiting, models.Cancelled)

	// Back again, the machine takes up its agents.
	require.NoError(t, home.Start())
	require.NoError(t, os.WriteFile(release, nil, 0o600))
	assert.Equal(t, "Done.", server.Await(t, kept, models.Succeeded).ResultSummary)
	server.AwaitRecord(t, lost, func(m models.Record) bool { return !stalled(m) })

	// Given up, it loses its missions, and its project can move.
	home.Kill9()
	server.AwaitRecord(t, lost, stalled)
	other.Args = []string{harness.Project + "=" + dir}
	require.ErrorContains(t, other.Restart(), "is linked on machine "+name)
	server.CLI(t, "machines", "give-up", name)
	assert.Contains(t, server.Await(t, lost, models.Failed).ErrorMessage, "gave up")
	assert.Contains(t, refusal(t, server, "reply", kept.ID, "More."), "was given up")
	assert.Equal(t, []int{1, 1, 0, 0}, []int{runsOn(home, kept), runsOn(home, lost), runsOn(other, kept), runsOn(other, lost)})

	// Should it return after all, it stops the agent and saves its work.
	home.Args = nil
	require.NoError(t, home.Start())
	harness.Eventually(t, func() error {
		_, err := harness.Git(dir, "grep", "unfinished", "bdx/"+lost.IssueID)
		return err
	})
	exits, _ := filepath.Glob(filepath.Join(home.DataDir, "agents", "runs", lost.ID, "*", "keeper", "exit"))
	assert.Len(t, exits, 1)
	require.NoError(t, home.Stop())
	harness.Eventually(t, func() error { return server.Command("machines", "give-up", name).Run() })

	require.NoError(t, other.Start())
	retried, err := server.Client.Retry(t.Context(), waiting, "")
	require.NoError(t, err)
	assert.Equal(t, other.Machine(t), server.Await(t, retried, models.Succeeded).Machine)
}
