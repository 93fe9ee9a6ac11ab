package store

import "bdx/models"

// TopicAudit fires when the audit log grows.
const TopicAudit Topic = "audit"

// Audit appends to the audit log.
func (tx *Tx) Audit(e models.AuditEntry) error {
	e.ID = models.NewID("au")
	tx.Notify(TopicAudit)
	return tx.db.Create(&e).Error
}

// AuditLog returns a page of the audit log, newest first, and its whole length.
func (r Reader) AuditLog(w models.Window) (entries []models.AuditEntry, total int, err error) {
	return window[models.AuditEntry](r.db, "created_at DESC, id DESC", w)
}
