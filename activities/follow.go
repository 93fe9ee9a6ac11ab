package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

const (
	// stallAfter is how long a provider may give no answer before a person is told.
	stallAfter = time.Minute
	// forgetAfter is how long a provider may deny knowing a run, as one that
	// stores its runs lazily does at first.
	forgetAfter = 10 * time.Second
)

var errNoRun = errors.New("the agent has not begun a run")

// follower follows one run until it ends or is queued again.
type follower struct {
	*Missions
	m         *models.Mission
	provider  providers.Provider
	streamer  providers.Streamer // nil if there are no live events
	pacer     *pacer
	selfTimed bool // as the last report said
	budgeted  bool // some budget limits the run

	meteredAt   time.Time // when its budgets were last looked up
	quietSince  time.Time // the launch or the last cancel; polls slow down from there
	silentSince time.Time // the first of an unbroken series of failed polls
	deniedSince time.Time // likewise, of polls that did not know the run
}

func (a *Missions) follow(ctx context.Context, m *models.Mission) (*models.Mission, error) {
	f := &follower{Missions: a, m: m, provider: a.Provider(m), quietSince: *m.Run.ClaimedAt}
	f.streamer, _ = f.provider.(providers.Streamer)
	f.pacer = a.pacer(f.provider)
	defer f.pacer.join()()
	changed, stop := a.Store.Subscribe(store.MissionTopic(m.ID))
	defer stop()
	if f.provider.Info().Local {
		ctx, leave := context.WithCancel(ctx)
		defer leave()
		go a.cancelWhenAsked(ctx, m.ID)
	}

	// A stream returns when there is news, so it needs no pause: only a guard
	// against one that returns at once every time.
	restarts := rate.NewLimiter(rate.Every(minPoll), 4)
	for run := m.RunNumber; ; {
		streamed, err := f.step(ctx)
		switch {
		case err != nil:
			return nil, err
		case !f.m.Status.Started() || f.m.RunNumber != run:
			return f.m, nil
		case streamed:
			err = restarts.Wait(ctx)
		default:
			err = f.pause(ctx, changed)
		}
		if err != nil {
			return nil, err
		}
	}
}

// step asks for the run's status, takes in its live events, and records both.
func (f *follower) step(ctx context.Context) (streamed bool, err error) {
	if err := f.pacer.limiter.Wait(ctx); err != nil {
		return false, err
	}
	report, err := f.provider.Status(ctx, handleOf(f.m))
	if err == nil && report.RunID == "" && f.m.Run.ExternalID == "" && !report.Stopped() {
		err = errNoRun
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil:
		return false, f.unanswered(ctx, err)
	}
	f.silentSince, f.deniedSince, f.selfTimed = time.Time{}, time.Time{}, report.SelfTimed

	if report.Stopped() {
		// The last events must be stored before the result that follows them.
		if _, err := f.stream(ctx); err != nil {
			return false, err
		}
		return false, f.write(ctx, f.settle(report))
	}
	if err := f.meter(ctx, &report); err != nil || !f.m.Status.Started() {
		return false, err
	}
	if err := f.observe(ctx, report); err != nil || !f.m.Status.Started() {
		return false, err
	}
	if deadline, ok := f.deadline(); ok {
		limited, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		ctx = limited
	}
	if f.budgeted {
		limited, cancel := context.WithTimeout(ctx, budgetEvery)
		defer cancel()
		ctx = limited
	}
	return f.stream(ctx)
}

// deadline returns when bdx must stop the run, if that is still bdx's to do.
func (f *follower) deadline() (time.Time, bool) {
	return f.m.Run.ClaimedAt.Add(f.Limits.RunLimit), f.m.Run.StopReason == "" && !f.provider.Info().Local && !f.selfTimed
}

// observe records what a live run's report adds, if anything, and asks for a
// run past its time limit to be stopped.
func (f *follower) observe(ctx context.Context, report providers.Report) error {
	deadline, timed := f.deadline()
	stalled := f.Clean(report.Stalled)
	overdue := timed && !time.Now().Before(deadline)
	begun := f.m.Status == models.Launched && report.Status == models.Running
	named := f.m.Run.ExternalID == "" && report.RunID != ""
	restated := f.m.WaitReason != stalled && f.m.Run.StopReason == ""
	if !overdue && !begun && !named && !restated {
		return nil
	}
	return f.write(ctx, func(_ *store.Tx, m *models.Mission) (err error) {
		if begun {
			err = m.Move(models.Running)
		}
		if named {
			m.Run.ExternalID = report.RunID
		}
		if restated {
			m.Stall(stalled)
			m.Attention = cmp.Or(report.Waiting, m.Attention)
		}
		if overdue {
			m.Run.StopReason = fmt.Sprintf("The run passed its time limit of %v.", f.Limits.RunLimit)
			m.RequestCancel("bdx")
		}
		return err
	})
}

// unanswered handles a failed poll: the run is marked stalled after a while,
// and given up for lost in the end.
func (f *follower) unanswered(ctx context.Context, cause error) (err error) {
	now := time.Now()
	if f.silentSince.IsZero() {
		f.silentSince = now
	}
	if !errors.Is(cause, providers.ErrUnknownRun) {
		f.deniedSince = time.Time{}
	} else if f.deniedSince.IsZero() {
		f.deniedSince = now
	}

	switch silent := now.Sub(f.silentSince); {
	case !f.deniedSince.IsZero() && now.Sub(f.deniedSince) >= min(forgetAfter, f.Limits.LostAfter):
		return f.write(ctx, f.settle(providers.Report{Status: models.Failed, Error: "The run was lost: " + cause.Error()}))
	case silent >= f.Limits.LostAfter:
		f.m, err = f.lose(ctx, f.m, fmt.Sprintf("bdx lost track of the run after %v without a usable answer: %v. Its agent may still be working; check with the provider before you retry.", f.Limits.LostAfter, cause))
		return err
	case silent >= min(stallAfter, f.Limits.LostAfter/2) && f.m.Attention == "":
		return f.write(ctx, func(_ *store.Tx, m *models.Mission) error {
			m.Stall(f.Clean(cause.Error()))
			return nil
		})
	}
	return nil
}

// pause waits for the next poll, which a cancel brings forward.
func (f *follower) pause(ctx context.Context, changed <-chan struct{}) error {
	for due := time.After(f.pacer.interval(time.Since(f.quietSince))); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-due:
			return nil
		case <-changed:
			m, err := f.Store.Read(ctx).Mission(f.m.ID)
			if err != nil {
				return err
			}
			if m.CancelRequested {
				f.quietSince = time.Now()
				return nil
			}
		}
	}
}

func (f *follower) write(ctx context.Context, change func(*store.Tx, *models.Mission) error) error {
	m, err := f.update(ctx, f.m, change)
	if err == nil {
		f.m = m
	}
	return err
}
