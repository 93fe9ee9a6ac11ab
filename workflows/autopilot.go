package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"bdx/models"
)

// The names of the activities of an autopilot.
const (
	WorkBacklogActivity       = "WorkBacklog"
	StopAutopilotActivity     = "StopAutopilot"
	ConcludeAutopilotActivity = "ConcludeAutopilot"
)

// Autopilot works a backlog one stint at a time, continuing as new after each,
// and sums up once nothing is left to do or it has been stopped. Its workflow
// id is the autopilot's id. Cancelling the workflow is a stop.
func Autopilot(ctx workflow.Context) error {
	id := workflow.GetInfo(ctx).WorkflowExecution.ID
	// After a cancel the missions must still be stopped, and the summary sent.
	steady, _ := workflow.NewDisconnectedContext(ctx)
	steady = workflow.WithActivityOptions(steady, workflow.ActivityOptions{
		StartToCloseTimeout: 30 * 24 * time.Hour,
		HeartbeatTimeout:    5 * time.Second,
		RetryPolicy:         keepTrying,
	})
	stopRecorded := false
	workflow.Go(steady, func(background workflow.Context) {
		ctx.Done().Receive(background, nil)
		logFailure(background, workflow.ExecuteActivity(background, StopAutopilotActivity, id).Get(background, nil))
		stopRecorded = true
	})

	var over bool
	if err := workflow.ExecuteActivity(steady, WorkBacklogActivity, id).Get(steady, &over); err != nil {
		return err
	}
	if over {
		return workflow.ExecuteActivity(steady, ConcludeAutopilotActivity, id).Get(steady, nil)
	}
	_ = workflow.Await(steady, func() bool { return ctx.Err() == nil || stopRecorded }) // steady is never cancelled
	return workflow.NewContinueAsNewError(steady, models.AutopilotWorkflow)
}
