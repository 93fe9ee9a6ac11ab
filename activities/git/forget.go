package git

import (
	"errors"
	"os"
)

// Forget deletes what is kept of the clone of each expired mission, after
// giving gone its root. It never touches a clone that is still there, which may
// hold work that has not arrived: it tries again to release that one instead.
func (cs *Checkouts) Forget(expired func(missionID string) bool, gone func(missionID, root string)) (err error) {
	missions, _ := os.ReadDir(cs.path(missionsDir)) // a new data folder has none
	for _, mission := range missions {
		if expired(mission.Name()) {
			err = errors.Join(err, cs.forget(mission.Name(), gone))
		}
	}
	return err
}

func (cs *Checkouts) forget(missionID string, gone func(missionID, root string)) error {
	defer cs.lock(missionID)()
	id, _, err := cs.assignment(missionID)
	if _, working := cs.working.Load(missionID); working || err != nil {
		return err
	}
	root := cs.path(clonesDir, id)
	if exists(root) {
		cs.Release(missionID)
		return nil
	}
	gone(missionID, root)
	// The link goes first: Sweep clears a record that has none.
	if err := os.Remove(cs.path(missionsDir, missionID)); err != nil {
		return err
	}
	return os.RemoveAll(cs.path(recordsDir, id))
}
