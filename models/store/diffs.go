package store

import (
	"gorm.io/gorm/clause"

	"bdx/models"
)

// Diff returns a mission's work, or NotFound.
func (r Reader) Diff(missionID string) (models.Diff, error) {
	return take[models.Diff](r.db.Where("mission_id = ?", missionID), "mission %s has no work on a branch", missionID)
}

// SaveDiff replaces a mission's diff.
func (tx *Tx) SaveDiff(d models.Diff) error {
	return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(&d).Error
}
