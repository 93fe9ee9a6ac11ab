package command

import (
	"cmp"
	"context"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// Needs returns what waits for a person. A reader is shown no approvals.
func (s *Service) Needs(ctx context.Context, by models.Caller, page api.Page) (api.Needs, error) {
	needs := api.Needs{Approvals: []models.Approval{}}
	w, err := pageWindow(page, defaultMissions)
	if err = cmp.Or(by.Require(models.RoleReader), err); err == nil && by.Role >= models.RoleMember {
		needs.Approvals, err = s.Approvals(ctx, by)
	}
	if err == nil && by.Role >= models.RoleAdmin {
		needs.Undelivered, err = s.Store.Read(ctx).CountDeliveries(models.DeliveryFailed)
	}
	if err == nil && by.Role >= models.RoleAdmin {
		needs.Notices, needs.Total, err = s.Store.Read(ctx).Notices(w.Limit)
	}
	if err != nil {
		return api.Needs{}, err
	}
	missions, total, err := s.Store.Read(ctx).NeedyMissions(w)
	if err != nil {
		return api.Needs{}, err
	}
	needs.MissionTotal = total
	needs.Total += len(needs.Approvals) + total
	needs.Missions, err = s.missionRows(ctx, missions...)
	return needs, err
}

// Dismiss takes a question, failure or stall off the list of needs, until the
// mission has another. A mission that needs nobody is returned unchanged.
func (s *Service) Dismiss(ctx context.Context, by models.Caller, missionID string) (models.Record, error) {
	if err := cmp.Or(by.Require(models.RoleMember), checkMissionID(missionID)); err != nil {
		return models.Record{}, err
	}
	m, err := s.Store.UpdateMission(ctx, missionID, func(tx *store.Tx, m *models.Mission) error {
		if !m.NeedsPerson() {
			return nil
		}
		m.Dismissed = true
		return s.audit(tx, by, "mission.dismiss", m.ID, "")
	})
	if err != nil {
		return models.Record{}, err
	}
	return m.Record, nil
}

// DismissNotice takes a notice off the list of needs.
func (s *Service) DismissNotice(ctx context.Context, by models.Caller, id string) (n models.Notice, err error) {
	err = s.asAdmin(ctx, by, func(tx *store.Tx) (err error) {
		if n, err = tx.DismissNotice(id); err != nil {
			return err
		}
		return s.audit(tx, by, "notice.dismiss", n.Subject, "")
	})
	return n, err
}
