package mirror

import (
	"context"
	"errors"

	"bdx/models"
	"bdx/models/store"
)

var errNotOurs = errors.New("another machine mirrors the ledger now")

// mirrors reports whether the project's ledger is this machine's to mirror.
func (m *Mirror) mirrors(r store.Reader, projectID string) (bool, error) {
	if m.Store.Machine() == "" {
		return true, nil
	}
	machine, err := r.LedgerMachine(projectID)
	if models.CodeOf(err) == models.NotFound { // it has been unlinked
		return false, nil
	}
	return machine == m.Store.Machine(), err
}

// write commits only while the ledger is this machine's, so that one which was
// out of touch cannot overwrite its successor's work.
func (f *follower) write(ctx context.Context, fn func(*store.Tx) error) error {
	return f.Store.Write(ctx, func(tx *store.Tx) error {
		if ours, err := f.mirrors(tx.Reader, f.project.ID); err != nil {
			return err
		} else if !ours {
			return errNotOurs
		}
		return fn(tx)
	})
}

// checkReachable refuses to alter a project whose folder is on another machine,
// unless that has been given up.
func (m *Mirror) checkReachable(r store.Reader, p models.Project) error {
	if p.Machine == m.Store.Machine() || p.Machine == "" {
		return nil
	}
	on, err := r.Machine(p.Machine)
	if err != nil || on.State == models.MachineGivenUp {
		return err
	}
	return models.Errorf(models.Conflict, "project %s is linked on machine %s; unlink it there, or give that machine up", p.ID, p.Machine)
}
