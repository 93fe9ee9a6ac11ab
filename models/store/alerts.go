package store

import (
	"cmp"
	"time"

	"gorm.io/gorm/clause"

	"bdx/models"
)

// TopicAlerts fires when an alert is raised.
const TopicAlerts Topic = "alerts"

// RaiseAlert stores an alert and queues it for every channel that takes it, so
// that it is sent if and only if the transaction commits. It does nothing if
// an alert with the same key has been raised.
func (tx *Tx) RaiseAlert(a models.Alert) error {
	a.ID, a.CreatedAt = models.NewID("ev"), models.Now()
	if a.MissionID != "" {
		a.Path = cmp.Or(a.Path, "/missions/"+a.MissionID)
	}
	created := tx.db.Clauses(clause.OnConflict{DoNothing: true}).Create(&a)
	if created.RowsAffected == 0 {
		return created.Error
	}
	tx.Notify(TopicAlerts)
	channels, err := tx.Channels()
	for _, c := range channels {
		if !c.Takes(a) {
			continue
		}
		d := models.Delivery{ID: models.NewID("dl"), AlertID: a.ID, ChannelID: c.ID}
		d.Queue(a.CreatedAt)
		if err := tx.db.Omit("Alert").Create(&d).Error; err != nil {
			return err
		}
		tx.Notify(TopicDeliveries)
	}
	return err
}

// Turn returns one turn of a mission's conversation, or NotFound.
func (r Reader) Turn(missionID string, seq int) (models.Turn, error) {
	return take[models.Turn](r.db.Where("mission_id = ? AND seq = ?", missionID, seq), "mission %s has no turn %d", missionID, seq)
}

// UnloggedAlerts returns the oldest alerts that the log file lacks.
func (r Reader) UnloggedAlerts(limit int) ([]models.Alert, error) {
	return find[models.Alert](r.db.Where("NOT logged").Order("created_at").Limit(limit))
}

// MarkAlertsLogged records that the log file has the alerts.
func (tx *Tx) MarkAlertsLogged(ids []string) error {
	return tx.db.Exec("UPDATE alerts SET logged = TRUE WHERE id IN ?", ids).Error
}

// PruneAlerts deletes the logged alerts from before the given time that are
// neither on their way nor waiting to be resent.
func (tx *Tx) PruneAlerts(before time.Time) error {
	return tx.db.Exec(`DELETE FROM alerts WHERE logged AND created_at < ?
		AND id NOT IN (SELECT alert_id FROM deliveries WHERE status IN ('pending', 'failed'))`, before).Error
}
