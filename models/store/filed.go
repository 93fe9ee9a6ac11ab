package store

import "bdx/models"

// IssueFiledBy returns the issue whose metadata names the mission, as the
// prompt of a File asks, or NotFound.
func (r Reader) IssueFiledBy(projectID, missionID string) (models.Issue, error) {
	query := r.db.Where("project_id = ? AND metadata LIKE '%bdx_request%' AND metadata LIKE ?", projectID, "%"+missionID+"%")
	return take[models.Issue](query, "mission %s has filed no issue", missionID)
}
