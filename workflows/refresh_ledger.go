package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// RefreshMirrorActivity names the activity that reads one project's ledger.
const RefreshMirrorActivity = "RefreshMirror"

// RefreshLedger brings a project's mirror up to date. It tries once: a caller
// is waiting, and the mirror catches up by itself anyway.
func RefreshLedger(ctx workflow.Context, projectID string) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ScheduleToCloseTimeout: 3 * time.Minute,
		RetryPolicy:            &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	return workflow.ExecuteActivity(ctx, RefreshMirrorActivity, projectID).Get(ctx, nil)
}
