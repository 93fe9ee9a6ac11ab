package pullrequests_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"bdx/e2e/fakeforge"
	"bdx/e2e/harness"
	"bdx/models"
)

// The history has a wait that runs out, and one that a webhook cuts short.
func TestRecordHistories(t *testing.T) {
	prefix := harness.RecordingPrefix(t)
	r := withExport(t, fakeforge.GitHub, noPolling)
	r.git("remote", "rename", "origin", "upstream")
	m := r.awaitNote(r.tackle(), "no remote called origin")
	r.git("remote", "rename", "upstream", "origin")
	r.AwaitRecord(t, m, func(m models.Record) bool { return m.PRState == models.PROpen && m.PRNote == "" })
	r.forge.Merge(1)
	r.forge.Announce(r.InboundURL, 1)

	temporal, err := harness.DialTemporal(r.TemporalAddress, r.TemporalToken)
	require.NoError(t, err)
	defer temporal.Close()
	var id string
	harness.Eventually(t, func() error {
		found, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{
			Query: "WorkflowType = '" + models.PullRequestWorkflow + "'",
		})
		if len(found.GetExecutions()) == 0 {
			return errors.Join(errors.New("the workflow is not listed"), err)
		}
		id = found.GetExecutions()[0].GetExecution().GetWorkflowId()
		return nil
	})
	harness.RecordHistory(t, "../../workflows/testdata", prefix+"_pull_request", harness.History(t, temporal, id))
}
