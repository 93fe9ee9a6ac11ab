// Package runner serves runner contract version 1, and its extensions.
//
// A contract's agent is a mission in the runner's own store, carried out by the
// activities that a server uses. So limits, usage limits, re-attaching and the
// release of claims are the same in both. A loop stands in for the workflow.
package runner

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"bdx/activities"
	"bdx/models"
	"bdx/models/store"
)

const (
	// sweepEvery bounds the wait before work that failed is tried again.
	sweepEvery = time.Second
	// maxRest cuts long waits short, as timers stop while a machine sleeps.
	maxRest = 5 * time.Second
)

// Runner takes requests for runs, and sees them through whether or not anyone
// asks after them.
type Runner struct {
	Missions *activities.Missions
	// Provider is the id of the provider that new agents get.
	Provider string
	// Secret is what callers sign with.
	Secret string
	// BasePath is the path of the callers' base URL; it may be empty.
	BasePath string

	running, cancelling sync.Map // the ids of the missions being so treated
	tasks               sync.WaitGroup
}

// Run drives every unfinished mission until ctx ends, which leaves agents at work.
func (r *Runner) Run(ctx context.Context) error {
	defer r.tasks.Wait()
	defer r.Missions.Drain()
	changed, stop := r.Missions.Store.Subscribe(store.TopicMissions, store.TopicAdmission)
	defer stop()
	for swept, tick := false, time.Tick(sweepEvery); ; {
		err := r.sweep(ctx, !swept)
		r.logFailure(ctx, "", err)
		swept = swept || err == nil
		select {
		case <-changed:
		case <-tick:
		case <-ctx.Done():
			return nil
		}
	}
}

// sweep starts the work that the rows call for. Held missions are left alone
// until released, except by the first sweep, which restores their timers.
func (r *Runner) sweep(ctx context.Context, first bool) error {
	unfinished, err := r.Missions.Store.Read(ctx).UnfinishedMissions()
	released, releasedErr := r.Missions.Released(ctx)
	for _, m := range unfinished {
		if m.CancelRequested {
			r.once(ctx, &r.cancelling, m.ID, r.Missions.Cancel)
		}
		held := m.Status == models.Queued && m.WaitReason != ""
		if first || !held || slices.ContainsFunc(released, func(free models.Record) bool { return free.ID == m.ID }) {
			r.once(ctx, &r.running, m.ID, r.drive)
		}
	}
	return errors.Join(err, releasedErr)
}

// once starts a task for a mission, unless busy shows that one is under way.
func (r *Runner) once(ctx context.Context, busy *sync.Map, id string, task func(context.Context, string) error) {
	if _, taken := busy.LoadOrStore(id, true); taken {
		return
	}
	r.tasks.Go(func() {
		defer busy.Delete(id)
		r.logFailure(ctx, id, task(ctx, id))
	})
}

// drive takes a mission's run on until it ends, or is held with no time set.
func (r *Runner) drive(ctx context.Context, id string) error {
	for {
		progress, err := r.Missions.Run(ctx, id)
		if err != nil || progress.Status.Final() || progress.RetryIn == 0 {
			return err
		}
		select {
		case <-time.After(min(progress.RetryIn, maxRest)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *Runner) logFailure(ctx context.Context, id string, err error) {
	if err != nil && ctx.Err() == nil {
		r.Missions.Log.Warn("a step failed, and will be tried again", "agent", id, "error", err)
	}
}
