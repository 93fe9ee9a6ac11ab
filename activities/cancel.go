package activities

import (
	"context"
	"errors"
	"time"

	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// Cancel carries out the mission's pending cancel, if it has one. A queued run
// ends here. A started one is asked to stop, and ends only when its follower
// sees that it has.
func (a *Missions) Cancel(ctx context.Context, id string) error {
	m, err := a.awaitLaunch(ctx, id)
	switch {
	case err != nil:
		return Classify(err)
	case !m.CancelRequested, m.Status == models.Launching: // the row stays pending
		return nil
	case !a.Serves(m.Record):
		return ErrElsewhere
	case m.Status == models.Queued:
		// If the launch claim gets in first, it sees the cancel and ends the run.
		_, err = a.update(ctx, m, func(tx *store.Tx, m *models.Mission) error {
			return endRun(tx, m, ending{status: models.Cancelled})
		})
		return err
	}

	err = providers.ErrUnsupported
	if canceller, ok := a.Provider(m).(providers.Canceller); ok {
		err = canceller.Cancel(ctx, handleOf(m))
	}
	switch {
	case errors.Is(err, providers.ErrUnsupported):
		return a.cannotCancel(ctx, m)
	case err != nil && !errors.Is(err, providers.ErrUnknownRun):
		return errors.New(a.Clean(err.Error()))
	}
	return a.Store.Write(ctx, func(tx *store.Tx) error {
		tx.Notify(store.MissionTopic(id)) // have the follower look now
		return nil
	})
}

// cancelWhenAsked carries out a cancel as soon as its row appears, where its
// signal would first wait for three of Temporal's writes. The signal still
// comes, and makes up for any failure here, so this is only for providers whose
// Cancel may be repeated.
func (a *Missions) cancelWhenAsked(ctx context.Context, id string) {
	changed, stop := a.Store.Subscribe(store.MissionTopic(id))
	defer stop()
	for {
		if m, err := a.Store.Read(ctx).Mission(id); err != nil || m.CancelRequested {
			_ = a.Cancel(ctx, id)
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// awaitLaunch returns the mission once this process has no launch in flight for
// it. It must not wait for a claim to be adopted: that takes another Run, which
// the workflow starts only after Cancel has returned.
func (a *Missions) awaitLaunch(ctx context.Context, id string) (*models.Mission, error) {
	changed, stop := a.Store.Subscribe(store.MissionTopic(id))
	defer stop()
	for {
		m, err := a.Store.Read(ctx).Mission(id)
		if err != nil || m.Status != models.Launching || !m.CancelRequested || !a.drivers.has(id) {
			return m, err
		}
		select {
		case <-changed:
		case <-time.After(time.Second): // a Run that gives up changes no row
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (a *Missions) cannotCancel(ctx context.Context, seen *models.Mission) error {
	_, err := a.Store.UpdateMission(ctx, seen.ID, func(tx *store.Tx, m *models.Mission) error {
		if m.RunNumber != seen.RunNumber || !m.CancelRequested {
			return nil
		}
		m.CancelRequested = false
		if m.Run.StopReason != "" {
			m.Stall(m.Run.StopReason)
		}
		return remark(tx, m, "The runner does not support cancel, so the agent works on. Cancel was asked for by "+m.Run.CancelledBy+".")
	})
	return err
}

// RecordCancel writes the row for a cancel that an operator sent straight to
// Temporal at the given time. It does nothing to a run that began, or was last
// cancelled, after that, so it can be repeated.
func (a *Missions) RecordCancel(ctx context.Context, id string, at time.Time) error {
	_, err := a.Store.UpdateMission(ctx, id, func(tx *store.Tx, m *models.Mission) error {
		if at.After(m.Run.CreatedAt) && (m.Run.CancelAt == nil || at.After(*m.Run.CancelAt)) && m.RequestCancel(models.Operator.Name) {
			return tx.Audit(models.AuditEntry{Actor: models.Operator.Name, Action: "mission.cancel", Target: m.ID})
		}
		return nil
	})
	return Classify(err)
}
