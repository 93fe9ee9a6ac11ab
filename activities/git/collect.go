package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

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
