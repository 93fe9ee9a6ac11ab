package command

import (
	"cmp"
	"context"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const (
	defaultMissions = 50
	maxMissions     = 200
)

// Mission returns one mission.
func (s *Service) Mission(ctx context.Context, by models.Caller, id string) (api.Mission, error) {
	m, err := s.mission(ctx, by, models.RoleReader, id)
	if err != nil {
		return api.Mission{}, err
	}
	rows, err := s.missionRows(ctx, *m)
	return rows[0], err
}

// Missions returns a page of missions, newest first.
func (s *Service) Missions(ctx context.Context, by models.Caller, q api.MissionQuery) (api.Missions, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return api.Missions{}, err
	}
	if q.Limit < 0 || q.Limit > maxMissions {
		return api.Missions{}, models.Errorf(models.BadRequest, "limit must be from 1 to %d", maxMissions)
	}
	if q.Offset < 0 {
		return api.Missions{}, models.Errorf(models.BadRequest, "offset must not be negative")
	}
	r := s.Store.Read(ctx)
	filter := store.MissionFilter{ProjectID: q.ProjectID, IssueID: q.IssueID, Live: q.Live, Limit: cmp.Or(q.Limit, defaultMissions), Offset: q.Offset}
	missions, err := r.Missions(filter)
	if err != nil {
		return api.Missions{}, err
	}
	total, err := r.CountMissions(filter)
	if err != nil {
		return api.Missions{}, err
	}
	rows, err := s.missionRows(ctx, missions...)
	return api.Missions{Missions: rows, Total: total}, err
}

// Turns returns a mission's conversation.
func (s *Service) Turns(ctx context.Context, by models.Caller, id string) ([]models.Turn, error) {
	if _, err := s.mission(ctx, by, models.RoleReader, id); err != nil {
		return nil, err
	}
	return s.Store.Read(ctx).Turns(id)
}

// Diff returns the work on a mission's branch, or NotFound if there is none.
func (s *Service) Diff(ctx context.Context, by models.Caller, id string) (models.Diff, error) {
	if _, err := s.mission(ctx, by, models.RoleReader, id); err != nil {
		return models.Diff{}, err
	}
	return s.Store.Read(ctx).Diff(id)
}

func (s *Service) mission(ctx context.Context, by models.Caller, least models.Role, id string) (*models.Mission, error) {
	if err := cmp.Or(by.Require(least), checkMissionID(id)); err != nil {
		return nil, err
	}
	return s.Store.Read(ctx).Mission(id)
}

// missionRows returns a row for each mission, even when it also returns an error.
func (s *Service) missionRows(ctx context.Context, missions ...models.Mission) ([]api.Mission, error) {
	projects, err := s.Store.Read(ctx).Projects()
	names := make(map[string]string, len(projects))
	for _, p := range projects {
		names[p.ID] = p.Name
	}
	rows := make([]api.Mission, len(missions))
	for i, m := range missions {
		rows[i] = api.Mission{Record: m.Record, Actor: m.Actor, ProjectName: cmp.Or(names[m.ProjectID], m.ProjectID), Title: m.Title}
	}
	return rows, err
}

func checkMissionID(id string) error {
	if !models.IsMissionID(id) {
		return models.Errorf(models.BadRequest, "the request id must be dq_ and 32 lower-case hex digits")
	}
	return nil
}
