package autopilot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"bdx/activities/prompt"
	"bdx/models"
	"bdx/models/store"
)

// job is a task and what surrounds it, as they stood when its step began.
type job struct {
	*pilot
	a       *models.Autopilot
	project models.Project
	models.Task
	m  models.Mission      // its latest, if it has one
	pr *models.PullRequest // likewise

	failed bool // the step has set the issue aside as a failure
}

// step does one thing for a task, and changes the task to match. A crash may
// come before the task is saved, so every step is safe to repeat.
type step func(*job, context.Context) error

// next returns the step that is due, or nil if the task waits.
func (j *job) next(r store.Reader) (_ step, err error) {
	if j.m.PRState != "" && j.Stage != models.StageDone {
		if j.pr, err = r.PullRequestOf(j.m.ID); err != nil {
			return nil, err
		}
	}
	resting := j.m.Status.Final() && !j.m.WrappingUp
	switch {
	case j.Stage == models.StageDone:
		return nil, nil
	case j.a.State == models.AutopilotStopping:
		return j.nextToStop(resting), nil
	case j.Stage == models.StageStarting:
		return (*job).start, nil
	case j.Stage == models.StageFinishing:
		return (*job).closeEpic, nil
	case j.Stage == models.StageClosing, resting && j.pr != nil && j.pr.Settled() && j.pr.State == models.PRMerged:
		return (*job).close, nil
	case j.Stage != models.StageWorking && j.m.RunNumber > j.Run: // a follow-up has come, from whomever
		return (*job).resume, nil
	case j.Stage == models.StageWorking && resting:
		return (*job).judge, nil
	case j.Stage == models.StageAsking && j.m.Dismissed:
		return leave("its agent's question was dismissed"), nil
	case j.Stage == models.StageChecking:
		return (*job).check, nil
	case j.Stage == models.StageReturning:
		return (*job).followUp, nil
	case j.Stage == models.StageMerging:
		return (*job).merge, nil
	case j.Stage == models.StageReviewing && j.pr != nil && j.pr.Settled():
		return leave("its pull request was closed without being merged"), nil
	case j.Stage == models.StageReviewing && len(j.newFeedback()) > 0:
		return (*job).answerReview, nil
	}
	return nil, nil
}

func (j *job) nextToStop(resting bool) step {
	switch {
	case !j.Stage.Active():
		return nil
	case resting || j.Stage == models.StageStarting || j.Stage == models.StageClosing || j.Stage == models.StageFinishing:
		return (*job).windDown
	case !j.m.Status.Final() && !j.m.CancelRequested && j.Reason != j.a.Reason:
		return (*job).cancel
	}
	return nil
}

// take carries out a step and saves the task.
func (j *job) take(ctx context.Context, s step) {
	before := *j
	_ = j.persist(ctx, func() error { // an unsaved step stays due
		*j = before
		if err := s(j, ctx); err != nil {
			return fmt.Errorf("%s: %w", j.IssueID, err)
		}
		return j.update(ctx, j.id, j.save)
	})
}

func (j *job) save(tx *store.Tx, a *models.Autopilot) error {
	if err := tx.SaveTask(j.Task); err != nil {
		return err
	}
	if j.Stage == models.StageDone {
		a.Failures = 0
	}
	if !j.failed {
		return nil
	}
	if a.Failures++; a.Failures < j.Config.Autopilot.PauseAfter {
		return nil
	}
	return j.pause(tx, a, fmt.Sprintf("%d issues in a row have failed, the last of them %s: %s", a.Failures, j.IssueID, j.Reason))
}

// key is the same for every try at the task's nth request of a kind.
func (j *job) key(kind string, n int) string {
	return fmt.Sprintf("%s:%.12x:%s:%d", j.id, sha256.Sum256([]byte(j.IssueID)), kind, n)
}

// start dispatches the task's next mission, from a base that has its blockers' work.
func (j *job) start(ctx context.Context) error {
	key := j.key("mission", j.Attempts+1)
	sent, err := j.store.Read(ctx).MissionByKey(key)
	if err != nil {
		return err
	}
	if sent != nil {
		j.dispatched(sent.Record)
		return nil
	}
	switch obstacle, err := j.obstacle(ctx); {
	case err != nil:
		return err
	case obstacle != "":
		return j.setAside(ctx, obstacle)
	}
	m, err := j.Commands.DispatchFor(ctx, j.a, j.IssueID, key, j.MissionID)
	switch models.CodeOf(err) {
	case "":
		j.dispatched(m)
	case models.Conflict, models.NotFound, models.BadRequest:
		return j.setAside(ctx, err.Error())
	case models.Forbidden:
		return halt{err}
	}
	return err
}

func (j *job) dispatched(m models.Record) {
	j.Stage, j.MissionID, j.Run = models.StageWorking, m.ID, 0
	j.Attempts++
}

func (j *job) resume(context.Context) error {
	j.Stage, j.FollowUp = models.StageWorking, ""
	return nil
}

// judge decides what follows a run. The agent's word closes nothing.
func (j *job) judge(ctx context.Context) error {
	if err := j.reopen(ctx); err != nil {
		return err
	}
	j.Run = j.m.RunNumber
	switch {
	case j.m.Status == models.Cancelled:
		return j.setAside(ctx, "its mission was cancelled")
	case j.m.Status == models.Failed && j.Attempts < j.Config.Autopilot.MaxAttempts && j.pr == nil && !j.m.Adrift:
		j.Stage, j.Reason = models.StageStarting, j.m.ErrorMessage
		return j.release(ctx)
	case j.m.Status == models.Failed:
		return j.giveUp(ctx, "its agent failed: "+j.m.ErrorMessage)
	case j.m.Attention == models.AttentionQuestion:
		j.Stage = models.StageAsking
		return nil
	case !j.a.Local && j.pr == nil:
		return j.giveUp(ctx, "its agent opened no pull request on a code host that bdx is configured for")
	case !j.a.Local:
		j.Stage = models.StageReviewing
		return nil
	}
	diff, err := j.store.Read(ctx).Diff(j.m.ID)
	if models.CodeOf(err) == models.NotFound {
		return j.sendBack(ctx, "its agent changed nothing", prompt.NoWork)
	}
	j.Stage, j.Work = models.StageChecking, diff.Commit
	return err
}

// sendBack has the same agent put something right, a bounded number of times.
func (j *job) sendBack(ctx context.Context, reason, followUp string) error {
	if j.Fixes >= j.Config.Autopilot.MaxFixes {
		return j.giveUp(ctx, fmt.Sprintf("after %d follow-ups, %s", j.Fixes, reason))
	}
	j.Fixes++
	j.Stage, j.Reason, j.FollowUp = models.StageReturning, j.Missions.Clean(reason), j.Config.Scrubber.Clean(followUp, models.MaxMessage)
	return nil
}

func (j *job) followUp(ctx context.Context) error {
	_, err := j.Commands.FollowUp(ctx, j.a.Caller(), j.MissionID, j.FollowUp, j.key("fix", j.Fixes))
	switch models.CodeOf(err) {
	case "":
		return j.resume(ctx)
	case models.Unavailable:
		return err
	}
	if refusal := j.store.Read(ctx).CheckPolicy(j.a.ProjectID, j.m.Request); refusal != nil {
		return halt{refusal}
	}
	// If a person's follow-up got in first, it brings the task back.
	j.Stage, j.Reason = models.StageSetAside, j.Reason+"\nIt could not be sent back: "+err.Error()
	return nil
}

// newFeedback returns what stands against the work that the host has now, and
// has not been sent to the agent.
func (j *job) newFeedback() []models.Feedback {
	if j.pr == nil || j.pr.State != models.PROpen || j.pr.Unpushed() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(j.pr.Feedback), func(f models.Feedback) bool { return slices.Contains(j.Answered, f.ID) })
}

func (j *job) answerReview(ctx context.Context) error {
	text, sent := prompt.Review(&j.m, j.newFeedback())
	j.Answered = slices.Concat(j.Answered, sent)
	return j.sendBack(ctx, "its pull request has failed checks or review comments: "+j.m.GitPRURL, text)
}
