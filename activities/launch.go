package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// launch claims a queued run, starts it, and records what came of that. If the
// run stays queued, retryIn says when to try again.
func (a *Missions) launch(ctx context.Context, queued *models.Mission) (m *models.Mission, retryIn time.Duration, err error) {
	var job providers.Job
	m, err = a.update(ctx, queued, func(tx *store.Tx, m *models.Mission) (err error) {
		job, retryIn, err = a.claim(tx, m)
		return err
	})
	if err != nil || job.Key == "" {
		return m, retryIn, err
	}

	// From the claim on, giving up would leave the outcome unknown.
	ctx = context.WithoutCancel(ctx)
	handle, err := a.startUnlessAbandoned(ctx, a.Provider(m), job)
	switch {
	case err == nil:
		m, err = a.launched(ctx, m, handle)
	case errors.Is(err, providers.ErrNotSent):
		return a.requeue(ctx, m, err)
	case errors.Is(err, providers.ErrUnsupported) && m.RunNumber > 1:
		m, err = a.update(ctx, m, withdraw)
	case errors.Is(err, providers.ErrRefused), errors.Is(err, providers.ErrUnsupported):
		m, err = a.fail(ctx, m, "The agent could not be started: "+err.Error())
	default:
		return a.adopt(ctx, m, err)
	}
	return m, 0, err
}

// claim moves a run from queued to launching and returns its job, unless a
// cancel, a missing map or a gate stands in the way.
func (a *Missions) claim(tx *store.Tx, m *models.Mission) (job providers.Job, retryIn time.Duration, err error) {
	if err := openRun(tx, m); err != nil {
		return job, 0, err
	}
	if m.CancelRequested {
		return job, 0, endRun(tx, m, ending{status: models.Cancelled})
	}
	if err := a.chooseRepository(tx.Reader, m); err != nil {
		if refusal, ok := errors.AsType[*models.Error](err); ok {
			err = endRun(tx, m, ending{status: models.Failed, err: refusal.Message})
		}
		return job, 0, err
	}
	if a.PullRequests != nil {
		a.PullRequests.ChooseLanding(m)
	}
	hold, err := a.hold(tx.Reader, m)
	if err != nil {
		return job, 0, err
	}
	if hold != nil {
		retryIn, err = hold.apply(tx, m)
		return job, retryIn, err
	}
	if err := m.Move(models.Launching); err != nil {
		return job, 0, err
	}
	m.Run.Attempt++
	m.Run.ClaimedAt, m.Run.ClaimedBy = new(models.Now()), a.Store.Process()
	if err := a.reserve(tx.Reader, m); err != nil {
		return job, 0, err
	}
	job, err = a.claimedJob(tx.Reader, m)
	return job, 0, err
}

func start(ctx context.Context, p providers.Provider, job providers.Job) (providers.Handle, error) {
	if job.Previous.AgentID == "" {
		return p.Launch(ctx, job)
	}
	if upper, ok := p.(providers.FollowUpper); ok {
		return upper.FollowUp(ctx, job)
	}
	return providers.Handle{}, providers.ErrUnsupported
}

// adopt settles a claim whose outcome is not known, for the given cause. It
// never starts anything: a second agent is worse than a failed mission.
func (a *Missions) adopt(ctx context.Context, m *models.Mission, cause error) (_ *models.Mission, retryIn time.Duration, err error) {
	handle, lookErr := providers.Handle{}, providers.ErrUnsupported
	if adopter, ok := a.Provider(m).(providers.Adopter); ok {
		job, err := a.claimedJob(a.Store.Read(ctx), m)
		if err != nil {
			return nil, 0, err
		}
		handle, lookErr = adopter.Adopt(ctx, job)
	}
	switch {
	case lookErr == nil:
		m, err = a.launched(ctx, m, handle)
	case errors.Is(lookErr, providers.ErrUnknownRun):
		return a.requeue(ctx, m, cause)
	case errors.Is(lookErr, providers.ErrUnsupported), time.Since(*m.Run.ClaimedAt) > a.Limits.LostAfter:
		m, err = a.lose(ctx, m, fmt.Sprintf("launch outcome unknown: %v. An agent may have started, so bdx did not send the request again; check with the provider before you retry.", cause))
	default:
		return m, backoff(time.Since(*m.Run.ClaimedAt)), nil
	}
	return m, 0, err
}

// launched records the agent that a claim started. The handle exists nowhere
// else, so a failing store is given time to recover.
func (a *Missions) launched(ctx context.Context, claimed *models.Mission, h providers.Handle) (*models.Mission, error) {
	for began := time.Now(); ; time.Sleep(backoff(time.Since(began))) {
		m, err := a.update(ctx, claimed, func(_ *store.Tx, m *models.Mission) error {
			m.AgentID, m.Run.ExternalID, m.Run.Cursor, m.Run.UnsentSince = h.AgentID, h.RunID, "", nil
			if url := models.AgentURL(h.AgentURL); url != "" && !a.Scrubber.Finds(url) {
				m.AgentURL = url
			}
			return m.Move(models.Launched)
		})
		if err == nil || time.Since(began) > a.Limits.LaunchPatience {
			return m, err
		}
	}
}

// requeue gives back a claim that provably started nothing, and fails the run
// once that has gone on for too long.
func (a *Missions) requeue(ctx context.Context, claimed *models.Mission, cause error) (m *models.Mission, retryIn time.Duration, err error) {
	m, err = a.update(ctx, claimed, func(tx *store.Tx, m *models.Mission) error {
		if m.Run.UnsentSince == nil {
			m.Run.UnsentSince = new(models.Now())
		}
		waited := time.Since(*m.Run.UnsentSince)
		switch {
		case m.CancelRequested:
			return endRun(tx, m, ending{status: models.Cancelled})
		case waited >= a.Limits.LaunchPatience:
			return endRun(tx, m, ending{status: models.Failed, err: a.Clean("The agent could not be started: " + cause.Error())})
		}
		retryIn = backoff(waited)
		err := m.Move(models.Queued)
		m.WaitReason = a.Clean(cause.Error())
		return err
	})
	return m, retryIn, err
}

// withdraw drops a follow-up that the provider has no way to take.
func withdraw(tx *store.Tx, m *models.Mission) error {
	previous, err := tx.Run(m.ID, m.RunNumber-1)
	if err != nil {
		return err
	}
	if err := m.Withdraw(previous); err != nil {
		return err
	}
	return remark(tx, m, "The runner does not support follow-up, so this one was not delivered.")
}
