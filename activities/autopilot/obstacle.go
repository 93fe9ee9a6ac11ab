package autopilot

import (
	"context"
	"fmt"
	"slices"

	"bdx/models"
	"bdx/models/store"
)

// obstacle brings the base up to date, and says why a picked issue must not go
// on after all, or returns "". A pause or a long check may have come since it
// was picked.
func (j *job) obstacle(ctx context.Context) (string, error) {
	if j.a.Local {
		if err := j.readyBase(ctx); err != nil {
			return "", err
		}
	}
	r := j.store.Read(ctx)
	switch issue, err := r.Issue(j.a.ProjectID, j.IssueID); {
	case models.CodeOf(err) == models.NotFound:
		return "it is gone from the ledger", nil
	case err != nil:
		return "", err
	case j.Attempts > 0: // its own agent may have left it so
	case j.Stage == models.StageFinishing: // an epic may be in progress, or closed by an earlier try
	case issue.Assignee != "":
		return "it has been claimed by " + issue.Assignee, nil
	case issue.Status != models.IssueOpen:
		return "its status has become " + issue.Status, nil
	}
	before, err := j.predecessors(r)
	if err != nil {
		return "", err
	}
	for _, id := range before {
		if missing, err := j.missingWork(ctx, id); missing != "" || err != nil {
			return "its blocker " + id + " is closed, but " + missing, err
		}
	}
	return "", nil
}

// predecessors returns the task's blockers, and the closed descendants of those
// and of its own issue: an epic's work is that of its children.
func (j *job) predecessors(r store.Reader) ([]string, error) {
	found, family := slices.Clone(j.Blockers), append([]string{j.IssueID}, j.Blockers...)
	for i := 0; i < len(family); i++ {
		issue, err := r.Issue(j.a.ProjectID, family[i])
		if err != nil && models.CodeOf(err) != models.NotFound {
			return nil, err
		}
		if i > len(j.Blockers) && issue.Status == models.IssueClosed {
			found = append(found, issue.ID)
		}
		for _, ref := range issue.Dependents {
			if ref.DepType == models.ParentChild && !slices.Contains(family, ref.ID) {
				family = append(family, ref.ID)
			}
		}
	}
	return found, nil
}

// missingWork says what the base lacks of an issue's work, or returns "". That
// the issue is closed proves nothing, as any agent can close it.
func (j *job) missingWork(ctx context.Context, issueID string) (string, error) {
	last, err := j.store.Read(ctx).LastWork(j.a.ProjectID, issueID)
	switch {
	case err != nil:
		return "", err
	case last.PRState == models.PRMerged && j.a.Landing == models.LandByPR:
		return "", nil // the host may have squashed it
	case j.a.Local && last.Branch != "":
		if lacks, err := j.Workshop.Clones().Lacks(ctx, j.source(), j.a.Base, last.Branch); !lacks || err != nil {
			return "", err
		}
		return fmt.Sprintf("the work on %s is not in %s; merge or delete that branch", last.Branch, j.a.Base), nil
	case last.PRState != "" && !last.PRState.Ended():
		return "its pull request has yet to be merged " + last.GitPRURL, nil
	}
	return "", nil
}
