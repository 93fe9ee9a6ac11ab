package store

import (
	"time"

	"bdx/models"
)

// LiveCount is how many live missions have one status and attention.
type LiveCount struct {
	Status    models.Status
	Attention models.Attention
	Count     int
}

// CountLive counts the live missions by status and attention.
func (r Reader) CountLive() ([]LiveCount, error) {
	return find[LiveCount](r.db.Raw("SELECT status, attention, COUNT(*) AS count FROM missions WHERE " + isLive + " GROUP BY status, attention"))
}

// LongestUnclaimed returns how long the oldest mission that is queued, and held
// by nothing, has waited for a worker.
func (r Reader) LongestUnclaimed() (time.Duration, error) {
	oldest, err := find[models.Record](r.db.Table("missions").Where("status = 'queued' AND wait_reason = ''").Order("updated_at").Limit(1))
	if len(oldest) == 0 {
		return 0, err
	}
	return time.Since(oldest[0].UpdatedAt), nil
}
