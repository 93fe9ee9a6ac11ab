package store

import (
	"errors"
	"time"

	"bdx/models"
)

// MarkRestored makes a database that was put back from a backup safe to serve.
// Whatever was unfinished then may have happened since, so it disarms dispatch,
// notes the time for RestoredAt, and fails the live tool calls. Sessions and
// sign-in links may have been revoked since, so it ends those too.
func (tx *Tx) MarkRestored() error {
	calls, err := tx.LiveCalls()
	if err != nil {
		return err
	}
	for _, call := range calls {
		if _, err := tx.UpdateCall(call.ID, func(c *models.Call) error {
			c.End(models.Failed, "bdx was restored from a backup, and this call may have run since that was taken. Check before you repeat it.")
			return tx.CloseApproval(c.ID)
		}); err != nil {
			return err
		}
	}
	return errors.Join(
		tx.SetArmed(false),
		tx.db.Exec("UPDATE switches SET restored_at = ?", models.Now()).Error,
		tx.db.Exec("DELETE FROM sessions").Error,
		tx.db.Exec("DELETE FROM sign_in_links").Error,
		tx.Audit(models.AuditEntry{Actor: models.Owner.Name, Action: "database.restore"}),
	)
}

// RestoredAt returns when MarkRestored last ran, or the zero time.
func (r Reader) RestoredAt() (time.Time, error) {
	var row struct{ RestoredAt time.Time }
	err := r.db.Raw("SELECT restored_at FROM switches").Scan(&row).Error
	return row.RestoredAt, err
}

// ApprovalBecause returns the subject's latest approval that was asked for the
// given reason, or nil.
func (r Reader) ApprovalBecause(subject, reason string) (*models.Approval, error) {
	return Reader{r.db.Where("reason = ?", reason)}.ApprovalFor(subject)
}
