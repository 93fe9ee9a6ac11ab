package store

import (
	"time"

	"bdx/models"
)

// queueHead is how many of each project's missions that wait for capacity are
// looked at together. Those behind cannot launch before them.
const queueHead = 16

// HeldMissions returns, oldest first, the ids of the queued missions that
// something has kept from launching, less those far back in a queue for capacity.
func (r Reader) HeldMissions() ([]string, error) {
	var ids []string
	err := r.db.Raw(`
		SELECT id FROM (
			SELECT id, created_at, attention, ROW_NUMBER() OVER (PARTITION BY project_id, machine, attention ORDER BY created_at) AS place
			FROM missions WHERE status = 'queued' AND wait_reason <> ''
		) held WHERE attention <> 'capacity' OR place <= ? ORDER BY created_at`, queueHead).Scan(&ids).Error
	return ids, err
}

// Contender is a mission that holds, or waits for, a place among the local agents.
type Contender struct {
	ID        string
	ProjectID string
	Machine   string
	Status    models.Status
	CreatedAt time.Time
}

// Contenders returns, oldest first, the missions of the given providers, and of
// plugins' and other machines', that have an agent or wait for capacity.
func (r Reader) Contenders(providers []string) ([]Contender, error) {
	return find[Contender](r.db.Model(&models.Mission{}).
		Where("(provider IN ? OR provider LIKE ? OR machine <> '') AND "+isLive+" AND (status <> 'queued' OR attention = 'capacity')", providers, models.PluginProviderPrefix+"%").Order("created_at"))
}

// IssueWrappingUp reports whether an ended mission may still be about to
// release the issue.
func (r Reader) IssueWrappingUp(projectID, issueID string) (bool, error) {
	return exists(r.db.Model(&models.Mission{}).Where("wrapping_up AND project_id = ? AND issue_id = ?", projectID, issueID))
}

type pause struct {
	Provider string `gorm:"primaryKey"`
	ResumeAt time.Time
}

// PausedUntil returns when a provider's usage limit is expected to lift: the
// zero time, or one in the past, if it has none.
func (r Reader) PausedUntil(provider string) (time.Time, error) {
	var p pause
	err := r.db.Where("provider = ?", provider).Find(&p).Error
	return p.ResumeAt, err
}

// Pause holds a provider's launches until the given time.
func (tx *Tx) Pause(provider string, until time.Time) error {
	tx.Notify(TopicAdmission)
	return tx.upsert(&pause{Provider: provider, ResumeAt: until.UTC()})
}
