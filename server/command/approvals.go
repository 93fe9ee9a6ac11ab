package command

import (
	"context"
	"errors"

	"bdx/models"
	"bdx/models/store"
)

// Approvals returns the approvals that wait for an answer, oldest first.
func (s *Service) Approvals(ctx context.Context, by models.Caller) ([]models.Approval, error) {
	if err := by.Require(models.RoleMember); err != nil {
		return nil, err
	}
	return s.Store.Read(ctx).PendingApprovals()
}

// Decide approves or denies. The id is an approval's, or a mission's for its
// latest. The first answer wins: repeating it is harmless, and another is a
// Conflict. The reconciler wakes whatever was waiting.
func (s *Service) Decide(ctx context.Context, by models.Caller, id string, approve bool) (a models.Approval, err error) {
	if err := by.Require(models.RoleAdmin); err != nil {
		return a, err
	}
	verdict, action := models.Denied, "approval.deny"
	if approve {
		verdict, action = models.Approved, "approval.approve"
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		if models.IsMissionID(id) {
			a, err = tx.MissionApproval(id)
		} else {
			a, err = tx.Approval(id)
		}
		switch standing := a.Standing(); {
		case err != nil || standing == verdict:
			return err
		case standing == models.Pending:
			return errors.Join(tx.SettleApproval(&a, verdict, by.Name), s.audit(tx, by, action, a.ID, a.MissionID))
		case a.DecidedBy != "":
			return models.Errorf(models.Conflict, "%s has already %s it", a.DecidedBy, standing)
		default:
			return models.Errorf(models.Conflict, "the approval is %s, and can no longer be answered", standing)
		}
	})
	return a, err
}
