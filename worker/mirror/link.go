package mirror

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"bdx/models"
	"bdx/models/store"
)

// Link makes a project of each folder, given as DIR or NAME=DIR, or of none if
// one is refused. Linking a folder again changes nothing. Call it before Run.
func (m *Mirror) Link(ctx context.Context, folders ...string) error {
	return m.Store.Write(ctx, func(tx *store.Tx) error {
		for _, folder := range folders {
			if err := m.link(tx, folder); err != nil {
				return fmt.Errorf("cannot link %s: %w", folder, err)
			}
		}
		return nil
	})
}

func (m *Mirror) link(tx *store.Tx, folder string) error {
	name, path, named := strings.Cut(folder, "=")
	if !named || strings.ContainsRune(name, filepath.Separator) || isDir(folder) {
		path, named = folder, false
	}
	dir, base, err := resolve(path)
	if err != nil {
		return err
	}
	if !named {
		name = base
	}
	id, idErr := models.ProjectID(name)
	projects, err := tx.Projects()
	if err != nil {
		return err
	}
	for _, p := range projects {
		if p.Dir != dir || p.Machine != m.Store.Machine() {
			continue
		}
		if named && p.ID != id {
			return fmt.Errorf("it is already project %s; to rename it, add --unlink %[1]s", p.ID)
		}
		return nil
	}
	if idErr != nil {
		return fmt.Errorf("%w; name the project with NAME=%s", idErr, path)
	}
	// Naming a project may give it a folder if it has none, or its own has moved.
	project, err := tx.Project(id)
	if err := m.checkReachable(tx.Reader, project); err != nil {
		return fmt.Errorf("%w, or choose another id with NAME=%s", err, path)
	}
	if err == nil && (!named || project.Machine == m.Store.Machine() && isDir(project.Dir)) {
		return fmt.Errorf("project %s is already %s; choose another id with NAME=%s, or add --unlink %[1]s",
			id, cmp.Or(project.Dir, "a database on the Dolt server"), path)
	} else if err != nil && models.CodeOf(err) != models.NotFound {
		return err
	}
	project.ID, project.Name, project.Dir, project.Machine = id, name, dir, m.Store.Machine()
	return tx.SaveProject(project)
}

// resolve returns a folder's real path, and its name as the user knows it.
func resolve(path string) (dir, name string, err error) {
	if !isDir(path) {
		return "", "", fmt.Errorf("there is no folder at %q", path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	if filepath.Base(path) == ".beads" {
		path = filepath.Dir(path)
	}
	dir, err = filepath.EvalSymlinks(path)
	return dir, filepath.Base(path), err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Unlink forgets a project and the copy of its issues, unless it has a live
// mission. The folder and past missions are untouched. Call it before Run.
func (m *Mirror) Unlink(ctx context.Context, id string) error {
	r := m.Store.Read(ctx)
	p, err := r.Project(id)
	if err := cmp.Or(err, m.checkReachable(r, p)); err != nil {
		return fmt.Errorf("cannot unlink: %w", err)
	}
	live, err := r.CountMissions(store.MissionFilter{ProjectID: id, Live: true})
	if err != nil {
		return err
	}
	if live > 0 {
		return fmt.Errorf("cannot unlink %s while it has live missions; let them end, or cancel them", id)
	}
	digests, err := r.IssueDigests(id)
	if err != nil {
		return err
	}
	if err := deleteIssues(ctx, m.Store.Write, id, digests); err != nil {
		return err
	}
	return m.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteProject(id) })
}
