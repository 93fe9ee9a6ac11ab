package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"

	"bdx/models"
	"bdx/models/store"
)

// Serves reports whether this process may run the mission: it is on the
// mission's machine, or offers its hosted provider.
func (a *Missions) Serves(m models.Record) bool {
	if a.Store.Machine() == "" || m.Machine != "" {
		return m.Machine == a.Store.Machine()
	}
	p, ok := a.Providers.Get(m.Provider)
	return ok && !p.Info().Local
}

// ErrElsewhere fails a workflow that is on the wrong task queue, as one from
// before a move is. The reconciler starts it again on the right one.
var ErrElsewhere = temporal.NewNonRetryableApplicationError("this belongs to another machine", "elsewhere", nil)

// begin takes a queued or claimed run as far as its launch. A claim is adopted
// only once no process is carrying it out.
func (a *Missions) begin(ctx context.Context, m *models.Mission) (_ *models.Mission, retryIn time.Duration, err error) {
	for err == nil && retryIn == 0 {
		switch seen := m.Run; m.Status {
		case models.Queued:
			m, retryIn, err = a.launch(ctx, m)
			if err == nil && m.Status == models.Queued && m.Run.Attempt == seen.Attempt && m.RunNumber == seen.Number {
				return m, retryIn, nil // a gate holds it
			}
		case models.Launching:
			if m, err = a.awaitClaimant(ctx, m); err == nil && m.Status == models.Launching {
				m, retryIn, err = a.adopt(ctx, m, errors.New("bdx stopped while the request was on its way"))
			}
		default:
			return m, 0, nil
		}
	}
	return m, retryIn, err
}

// awaitClaimant returns the mission once no other live process is launching it.
func (a *Missions) awaitClaimant(ctx context.Context, m *models.Mission) (*models.Mission, error) {
	changed, stop := a.Store.Subscribe(store.MissionTopic(m.ID), store.TopicMachines)
	defer stop()
	for r := a.Store.Read(ctx); m.Status == models.Launching && m.Run.ClaimedBy != "" && m.Run.ClaimedBy != a.Store.Process(); {
		claimant := m.Run.ClaimedBy
		up, err := r.ProcessIsUp(claimant)
		if err != nil {
			return nil, err
		}
		// Read second, so that it holds whatever the claimant wrote before it stopped.
		if m, err = r.Mission(m.ID); err != nil {
			return nil, err
		}
		if m.Status != models.Launching || m.Run.ClaimedBy != claimant {
			continue
		}
		if !up {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return m, nil
}

// DropIdleClaims lets go of this process's claims that it is no longer carrying
// out, as after an outage of the database, so that another may settle them.
func (a *Missions) DropIdleClaims(ctx context.Context) error {
	ids, err := a.Store.Read(ctx).Claims(a.Store.Process())
	for _, id := range ids {
		if a.drivers.has(id) {
			continue
		}
		if _, err := a.Store.UpdateMission(ctx, id, func(_ *store.Tx, m *models.Mission) error {
			if m.Run.ClaimedBy == a.Store.Process() && !a.drivers.has(id) {
				m.Run.ClaimedBy = ""
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return err
}

func (d *Drivers) has(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current[id] != nil
}
