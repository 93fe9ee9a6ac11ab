package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"bdx/models"
	"bdx/models/store"
)

// wrapUpPatience is how long a ledger that cannot be written is tried again
// before the release is left to a person.
const wrapUpPatience = 30 * time.Second

// Ledgers is what a mission needs of its project's ledger once a run is over.
type Ledgers interface {
	// Refresh brings the project's mirror up to date, or marks it stale.
	Refresh(ctx context.Context, projectID string) error
	// Release frees an issue if actor has it in progress.
	Release(ctx context.Context, project models.Project, issueID, actor string) error
}

// wrapUp releases the claim of a run that failed or was cancelled, and records
// what became of the issue. It follows the final status, so a slow ledger
// never delays that.
func (a *Missions) wrapUp(ctx context.Context, m *models.Mission) (*models.Mission, error) {
	issue, note, err := a.settleIssue(ctx, m)
	if err != nil && models.CodeOf(err) != models.NotFound {
		if ctx.Err() != nil || time.Since(*m.Run.EndedAt) < wrapUpPatience {
			return nil, err
		}
		note = a.Clean(fmt.Sprintf("bdx could not check the ledger: %v", err))
		if m.Status != models.Succeeded && m.IssueID != "" {
			note += " " + HowToRelease(m)
		}
	}
	return a.update(ctx, m, func(_ *store.Tx, m *models.Mission) error {
		if m.IssueID == "" {
			m.IssueID = issue.ID
		}
		m.WrappingUp = false
		if note != "" || !m.PRState.Ended() { // or else the pull request's ending has the last word
			m.IssueStatus, m.IssueNote = issue.Status, note
		}
		return nil
	})
}

func (a *Missions) settleIssue(ctx context.Context, m *models.Mission) (issue models.Issue, note string, err error) {
	project, issue, err := a.CurrentIssue(ctx, m)
	if err != nil || m.Status == models.Succeeded || issue.Status != models.IssueInProgress || issue.Assignee != m.LedgerActor() {
		return issue, "", err
	}
	if !project.HasWorkspace() {
		return issue, "The agent still holds the issue, and bdx has no workspace to release it in. " + HowToRelease(m), nil
	}
	if err := a.Ledgers.Release(ctx, project, issue.ID, m.LedgerActor()); err != nil {
		return issue, "", err
	}
	_, issue, err = a.CurrentIssue(ctx, m)
	return issue, "bdx released the agent's claim.", err
}

// CurrentIssue returns the mission's issue as the ledger has it now.
func (a *Missions) CurrentIssue(ctx context.Context, m *models.Mission) (project models.Project, issue models.Issue, err error) {
	if err := a.Ledgers.Refresh(ctx, m.ProjectID); err != nil {
		return project, issue, err
	}
	r := a.Store.Read(ctx)
	switch project, err = r.Project(m.ProjectID); {
	case err != nil:
	case project.Ledger.Stale != "":
		err = errors.New(project.Ledger.Stale)
	case m.IssueID == "":
		issue, err = r.IssueFiledBy(m.ProjectID, m.ID)
	default:
		issue, err = r.Issue(m.ProjectID, m.IssueID)
	}
	return project, issue, err
}

// HowToRelease tells a person how to release the claim on a mission's issue.
func HowToRelease(m *models.Mission) string {
	return "To release it: bd update " + m.IssueID + " --status=open --assignee="
}

// WrapUpGate holds a run while an earlier mission may still have the claim on
// its issue, which the new agent would take for someone else's.
func WrapUpGate(r store.Reader, m *models.Mission) (*Hold, error) {
	if m.IssueID == "" {
		return nil, nil
	}
	if busy, err := r.IssueWrappingUp(m.ProjectID, m.IssueID); !busy {
		return nil, err
	}
	return &Hold{Reason: "waiting for the issue's last mission to release it"}, nil
}
