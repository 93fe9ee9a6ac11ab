package git

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"bdx/config"
)

// record is what bdx knows of a clone. It outlives the clone, so that a
// follow-up can have it back.
type record struct {
	ID      string
	Project string
	Repo    repository
	// Ready is unset while the clone is being prepared, when it holds no work.
	Ready bool

	Base    base
	Start   string            // the commit that was checked out
	Recipe  string            // a digest of the setup command and the files to copy
	Objects []string          // see Clone
	Copied  []string          // paths that must stay out of commits
	Modules map[string]module // by path

	// Branch is where the work belongs, and Tip where bdx last saw or put it.
	Branch, Tip string
	Saved       []string // the clone's commits that have arrived
	Notes       []string
}

// module is a submodule as it was checked out.
type module struct {
	Repo   repository // where its work arrives
	Commit string
}

func (cs *Checkouts) clone(rec *record) *Clone {
	root := cs.path(clonesDir, rec.ID)
	return &Clone{Project: rec.Project, Root: root, Dir: filepath.Join(root, rec.Repo.Prefix), Objects: rec.Objects, Branch: rec.Branch}
}

// present reports whether the clone is there to be worked in.
func (cs *Checkouts) present(rec *record) bool {
	return rec.Ready && exists(cs.path(clonesDir, rec.ID))
}

// save replaces the record, atomically and durably.
func (cs *Checkouts) save(rec *record) error {
	data, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	return config.ReplaceFile(cs.path(recordsDir, rec.ID), data)
}

func (cs *Checkouts) load(id string) (*record, error) {
	data, err := os.ReadFile(cs.path(recordsDir, id))
	if err != nil {
		return nil, err
	}
	rec := new(record)
	return rec, json.Unmarshal(data, rec)
}

// assign gives the clone to a mission. A symbolic link holds the fact, as it
// appears whole without a wait for the disk. If a power cut loses it, Sweep
// still saves the clone's work.
func (cs *Checkouts) assign(missionID string, rec *record) error {
	return os.Symlink(rec.ID+" "+rec.Branch, cs.path(missionsDir, refSafe(missionID)))
}

// assignment returns fs.ErrNotExist if the mission never had a clone.
func (cs *Checkouts) assignment(missionID string) (id, branch string, err error) {
	target, err := os.Readlink(cs.path(missionsDir, refSafe(missionID)))
	id, branch, _ = strings.Cut(target, " ")
	return id, branch, err
}

// Owners returns the mission of each clone that has one, by the name of the
// clone's root. A clone that was released keeps its mission until Forget.
func (cs *Checkouts) Owners() (map[string]string, error) {
	owners := map[string]string{}
	missions, _ := os.ReadDir(cs.path(missionsDir)) // a new data folder has none
	for _, mission := range missions {
		id, _, err := cs.assignment(mission.Name())
		if err != nil {
			return nil, err
		}
		owners[id] = mission.Name()
	}
	return owners, nil
}

// recordOf returns fs.ErrNotExist if the mission never had a clone.
func (cs *Checkouts) recordOf(missionID string) (*record, error) {
	id, branch, err := cs.assignment(missionID)
	if err != nil {
		return nil, err
	}
	rec, err := cs.load(id)
	if err == nil && rec.Branch == "" {
		rec.Branch = branch
	}
	return rec, err
}
