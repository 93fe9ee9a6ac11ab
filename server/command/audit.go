package command

import (
	"cmp"
	"context"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const (
	defaultAuditEntries = 50
	maxAuditDetail      = 300
)

// audit records an action, named as "noun.verb", in the transaction that makes
// its effect. Target and detail hold names and settings, never what someone wrote.
func (s *Service) audit(tx *store.Tx, by models.Caller, action, target, detail string) error {
	return tx.Audit(models.AuditEntry{
		Actor: by.Name, Action: action,
		Target: s.Scrubber.Clean(target, maxAuditDetail), Detail: s.Scrubber.Clean(detail, maxAuditDetail),
	})
}

// AuditLog returns a page of who did what, newest first.
func (s *Service) AuditLog(ctx context.Context, by models.Caller, page api.Page) (api.AuditLog, error) {
	w, err := pageWindow(page, defaultAuditEntries)
	if err := cmp.Or(by.Require(models.RoleAdmin), err); err != nil {
		return api.AuditLog{}, err
	}
	entries, total, err := s.Store.Read(ctx).AuditLog(w)
	return api.AuditLog{Entries: entries, Total: total, Offset: w.Offset}, err
}

// asAdmin runs a write for an admin, and refuses anyone else.
func (s *Service) asAdmin(ctx context.Context, by models.Caller, write func(*store.Tx) error) error {
	if err := by.Require(models.RoleAdmin); err != nil {
		return err
	}
	return s.Store.Write(ctx, write)
}
