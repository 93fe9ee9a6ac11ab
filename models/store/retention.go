package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"bdx/models"
)

// pruneBatch bounds how many missions lose their events in one write, as other
// writes wait for it.
const pruneBatch = 20

// isExpired selects the missions that nothing has needed since a given time.
const isExpired = "NOT " + isLive + " AND NOT wrapping_up AND pr_state NOT IN ('opening', 'open') AND updated_at < ?"

// Expired reports whether the mission is over, has no open pull request, and
// last changed before the given time. One that the store lacks is not expired.
func (r Reader) Expired(missionID string, before time.Time) (bool, error) {
	return exists(r.db.Model(&models.Mission{}).Where("id = ? AND "+isExpired, missionID, before))
}

// Prune deletes the sessions and sign-in links that have run out, the audit
// entries from before audit, and the alerts, ended terminals and events from
// before history. An expired mission keeps its record, its turns and its last
// event, so that its stream still says how it ended.
func (s *Store) Prune(ctx context.Context, history, audit time.Time) error {
	var ids []string
	err := s.Read(ctx).db.Model(&models.Mission{}).Where(isExpired, history).
		Where("EXISTS (SELECT 1 FROM events WHERE mission_id = missions.id AND seq < missions.event_seq)").Pluck("id", &ids).Error
	if err != nil {
		return err
	}
	for some := range slices.Chunk(ids, pruneBatch) {
		if err := s.Write(ctx, func(tx *Tx) error {
			return tx.db.Exec("DELETE FROM events WHERE mission_id IN ? AND seq < (SELECT event_seq FROM missions WHERE id = events.mission_id AND "+isExpired+")",
				some, history).Error
		}); err != nil {
			return err
		}
	}
	return s.Write(ctx, func(tx *Tx) error {
		return errors.Join(
			tx.PruneAlerts(history),
			tx.db.Exec("DELETE FROM terminals WHERE ended_at < ?", history).Error,
			tx.deleteExpired(&models.Session{}),
			tx.deleteExpired(&models.SignInLink{}),
			tx.db.Delete(&models.AuditEntry{}, "created_at < ?", audit).Error,
		)
	})
}
