package store

import (
	"maps"
	"reflect"
	"slices"

	"bdx/models"
	"bdx/models/plan"
)

// TopicAutopilots fires when an autopilot or one of its tasks changes.
const TopicAutopilots Topic = "autopilots"

// Autopilot returns an autopilot, or NotFound.
func (r Reader) Autopilot(id string) (*models.Autopilot, error) {
	return take[*models.Autopilot](r.db.Where("id = ?", id), "no autopilot has the id %.40q", id)
}

// Autopilots returns a project's autopilots, or everyone's if projectID is "",
// newest first and without their outcomes.
func (r Reader) Autopilots(projectID string, limit int) ([]models.Autopilot, error) {
	return find[models.Autopilot](r.db.Omit("outcome").Where(&models.Autopilot{ProjectID: projectID}).Order("created_at DESC").Limit(limit))
}

// AutopilotByKey returns the autopilot that an idempotency key made, or NotFound.
func (r Reader) AutopilotByKey(key string) (*models.Autopilot, error) {
	return take[*models.Autopilot](r.db.Where("idempotency_key = ?", key), "no autopilot has that key")
}

// LiveAutopilots returns the ids of those whose workflows should be running.
func (r Reader) LiveAutopilots() (ids []string, err error) {
	err = r.db.Model(&models.Autopilot{}).Where("ended_at IS NULL").Pluck("id", &ids).Error
	return ids, err
}

// CreateAutopilot stores a new autopilot, or returns Conflict if its project has a live one.
func (tx *Tx) CreateAutopilot(a *models.Autopilot) error {
	live, err := find[models.Autopilot](tx.db.Where("project_id = ? AND ended_at IS NULL", a.ProjectID))
	if err != nil {
		return err
	}
	if len(live) > 0 {
		return models.Errorf(models.Conflict, "project %s already has an autopilot, %s, which is %s; stop it first", a.ProjectID, live[0].ID, live[0].State)
	}
	tx.Notify(TopicAutopilots)
	return tx.db.Create(a).Error
}

// UpdateAutopilot applies change, and returns the result.
func (tx *Tx) UpdateAutopilot(id string, change func(*models.Autopilot) error) (*models.Autopilot, error) {
	a, err := tx.Autopilot(id)
	if err != nil {
		return nil, err
	}
	before := *a
	if err := change(a); err != nil || reflect.DeepEqual(&before, a) {
		return a, err
	}
	tx.Notify(TopicAutopilots)
	if before.State == models.AutopilotPaused && a.State != before.State {
		if err := tx.clearNotice(a.ID); err != nil {
			return a, err
		}
	}
	return a, tx.db.Save(a).Error
}

// SaveTask adds or replaces a task.
func (tx *Tx) SaveTask(t models.Task) error {
	if err := tx.noticeTask(t); err != nil {
		return err
	}
	tx.Notify(TopicAutopilots)
	return tx.upsert(&t)
}

// Tasks returns an autopilot's tasks, oldest first, and their latest missions
// by id, without runs.
func (r Reader) Tasks(autopilotID string) ([]models.Task, map[string]models.Mission, error) {
	tasks, err := find[models.Task](r.db.Where("autopilot_id = ?", autopilotID).Order("created_at"))
	if err != nil {
		return nil, nil, err
	}
	missions, err := find[models.Mission](r.db.Where("id IN (SELECT mission_id FROM tasks WHERE autopilot_id = ?)", autopilotID))
	byID := make(map[string]models.Mission, len(missions))
	for _, m := range missions {
		byID[m.ID] = m
	}
	return tasks, byID, err
}

// Survey plans what an autopilot has left to do. It need not be stored.
func (r Reader) Survey(a *models.Autopilot) (s plan.Survey, err error) {
	// The tasks are read first. The mirror is refreshed before a task moves on,
	// so the issues are then at least as new.
	if s.Tasks, s.Missions, err = r.Tasks(a.ID); err != nil {
		return s, err
	}
	in := plan.Input{Selection: a.Selection, Stages: map[string]models.Stage{}, Busy: map[string]bool{}, Now: models.Now()}
	for _, t := range s.Tasks {
		in.Stages[t.IssueID] = t.Stage
	}
	open, err := r.OpenMissions(a.ProjectID)
	if err != nil {
		return s, err
	}
	for _, m := range open {
		if !m.Status.Final() {
			in.Busy[m.IssueID] = true
		}
	}
	in.Issues, err = find[models.Issue](r.db.
		Select(`id, title, status, priority, issue_type, assignee, labels, ready, blocked, defer_until, dependencies,
			CASE WHEN issue_type = 'epic' THEN dependents END AS dependents`).
		Where(`project_id = ? AND (status <> 'closed' OR dependents LIKE '%parent-child%'
			OR id IN (SELECT issue_id FROM tasks WHERE autopilot_id = ?) OR id IN ?)`, a.ProjectID, a.ID, slices.Collect(maps.Keys(in.Busy))))
	s.Plan = plan.Make(in)
	return s, err
}

// LastWork returns an issue's latest mission that left work on a branch or in a
// pull request, or the zero record.
func (r Reader) LastWork(projectID, issueID string) (last models.Record, err error) {
	err = r.db.Model(&models.Mission{}).Where("issue_id = ? AND project_id = ? AND (branch <> '' OR pr_state <> '')", issueID, projectID).
		Order("created_at DESC").Limit(1).Find(&last).Error
	return last, err
}

// PauseAutopilot halts one that is running, and tells its owner why. Call it
// within UpdateAutopilot.
func (tx *Tx) PauseAutopilot(a *models.Autopilot, reason string) error {
	if a.State != models.AutopilotRunning {
		return nil
	}
	a.State, a.Reason = models.AutopilotPaused, reason
	if err := tx.postNotice(models.Notice{Subject: a.ID, Title: "Paused: autopilot of " + a.ProjectID, Text: reason, Path: a.Path()}); err != nil {
		return err
	}
	resume := models.Button{Label: "Resume", Command: "autopilot resume " + a.ID}
	return tx.RaiseAlert(a.Alert(models.NewID(a.ID), models.NeedsYou, "It has paused: "+reason, resume))
}
