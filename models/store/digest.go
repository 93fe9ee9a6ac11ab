package store

import (
	"time"

	"bdx/models"
)

// DigestPlan returns when the digest is sent.
func (r Reader) DigestPlan() (plan models.DigestPlan, err error) {
	err = r.db.Table("digest_plan").Take(&plan).Error
	return plan, err
}

// SetDigestPlan changes when the digest is sent.
func (tx *Tx) SetDigestPlan(p models.DigestPlan) error {
	tx.Notify(TopicChannels)
	return tx.db.Exec("UPDATE digest_plan SET day = ?, clock = ?, time_zone = ?", p.Day, p.Clock, p.TimeZone).Error
}

// WorkSince sums up each project that has ended a run since then, or has a live one.
func (r Reader) WorkSince(since time.Time) ([]models.Work, error) {
	return find[models.Work](r.db.Raw(`
		SELECT m.project_id,
			COUNT(*) FILTER (WHERE r.number = m.run_number AND m.status = 'succeeded') AS succeeded,
			COUNT(*) FILTER (WHERE r.number = m.run_number AND m.status = 'failed') AS failed,
			COUNT(*) FILTER (WHERE r.number = m.run_number AND m.status = 'cancelled') AS cancelled,
			COUNT(*) FILTER (WHERE r.ended_at IS NULL) AS live,
			SUM(r.cost_usd) FILTER (WHERE r.ended_at IS NOT NULL) AS cost_usd,
			SUM(r.input_tokens) FILTER (WHERE r.ended_at IS NOT NULL) AS input_tokens,
			SUM(r.output_tokens) FILTER (WHERE r.ended_at IS NOT NULL) AS output_tokens
		FROM runs r JOIN missions m ON m.id = r.mission_id
		WHERE r.ended_at IS NULL OR r.ended_at >= ?
		GROUP BY m.project_id ORDER BY m.project_id`, since))
}

// EndedSince returns the latest of a project's missions that ended with the
// status since then, without their runs.
func (r Reader) EndedSince(projectID string, status models.Status, since time.Time, limit int) ([]models.Mission, error) {
	return find[models.Mission](r.db.Raw(`
		SELECT m.* FROM missions m JOIN runs r ON r.mission_id = m.id AND r.number = m.run_number
		WHERE m.project_id = ? AND m.status = ? AND r.ended_at >= ?
		ORDER BY r.ended_at DESC LIMIT ?`, projectID, status, since, limit))
}
