package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"bdx/activities/pullrequest"
	"bdx/models"
)

// AdvancePullRequestActivity names the activity that does what a pull request is due for.
const AdvancePullRequestActivity = "AdvancePullRequest"

// looksPerRun keeps the history short, as a review can take weeks.
const looksPerRun = 100

// PullRequest has a mission's work pushed and its pull request opened, follows
// that until it is merged or closed, and ends once the issue has been seen to.
// New work or a webhook cuts a wait short. Its workflow id is the row's.
func PullRequest(ctx workflow.Context) error {
	id := workflow.GetInfo(ctx).WorkflowExecution.ID
	wake := workflow.GetSignalChannel(ctx, models.SignalWake)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Hour,
		HeartbeatTimeout:    10 * time.Second,
		RetryPolicy:         keepTrying,
	})
	for range looksPerRun {
		var next pullrequest.NextLook
		if err := workflow.ExecuteActivity(ctx, AdvancePullRequestActivity, id).Get(ctx, &next); err != nil || next.Never {
			return err
		}
		if _, err := workflow.AwaitWithTimeout(ctx, max(next.In, time.Millisecond), func() bool { return wake.Len() > 0 }); err != nil {
			return err
		}
		wake.ReceiveAsync(nil)
	}
	return workflow.NewContinueAsNewError(ctx, models.PullRequestWorkflow)
}
