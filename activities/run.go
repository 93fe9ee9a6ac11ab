package activities

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"bdx/models"
)

// Progress tells the workflow where Run left the mission.
type Progress struct {
	Status models.Status `json:"status"`
	// RetryIn is when a queued run should be tried again; 0 means when woken.
	RetryIn time.Duration `json:"retry_in,omitempty"`
}

// launchWait is how long Launch keeps its workflow, and so its signals, waiting.
const launchWait = 50 * time.Millisecond

// Launch begins to launch a queued run. As a local activity it starts at once,
// where Run must wait for Temporal to record that it is scheduled. It only
// gives a head start: a slow launch goes on in the background, and Run, which
// waits for that, deals with whatever came of it.
func (a *Missions) Launch(ctx context.Context, id string) error {
	ctx, release := a.drivers.TakeOver(context.WithoutCancel(ctx), id)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer release()
		if m, err := a.Store.Read(ctx).Mission(id); err == nil && m.Status == models.Queued && a.Serves(m.Record) {
			_, _, _ = a.launch(ctx, m)
		}
	}()
	select {
	case <-done:
	case <-time.After(launchWait):
	}
	return nil
}

// Run takes the mission's latest run as far as it can go, from whatever state
// the rows are in: it launches or adopts the agent, follows it, and records
// how it ended.
func (a *Missions) Run(ctx context.Context, id string) (Progress, error) {
	go Heartbeat(ctx) // first, as taking over waits for a slow launch
	ctx, release := a.drivers.TakeOver(ctx, id)
	defer release()

	m, err := a.Store.Read(ctx).Mission(id)
	if err != nil {
		return Progress{}, Classify(err)
	}
	if !a.Serves(m.Record) {
		return Progress{}, ErrElsewhere
	}
	claimed := m.Status == models.Launching
	m, retryIn, err := a.begin(ctx, m)
	if err == nil && claimed && m.Status.Started() && m.CancelRequested {
		_ = a.Cancel(ctx, id) // it found no agent to stop before; if it fails, the reconciler asks again
	}
	if err == nil && m.Status.Started() {
		m, err = a.follow(ctx, m)
		retryIn = time.Millisecond // if the run is queued again, a gate says for how long
	}
	if err == nil && m.WrappingUp {
		m, err = a.wrapUp(ctx, m)
	}
	if err != nil && ctx.Err() != nil {
		return Progress{}, Interrupted()
	}
	if err != nil {
		return Progress{}, err
	}
	return Progress{Status: m.Status, RetryIn: retryIn}, nil
}

// Interrupted is the error of an activity whose worker stopped. Temporal
// retries it at once, and does not log it.
func Interrupted() error {
	return temporal.NewApplicationErrorWithOptions("the worker stopped", "interrupted", temporal.ApplicationErrorOptions{
		NextRetryDelay: time.Millisecond,
		Category:       temporal.ApplicationErrorCategoryBenign,
	})
}

// Classify stops Temporal from retrying an activity whose row does not exist.
func Classify(err error) error {
	if models.CodeOf(err) == models.NotFound {
		return temporal.NewNonRetryableApplicationError(err.Error(), string(models.NotFound), nil)
	}
	return err
}

// Heartbeat tells Temporal that the activity is alive, until ctx ends. Under
// `bdx runner` there is no Temporal to tell.
func Heartbeat(ctx context.Context) {
	if !activity.IsActivity(ctx) {
		return
	}
	timeout := activity.GetInfo(ctx).HeartbeatTimeout
	if timeout <= 0 {
		return
	}
	for tick := time.Tick(timeout / 2); ; {
		select {
		case <-tick:
			activity.RecordHeartbeat(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// Drivers keeps one activity at work on each id in this process. Temporal starts a second
// when a workflow is terminated or an attempt is failed, and the first would
// not hear of it until its next heartbeat.
type Drivers struct {
	mu      sync.Mutex
	current map[string]*driver
	all     sync.WaitGroup
	drained chan struct{}
}

// draining returns the channel that Drain closes.
func (d *Drivers) draining() chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.drained == nil {
		d.drained = make(chan struct{})
	}
	return d.drained
}

type driver struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// TakeOver stops the mission's previous one and waits for it, so that a launch
// it has in flight is recorded and not mistaken for one cut off by a crash.
func (d *Drivers) TakeOver(ctx context.Context, id string) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	mine := &driver{cancel: cancel, done: make(chan struct{})}

	d.mu.Lock()
	if d.current == nil {
		d.current = map[string]*driver{}
	}
	previous := d.current[id]
	d.current[id] = mine
	d.all.Add(1)
	d.mu.Unlock()

	if previous != nil {
		previous.cancel()
		<-previous.done
	}
	return ctx, func() {
		cancel()
		d.mu.Lock()
		if d.current[id] == mine {
			delete(d.current, id)
		}
		d.mu.Unlock()
		close(mine.done)
		d.all.Done()
	}
}
