package worker

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"bdx/models"
	"bdx/models/store"
)

const (
	// callTimeout bounds one call to Temporal.
	callTimeout = 10 * time.Second
	// workflowTaskTimeout is how long a workflow stands still when a crash takes
	// its task. Ours take well under a millisecond.
	workflowTaskTimeout = 5 * time.Second
	// maxBacklog bounds the wake-ups that wait for Temporal. The reconciler
	// makes up for any that are dropped.
	maxBacklog = 10_000
	// lanes is how many starts, and how many signals, are sent at a time.
	lanes = 8
)

// Waker tells workflows that their rows have changed. It never makes its
// caller wait and never fails it, since the rows are already the record.
type Waker struct {
	client client.Client
	store  *store.Store
	places map[string]placer // by workflow name
	log    *slog.Logger

	// Signals have lanes of their own, so no cancel queues behind a burst of starts.
	starts, signals chan struct{}

	// unindexed is set while the namespace lacks the search attributes.
	unindexed atomic.Bool

	mu      sync.Mutex
	backlog map[string]int // by workflow id
}

// NewWaker returns a Waker. Given the worker's own client, its starts are
// eager: the first workflow task skips the task queue.
func NewWaker(c client.Client, s *store.Store, log *slog.Logger) *Waker {
	return &Waker{
		client: c, store: s, log: log, places: map[string]placer{}, backlog: map[string]int{},
		starts: make(chan struct{}, lanes), signals: make(chan struct{}, lanes),
	}
}

// Start starts the workflow of a new mission.
func (w *Waker) Start(m models.Record) {
	w.inBackground(w.starts, m.ID, func(ctx context.Context) error {
		options := w.startOptions(m)
		options.EnableEagerStart = true
		_, err := w.client.ExecuteWorkflow(ctx, options, models.MissionWorkflow)
		return err
	})
}

// Signal signals a mission's workflow, starting it if it is not running.
func (w *Waker) Signal(m models.Record, name string) {
	w.inBackground(w.signals, m.ID, func(ctx context.Context) error { return w.signal(ctx, m, name) })
}

// Wake starts the workflow with the given id or, if it is running, sends it
// the signal unless that is "". The start comes first, as only it can be eager.
func (w *Waker) Wake(workflow, id, signal string) {
	w.inBackground(w.signals, id, func(ctx context.Context) error {
		machine, err := w.machineFor(ctx, workflow, id)
		if err != nil {
			return err
		}
		options := client.StartWorkflowOptions{
			ID: id, TaskQueue: models.MachineQueue(machine), WorkflowTaskTimeout: workflowTaskTimeout,
			EnableEagerStart: true, WorkflowExecutionErrorWhenAlreadyStarted: signal != "",
		}
		_, err = w.client.ExecuteWorkflow(ctx, options, workflow)
		if temporal.IsWorkflowExecutionAlreadyStartedError(err) {
			_, err = w.client.SignalWithStartWorkflow(ctx, id, signal, nil, options, workflow)
		}
		return err
	})
}

// Call runs a short workflow to its end, and decodes its result into out, which
// may be nil.
func (w *Waker) Call(ctx context.Context, workflow string, in, out any) error {
	machine, err := w.machineFor(ctx, workflow, in)
	if err == nil {
		err = w.checkUp(ctx, machine)
	}
	if err != nil {
		return err
	}
	options := client.StartWorkflowOptions{TaskQueue: models.MachineQueue(machine), EnableEagerStart: true, WorkflowTaskTimeout: workflowTaskTimeout}
	run, err := w.client.ExecuteWorkflow(ctx, options, workflow, in)
	if err != nil {
		return err
	}
	return run.Get(ctx, out)
}

func (w *Waker) signal(ctx context.Context, m models.Record, name string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := w.client.SignalWithStartWorkflow(ctx, m.ID, name, models.Signal{Recorded: true}, w.startOptions(m), models.MissionWorkflow)
	return err
}

func (w *Waker) inBackground(lane chan struct{}, id string, call func(context.Context) error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.backlog) >= maxBacklog {
		return
	}
	w.backlog[id]++
	go func() {
		lane <- struct{}{}
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
		if err := call(ctx); err != nil {
			w.log.Warn("a workflow could not be woken, and will be tried again", "workflow", id, "error", err)
		}
		cancel()
		<-lane

		w.mu.Lock()
		defer w.mu.Unlock()
		if w.backlog[id]--; w.backlog[id] == 0 {
			delete(w.backlog, id)
		}
	}()
}

// waking reports whether a wake-up for the mission is on its way.
func (w *Waker) waking(id string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.backlog[id] > 0
}

func (w *Waker) startOptions(m models.Record) client.StartWorkflowOptions {
	attributes := []temporal.SearchAttributeUpdate{
		temporal.NewSearchAttributeKeyKeyword(models.SearchProject).ValueSet(m.ProjectID),
		temporal.NewSearchAttributeKeyKeyword(models.SearchOperation).ValueSet(string(m.Operation)),
	}
	if m.IssueID != "" {
		attributes = append(attributes, temporal.NewSearchAttributeKeyKeyword(models.SearchIssue).ValueSet(m.IssueID))
	}
	if w.unindexed.Load() {
		attributes = nil
	}
	return client.StartWorkflowOptions{
		ID:                    m.ID,
		TaskQueue:             w.queueOf(m),
		WorkflowTaskTimeout:   workflowTaskTimeout,
		TypedSearchAttributes: temporal.NewSearchAttributes(attributes...),
	}
}
