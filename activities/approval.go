package activities

import (
	"fmt"
	"time"

	"bdx/activities/prompt"
	"bdx/activities/providers"
	"bdx/models"
	"bdx/models/store"
)

// ApprovalGate holds a run until an admin has approved exactly what it will
// do, when its agent is unsandboxed or a member asked for one that is not
// theirs to launch. osExec says whether unsandboxed runs are allowed at all.
func (a *Missions) ApprovalGate(osExec bool, expiry time.Duration) Gate {
	return func(r store.Reader, m *models.Mission) (*Hold, error) {
		var reason string
		switch info := a.Provider(m).Info(); {
		case info.Unsandboxed != "" && !osExec:
			return &Hold{End: models.Failed, Reason: "The agent would run with no sandbox, as " + info.Unsandboxed + ". Fix that, or set BDX_OS_EXEC=1 and approve each run."}, nil
		case info.Unsandboxed != "":
			reason = "it will run on this machine with no sandbox, as " + info.Unsandboxed
		case m.Run.ActorRole < models.RoleAdmin && !info.MembersLaunch:
			reason = "only an admin may launch " + m.Provider
		default:
			return nil, nil
		}
		detail, err := a.preview(r, m)
		if err != nil {
			return nil, err
		}
		asked, err := r.ApprovalFor(m.Run.Subject())
		if err != nil {
			return nil, err
		}

		hold := &Hold{Attention: models.AttentionApproval, Reason: "waiting for an admin's approval: " + reason}
		switch {
		case asked != nil && asked.Verdict == models.Denied:
			return &Hold{End: models.Cancelled, Reason: "Denied by " + asked.DecidedBy + "."}, nil
		case asked != nil && asked.Standing() == models.Expired:
			return &Hold{End: models.Failed, Reason: "Nobody approved the run in time."}, nil
		case asked == nil || asked.Verdict == models.Withdrawn || asked.Detail != models.Visible(detail) || asked.Reason != reason:
			asked = &models.Approval{
				ProjectID: m.ProjectID, MissionID: m.ID, Subject: m.Run.Subject(), Title: prompt.Name(m),
				Reason: reason, Detail: detail, RequestedBy: m.Run.Actor, ExpiresAt: models.Now().Add(expiry),
			}
			hold.Ask = asked
		case asked.Verdict == models.Approved:
			return nil, nil
		}
		hold.Until = asked.ExpiresAt
		return hold, nil
	}
}

// preview spells out what launching the run would do.
func (a *Missions) preview(r store.Reader, m *models.Mission) (string, error) {
	job, err := a.job(r, m)
	what := "Provider: " + m.Provider
	if repo := job.Repository; repo != nil {
		what += fmt.Sprintf("\nRepository: %s at %s", repo.URL, repo.Ref)
	}
	if previewer, ok := a.Provider(m).(providers.Previewer); ok {
		what += "\n" + previewer.Preview(job)
	}
	return a.Scrubber.Redact(what + "\n\nPrompt:\n" + job.Prompt), err
}
