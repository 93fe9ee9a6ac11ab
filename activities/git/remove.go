package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bdx/models"
)

// Release removes the mission's clone in the background, once all of its work
// has arrived. A clone that was taken and not collected since is left alone.
func (cs *Checkouts) Release(missionID string) {
	cs.later("remove the clone of "+missionID, func(ctx context.Context) error {
		defer cs.lock(missionID)()
		if _, working := cs.working.Load(missionID); working {
			return nil
		}
		rec, err := cs.recordOf(missionID)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if err := cs.collect(ctx, rec); err != nil {
			return err
		}
		return cs.remove(ctx, rec)
	})
}

// Sweep releases the clones that an earlier process left, other than those of
// live missions. Call it before any run can start.
func (cs *Checkouts) Sweep(ctx context.Context, live func(missionID string) bool) error {
	trash, _ := os.ReadDir(cs.path(trashDir))
	for _, entry := range trash {
		cs.erase(cs.path(trashDir, entry.Name()))
	}
	owners, err := cs.Owners()
	if err != nil {
		return err
	}
	records, _ := os.ReadDir(cs.path(recordsDir)) // a new data folder has none
	for _, entry := range records {
		id := entry.Name()
		_, current := cs.made.Load(id)
		switch mission := owners[id]; {
		case current || strings.Contains(id, "."):
		case mission == "":
			cs.later("remove an old spare clone", func(ctx context.Context) error { return cs.dropSpare(ctx, id) })
		case exists(cs.path(clonesDir, id)) && !live(mission):
			cs.Release(mission)
		}
	}
	return ctx.Err()
}

// dropSpare removes a clone that has no mission, but saves any work in it first.
func (cs *Checkouts) dropSpare(ctx context.Context, id string) error {
	rec, err := cs.load(id)
	if err != nil {
		return err
	}
	if rec.Branch == "" {
		rec.Branch = "bdx/" + id
	}
	if err := cs.collect(ctx, rec); err != nil {
		return err
	}
	if len(rec.Saved) > 0 {
		cs.log.Warn("saved the work in a clone that had no mission", "project", rec.Project, "branch", rec.Branch)
	}
	return cs.discard(ctx, rec)
}

// discard removes a clone that no mission has, and its record.
func (cs *Checkouts) discard(ctx context.Context, rec *record) error {
	if err := cs.remove(ctx, rec); err != nil {
		return err
	}
	return os.RemoveAll(cs.path(recordsDir, rec.ID))
}

// remove frees the clone's path at once, and its space in the background.
func (cs *Checkouts) remove(ctx context.Context, rec *record) error {
	root := cs.path(clonesDir, rec.ID)
	if !exists(root) {
		return nil
	}
	// The pins go first, as a crash would leave nothing to find them by.
	rec.Ready = false
	if err := cs.save(rec); err != nil {
		return err
	}
	w := cs.workspace(rec)
	err := errors.Join(os.MkdirAll(cs.path(trashDir), 0o700), w.unpin(ctx, rec.Repo))
	for name, m := range rec.Modules {
		err = errors.Join(err, w.nested(name).unpin(ctx, m.Repo))
	}
	if err != nil {
		return err
	}
	trash := cs.path(trashDir, models.NewID(rec.ID))
	if err := os.Rename(root, trash); err != nil {
		return err
	}
	rec.Modules = nil
	cs.erase(trash)
	return nil
}

func (w workspace) unpin(ctx context.Context, r repository) error {
	if !exists(r.GitDir) {
		return nil
	}
	return r.pin(ctx, w.pinName(), "", "")
}

// erase deletes a folder in the background, with any read-only folders in it,
// such as Go's module cache has.
func (cs *Checkouts) erase(folder string) {
	cs.later("delete "+filepath.Base(folder), func(context.Context) error {
		if os.RemoveAll(folder) == nil {
			return nil
		}
		root, err := os.OpenRoot(folder)
		if err != nil {
			return err
		}
		defer root.Close()
		err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				err = root.Chmod(name, 0o700)
			}
			return err
		})
		return errors.Join(err, os.RemoveAll(folder))
	})
}
