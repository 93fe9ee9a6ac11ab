package tools

import (
	"context"

	"bdx/activities"
	"bdx/models"
	"bdx/models/store"
)

// CloseTicked closes the issue of a bullet that someone ticked. If the ledger
// refuses, it wins: the box is cleared, and the bullet says why.
func (a *Tools) CloseTicked(ctx context.Context, bulletID string) error {
	go activities.Heartbeat(ctx)
	b, err := a.Store.Read(ctx).Bullet(bulletID)
	if models.CodeOf(err) == models.NotFound || err == nil && b.ClosingFor == "" {
		return nil
	} else if err != nil {
		return err
	}
	issue := b.Props.Code
	refusal := afterAttempts(ctx, a.Ledger(issue.Folder()).Close(ctx, issue.ID, b.ClosingFor, "Ticked on a page in bdx"))
	if models.CodeOf(refusal) == models.Unavailable {
		return refusal
	}
	// Until the mirror knows of the close, the sync would clear the box again.
	projectID, err := a.Store.Read(ctx).ProjectIn(issue.Folder())
	if projectID != "" {
		err = a.Ledgers.Refresh(ctx, projectID)
	}
	if err != nil {
		return err
	}
	b.ClosingFor = ""
	action := "closed"
	if refusal != nil {
		action, b.Box, b.Props.Detail = "refused", models.Unticked, a.clean("The ledger did not close it: "+refusal.Error())
	}
	return a.Store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.UpdateOutline(b.PageID, func(o *models.Outline) error {
			if i := o.Find(b.ID); i >= 0 && o.Bullets[i].Version == b.Version {
				b.Place, b.Depth = o.Bullets[i].Place, o.Bullets[i].Depth
				o.Replace(models.LedgerName, action, i, b)
			}
			return nil
		})
		return err
	})
}
