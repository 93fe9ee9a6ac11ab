// Package worker runs bdx's workflows and activities, and the reconciler that
// keeps Temporal in step with the rows.
package worker

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	sdk "go.temporal.io/sdk/worker"

	"bdx/activities"
	"bdx/models"
	"bdx/workflows"
)

const (
	// heartbeat can be long, which makes followers cheap, because with an
	// embedded Temporal nothing waits for it: see reconciler.resume.
	heartbeat = 20 * time.Minute
	// pollers is how many tasks of each kind a queue fetches at a time.
	pollers = 16
	// maxActivities must exceed the missions in flight, as each holds one.
	maxActivities = 200_000
	// cachedWorkflows is how many workflows keep their goroutines while they wait.
	// Any other is replayed when its turn comes, which for a mission is six events.
	cachedWorkflows = 512
)

// The size is the process's, and must be set before any worker is made.
func init() { sdk.SetStickyWorkflowCacheSize(cachedWorkflows) }

// Worker serves this process's task queues.
type Worker struct {
	queues

	missions   *activities.Missions
	reconciler *reconciler
}

// New returns a worker with the mission workflow registered. external is nil if
// Temporal is embedded.
func New(waker *Waker, external *External, missions *activities.Missions, log *slog.Logger) *Worker {
	w := &Worker{
		missions:   missions,
		reconciler: &reconciler{client: waker.client, waker: waker, missions: missions, external: external, log: log},
	}
	mission := workflows.Mission{Activities: missions, Heartbeat: heartbeat}
	options := sdk.Options{
		MaxConcurrentActivityExecutionSize: maxActivities,
		MaxConcurrentWorkflowTaskPollers:   pollers,
		MaxConcurrentActivityTaskPollers:   pollers,
		// Otherwise any method named Run or Cancel would, once registered, take the calls meant for a mission's.
		DisableRegistrationAliasing: true,
		Interceptors:                []interceptor.WorkerInterceptor{&placeGuard{reconciler: w.reconciler}},
	}
	if external != nil {
		// By default the SDK holds a heartbeat back until it is nearly too late.
		mission.Heartbeat, options.MaxHeartbeatThrottleInterval = external.Heartbeat, external.Heartbeat/3
	}
	for _, name := range queueNames(missions) {
		w.queues = append(w.queues, sdk.New(waker.client, name, options))
	}
	w.AddWorkflow(models.MissionWorkflow, mission.Run)
	for _, queue := range w.queues {
		queue.RegisterActivityWithOptions(missions, activity.RegisterOptions{SkipInvalidStructFunctions: true})
	}
	return w
}

// Run works until ctx ends, and returns once launches in progress are
// recorded. It calls started when it is taking tasks or, as an external
// Temporal may be down, when it begins to wait for that.
func (w *Worker) Run(ctx context.Context, started func()) error {
	unfinished, err := w.missions.Store.Read(ctx).UnfinishedMissions()
	if err != nil {
		return err
	}
	started = sync.OnceFunc(started)
	if external := w.reconciler.external; external != nil {
		started()
		if err := external.await(ctx); err != nil || ctx.Err() != nil {
			return err
		}
	}
	defer w.missions.Drain()
	for _, queue := range w.queues {
		if err := queue.Start(); err != nil {
			return err
		}
		defer queue.Stop()
	}
	started()
	w.reconciler.run(ctx, unfinished)
	return nil
}
