package alerts

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"bdx/e2e/harness"
	"bdx/models"
)

// TestRecordHistories adds to the histories that package workflows replays.
func TestRecordHistories(t *testing.T) {
	prefix := harness.RecordingPrefix(t)
	r := newRig(t).withWebhook().started()
	temporal := r.temporal()
	record := func(workflow string) {
		var id string
		harness.Eventually(t, func() error {
			list, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowType = '" + workflow + "'"})
			for _, found := range list.GetExecutions() {
				id = found.GetExecution().GetWorkflowId()
				return nil
			}
			return errors.Join(err, errors.New("none has run"))
		})
		harness.RecordHistory(t, "../../workflows/testdata", prefix+"_"+workflow, harness.History(t, temporal, id))
	}

	r.receiver.Down()
	r.end("first")
	r.await(tried(3))
	require.NoError(t, r.receiver.Up())
	r.end("second")
	record(models.DeliverAlertsWorkflow)

	r.console(http.StatusOK, "POST /channels/"+models.ConfiguredChannel+"/test", nil)
	record(models.TestChannelWorkflow)

	schedule, _ := r.schedule("monday")
	require.NoError(t, schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}))
	record(models.DigestWorkflow)
}
