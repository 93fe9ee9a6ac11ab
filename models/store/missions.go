package store

import (
	"context"
	"reflect"

	"gorm.io/gorm"

	"bdx/models"
)

// isLive is spelt as in the index missions_one_live_per_issue, which only
// serves a query that repeats its condition.
const isLive = "status IN ('queued', 'launching', 'launched', 'running')"

// Mission returns a mission with its latest run, or NotFound. What its fields
// point to may be shared: replace a field, and never change it in place.
func (r Reader) Mission(id string) (*models.Mission, error) {
	if m, ok := r.recent.get(id); ok {
		return m, nil
	}
	m, err := take[models.Mission](r.db.Where("id = ?", id), "no mission has the id %.40q", id)
	if err != nil {
		return nil, err
	}
	m.Run, err = r.Run(id, m.RunNumber)
	return &m, err
}

// MissionByKey returns the mission that an idempotency key made, without its
// run, or nil.
func (r Reader) MissionByKey(key string) (*models.Mission, error) {
	return first[models.Mission](r.db.Where("idempotency_key = ?", key))
}

// Run returns one run of a mission, or NotFound.
func (r Reader) Run(missionID string, number int) (models.Run, error) {
	return take[models.Run](r.db.Where("mission_id = ? AND number = ?", missionID, number), "mission %s has no run %d", missionID, number)
}

// Runs returns a mission's runs in order.
func (r Reader) Runs(missionID string) ([]models.Run, error) {
	return find[models.Run](r.db.Where("mission_id = ?", missionID).Order("number"))
}

// MissionFilter selects missions. Its zero value selects all.
type MissionFilter struct {
	ProjectID string
	IssueID   string
	Live      bool
	Limit     int
	Offset    int
}

func (r Reader) filtered(f MissionFilter) *gorm.DB {
	query := r.db.Model(&models.Mission{})
	if f.ProjectID != "" {
		query = query.Where("project_id = ?", f.ProjectID)
	}
	if f.IssueID != "" {
		// Any letter case will do, unless an issue is spelt exactly so.
		query = query.Where(`lower(issue_id) = lower(?) AND (issue_id = ? OR NOT EXISTS
			(SELECT 1 FROM issues WHERE issues.project_id = missions.project_id AND issues.id = ?))`, f.IssueID, f.IssueID, f.IssueID)
	}
	if f.Live {
		query = query.Where(isLive)
	}
	return query
}

// Missions returns the selected missions, newest first, without their runs.
func (r Reader) Missions(f MissionFilter) ([]models.Mission, error) {
	query := r.filtered(f).Order("created_at DESC").Offset(f.Offset)
	if f.Limit > 0 {
		query = query.Limit(f.Limit)
	}
	return find[models.Mission](query)
}

// CountMissions counts the selected missions, ignoring Limit and Offset.
func (r Reader) CountMissions(f MissionFilter) (int, error) {
	return count(r.filtered(f))
}

// PendingMissions returns, oldest first, the missions that wait for their
// workflow to act: a run to launch, a cancel to carry out or an issue to see to.
func (r Reader) PendingMissions() ([]models.Record, error) {
	return find[models.Record](r.db.Raw(`
		SELECT * FROM missions WHERE status = 'queued' AND wait_reason = ''
		UNION SELECT * FROM missions WHERE cancel_requested
		UNION SELECT * FROM missions WHERE wrapping_up
		ORDER BY created_at`))
}

// UnfinishedMissions returns the missions whose workflows should be running.
func (r Reader) UnfinishedMissions() ([]models.Record, error) {
	return find[models.Record](r.db.Raw("SELECT * FROM missions WHERE " + isLive + " UNION SELECT * FROM missions WHERE wrapping_up"))
}

// CreateMission stores a new mission and its first run. It returns Conflict if
// the issue has a live mission.
func (tx *Tx) CreateMission(m *models.Mission) error {
	if err := tx.CheckIssueFree(m.ProjectID, m.IssueID); err != nil {
		return err
	}
	if tx.machine != "" {
		if err := tx.place(m); err != nil {
			return err
		}
	}
	if err := tx.db.Create(m).Error; err != nil {
		return err
	}
	if err := tx.db.Create(&m.Run).Error; err != nil {
		return err
	}
	tx.Notify(TopicMissions)
	tx.saved = append(tx.saved, *m)
	return nil
}

// UpdateMission is Tx.UpdateMission in a transaction of its own.
func (s *Store) UpdateMission(ctx context.Context, id string, change func(*Tx, *models.Mission) error) (*models.Mission, error) {
	var m *models.Mission
	err := s.Write(ctx, func(tx *Tx) (err error) {
		m, err = tx.UpdateMission(id, change)
		return err
	})
	return m, err
}

// UpdateMission loads a mission, lets change alter it and its latest run, saves
// what differs, and returns the result. Every change to a mission goes through
// here. Queueing a new run returns Conflict if the issue has a live mission.
func (tx *Tx) UpdateMission(id string, change func(*Tx, *models.Mission) error) (*models.Mission, error) {
	m, err := tx.Mission(id)
	if err != nil {
		return nil, err
	}
	before := *m
	if err := change(tx, m); err != nil {
		return nil, err
	}
	if reflect.DeepEqual(&before, m) {
		return m, nil
	}
	if m.Status != before.Status || m.Attention != before.Attention || before.PRNote == "" && m.PRNote != "" {
		m.Dismissed = false // what was dismissed is past
	}
	tx.recent.forget(id)
	if err := tx.saveRun(&before, m); err != nil {
		return nil, err
	}
	if m.Record != before.Record {
		m.UpdatedAt = models.Now()
		tx.Notify(TopicMissions)
	}
	if m.Status != before.Status && !m.Status.Started() || m.Attention != before.Attention || m.WrappingUp != before.WrappingUp {
		tx.Notify(TopicAdmission)
	}
	tx.Notify(MissionTopic(id))
	if err := saveChanges(tx.db, &before, m); err != nil {
		return nil, err
	}
	tx.saved = append(tx.saved, *m)
	for _, observe := range tx.observers {
		if err := observe(tx, &before, m); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Observer writes what must be committed together with a change to a mission,
// such as an alert. It must not alter the mission.
type Observer func(tx *Tx, before, after *models.Mission) error

// Observe adds an observer of every UpdateMission. Call it before any is made.
func (s *Store) Observe(o Observer) {
	s.observing.Lock() // other writes, such as a machine's beat, may have begun
	defer s.observing.Unlock()
	s.observers = append(s.observers, o)
}

func (tx *Tx) saveRun(before, m *models.Mission) error {
	if m.RunNumber == before.RunNumber {
		return saveChanges(tx.db, &before.Run, &m.Run)
	}
	if err := tx.CheckIssueFree(m.ProjectID, m.IssueID); err != nil {
		return err
	}
	return tx.db.Create(&m.Run).Error
}

// CheckIssueFree returns Conflict if the issue has a live mission.
func (r Reader) CheckIssueFree(projectID, issueID string) error {
	if issueID == "" {
		return nil
	}
	live, err := find[models.Mission](r.db.Where("project_id = ? AND issue_id = ? AND issue_id <> '' AND "+isLive, projectID, issueID))
	if err != nil || len(live) == 0 {
		return err
	}
	return models.Errorf(models.Conflict, "issue %s already has a live mission, %s; wait for it or cancel it", issueID, live[0].ID)
}
