package store

import (
	"slices"

	"bdx/models"
)

// needsPerson is models.Record.NeedsPerson, spelt as in the index missions_needy.
const needsPerson = "NOT dismissed AND (status = 'failed' OR attention IN ('question', 'stalled') OR pr_note <> '')"

// NeedyMissions returns a page of the missions that need a person, latest
// first and without their runs, and how many there are in all.
func (r Reader) NeedyMissions(w models.Window) ([]models.Mission, int, error) {
	return window[models.Mission](r.db.Where(needsPerson), "updated_at DESC", w)
}

// OpenMissions returns a project's missions that are live or need a person,
// the one that changed last at the end.
func (r Reader) OpenMissions(projectID string) ([]models.Record, error) {
	// The project is picked out afterwards, so that the two small indexes are used.
	all, err := find[models.Record](r.db.Raw(
		"SELECT * FROM missions WHERE " + isLive + " UNION SELECT * FROM missions WHERE " + needsPerson + " ORDER BY updated_at"))
	return slices.DeleteFunc(all, func(m models.Record) bool { return m.ProjectID != projectID }), err
}
