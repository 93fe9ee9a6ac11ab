package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"bdx/activities"
	"bdx/models"
)

// The names of the activities of alerts.
const (
	SendDueActivity     = "SendDue"
	DeliverActivity     = "Deliver"
	TestChannelActivity = "TestChannel"
	RaiseDigestActivity = "RaiseDigest"
)

// DeliverAlerts sends one channel what waits for it, sleeps until the next
// attempt is due, and ends when nothing is left. Its workflow id is the
// channel's id, so channels never wait for each other.
func DeliverAlerts(ctx workflow.Context) error {
	channelID := workflow.GetInfo(ctx).WorkflowExecution.ID
	wake := workflow.GetSignalChannel(ctx, models.SignalWake)
	sendAtOnce(ctx, channelID)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 5 * time.Minute,
		HeartbeatTimeout:    5 * time.Second,
		RetryPolicy:         keepTrying,
	})
	for !workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
		for wake.Len() > 0 {
			wake.ReceiveAsync(nil)
		}
		var backlog activities.Backlog
		if err := workflow.ExecuteActivity(ctx, DeliverActivity, channelID).Get(ctx, &backlog); err != nil {
			return err
		}
		if backlog.Empty && wake.Len() == 0 {
			return nil
		}
		wake.ReceiveWithTimeout(ctx, backlog.DueIn, nil)
	}
	return workflow.NewContinueAsNewError(ctx, models.DeliverAlertsWorkflow)
}

// sendAtOnce makes the first attempt in a local activity, which need not wait
// for Temporal's second write. Deliver makes up for any failure.
func sendAtOnce(ctx workflow.Context, channelID string) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: 30 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	logFailure(ctx, workflow.ExecuteLocalActivity(ctx, SendDueActivity, channelID).Get(ctx, nil))
}

// TestChannel sends a test message once, as its caller is waiting, and returns
// why it failed or "".
func TestChannel(ctx workflow.Context, test models.ChannelTest) (failure string, err error) {
	ctx = withOneTry(ctx, 30*time.Second)
	err = workflow.ExecuteActivity(ctx, TestChannelActivity, test).Get(ctx, &failure)
	return failure, err
}

// Digest raises the digest. The schedule puts the time in its workflow id,
// which so names the event.
func Digest(ctx workflow.Context) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute, RetryPolicy: keepTrying})
	return workflow.ExecuteActivity(ctx, RaiseDigestActivity, workflow.GetInfo(ctx).WorkflowExecution.ID).Get(ctx, nil)
}
