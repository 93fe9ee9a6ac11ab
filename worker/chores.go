package worker

import (
	"context"
	"time"

	"bdx/models/store"
)

// Chore ties a kind of pending row to the workflow that deals with it, so that
// committing the row is enough: the workflow is started as the row appears,
// after a restart, and again at growing intervals while it stays pending.
type Chore struct {
	// Workflow is started with no argument, and reads the row's id from its own.
	Workflow string
	// Signal, if set, is sent instead to a workflow that is already running.
	Signal string
	// Topics fire when Pending may have grown.
	Topics []store.Topic
	// Pending returns the workflow ids of the rows that wait for their effect.
	Pending func(store.Reader) ([]string, error)
}

// Watch adds a chore to the reconciler. Call it before Run.
func (w *Worker) Watch(c Chore) { w.reconciler.chores = append(w.reconciler.chores, c) }

func (r *reconciler) watch(ctx context.Context, c Chore) {
	changed, stop := r.missions.Store.Subscribe(c.Topics...)
	defer stop()
	var due nudges[string]
	for {
		ids, err := c.Pending(r.missions.Store.Read(ctx))
		r.report(ctx, err)
		if err == nil {
			for _, id := range due.of(ids, 0) {
				r.waker.Wake(c.Workflow, id, c.Signal)
			}
		}
		again := auditEvery
		if err != nil || len(ids) > 0 {
			again = sweepEvery
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(again):
		}
	}
}

// nudges remembers when each pending row was woken.
type nudges[K comparable] map[K]nudge

type nudge struct{ first, next time.Time }

// of returns which of the pending rows to wake now: each once it has been
// pending for grace, and then at doubling intervals. It forgets the others.
func (n *nudges[K]) of(pending []K, grace time.Duration) (due []K) {
	now, kept := time.Now(), make(nudges[K], len(pending))
	for _, key := range pending {
		state, seen := (*n)[key]
		if !seen {
			state = nudge{first: now, next: now.Add(grace)}
		}
		if !now.Before(state.next) {
			due = append(due, key)
			state.next = now.Add(min(max(now.Sub(state.first), sweepEvery), maxNudgeGap))
		}
		kept[key] = state
	}
	*n = kept
	return due
}
