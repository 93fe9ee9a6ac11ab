package worker

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"

	"bdx/activities"
	"bdx/models"
	"bdx/models/store"
)

const (
	// sweepEvery is how often pending rows and closed workflows are looked for.
	sweepEvery = 2 * time.Second
	// auditEvery is how often the costlier checks run.
	auditEvery = 30 * time.Second
	// maxNudgeGap bounds the time between two wake-ups for one pending row.
	maxNudgeGap = time.Minute
)

// reconciler wakes the workflow of every row that still waits for its effect,
// whatever became of the signal that should have done so.
type reconciler struct {
	client   client.Client
	waker    *Waker
	missions *activities.Missions
	external *External // nil if Temporal is embedded
	log      *slog.Logger

	chores []Chore
	nudges nudges[pending]
	// closedSince is how far back to look for workflows that closed abnormally,
	// and handled holds the ones since then that are dealt with, by run id.
	closedSince time.Time
	handled     map[string]bool
}

// pending is a row waiting for the effect of a signal.
type pending struct{ mission, signal string }

func (r *reconciler) run(ctx context.Context, unfinished []models.Record) {
	began := time.Now()
	var watchers sync.WaitGroup
	defer watchers.Wait()
	watchers.Go(func() { r.releaseHeld(ctx) })
	if r.external != nil {
		watchers.Go(func() { r.external.keepChecking(ctx) })
	}
	for _, chore := range r.chores {
		watchers.Go(func() { r.watch(ctx, chore) })
	}

	if len(unfinished) > 0 {
		r.report(ctx, r.sweepClosed(ctx))
		if r.external == nil {
			r.resume(ctx, unfinished)
		} else { // where the activities may be a live worker's, and time out if not
			r.report(ctx, r.startMissing(ctx, 0))
		}
	}
	if r.external == nil {
		r.report(ctx, r.resumeEnded(ctx, unfinished, began))
	}
	for sweep, audit := time.Tick(sweepEvery), time.Tick(auditEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-sweep:
			r.whileLive(ctx, func(int) error { return r.sweepClosed(ctx) })
			r.report(ctx, r.sweepPending(ctx))
		case <-audit:
			r.whileLive(ctx, func(live int) error { return r.restartMissing(ctx, live) })
			if r.external == nil {
				r.report(ctx, r.resumeUnfollowed(ctx))
			}
		}
	}
}

// sweepPending wakes each row that has been pending for a whole sweep, and
// again at doubling intervals.
func (r *reconciler) sweepPending(ctx context.Context) error {
	rows, err := r.missions.Store.Read(ctx).PendingMissions()
	if err != nil {
		return err
	}
	records := make(map[pending]models.Record, len(rows))
	var keys []pending
	for _, m := range rows {
		if r.missions.Serves(m) && !r.waker.waking(m.ID) {
			key := pending{m.ID, signalFor(m)}
			keys, records[key] = append(keys, key), m
		}
	}
	for _, key := range r.nudges.of(keys, sweepEvery/2) {
		r.waker.Signal(records[key], key.signal)
	}
	return nil
}

// releaseHeld wakes held missions as soon as their gate opens.
func (r *reconciler) releaseHeld(ctx context.Context) {
	changed, stop := r.missions.Store.Subscribe(store.TopicAdmission)
	defer stop()
	for {
		released, err := r.missions.Released(ctx)
		r.report(ctx, err)
		for _, m := range released {
			if !r.waker.waking(m.ID) {
				r.waker.Signal(m, models.SignalWake)
			}
		}
		again := auditEvery
		if err != nil || len(released) > 0 {
			again = sweepEvery // in case a wake-up is lost
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(again):
		}
	}
}

func (r *reconciler) whileLive(ctx context.Context, check func(live int) error) {
	live, err := r.missions.Store.Read(ctx).CountMissions(store.MissionFilter{Live: true})
	if live > 0 {
		err = check(live)
	}
	r.report(ctx, err)
}

func (r *reconciler) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		r.log.Warn("reconciling failed, and will be tried again", "error", err)
	}
}

// signalFor returns the signal that gets a live mission moving.
func signalFor(m models.Record) string {
	if m.CancelRequested {
		return models.SignalCancel
	}
	return models.SignalWake
}
