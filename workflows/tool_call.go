package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"bdx/activities/tools"
	"bdx/models"
)

// The names of the activities of tool calls.
const (
	AdmitCallActivity  = "AdmitCall"
	FinishCallActivity = "FinishCall"
)

// ToolCall sees through the call whose id is the workflow's.
func ToolCall(ctx workflow.Context) error {
	return runCall(withToolOptions(ctx), workflow.GetInfo(ctx).WorkflowExecution.ID)
}

// runCall takes a call through its gate, and then to its end.
func runCall(ctx workflow.Context, id string) error {
	if err := untilDone(ctx, AdmitCallActivity, id); err != nil {
		return err
	}
	return untilDone(ctx, FinishCallActivity, id)
}

// untilDone repeats an activity each time the rows may have changed. It reads
// them before it first waits, so an agent that is over by then is not missed.
func untilDone(ctx workflow.Context, activity, id string) error {
	wake := workflow.GetSignalChannel(ctx, models.SignalWake)
	woken := func() bool { return wake.Len() > 0 }
	for {
		for woken() {
			wake.ReceiveAsync(nil)
		}
		var wait tools.Wait
		err := workflow.ExecuteActivity(ctx, activity, id).Get(ctx, &wait)
		switch {
		case err != nil || wait.Done:
			return err
		case wait.Until.IsZero():
			err = workflow.Await(ctx, woken)
		default:
			_, err = workflow.AwaitWithTimeout(ctx, max(wait.Until.Sub(workflow.Now(ctx)), time.Millisecond), woken)
		}
		if err != nil {
			return err
		}
	}
}

func withToolOptions(ctx workflow.Context) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 15 * time.Minute,
		HeartbeatTimeout:    5 * time.Second,
		RetryPolicy:         keepTrying,
	})
}
