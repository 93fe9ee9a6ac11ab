package store

import "bdx/models"

// Project returns a project, or NotFound.
func (r Reader) Project(id string) (models.Project, error) {
	return take[models.Project](r.db.Where("id = ?", id), "no project has the id %.80q", id)
}

// Projects returns every project, by id.
func (r Reader) Projects() ([]models.Project, error) {
	return find[models.Project](r.db.Order("id"))
}
