package autopilot

import (
	"context"
	"fmt"
	"strings"

	"bdx/activities/git"
	"bdx/activities/prompt"
	"bdx/models"
	"bdx/models/store"
)

// readyBase brings the autopilot's base up to date.
func (j *job) readyBase(ctx context.Context) error {
	base, err := j.freshBase(ctx)
	if err != nil || j.a.Base == base {
		return err
	}
	return j.update(ctx, j.id, func(_ *store.Tx, a *models.Autopilot) error { a.Base, j.a = base, a; return nil })
}

func (j *job) freshBase(ctx context.Context) (string, error) {
	if j.a.Landing == models.LandByPR {
		return j.fetchUpstream(ctx, j.source())
	}
	in, err := j.Workshop.Clones().Integration(ctx, j.source())
	if err == nil && in.Lacks != "" {
		err = j.inQueue(ctx, func(git.Integration) error { return nil })
	}
	return in.Branch, err
}

// inQueue waits for its turn at the integration branch, has that catch up with
// the default branch, and then acts on it.
func (j *job) inQueue(ctx context.Context, act func(git.Integration) error) error {
	select {
	case j.queue <- struct{}{}:
		defer func() { <-j.queue }()
	case <-ctx.Done():
		return ctx.Err()
	}
	clones := j.Workshop.Clones()
	in, err := clones.Integration(ctx, j.source())
	if err != nil {
		return err
	}
	if in.Lacks != "" {
		if in.Tip, err = j.catchUp(ctx, in); err != nil {
			return err
		}
	}
	return act(in)
}

// catchUp lands the default branch as it would any work, and returns the new tip.
func (j *job) catchUp(ctx context.Context, in git.Integration) (string, error) {
	trial := git.Trial{Work: in.Lacks, Onto: in.Tip, Message: "Merge " + in.Default + " into " + in.Branch}
	ahead, err := j.Workshop.Clones().Lacks(ctx, j.source(), in.Lacks, in.Tip)
	if err != nil {
		return "", err
	}
	if !ahead {
		trial.Onto = "" // the user has taken all of it, so there is nothing to merge
	}
	v, err := j.try(ctx, trial)
	if err != nil {
		return "", err
	}
	if !v.Passed() {
		return "", halt{fmt.Errorf("%s cannot take in %s; merge it yourself or mend it, and resume: %s", in.Branch, in.Default, describe(v))}
	}
	return v.Commit, j.Workshop.Clones().Advance(ctx, j.source(), in, v.Commit)
}

// check verifies a run's work, alongside other checks. On a branch it verifies
// the merge, which can then land as it is if nothing else lands first.
func (j *job) check(ctx context.Context) error {
	if j.a.Landing == models.LandByPR {
		return j.propose(ctx)
	}
	in, err := j.Workshop.Clones().Integration(ctx, j.source())
	if err != nil {
		return err
	}
	j.Stage = models.StageMerging
	return j.tryMerge(ctx, in)
}

// tryMerge sets Passed, or else sends the work back.
func (j *job) tryMerge(ctx context.Context, in git.Integration) error {
	v, err := j.try(ctx, git.Trial{Work: j.Work, Onto: in.Tip, Message: "Land " + j.IssueID + ": " + strings.Join(strings.Fields(j.Title), " ")})
	switch {
	case err != nil:
		return err
	case v.Conflicts != nil:
		return j.sendBack(ctx, describe(v), prompt.Conflict(&j.m, in.Branch, in.Tip, v.Conflicts))
	case v.Failure != "":
		return j.sendBack(ctx, describe(v), prompt.FailedCheck(&j.m, j.a.Verify, in.Tip, v.Failure))
	}
	j.Onto, j.Passed = in.Tip, v.Commit
	return nil
}

// merge is a turn in the merge queue. Only the very commit that passed lands,
// and only onto the very tip that it was merged with.
func (j *job) merge(ctx context.Context) error {
	return j.inQueue(ctx, func(in git.Integration) error {
		if in.Tip != j.Onto {
			if landed, err := j.landed(ctx); landed || err != nil {
				j.Stage = models.StageClosing
				return err
			}
			if err := j.tryMerge(ctx, in); err != nil || j.Stage != models.StageMerging {
				return err
			}
			if err := j.update(ctx, j.id, j.save); err != nil { // so that a crash cannot lose which commit landed
				return err
			}
		}
		j.Stage = models.StageClosing
		return j.Workshop.Clones().Advance(ctx, j.source(), in, j.Passed)
	})
}

// landed reports whether the integration branch has the task's work.
func (j *job) landed(ctx context.Context) (bool, error) {
	if j.Workshop == nil {
		return false, nil
	}
	lacks, err := j.Workshop.Clones().Lacks(ctx, j.source(), j.a.Base, j.Work)
	return !lacks && err == nil, err
}

// propose has verified work pushed to its pull request.
func (j *job) propose(ctx context.Context) error {
	if j.a.Verify != "" {
		switch v, err := j.try(ctx, git.Trial{Work: j.Work}); {
		case err != nil:
			return err
		case !v.Passed():
			return j.sendBack(ctx, describe(v), prompt.FailedCheck(&j.m, j.a.Verify, "", v.Failure))
		}
	}
	j.Stage = models.StageReviewing
	_, err := j.store.UpdateMission(ctx, j.MissionID, func(tx *store.Tx, m *models.Mission) error {
		if m.RunNumber != j.Run {
			return nil // a later run's work has yet to be verified
		}
		return tx.Propose(m)
	})
	return err
}

func (j *job) try(ctx context.Context, t git.Trial) (git.Verdict, error) {
	t.Verify = j.a.Verify
	return j.Workshop.Try(ctx, j.source(), t, j.Config.Autopilot.VerifyLimit)
}

func (j *job) source() git.Source { return git.Source{Project: j.project.ID, Dir: j.project.Dir} }

func describe(v git.Verdict) string {
	if v.Conflicts != nil {
		return "the merge conflicts in " + strings.Join(v.Conflicts, ", ")
	}
	return "the check fails: " + v.Failure
}
