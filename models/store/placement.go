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
// else its project's linked folder, or else "".
func (r Reader) MissionMachine(missionID string) (machine string, err error) {
	err = r.db.Raw(`SELECT COALESCE(NULLIF(m.machine, ''), p.machine, '')
		FROM missions m LEFT JOIN projects p ON p.id = m.project_id WHERE m.id = ?`, missionID).Scan(&machine).Error
	return machine, err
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
