package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bdx/models"
	"bdx/server/api"
)

// refreshesAtOnce bounds how many ledgers are read again for one unknown id.
const refreshesAtOnce = 8

// Locate infers what a person means. A mission's id has one meaning. An issue's
// means the project named, or the only one, or else each that has the issue.
func (s *Service) Locate(ctx context.Context, by models.Caller, q api.LocateQuery) (api.Places, error) {
	found, err := s.LocateIssue(ctx, by, q)
	for i, p := range found.Places {
		if err == nil && p.Mission == nil && p.IssueID != "" {
			found.Places[i].Mission, err = s.currentMission(ctx, by, p.ProjectID, p.IssueID)
		}
	}
	return found, err
}

// LocateIssue is Locate without the search for each issue's mission.
func (s *Service) LocateIssue(ctx context.Context, by models.Caller, q api.LocateQuery) (api.Places, error) {
	if id := strings.ToLower(q.ID); models.IsMissionID(id) {
		m, err := s.Mission(ctx, by, id)
		return api.Places{Places: []api.Place{{ProjectID: m.ProjectID, IssueID: m.IssueID, Mission: &m}}}, err
	}
	projects, err := s.candidates(ctx, by, q)
	if err != nil {
		return api.Places{}, err
	}
	places := make([]api.Place, len(projects))
	for i, p := range projects {
		if places[i].ProjectID = p.ID; by.Role >= models.RoleAdmin {
			places[i].Dir = p.Dir
		}
		if q.ID == "" {
			continue
		}
		// An issue that has left the ledger still has its missions.
		issue, _ := s.Store.Read(ctx).IssueAnyCase(p.ID, q.ID)
		places[i].IssueID = cmp.Or(issue.ID, q.ID)
	}
	return api.Places{Places: places}, nil
}

func (s *Service) candidates(ctx context.Context, by models.Caller, q api.LocateQuery) ([]models.Project, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return nil, err
	}
	if q.ID != "" && models.CheckIssueID(q.ID) != nil {
		return nil, models.Errorf(models.BadRequest, "%.80q is neither a mission's id nor an issue's", q.ID)
	}
	r := s.Store.Read(ctx)
	if q.ProjectID != "" {
		p, err := r.Project(q.ProjectID)
		return []models.Project{p}, err
	}
	projects, err := r.Projects()
	switch {
	case err != nil:
		return nil, err
	case len(projects) == 0:
		return nil, models.Errorf(models.NotFound, "the server has no projects; link one with `bdx serve DIR`")
	case len(projects) == 1 || q.ID == "":
		return projects, nil
	}
	return s.holders(ctx, projects, q.ID)
}

// holders returns the projects that have the issue, of which there is at least
// one. The ledgers are read again only if the mirror knows of none.
func (s *Service) holders(ctx context.Context, projects []models.Project, issueID string) ([]models.Project, error) {
	mirrored := func() []models.Project {
		return slices.DeleteFunc(slices.Clone(projects), func(p models.Project) bool {
			_, err := s.Store.Read(ctx).IssueAnyCase(p.ID, issueID)
			return models.CodeOf(err) == models.NotFound
		})
	}
	if found := mirrored(); len(found) > 0 {
		return found, nil
	}
	var refreshes errgroup.Group
	refreshes.SetLimit(refreshesAtOnce)
	for _, p := range projects {
		refreshes.Go(func() error {
			if _, err := s.findIssue(ctx, p.ID, issueID); models.CodeOf(err) != models.NotFound {
				return err
			}
			return nil
		})
	}
	trouble := refreshes.Wait()
	if found := mirrored(); len(found) > 0 {
		return found, nil
	}
	return nil, cmp.Or(trouble, models.Errorf(models.NotFound, "no project has an issue %s", issueID))
}

// currentMission returns an issue's live mission, or else its latest, or nil.
func (s *Service) currentMission(ctx context.Context, by models.Caller, projectID, issueID string) (*api.Mission, error) {
	for _, live := range []bool{true, false} {
		page, err := s.Missions(ctx, by, api.MissionQuery{ProjectID: projectID, IssueID: issueID, Live: live, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(page.Missions) > 0 {
			return &page.Missions[0], nil
		}
	}
	return nil, nil
}
