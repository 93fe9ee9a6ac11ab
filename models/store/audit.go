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
	var n int64
	if err := r.db.Model(&models.AuditEntry{}).Count(&n).Error; err != nil {
		return nil, 0, err
	}
	entries, err = find[models.AuditEntry](r.db.Order("created_at DESC, id DESC").Offset(w.Offset).Limit(w.Limit))
	return entries, int(n), err
}
