package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// Trial is work to try out in a scratch clone.
type Trial struct {
	Work string // a commit
	// Onto, if set, is the commit that Work is merged onto first, with Message.
	Onto, Message string
	// Verify is the shell command that the result must pass, if any.
	Verify string
}

// Verdict is what came of a trial.
type Verdict struct {
	// Commit is exactly what was tried. It is in the repository, on no branch.
	Commit string
	// Conflicts lists the files that could not be merged.
	Conflicts []string
	// Failure is how the setup or verify command ended, and its last output.
	Failure string
}

// Passed reports whether Commit may land.
func (v Verdict) Passed() bool { return v.Conflicts == nil && v.Failure == "" }

// Runner runs a command in a clone's sandbox to its end, with env added to an
// agent's environment. failure is "" if the command succeeded.
type Runner func(ctx context.Context, c *Clone, argv, env []string) (failure string, err error)

// Try carries out a trial. The merge is in the repository before any of the
// project's code runs, so that code cannot alter what is being judged.
func (cs *Checkouts) Try(ctx context.Context, src Source, t Trial, run Runner) (v Verdict, err error) {
	p, _, err := cs.plan(ctx, src)
	if err != nil {
		return v, err
	}
	// The record is never Ready, so nothing in the clone is taken for work.
	w := cs.workspace(cs.newRecord(src))
	w.Repo, w.Start, w.Base = p.repo, cmp.Or(t.Onto, t.Work), base{Branch: p.base.Branch, Commit: p.base.Commit}
	defer cs.later("remove a scratch clone", func(ctx context.Context) error { return cs.discard(ctx, w.record) })
	if err := w.create(); err != nil {
		return v, err
	}
	if v.Commit = t.Work; t.Onto != "" {
		if v, err = w.merge(ctx, t, run); err != nil || !v.Passed() {
			return v, err
		}
	}
	if t.Verify == "" {
		return v, nil
	}
	if err := w.checkOut(ctx, p.repo, w.Base, v.Commit); err != nil {
		return v, err
	}
	if err := w.setUp(ctx, p.recipe); err != nil {
		v.Failure = err.Error()
		return v, ctx.Err()
	}
	v.Failure, err = run(ctx, cs.clone(w.record), []string{"/bin/sh", "-ec", t.Verify}, nil)
	return v, err
}

// merge always makes a commit of its own, so that each first parent of the
// integration branch is a state that was verified.
func (w workspace) merge(ctx context.Context, t Trial, run Runner) (v Verdict, err error) {
	if err := w.borrow(ctx, w.Repo, w.Base, t.Onto); err != nil {
		return v, err
	}
	if _, err := w.git(ctx, "read-tree", "--reset", "-u", t.Onto); err != nil {
		return v, err
	}
	c := w.command(ctx, "merge", "--quiet", "--no-ff", "--message="+t.Message, t.Work)
	failure, err := run(ctx, w.cs.clone(w.record), c.Args, c.Env)
	if err != nil {
		return v, err
	}
	if failure != "" {
		unmerged, err := w.git(ctx, "diff", "--name-only", "-z", "--diff-filter=U")
		if v.Conflicts = entries(unmerged, 0); len(v.Conflicts) == 0 {
			return v, errors.Join(fmt.Errorf("git merge %s", strings.TrimSpace(failure)), err)
		}
		return v, err
	}
	if v.Commit, err = w.git(ctx, "rev-parse", "HEAD"); err != nil {
		return v, err
	}
	return v, w.send(ctx, w.Repo, v.Commit)
}
