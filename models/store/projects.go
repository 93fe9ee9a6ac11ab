package store

import (
	"bdx/models"
)

// TopicProjects fires when a project comes or goes, when the state of its
// ledger changes, and when the Dolt server's health does.
const TopicProjects Topic = "projects"

// Project returns a project, or NotFound.
func (r Reader) Project(id string) (models.Project, error) {
	return take[models.Project](r.db.Where("id = ?", id), "no project has the id %.80q", id)
}

// Projects returns every project, by id.
func (r Reader) Projects() ([]models.Project, error) {
	return find[models.Project](r.db.Order("id"))
}

// SaveProject adds or replaces a project.
func (tx *Tx) SaveProject(p models.Project) error {
	tx.Notify(TopicProjects)
	return tx.upsert(&p)
}

// DeleteProject forgets a project. Its missions and policy remain, and so do
// its issues, which may be too many for one transaction: see DeleteIssues.
func (tx *Tx) DeleteProject(id string) error {
	tx.Notify(TopicProjects)
	return tx.db.Exec("DELETE FROM projects WHERE id = ?", id).Error
}

// DoltHealth returns how the configured Dolt server last answered.
func (r Reader) DoltHealth() (models.DoltHealth, error) {
	var health models.DoltHealth
	err := r.db.Table("dolt_health").Take(&health).Error
	return health, err
}

// SetDoltHealth records how the configured Dolt server answered.
func (tx *Tx) SetDoltHealth(h models.DoltHealth) error {
	tx.Notify(TopicProjects)
	return tx.db.Exec("UPDATE dolt_health SET configured = ?, reachable = ?, failure_kind = ?, latency_ms = ?",
		h.Configured, h.Reachable, h.FailureKind, h.LatencyMS).Error
}
