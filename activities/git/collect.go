package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bdx/models"
)

// Work is what a mission has to show.
type Work struct {
	Diff *models.Diff // nil if its branch adds nothing to the base
	// Notes tell the user about work that is not where they would look.
	Notes []string
}

// Collect commits whatever the mission's agent left, and brings it to the
// repository. No process may be at work in the clone. It can be repeated, after
// a crash too; after an error, the clone still holds the work.
func (cs *Checkouts) Collect(ctx context.Context, missionID string) (Work, error) {
	defer cs.lock(missionID)()
	cs.working.Delete(missionID)
	rec, err := cs.recordOf(missionID)
	if errors.Is(err, fs.ErrNotExist) {
		return Work{}, nil
	} else if err != nil {
		return Work{}, err
	}
	if err := cs.collect(ctx, rec); err != nil {
		return Work{}, err
	}
	work := Work{Notes: rec.Notes}
	if rec.Tip == "" || !rec.Repo.has(ctx, rec.Tip) { // the user may have thrown the branch away
		return work, ctx.Err()
	}
	if work.Diff, err = rec.Repo.diff(ctx, rec.Base.Commit, rec.Tip); work.Diff != nil {
		work.Diff.MissionID, work.Diff.Branch = missionID, rec.Branch
	}
	return work, err
}

func (cs *Checkouts) collect(ctx context.Context, rec *record) error {
	w := cs.workspace(rec)
	if !cs.present(rec) || w.untouched(ctx) {
		return nil
	}
	err := w.makeReadable(ctx)
	if err == nil {
		err = w.repair(ctx)
	}
	if err == nil {
		err = w.rescue(ctx, 0)
	}
	if err != nil {
		return fmt.Errorf("the work could not be saved, and is still in %s: %w", cs.clone(rec).Root, err)
	}
	return nil
}

// untouched is the quick test for a clone that holds nothing new.
func (w workspace) untouched(ctx context.Context) bool {
	if w.holds(".gitmodules") || len(w.Modules) > 0 || w.holds(".git/worktrees") {
		return false
	}
	var status, tips, flags string
	var all errgroup.Group
	all.Go(func() (err error) {
		c := w.command(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=normal", "--ignore-submodules=none", "--no-renames")
		c.strict = true // git only warns of a folder that it cannot read
		status, err = c.output()
		return err
	})
	all.Go(func() (err error) {
		tips, err = w.git(ctx, "for-each-ref", "--format=%(objectname)", heads, "refs/stash")
		return err
	})
	all.Go(func() (err error) {
		flags, err = w.git(ctx, "ls-files", "-v", "-z")
		return err
	})
	if all.Wait() != nil || len(unwatched(flags)) > 0 {
		return false
	}
	commits := entries(tips, '\n')
	for _, line := range entries(status, '\n') {
		if head, ok := strings.CutPrefix(line, "# branch.oid "); ok && head != "(initial)" {
			commits = append(commits, head)
		} else if !strings.HasPrefix(line, "#") {
			return false
		}
	}
	known := w.known()
	return !slices.ContainsFunc(commits, func(commit string) bool { return !slices.Contains(known, commit) })
}

// known lists the commits that the workspace began with or has handed over.
func (w workspace) known() []string {
	all := append([]string{w.Base.Commit, w.Start, w.Modules[w.sub].Commit}, w.Saved...)
	return slices.DeleteFunc(all, func(commit string) bool { return commit == "" })
}

// makeReadable gives back the rights that the agent took from its own files,
// as git passes over a folder that it cannot read.
func (w workspace) makeReadable(ctx context.Context) error {
	return w.confine(newCommand(ctx, "making the files readable", "/bin/sh", "-c",
		`exec find "$0" \( -type d ! -perm -500 -o -type f ! -perm -400 \) -exec chmod u+rwX {} \;`, w.dir())).run()
}

// repair replaces a .git folder that the agent deleted.
func (w workspace) repair(ctx context.Context) error {
	if w.holds(".git") {
		return nil
	}
	if err := w.borrow(ctx, w.Repo, w.Base, w.Start); err != nil {
		return err
	}
	if err := w.files(func(root *os.Root) error { return ignore(root, w.Copied) }); err != nil {
		return err
	}
	_, err := w.git(ctx, "reset", "--quiet")
	return err
}

// unlock removes the lock files that a killed git leaves.
func unlock(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".git", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == ".git/objects":
			return fs.SkipDir
		case strings.HasSuffix(name, ".lock") && !entry.IsDir():
			return root.Remove(name)
		}
		return nil
	})
}

func (rec *record) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(rec.Notes, note) {
		rec.Notes = append(rec.Notes, note)
	}
}
