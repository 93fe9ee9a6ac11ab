package worker

import (
	"context"
	"fmt"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// placer finds the machine for a workflow's id or argument.
type placer func(r store.Reader, key any) (machine string, err error)

// Place says that a workflow, with all its activities, belongs to a machine: it
// needs a clone, a keeper or a linked folder. where gets the workflow's id if
// it is woken, as by a Chore, and its argument if it is called; it returns ""
// if any machine will do. Outside a cluster where is never asked. Call Place
// before the worker runs.
func Place[T any](w *Worker, workflow string, where func(r store.Reader, key T) (machine string, err error)) {
	w.reconciler.waker.places[workflow] = func(r store.Reader, key any) (string, error) {
		typed, ok := key.(T)
		if !ok {
			return "", fmt.Errorf("workflow %s is placed by a %T, not a %T", workflow, typed, key)
		}
		return where(r, typed)
	}
}

// machineFor returns the machine that a workflow must run on, or "".
func (w *Waker) machineFor(ctx context.Context, workflow string, key any) (string, error) {
	where := w.places[workflow]
	if where == nil || w.store.Machine() == "" {
		return "", nil
	}
	return where(w.store.Read(ctx), key)
}

// checkUp spares a caller the wait for a machine that is not there.
func (w *Waker) checkUp(ctx context.Context, machine string) error {
	if machine == "" {
		return nil
	}
	on, err := w.store.Read(ctx).Machine(machine)
	if err == nil && on.State != models.MachineUp {
		return models.Errorf(models.Unavailable, "this needs machine %s, which is %s", machine, strings.ReplaceAll(string(on.State), "_", " "))
	}
	return err
}

// queueOf returns the task queue of a mission's workflow.
func (w *Waker) queueOf(m models.Record) string {
	if w.store.Machine() == "" {
		return models.TaskQueue
	}
	return m.ClusterQueue()
}
