package pullrequest

import (
	"context"

	"bdx/activities"
	"bdx/activities/ledger"
	"bdx/models"
	"bdx/models/store"
)

// conclude sees to the issue of a pull request that has ended, and settles it.
// Work that came too late for it gets a pull request of its own.
func (a *PullRequests) conclude(ctx context.Context, ended *models.PullRequest, m *models.Mission) error {
	issue, note, err := a.updateIssue(ctx, ended, m)
	if err != nil && models.CodeOf(err) != models.NotFound {
		return err
	}
	_, err = a.Missions.Store.UpdatePullRequest(ctx, ended.ID, func(tx *store.Tx, p *models.PullRequest, m *models.Mission) error {
		if p.State != ended.State {
			return nil // it was woken with the news
		}
		p.DueAt, p.Feedback, p.Problem = nil, nil, ""
		m.IssueStatus, m.IssueNote = issue.Status, note
		if latest, err := tx.PullRequestOf(m.ID); err != nil || latest.ID != p.ID || !p.Unpushed() {
			return err
		}
		return tx.AddPullRequest(m, models.PullRequest{State: models.PROpening, Branch: p.Branch, Commit: p.Commit})
	})
	return err
}

// updateIssue closes the issue of a merged pull request. That of a closed one
// it releases, so that another agent can claim it.
func (a *PullRequests) updateIssue(ctx context.Context, p *models.PullRequest, m *models.Mission) (issue models.Issue, note string, err error) {
	project, issue, err := a.Missions.CurrentIssue(ctx, m)
	if err != nil {
		return issue, "", err
	}
	workspace := ledger.NewWorkspace(a.Config, project.Dir)
	held := issue.Status == models.IssueInProgress && issue.Assignee == m.LedgerActor()
	switch merged := p.State == models.PRMerged; {
	case merged && issue.Status == models.IssueClosed:
		return issue, "The pull request was merged.", nil
	case merged && !project.HasWorkspace():
		return issue, "The pull request was merged, and bdx has no workspace to close the issue in. To close it: bd close " + m.IssueID, nil
	case merged:
		note, err = "The pull request was merged, so bdx closed the issue.", workspace.CloseLanded(ctx, m.IssueID, m.LedgerActor(), "Merged: "+p.URL)
	case !held || !m.Status.Final() || p.Unpushed():
		return issue, "The pull request was closed without being merged.", nil
	case !project.HasWorkspace():
		return issue, "The pull request was closed without being merged. " + activities.HowToRelease(m), nil
	default:
		note, err = "The pull request was closed without being merged, so bdx released the agent's claim.", workspace.Release(ctx, m.IssueID, m.LedgerActor())
	}
	if err == nil {
		_, issue, err = a.Missions.CurrentIssue(ctx, m)
	}
	return issue, note, err
}
