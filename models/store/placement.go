package store

import (
	"cmp"
	"slices"

	"bdx/models"
)

// ProjectMachine returns the machine that has a project's linked folder, or "".
func (r Reader) ProjectMachine(projectID string) (machine string, err error) {
	err = r.db.Raw("SELECT machine FROM projects WHERE id = ?", projectID).Scan(&machine).Error
	return machine, err
}

// MissionMachine returns the machine that has a mission's clone and agent, or
// else, as when that was given up, its project's linked folder, or else "".
func (r Reader) MissionMachine(missionID string) (machine string, err error) {
	err = r.db.Raw(`SELECT COALESCE(own.name, p.machine, '') FROM missions m
		LEFT JOIN machines own ON own.name = m.machine AND own.state <> ?
		LEFT JOIN projects p ON p.id = m.project_id WHERE m.id = ?`, models.MachineGivenUp, missionID).Scan(&machine).Error
	return machine, err
}

// PullRequestMachine is MissionMachine for the mission of a pull request.
func (r Reader) PullRequestMachine(id string) (string, error) {
	var missionID string
	if err := r.db.Raw("SELECT mission_id FROM pull_requests WHERE id = ?", id).Scan(&missionID).Error; err != nil {
		return "", err
	}
	return r.MissionMachine(missionID)
}

// Machines returns the cluster's machines, oldest first; none outside a cluster.
func (r Reader) Machines() ([]models.Machine, error) {
	return find[models.Machine](r.db.Order("created_at, name"))
}

// place ties a new mission of a local agent to a machine for good: the one with
// its project's folder, or else the least busy one that offers the agent.
func (tx *Tx) place(m *models.Mission) error {
	machines, err := tx.Machines()
	if err != nil {
		return err
	}
	machines = slices.DeleteFunc(machines, func(on models.Machine) bool {
		p, _ := on.Offer(m.Provider)
		return !p.Local && !models.IsPluginProvider(m.Provider) || on.State == models.MachineGivenUp
	})
	if len(machines) == 0 {
		return nil
	}
	if m.Machine, err = tx.ProjectMachine(m.ProjectID); err != nil {
		return err
	}
	if m.Machine != "" {
		if !slices.ContainsFunc(machines, func(on models.Machine) bool { return on.Name == m.Machine }) {
			return models.Errorf(models.Conflict, "the folder of %s is on machine %s, which does not offer %s; enable it there, or link the folder on a machine that has it",
				m.ProjectID, m.Machine, m.Provider)
		}
		return nil
	}
	loads, err := tx.Loads()
	rank := map[models.MachineState]int{models.MachineStopped: 1, models.MachineGone: 2}
	m.Machine = slices.MinFunc(machines, func(a, b models.Machine) int {
		return cmp.Or(rank[a.State]-rank[b.State], loads[a.Name]-loads[b.Name])
	}).Name
	return err
}

// placeCall returns the machine for a new call: the one that has its page's
// linked folder, or else this one.
func (tx *Tx) placeCall(c *models.Call) (string, error) {
	if tx.machine == "" || c.PageID == "" || c.ParentID != "" {
		return tx.machine, nil
	}
	page, err := tx.Page(c.PageID)
	if err != nil || page.Metadata.FS.Host != "" {
		return tx.machine, err
	}
	machine, err := tx.ProjectMachine(page.ProjectID)
	return cmp.Or(machine, tx.machine), err
}

// Loads counts the live missions that are tied to each machine.
func (r Reader) Loads() (map[string]int, error) {
	type load struct {
		Machine  string
		Missions int
	}
	rows, err := find[load](r.db.Raw("SELECT machine, COUNT(*) AS missions FROM missions WHERE machine <> '' AND " + isLive + " GROUP BY machine"))
	loads := make(map[string]int, len(rows))
	for _, row := range rows {
		loads[row.Machine] = row.Missions
	}
	return loads, err
}

// Misplaced returns the missions that may have lost or regained their machine:
// the unfinished ones that are on none of the given machines, or on none at all
// and of none of the given providers, and those whose reason to wait begins so.
func (r Reader) Misplaced(machines, providers []string, reason string) ([]models.Mission, error) {
	// The empty name keeps each list from being empty, which NOT IN cannot take.
	return find[models.Mission](r.db.Where("("+isLive+" OR wrapping_up) AND (machine NOT IN ? OR machine = '' AND provider NOT IN ? OR wait_reason LIKE ?)",
		append(machines, ""), append(providers, ""), reason+"%"))
}

// Claims returns the ids of the missions whose launch a process has claimed.
func (r Reader) Claims(process string) (ids []string, err error) {
	err = r.db.Raw(`SELECT m.id FROM missions m JOIN runs r ON r.mission_id = m.id AND r.number = m.run_number
		WHERE m.status = 'launching' AND r.claimed_by = ?`, process).Scan(&ids).Error
	return ids, err
}

// FailedOn returns the ids of a machine's missions that failed with the given message.
func (r Reader) FailedOn(machine, message string) (ids []string, err error) {
	err = r.db.Raw("SELECT id FROM missions WHERE status = 'failed' AND machine = ? AND error_message = ?", machine, message).Scan(&ids).Error
	return ids, err
}
