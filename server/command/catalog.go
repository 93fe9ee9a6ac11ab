package command

import (
	"context"

	"bdx/models"
)

func (s *Service) findIssue(ctx context.Context, projectID, id string) (models.Issue, error) {
	r := s.Store.Read(ctx)
	if _, err := r.Project(projectID); err != nil {
		return models.Issue{}, err
	}
	return r.Issue(projectID, id)
}
