// Package pullrequest holds the activities that push a mission's branch, open
// its pull request and follow that to its end.
package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"bdx/activities"
	"bdx/activities/forge"
	"bdx/activities/git"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

const (
	// A failed step is tried again after firstRetry, doubling up to lastRetry.
	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
	// alertAfter is how many failures in a row are worth a person's notice.
	alertAfter = 3
	// pollsPerRound is how many of a host's pull requests are read in each
	// poll_every. With more, each is read less often.
	pollsPerRound = 5
)

// PullRequests takes missions' work through their code hosts.
type PullRequests struct {
	Missions  *activities.Missions
	Hosts     forge.Hosts
	Checkouts *git.Checkouts
	Config    *config.Config

	drivers activities.Drivers
}

// NextLook tells the workflow when a pull request needs it again.
type NextLook struct {
	Never bool          `json:"never,omitempty"`
	In    time.Duration `json:"in,omitempty"`
}

// Advance does whatever a pull request is due for: it reads it from its host,
// pushes and opens what is new, and sees to the issue once it has ended. A
// failure is recorded in the row, with the time of the next try.
func (a *PullRequests) Advance(ctx context.Context, id string) (NextLook, error) {
	ctx, release := a.drivers.TakeOver(ctx, id)
	defer release()
	go activities.Heartbeat(ctx)

	p, err := a.Missions.Store.Read(ctx).PullRequest(id)
	if err == nil && !p.Settled() && !time.Now().Before(*p.DueAt) {
		p, err = a.attempt(ctx, p)
	}
	switch {
	case ctx.Err() != nil:
		return NextLook{}, activities.Interrupted()
	case err != nil:
		return NextLook{}, activities.Classify(err)
	case p.Settled():
		return NextLook{Never: true}, nil
	}
	return NextLook{In: time.Until(*p.DueAt)}, nil
}

func (a *PullRequests) attempt(ctx context.Context, seen *models.PullRequest) (*models.PullRequest, error) {
	p := *seen
	failure := a.steps(ctx, &p)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return a.Missions.Store.UpdatePullRequest(ctx, p.ID, func(tx *store.Tx, p *models.PullRequest, m *models.Mission) error {
		wait, err := a.recordOutcome(tx, p, m, failure)
		if !p.Settled() && p.DueAt.Equal(*seen.DueAt) { // or else it was woken meanwhile
			p.DueAt = new(models.Now().Add(wait))
		}
		return err
	})
}

// steps keeps p up to date with what each step commits.
func (a *PullRequests) steps(ctx context.Context, p *models.PullRequest) error {
	m, err := a.Missions.Store.Read(ctx).Mission(p.MissionID)
	if err != nil {
		return err
	}
	if p.State == models.PROpen {
		if err := a.poll(ctx, p, m); err != nil {
			return fmt.Errorf("bdx could not read the pull request: %w", err)
		}
	}
	if p.State == models.PROpening || p.State == models.PROpen && p.Unpushed() {
		if err := a.publish(ctx, p, m); err != nil {
			return fmt.Errorf("the work is safe on the branch %s, but %w", m.Branch, err)
		}
	}
	if p.State.Ended() {
		if err := a.conclude(ctx, p, m); err != nil {
			return fmt.Errorf("the pull request was %s, but bdx could not update the issue: %w", p.State, err)
		}
	}
	return nil
}

// recordOutcome notes how an attempt went, and returns how long to wait.
func (a *PullRequests) recordOutcome(tx *store.Tx, p *models.PullRequest, m *models.Mission, failure error) (time.Duration, error) {
	if failure == nil {
		p.Problem, p.Failures = "", 0
		open, err := tx.CountOpenPullRequests(p.Host)
		return a.Config.PullRequests.PollEvery * time.Duration(max(open, pollsPerRound)) / pollsPerRound, err
	}
	p.Problem = a.Missions.Clean(failure.Error())
	p.Failures++
	wait := min(firstRetry<<min(p.Failures-1, 20), lastRetry)
	if limit, ok := errors.AsType[*forge.LimitError](failure); ok {
		wait = time.Until(limit.Until)
	}
	if p.Failures != alertAfter {
		return wait, nil
	}
	alert := m.Alert(models.NewID(p.ID), models.TaskFailed, "Pull request: "+p.Problem+"\n\nbdx keeps trying.")
	return wait, tx.RaiseAlert(alert)
}

// save commits a change, and refreshes p from the result.
func (a *PullRequests) save(ctx context.Context, p *models.PullRequest, change func(*models.PullRequest)) error {
	saved, err := a.Missions.Store.UpdatePullRequest(ctx, p.ID, func(_ *store.Tx, p *models.PullRequest, _ *models.Mission) error {
		change(p)
		return nil
	})
	if err == nil {
		*p = *saved
	}
	return err
}

// poll reads an open pull request from its host.
func (a *PullRequests) poll(ctx context.Context, p *models.PullRequest, m *models.Mission) error {
	repo, err := a.repositoryOf(p)
	if err != nil {
		return err
	}
	pull, err := repo.Pull(ctx, p.Number)
	if errors.Is(err, forge.ErrNoToken) && p.Branch == "" {
		return nil // a remote provider's can be followed by webhooks alone
	} else if err != nil {
		return err
	}
	var feedback []models.Feedback
	if m.Landing == models.LandByAutopilot && pull.State == models.PROpen && !p.Unpushed() {
		if feedback, err = repo.Feedback(ctx, pull); err != nil {
			return err
		}
	}
	return a.save(ctx, p, func(p *models.PullRequest) {
		if p.RepoID = pull.RepoID; pull.State.Ended() {
			p.Learn(pull.State)
		}
		if !p.Unpushed() {
			p.Feedback = feedback
		}
	})
}

// repositoryOf returns where an opened pull request is, unless the host of its
// kind has since been replaced, where its number would mean another.
func (a *PullRequests) repositoryOf(p *models.PullRequest) (forge.Repository, error) {
	repo, _, ok := a.Hosts.LocatePull(p.URL)
	if !ok {
		return repo, fmt.Errorf("%s.url no longer names the host of %s", p.Host, p.URL)
	}
	return repo, nil
}
