package activities

import (
	"time"

	"bdx/activities/prompt"
	"bdx/models"
	"bdx/models/store"
)

// RestoreGate holds a run that was unfinished in a restored backup until an
// admin has reviewed it, as the backup cannot know whether it was launched
// afterwards. Arming alone does not release it.
func RestoreGate(expiry time.Duration) Gate {
	return func(r store.Reader, m *models.Mission) (*Hold, error) {
		restored, err := r.RestoredAt()
		if err != nil || m.Run.CreatedAt.After(restored) {
			return nil, err
		}
		reason := "it was unfinished in the backup that was restored at " + restored.UTC().Format(time.RFC3339Nano)
		asked, err := r.ApprovalBecause(m.Run.Subject(), reason)
		if err != nil {
			return nil, err
		}
		hold := &Hold{Attention: models.AttentionApproval, Reason: "waiting for an admin's review: " + reason}
		switch {
		case asked == nil || asked.Verdict == models.Withdrawn:
			asked = &models.Approval{
				ProjectID: m.ProjectID, MissionID: m.ID, Subject: m.Run.Subject(), Title: prompt.Name(m),
				Reason: reason, RequestedBy: m.Run.Actor, ExpiresAt: models.Now().Add(expiry),
				Detail: "An agent may have been launched for this run after the backup was taken. Look at " + m.Provider +
					" and at the issue: approve to launch it if none was, and deny if one was.",
			}
			hold.Ask = asked
		case asked.Verdict == models.Approved:
			return nil, nil
		case asked.Verdict == models.Denied:
			return &Hold{End: models.Cancelled, Reason: "Denied by " + asked.DecidedBy + " after a restore."}, nil
		case asked.Standing() == models.Expired:
			return &Hold{End: models.Failed, Reason: "Nobody reviewed the run after the restore. It may have been launched before that; check before you retry."}, nil
		}
		hold.Until = asked.ExpiresAt
		return hold, nil
	}
}
