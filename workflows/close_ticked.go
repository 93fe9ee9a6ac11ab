package workflows

import "go.temporal.io/sdk/workflow"

// CloseTickedActivity names the activity that runs bd close.
const CloseTickedActivity = "CloseTickedIssue"

// CloseTicked closes the issue of the bullet whose id is the workflow's.
func CloseTicked(ctx workflow.Context) error {
	ctx = withToolOptions(ctx)
	return workflow.ExecuteActivity(ctx, CloseTickedActivity, workflow.GetInfo(ctx).WorkflowExecution.ID).Get(ctx, nil)
}
