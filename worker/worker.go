// Package worker runs bdx's workflows and activities, and the reconciler that
// keeps Temporal in step with the rows.
package worker

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"bdx/activities"
	"bdx/models"
	"bdx/workflows"
)

const (
	// heartbeat can be long, which makes followers cheap, because a restarted
	// worker does not wait for it: see reconciler.resume.
	heartbeat = 2 * time.Minute
	// maxActivities must exceed the missions in flight, as each holds one.
	maxActivities = 200_000
)

// Worker serves the task queue.
type Worker struct {
	// Registry takes further workflows and activities until Run is called.
	sdk.Registry

	temporal   sdk.Worker
	missions   *activities.Missions
	reconciler *reconciler
}

// New returns a worker with the mission workflow registered.
func New(c client.Client, waker *Waker, missions *activities.Missions, log *slog.Logger) *Worker {
	w := sdk.New(c, models.TaskQueue, sdk.Options{
		MaxConcurrentActivityExecutionSize: maxActivities,
		// Otherwise any method named Run or Cancel would, once registered, take the calls meant for a mission's.
		DisableRegistrationAliasing: true,
	})
	w.RegisterWorkflowWithOptions(
		workflows.Mission{Activities: missions, Heartbeat: heartbeat}.Run,
		workflow.RegisterOptions{Name: models.MissionWorkflow},
	)
	w.RegisterActivityWithOptions(missions, activity.RegisterOptions{SkipInvalidStructFunctions: true})
	return &Worker{
		Registry: w, temporal: w, missions: missions,
		reconciler: &reconciler{client: c, waker: waker, missions: missions, log: log},
	}
}

// Run works until ctx ends, and returns once launches in progress are
// recorded. It calls started when it is taking tasks.
func (w *Worker) Run(ctx context.Context, started func()) error {
	unfinished, err := w.missions.Store.Read(ctx).UnfinishedMissions()
	if err != nil {
		return err
	}
	if err := w.temporal.Start(); err != nil {
		return err
	}
	started()
	w.reconciler.run(ctx, unfinished)
	w.temporal.Stop()
	w.missions.Drain()
	return nil
}
