package store

import (
	"bdx/models"
)

// Diff returns a mission's work, or NotFound.
func (r Reader) Diff(missionID string) (models.Diff, error) {
	return take[models.Diff](r.db.Where("mission_id = ?", missionID), "mission %s has no work on a branch", missionID)
}

// SaveDiff replaces a mission's diff.
func (tx *Tx) SaveDiff(d models.Diff) error {
	return tx.upsert(&d)
}
