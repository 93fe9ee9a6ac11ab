// Package autopilot holds the activities of the autopilot workflow: picking
// issues, checking their work and landing it.
package autopilot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"bdx/activities"
	"bdx/activities/forge"
	"bdx/activities/git"
	"bdx/config"
	"bdx/models"
	"bdx/models/plan"
	"bdx/models/store"
)

// Dispatcher is the command layer, through which an autopilot's requests pass
// the same policy as a person's.
type Dispatcher interface {
	activities.Commands
	DispatchFor(ctx context.Context, a *models.Autopilot, issueID, key, retryOf string) (models.Record, error)
	Cancel(ctx context.Context, by models.Caller, missionID string) (models.Record, error)
}

// Workshop is the machine on which local agents work.
type Workshop interface {
	Clones() *git.Checkouts
	Try(ctx context.Context, src git.Source, t git.Trial, limit time.Duration) (git.Verdict, error)
}

// Autopilots holds the activities of the autopilot workflow.
type Autopilots struct {
	Missions *activities.Missions
	Commands Dispatcher
	Workshop Workshop // nil if no local agent is enabled
	Hosts    forge.Hosts
	Config   *config.Config
	// Life ends with the process. Work outlasts a missed heartbeat, so that a
	// busy machine does not start a long check over and over.
	Life context.Context

	stints  singleflight.Group
	working sync.WaitGroup
}

// Drain waits for the work that the end of Life has interrupted.
func (a *Autopilots) Drain() { a.working.Wait() }

// Work takes an autopilot's issues through their stages for a while, from
// whatever state the rows are in, and reports whether it is time to conclude.
func (a *Autopilots) Work(ctx context.Context, id string) (over bool, err error) {
	go activities.Heartbeat(ctx)
	select {
	case stint := <-a.stints.DoChan(id, func() (any, error) {
		a.working.Add(1)
		defer a.working.Done()
		return newPilot(a, id).fly(a.Life)
	}):
		if a.Life.Err() == nil {
			return stint.Val.(bool), activities.Classify(stint.Err)
		}
	case <-ctx.Done():
	}
	return false, activities.Interrupted()
}

// RecordStop writes the row for a cancel that an operator sent straight to Temporal.
func (a *Autopilots) RecordStop(ctx context.Context, id string) error {
	return activities.Classify(a.update(ctx, id, func(tx *store.Tx, pilot *models.Autopilot) error {
		pilot.Stop(models.Operator.Name)
		return tx.Audit(models.AuditEntry{Actor: models.Operator.Name, Action: "autopilot.stop", Target: id})
	}))
}

// Conclude ends an autopilot that has nothing in hand, and raises its one summary.
func (a *Autopilots) Conclude(ctx context.Context, id string) error {
	r := a.Missions.Store.Read(ctx)
	pilot, err := r.Autopilot(id)
	if err != nil {
		return activities.Classify(err)
	}
	survey, surveyErr := r.Survey(pilot)
	budget, budgetErr := r.Allowance(a.Config, pilot.ProjectID, id)
	if err := errors.Join(surveyErr, budgetErr); err != nil {
		return err
	}
	nodes := survey.Nodes()
	summary := plan.Summarize(nodes, budget.Spent, plan.Take(pilot, nodes))
	return a.update(ctx, id, func(tx *store.Tx, pilot *models.Autopilot) error {
		switch pilot.State {
		case models.AutopilotStopped, models.AutopilotFinished:
			return nil
		case models.AutopilotStopping:
			pilot.State, summary = models.AutopilotStopped, "It was "+pilot.Reason+". "+summary
		default:
			pilot.State, pilot.Reason = models.AutopilotFinished, ""
		}
		pilot.Summary, pilot.Outcome, pilot.EndedAt = a.Missions.Clean(summary), nodes, new(models.Now())
		return tx.RaiseAlert(pilot.Alert(id, models.RunComplete, pilot.Summary))
	})
}

// Quiet is Alerts.Quiet: a live autopilot tells of its missions in its summary.
func (a *Autopilots) Quiet(r store.Reader, m *models.Mission) (bool, error) {
	if m.AutopilotID == "" {
		return false, nil
	}
	pilot, err := r.Autopilot(m.AutopilotID)
	return err == nil && !pilot.State.Final(), err
}

func (a *Autopilots) update(ctx context.Context, id string, change func(*store.Tx, *models.Autopilot) error) error {
	return a.Missions.Store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.UpdateAutopilot(id, func(pilot *models.Autopilot) error { return change(tx, pilot) })
		return err
	})
}

func (a *Autopilots) pause(tx *store.Tx, pilot *models.Autopilot, reason string) error {
	return tx.PauseAutopilot(pilot, a.Missions.Clean(reason))
}

// fetchUpstream fetches the default branch of a project's code host, and returns its ref.
func (a *Autopilots) fetchUpstream(ctx context.Context, src git.Source) (string, error) {
	clones := a.Workshop.Clones()
	address, originErr := clones.Origin(ctx, src)
	policy, err := a.Missions.Store.Read(ctx).Policy(src.Project)
	if err := cmp.Or(originErr, err); err != nil {
		return "", err
	}
	if mapped, _ := a.Missions.Maps.Tackle(policy); mapped != nil {
		address = mapped.URL
	}
	repo, err := a.Hosts.Locate(address)
	if err != nil {
		return "", halt{fmt.Errorf("there is nowhere to open pull requests: %w", err)}
	}
	authorization, err := repo.GitAuthorization(ctx)
	if err != nil {
		return "", err
	}
	return clones.FetchUpstream(ctx, src, git.Remote{URL: repo.GitURL(), Authorization: authorization})
}
