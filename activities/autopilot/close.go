package autopilot

import (
	"cmp"
	"context"
	"fmt"

	"bdx/activities/ledger"
	"bdx/models"
)

// close closes an issue whose work has landed, which frees its dependents.
func (j *job) close(ctx context.Context) error {
	reason := "Merged: " + j.m.GitPRURL
	if j.a.Landing == models.LandOnBranch {
		reason = fmt.Sprintf("Landed on %s as %.12s", j.a.Base, j.Passed)
	}
	if err := j.ledger().CloseLanded(ctx, j.IssueID, j.m.LedgerActor(), reason); err != nil && models.CodeOf(err) != models.NotFound {
		return err
	}
	j.Stage, j.Reason = models.StageDone, ""
	return j.Missions.Ledgers.Refresh(ctx, j.a.ProjectID)
}

// closeEpic closes an epic once the base has its children's work. bd has the
// last word, and refuses one that has gained a child or a blocker.
func (j *job) closeEpic(ctx context.Context) error {
	switch obstacle, err := j.obstacle(ctx); {
	case err != nil:
		return err
	case obstacle != "":
		return j.setAside(ctx, obstacle)
	}
	if refusal := j.ledger().Close(ctx, j.IssueID, "autopilot", "All its children are closed."); refusal != nil {
		if _, err := j.ledger().Show(ctx, j.IssueID); err != nil && models.CodeOf(err) != models.NotFound {
			return err // no refusal, then, but a ledger that cannot be reached
		}
		return j.setAside(ctx, refusal.Error())
	}
	j.Stage = models.StageDone
	return j.Missions.Ledgers.Refresh(ctx, j.a.ProjectID)
}

// reopen undoes an agent's closing of its issue.
func (j *job) reopen(ctx context.Context) error {
	if j.m.AgentID == "" || j.m.IssueStatus != models.IssueClosed && j.m.IssueStatus != "" || j.m.PRState == models.PRMerged {
		return nil
	}
	err := j.ledger().Reopen(ctx, j.IssueID, j.m.LedgerActor(), "Its work has not landed yet.")
	if err != nil && models.CodeOf(err) != models.NotFound {
		return err
	}
	return j.Missions.Ledgers.Refresh(ctx, j.a.ProjectID)
}

// release frees the agent's claim, unless its pull request is still open.
func (j *job) release(ctx context.Context) error {
	if j.m.AgentID == "" || j.pr != nil && !j.pr.State.Ended() {
		return nil
	}
	if err := j.ledger().Release(ctx, j.IssueID, j.m.LedgerActor()); models.CodeOf(err) != models.NotFound {
		return err
	}
	return nil
}

// giveUp sets the issue aside as a failure.
func (j *job) giveUp(ctx context.Context, reason string) error {
	j.failed = true
	return j.setAside(ctx, reason)
}

func (j *job) setAside(ctx context.Context, reason string) error {
	j.Stage, j.Reason = models.StageSetAside, j.Missions.Clean(reason)
	return j.release(ctx)
}

func leave(reason string) step {
	return func(j *job, ctx context.Context) error { return j.setAside(ctx, reason) }
}

// cancel asks once. An agent that cannot be cancelled is waited for.
func (j *job) cancel(ctx context.Context) error {
	j.Reason = j.a.Reason
	if _, err := j.Commands.Cancel(ctx, j.a.Caller(), j.MissionID); models.CodeOf(err) == models.Unavailable {
		return err
	}
	return nil
}

// windDown lets go of a task as its autopilot stops. What the stop interrupted
// may already have had its effect.
func (j *job) windDown(ctx context.Context) error {
	sent, err := j.store.Read(ctx).MissionByKey(j.key("mission", j.Attempts+1))
	if sent != nil {
		j.dispatched(sent.Record)
		return nil
	}
	landed := j.Stage == models.StageClosing || j.m.PRState == models.PRMerged
	if err == nil && j.Stage == models.StageMerging {
		landed, err = j.landed(ctx)
	}
	switch {
	case err != nil:
	case landed:
		err = j.close(ctx)
	default:
		err = cmp.Or(j.reopen(ctx), j.setAside(ctx, "the autopilot was "+j.a.Reason))
	}
	if err != nil { // a stop must end, even with the ledger or the repository gone
		j.Stage, j.Reason = models.StageSetAside, j.Missions.Clean("the autopilot was stopped, and could not update the issue: "+err.Error())
	}
	return ctx.Err()
}

func (j *job) ledger() *ledger.Workspace { return ledger.NewWorkspace(j.Config, j.project.Dir) }
