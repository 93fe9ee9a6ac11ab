package store

import "bdx/models"

// Issue returns the mirror's copy of an issue, or NotFound.
func (r Reader) Issue(projectID, id string) (models.Issue, error) {
	return take[models.Issue](r.db.Where("project_id = ? AND id = ?", projectID, id), "project %s has no issue %.80q", projectID, id)
}
