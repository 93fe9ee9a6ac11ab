// Package activities does the work that workflows ask for. Each activity takes
// ids, reads the rows, and is safe to run again from any point of failure.
package activities

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"bdx/activities/providers"
	"bdx/config"
	"bdx/models"
	"bdx/models/store"
)

// Commands is the command layer, through which an operator's bare signal
// passes the same policy as a call to the API.
type Commands interface {
	FollowUp(ctx context.Context, by models.Caller, missionID, text, key string) (models.Record, error)
}

// Proposer takes missions' work to pull requests.
type Proposer interface {
	// ChooseLanding is called as a run is about to be claimed.
	ChooseLanding(m *models.Mission)
	// RunEnded is called in the transaction that ends a run which had an agent.
	RunEnded(tx *store.Tx, m *models.Mission) error
}

// Missions holds the activities of the mission workflow.
type Missions struct {
	Store     *store.Store
	Providers *providers.Set
	Commands  Commands
	Ledgers   Ledgers
	Maps      models.ConfiguredMaps
	Limits    config.Dispatch
	Scrubber  *config.Scrubber
	Log       *slog.Logger
	// Budgets holds the configured budgets. Where it is nil, none is kept.
	Budgets *config.Config
	// Gates may each keep a queued run from launching. The first that holds wins.
	Gates []Gate
	// PullRequests is nil where bdx opens and follows none.
	PullRequests Proposer

	drivers Drivers
	pacers  sync.Map // provider id to *pacer
}

// Drain waits for the Run activities of a stopped worker to return, so that a
// launch in progress is recorded before the store closes. One that is still
// preparing its checkout goes back to the queue. Call it once.
func (a *Missions) Drain() {
	close(a.drivers.draining())
	a.drivers.all.Wait()
}

// Unfollowed returns the unfinished missions that no activity in this process is
// working on, and that have not changed for the given time.
func (a *Missions) Unfollowed(ctx context.Context, quiet time.Duration) ([]models.Record, error) {
	unfinished, err := a.Store.Read(ctx).UnfinishedMissions()
	return slices.DeleteFunc(unfinished, func(m models.Record) bool {
		return a.drivers.has(m.ID) || time.Since(m.UpdatedAt) < quiet
	}), err
}

// Status answers the workflow's status query from the record.
func (a *Missions) Status(id string) (models.StatusReport, error) {
	m, err := a.Store.Read(context.Background()).Mission(id)
	if err != nil {
		return models.StatusReport{}, err
	}
	return models.StatusReport{Status: m.Status, Attention: m.Attention, CancelRequested: m.CancelRequested, Run: m.RunNumber}, nil
}

// update applies change only if the mission is still at the attempt and status
// that the caller saw, so that a superseded activity changes nothing. It
// returns the mission as it then stands.
func (a *Missions) update(ctx context.Context, seen *models.Mission, change func(*store.Tx, *models.Mission) error) (*models.Mission, error) {
	return a.Store.UpdateMission(ctx, seen.ID, func(tx *store.Tx, m *models.Mission) error {
		if m.RunNumber != seen.RunNumber || m.Run.Attempt != seen.Run.Attempt || m.Status != seen.Status {
			return nil
		}
		return change(tx, m)
	})
}

// Provider returns the mission's provider, or one that can only say it is gone.
func (a *Missions) Provider(m *models.Mission) providers.Provider {
	if p, ok := a.Providers.Get(m.Provider); ok {
		return p
	}
	return providers.Missing(m.Provider)
}

// Clean makes a provider's text fit to store.
func (a *Missions) Clean(text string) string { return a.Scrubber.Clean(text, models.MaxResult) }
