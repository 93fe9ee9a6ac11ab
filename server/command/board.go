package command

import (
	"cmp"
	"context"

	"bdx/models"
	"bdx/server/api"
)

// Board returns the first q.Limit matching issues of each status.
func (s *Service) Board(ctx context.Context, by models.Caller, projectID string, q api.IssueQuery) (api.Board, error) {
	p, projectErr := s.readProject(ctx, by, projectID)
	filter, filterErr := issueFilter(q)
	w, windowErr := pageWindow(api.Page{Limit: q.Limit}, defaultIssues)
	if err := cmp.Or(projectErr, filterErr, windowErr); err != nil {
		return api.Board{}, err
	}
	columns, err := s.Store.Board(ctx, p.ID, filter, w.Limit)
	if err != nil {
		return api.Board{}, err
	}
	missions, err := s.OpenMissions(ctx, by, p.ID)
	return api.Board{Columns: columns, Missions: missions}, err
}

// OpenMissions returns, by issue id, a project's missions that are live or need
// a person. Where an issue has several, the one that changed last stands.
func (s *Service) OpenMissions(ctx context.Context, by models.Caller, projectID string) (map[string]models.Record, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return nil, err
	}
	records, err := s.Store.Read(ctx).OpenMissions(projectID)
	byIssue := make(map[string]models.Record, len(records))
	for _, m := range records {
		if other, ok := byIssue[m.IssueID]; !ok || other.Status.Final() {
			byIssue[m.IssueID] = m
		}
	}
	return byIssue, err
}

// Prospect says what would come of a request, and stores nothing. Only its
// operation, intent and issue are looked at.
func (s *Service) Prospect(ctx context.Context, by models.Caller, projectID string, req models.Request) (api.Prospect, error) {
	project, err := s.readProject(ctx, by, projectID)
	if err != nil {
		return api.Prospect{}, err
	}
	r := s.Store.Read(ctx)
	policy, err := r.Policy(projectID)
	if err != nil {
		return api.Prospect{}, err
	}
	provider, err := s.providerFor(policy)
	repo, unmapped := s.Maps.Checkout(policy, req, project.Dir != "" && provider.Local)
	p, err := s.prospect(provider, cmp.Or(by.Require(models.RoleMember), err, r.CheckPolicy(projectID, req), unmapped, r.CheckIssueFree(projectID, req.IssueID)))
	p.Repository = repo
	return p, err
}

// FollowUpProspect says what would come of a follow-up, and stores nothing.
func (s *Service) FollowUpProspect(ctx context.Context, by models.Caller, missionID string) (api.Prospect, error) {
	m, err := s.mission(ctx, by, models.RoleReader, missionID)
	if err != nil {
		return api.Prospect{}, err
	}
	r := s.Store.Read(ctx)
	provider, _ := s.provider(m.Provider) // checkFollowUp reports the same error
	return s.prospect(provider, cmp.Or(by.Require(models.RoleMember), s.checkFollowUp(r, m), m.FollowUp(by, "", ""), r.CheckIssueFree(m.ProjectID, m.IssueID)))
}

func (s *Service) prospect(provider models.ProviderInfo, refusal error) (api.Prospect, error) {
	if code := models.CodeOf(refusal); code == "" || code == models.Unavailable {
		return api.Prospect{Provider: provider}, refusal
	}
	return api.Prospect{Provider: provider, Refusal: s.Scrubber.Redact(refusal.Error())}, nil
}
