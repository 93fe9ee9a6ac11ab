// Package workflows holds bdx's Temporal workflows, one to a file. They carry
// ids and never text: the rows are the record, and a workflow can start from
// whatever state they are in.
package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"bdx/activities"
	"bdx/models"
)

// Mission is the workflow that sees a mission's runs through. Its workflow id
// is the mission's id.
type Mission struct {
	Activities *activities.Missions
	// Heartbeat is how long Temporal waits before it takes a silent follower
	// for dead and starts another.
	Heartbeat time.Duration
}

// Run launches and follows the mission's latest run, waits whenever something
// holds it back, and ends with it. A later follow-up starts the workflow anew.
func (w Mission) Run(ctx workflow.Context) error {
	m, err := w.begin(ctx)
	if err != nil {
		return err
	}
	briefly(m.ctx, m.Activities.Launch, m.id)
	for {
		progress, err := m.runAgent()
		if err != nil {
			return err
		}
		if !progress.Status.Final() {
			m.waitToRetry(progress.RetryIn)
		}
		m.finishSignals()

		switch {
		case progress.Status.Final() && !m.woken:
			if progress.Status == models.Cancelled {
				return ctx.Err() // if Temporal asked for the cancel, it shows as one
			}
			return nil
		case workflow.GetInfo(ctx).GetContinueAsNewSuggested():
			return workflow.NewContinueAsNewError(m.ctx, models.MissionWorkflow)
		}
	}
}

// mission is the state of one execution.
type mission struct {
	Mission
	// ctx outlives a native cancel, after which the agent must still be stopped
	// and followed to its end.
	ctx workflow.Context
	id  string

	signals    []workflow.ReceiveChannel
	followUps  int  // how many bare follow-ups have come
	woken      bool // the rows may have changed since runAgent read them
	cancelling bool // the Cancel activity is running
	busy       int  // how many signals are being handled
}

func (w Mission) begin(ctx workflow.Context) (*mission, error) {
	m := &mission{Mission: w, id: workflow.GetInfo(ctx).WorkflowExecution.ID}
	m.ctx, _ = workflow.NewDisconnectedContext(ctx)

	m.on(models.SignalWake, func(workflow.Context, models.Signal) {})
	m.on(models.SignalFollowUp, m.followUp)
	m.on(models.SignalCancel, m.cancel)
	workflow.Go(m.ctx, func(background workflow.Context) {
		ctx.Done().Receive(background, nil)
		m.handle(background, m.cancel, models.Signal{})
	})
	return m, workflow.SetQueryHandler(ctx, models.QueryStatus, func() (models.StatusReport, error) {
		return w.Activities.Status(m.id)
	})
}

func (m *mission) runAgent() (progress activities.Progress, err error) {
	m.woken = false
	ctx := workflow.WithActivityOptions(m.ctx, workflow.ActivityOptions{
		ActivityID:          models.RunActivityID,
		StartToCloseTimeout: 30 * 24 * time.Hour,
		HeartbeatTimeout:    m.Heartbeat,
		RetryPolicy:         keepTrying,
	})
	err = workflow.ExecuteActivity(ctx, m.Activities.Run, m.id).Get(ctx, &progress)
	return progress, err
}

// waitToRetry waits for a signal, or for the given time unless that is 0.
func (m *mission) waitToRetry(after time.Duration) {
	woken := func() bool { return m.woken }
	if after == 0 {
		_ = workflow.Await(m.ctx, woken) // m.ctx is never cancelled
		return
	}
	_, _ = workflow.AwaitWithTimeout(m.ctx, after, woken)
}

// cancel records an operator's cancel, and carries out whichever is pending.
func (m *mission) cancel(ctx workflow.Context, signal models.Signal) {
	if !signal.Recorded {
		briefly(ctx, m.Activities.RecordCancel, m.id, workflow.Now(ctx))
	}
	// The activity's id is fixed, so only one may run at a time.
	_ = workflow.Await(ctx, func() bool { return !m.cancelling })
	m.cancelling = true
	defer func() { m.cancelling = false }()

	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		ActivityID:          models.CancelActivityID,
		StartToCloseTimeout: time.Minute,
		RetryPolicy:         keepTrying,
	})
	logFailure(ctx, workflow.ExecuteActivity(ctx, m.Activities.Cancel, m.id).Get(ctx, nil))
}

// followUp records an operator's follow-up. The next runAgent delivers it.
func (m *mission) followUp(ctx workflow.Context, signal models.Signal) {
	if !signal.Recorded {
		m.followUps++
		key := fmt.Sprintf("signal:%s:%d", workflow.GetInfo(ctx).WorkflowExecution.RunID, m.followUps)
		briefly(ctx, m.Activities.RecordFollowUp, m.id, signal.Text, key)
	}
}

type handler func(workflow.Context, models.Signal)

// on handles each signal of the given name in turn.
func (m *mission) on(name string, h handler) {
	signals := workflow.GetSignalChannel(m.ctx, name)
	m.signals = append(m.signals, signals)
	workflow.Go(m.ctx, func(ctx workflow.Context) {
		for {
			// A blocking Receive would take a signal out of finishSignals' sight
			// before this goroutine had its turn.
			_ = workflow.Await(ctx, func() bool { return signals.Len() > 0 })
			var signal models.Signal
			signals.ReceiveAsync(&signal) // one that is not JSON counts as bare
			m.handle(ctx, h, signal)
		}
	})
}

func (m *mission) handle(ctx workflow.Context, h handler, signal models.Signal) {
	m.busy++
	h(ctx, signal)
	m.busy--
	m.woken = true
}

// finishSignals waits until no signal is unread or half handled.
func (m *mission) finishSignals() {
	_ = workflow.Await(m.ctx, func() bool {
		for _, signals := range m.signals {
			if signals.Len() > 0 {
				return false
			}
		}
		return m.busy == 0
	})
}

// keepTrying retries without end, as the rows stay pending until it works.
var keepTrying = &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: 5 * time.Second}

// briefly runs a short step as a local activity, whose input stays out of history.
func briefly(ctx workflow.Context, activity any, args ...any) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: 10 * time.Second, RetryPolicy: keepTrying})
	logFailure(ctx, workflow.ExecuteLocalActivity(ctx, activity, args...).Get(ctx, nil))
}

func logFailure(ctx workflow.Context, err error) {
	if err != nil {
		workflow.GetLogger(ctx).Error("a step had no effect", "error", err)
	}
}
