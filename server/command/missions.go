package command

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const (
	defaultMissions = 50
	maxMissions     = 200
	eventPage       = 500
	// idleEvery is how often a watcher is called while nothing happens.
	idleEvery = 15 * time.Second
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

// Watch gives emit a mission's events that come after seq, as they are stored,
// and returns nil once the mission is over and all are delivered. It calls emit
// with no events at first if there are none, and now and then while it waits.
// Without follow it does not wait, and returns after those stored so far.
func (s *Service) Watch(ctx context.Context, by models.Caller, id string, after int64, follow bool, emit func([]models.Event) error) error {
	changed, stop := s.Store.Subscribe(store.MissionTopic(id))
	defer stop()
	for idle := time.Tick(idleEvery); ; {
		// The mission is read first: if it is over, its events are all there.
		m, err := s.mission(ctx, by, models.RoleReader, id)
		if err != nil {
			return err
		}
		events, err := s.eventsAfter(ctx, m, after)
		if err != nil {
			return err
		}
		if err := emit(events); err != nil {
			return err
		}
		if len(events) > 0 {
			after = events[len(events)-1].Seq
		}
		if len(events) == eventPage {
			continue
		}
		if m.Status.Final() || !follow {
			return nil
		}
		select {
		case <-changed:
		case <-idle:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// eventsAfter returns a page of the events that m has after seq. Watchers that
// are woken together share one query, and so must not change its result.
func (s *Service) eventsAfter(ctx context.Context, m *models.Mission, seq int64) ([]models.Event, error) {
	if m.EventSeq <= seq {
		return nil, nil
	}
	events, err, _ := s.eventReads.Do(fmt.Sprint(m.ID, " ", seq, m.EventSeq), func() (any, error) {
		return s.Store.Read(context.WithoutCancel(ctx)).Events(m.ID, seq, eventPage)
	})
	return events.([]models.Event), err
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
