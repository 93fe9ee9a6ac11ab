package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// Cancel asks for a mission's live run to be stopped, even while dispatch is
// disarmed. The record shows cancel_requested until the agent has stopped. A
// finished mission is returned unchanged.
func (s *Service) Cancel(ctx context.Context, by models.Caller, missionID string) (models.Record, error) {
	if err := cmp.Or(by.Require(models.RoleMember), checkMissionID(missionID)); err != nil {
		return models.Record{}, err
	}
	var requested bool
	m, err := s.Store.UpdateMission(ctx, missionID, func(tx *store.Tx, m *models.Mission) error {
		// A queued mission has no agent to stop, and a plugin's can be stopped even once it is disabled.
		if m.Status != models.Queued && !models.IsPluginProvider(m.Provider) {
			provider, err := s.provider(m.Provider)
			if err != nil {
				return err
			}
			if !provider.Capabilities.Cancel && !m.Status.Final() {
				return models.Errorf(models.Forbidden, "provider %s does not support cancel", provider.ID)
			}
		}
		if requested = m.RequestCancel(by.Name); !requested {
			return nil
		}
		return s.audit(tx, by, "mission.cancel", m.ID, "")
	})
	if err != nil {
		return models.Record{}, err
	}
	if requested {
		s.Workflows.Signal(m.Record, models.SignalCancel)
	}
	return m.Record, nil
}

// FollowUp queues a new run on a finished mission's agent. If key is not
// empty, a repeat of the same follow-up changes nothing.
func (s *Service) FollowUp(ctx context.Context, by models.Caller, missionID, text, key string) (models.Record, error) {
	text = strings.TrimSpace(text)
	err := cmp.Or(by.Require(models.RoleMember), checkMissionID(missionID), models.CheckText("text", text, 1, models.MaxMessage))
	if err == nil && key != "" {
		err = cmp.Or(models.CheckKey(key), s.redact(&models.Request{IdempotencyKey: key}))
	}
	if err != nil {
		return models.Record{}, err
	}
	text = s.Scrubber.Redact(text)

	var replay bool
	m, err := s.Store.UpdateMission(ctx, missionID, func(tx *store.Tx, m *models.Mission) (err error) {
		if replay, err = followedUp(tx.Reader, m.ID, text, key); replay || err != nil {
			return err
		}
		if err := s.checkFollowUp(tx.Reader, m); err != nil {
			return err
		}
		if err := m.FollowUp(by, text, key); err != nil {
			return err
		}
		return s.audit(tx, by, "mission.follow_up", m.ID, "")
	})
	if err != nil {
		return models.Record{}, err
	}
	if !replay {
		s.Workflows.Signal(m.Record, models.SignalFollowUp)
	}
	return m.Record, nil
}

// checkFollowUp refuses a follow-up that the provider or policy does not allow.
func (s *Service) checkFollowUp(r store.Reader, m *models.Mission) error {
	provider, err := s.provider(m.Provider)
	if err != nil {
		return err
	}
	if !provider.Capabilities.FollowUp {
		return models.Errorf(models.Forbidden, "provider %s does not support follow-up", provider.ID)
	}
	return cmp.Or(r.CheckPolicy(m.ProjectID, m.Request), s.Disk.Check(), checkMachine(r, m))
}

// followedUp reports whether key has already made this follow-up.
func followedUp(r store.Reader, missionID, text, key string) (bool, error) {
	if key == "" {
		return false, nil
	}
	runs, err := r.Runs(missionID)
	i := slices.IndexFunc(runs, func(run models.Run) bool { return run.IdempotencyKey == key })
	if i >= 0 && runs[i].Text != text {
		return false, models.Errorf(models.Conflict, "idempotency_key was already used for a different follow-up")
	}
	return i >= 0, err
}
