package cluster

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"bdx/e2e/bdtest"
	"bdx/e2e/fakerunner"
	"bdx/e2e/harness"
	"bdx/models"
)

// With BDX_TEST_RECORD set to a new prefix, this also records the history of ReleaseIssue.
func TestAnIssueIsReleasedWhereItsFolderIs(t *testing.T) {
	t.Parallel()
	w, c, runner := bdtest.New(t), harness.NewCluster(t), startRunner(t, nil)
	issue := w.Run(t, "create", "--silent", "--title=Claim")
	server := c.Machine(t, "serve", append(harness.WebhookEnv(runner, "demo"), "BDX_BD_BIN=/no/bd/here")...)
	home := c.Machine(t, "worker", "BDX_BD_BIN="+w.Bin)
	home.Args = []string{w.Dir}
	start(t, server, home)

	m := server.Dispatch(t, "demo", models.Request{Operation: models.OpTackle, IssueID: issue, IdempotencyKey: "cluster-test-release"})
	server.Await(t, m, models.Running)
	w.Run(t, "update", issue, "--status=in_progress", "--assignee="+m.LedgerActor())
	runner.Runs()[0].Finish(fakerunner.Result{Status: "failed", Error: "Gave up."})
	m = server.AwaitRecord(t, m, func(m models.Record) bool { return m.IssueNote != "" })
	assert.Equal(t, []string{"open", "bdx released the agent's claim."}, []string{m.IssueStatus, m.IssueNote})

	if prefix := os.Getenv("BDX_TEST_RECORD"); prefix != "" {
		temporal, err := harness.DialTemporal(c.Temporal.Address, "none")
		require.NoError(t, err)
		defer temporal.Close()
		harness.Eventually(t, func() error {
			found, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowType = 'ReleaseIssue'"})
			if len(found.GetExecutions()) == 0 {
				return fmt.Errorf("the workflow is not listed: %w", err)
			}
			history := harness.History(t, temporal, found.GetExecutions()[0].GetExecution().GetWorkflowId())
			harness.RecordHistory(t, "../../workflows/testdata", prefix+"_"+models.ReleaseIssueWorkflow, history)
			return nil
		})
	}
}

func TestTheDoltServerHasOneMirrorAtATime(t *testing.T) {
	t.Parallel()
	w, c := bdtest.New(t), harness.NewCluster(t)
	dolt := []string{"BEADS_DOLT_SERVER_HOST=127.0.0.1", fmt.Sprint("BEADS_DOLT_SERVER_PORT=", w.Port)}
	server, first, second := c.Machine(t, "serve"), c.Machine(t, "worker", dolt...), c.Machine(t, "worker", dolt...)
	start(t, server, first)
	start(t, second)
	mirrored := func(title string) {
		issue := w.Run(t, "create", "--silent", "--title="+title)
		harness.Eventually(t, func() error {
			_, err := server.Client.Issue(t.Context(), w.Database, issue)
			return err
		})
	}
	mirrored("By the first")
	first.Kill9()
	mirrored("By the second")

	require.NoError(t, second.Stop())
	harness.Eventually(t, func() error {
		if body := server.HTTP(t, "GET", "/api/projects", "").Body; !strings.Contains(body, "no machine that is up") {
			return fmt.Errorf("the ledger is not marked stale: %s", body)
		}
		return nil
	})
}
