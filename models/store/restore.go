package store

import (
	"errors"
	"time"

	"bdx/models"
)

// MarkRestored makes a database that was put back from a backup safe to serve.
// Whatever was unfinished then may have happened since, so it disarms dispatch,
// notes the time for RestoredAt, and stops all else that would start something.
// Sessions and sign-in links may have been revoked since, so it ends those too.
func (tx *Tx) MarkRestored() error {
	return errors.Join(
		tx.failLiveCalls(),
		tx.killUnstartedTerminals(),
		tx.pauseAutopilots(),
		tx.SetArmed(false),
		tx.db.Exec("UPDATE switches SET restored_at = ?", models.Now()).Error,
		tx.db.Exec("DELETE FROM sessions").Error,
		tx.db.Exec("DELETE FROM sign_in_links").Error,
		tx.Audit(models.AuditEntry{Actor: models.Owner.Name, Action: "database.restore"}),
	)
}

func (tx *Tx) failLiveCalls() error {
	calls, err := tx.LiveCalls()
	for _, call := range calls {
		_, endErr := tx.UpdateCall(call.ID, func(c *models.Call) error {
			c.End(models.Failed, "bdx was restored from a backup, and this call may have run since that was taken. Check before you repeat it.")
			return tx.CloseApproval(c.ID)
		})
		err = errors.Join(err, endErr)
	}
	return err
}

// killUnstartedTerminals is needed as disarming does not hold a terminal back.
func (tx *Tx) killUnstartedTerminals() error {
	terminals, err := find[models.Terminal](tx.db.Where("ended_at IS NULL AND state <> ?", models.TerminalRunning))
	for _, t := range terminals {
		err = errors.Join(err, tx.KillTerminal(t.ID, "a restore"))
	}
	return err
}

// pauseAutopilots is needed as their next missions are new, and so pass no review.
func (tx *Tx) pauseAutopilots() error {
	ids, err := tx.LiveAutopilots()
	for _, id := range ids {
		_, pauseErr := tx.UpdateAutopilot(id, func(a *models.Autopilot) error {
			return tx.PauseAutopilot(a, "bdx was restored from a backup, and this autopilot may have launched agents since that was taken. Check before you resume it.")
		})
		err = errors.Join(err, pauseErr)
	}
	return err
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
	return Reader{db: r.db.Where("reason = ?", reason)}.ApprovalFor(subject)
}
