package store

import "bdx/models"

// TopicApprovals fires when an approval is asked for or settled.
const TopicApprovals Topic = "approvals"

// Approval returns an approval, or NotFound.
func (r Reader) Approval(id string) (models.Approval, error) {
	return take[models.Approval](r.db.Where("id = ?", id), "no approval has the id %.40q", id)
}

// MissionApproval returns a mission's latest approval, or NotFound.
func (r Reader) MissionApproval(missionID string) (models.Approval, error) {
	return take[models.Approval](r.db.Where("mission_id = ?", missionID).Order("created_at DESC"), "mission %s has asked for no approval", missionID)
}

// ApprovalFor returns the subject's latest approval, or nil.
func (r Reader) ApprovalFor(subject string) (*models.Approval, error) {
	return first[models.Approval](r.db.Where("subject = ?", subject).Order("created_at DESC"))
}

// PendingApprovals returns the approvals that can still be answered, oldest first.
func (r Reader) PendingApprovals() ([]models.Approval, error) {
	return find[models.Approval](r.db.Where("verdict = 'pending' AND expires_at > ?", models.Now()).Order("created_at"))
}

// AskApproval stores a pending approval and raises its alert, withdrawing its
// subject's last one.
func (tx *Tx) AskApproval(a *models.Approval) error {
	if err := tx.CloseApproval(a.Subject); err != nil {
		return err
	}
	a.ID, a.Verdict = models.NewID("ap"), models.Pending
	a.Title, a.Detail = models.Visible(a.Title), models.Visible(a.Detail)
	tx.Notify(TopicApprovals)
	if err := tx.db.Create(a).Error; err != nil {
		return err
	}
	return tx.RaiseAlert(a.Alert())
}

// CloseApproval ends the subject's pending approval, if it has one, as expired
// or withdrawn.
func (tx *Tx) CloseApproval(subject string) error {
	a, err := tx.ApprovalFor(subject)
	if a == nil || a.Verdict != models.Pending {
		return err
	}
	if a.Standing() == models.Expired {
		return tx.SettleApproval(a, models.Expired, "")
	}
	return tx.SettleApproval(a, models.Withdrawn, "")
}

// SettleApproval gives a pending approval its verdict.
func (tx *Tx) SettleApproval(a *models.Approval, verdict models.Verdict, by string) error {
	a.Verdict, a.DecidedBy, a.DecidedAt = verdict, by, new(models.Now())
	tx.Notify(TopicApprovals, TopicAdmission)
	return tx.db.Select("verdict", "decided_by", "decided_at").Updates(a).Error
}
