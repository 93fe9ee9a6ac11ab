package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"bdx/models"
	"bdx/models/store/search"
)

// Issues returns a page of the project's issues that match a filter.
func (s *Store) Issues(ctx context.Context, projectID string, f models.IssueFilter, w models.Window) (models.IssuePage, error) {
	var found search.Page
	err := s.withIndex(ctx, projectID, func(x *search.Index) { found = x.Find(indexQuery(f, w)) })
	if err != nil {
		return models.IssuePage{}, err
	}
	rows, err := s.Read(ctx).summaries(projectID, found.IDs)
	return issuePage(found, rows), err
}

// boardStatuses are the columns that every board has, in order.
var boardStatuses = []string{models.IssueOpen, models.IssueInProgress, models.IssueBlocked, models.IssueDeferred, models.IssueClosed}

// Board returns the first perColumn matching issues of each status that the
// filter allows: bd's five main ones always, and before closed any other that
// has a match. Issues gives a column's later pages.
func (s *Store) Board(ctx context.Context, projectID string, f models.IssueFilter, perColumn int) ([]models.Column, error) {
	query := indexQuery(f, models.Window{Limit: perColumn})
	var found map[string]*search.Page
	if err := s.withIndex(ctx, projectID, func(x *search.Index) { found = x.FindByGroup(query) }); err != nil {
		return nil, err
	}
	var others, ids []string
	for _, status := range slices.Sorted(maps.Keys(found)) {
		ids = append(ids, found[status].IDs...)
		if found[status].Total > 0 && !slices.Contains(boardStatuses, status) {
			others = append(others, status)
		}
	}
	rows, err := s.Read(ctx).summaries(projectID, ids)
	var columns []models.Column
	for _, status := range slices.Insert(slices.Clone(boardStatuses), len(boardStatuses)-1, others...) {
		if query.Group(status) {
			columns = append(columns, models.Column{Status: status, IssuePage: issuePage(*cmp.Or(found[status], &search.Page{}), rows)})
		}
	}
	return columns, err
}

// ReadyIssues returns a page of the ready issues of every project, in the
// order of an IssuePage, and how many there are in all.
func (s *Store) ReadyIssues(ctx context.Context, w models.Window) (issues []models.ReadyIssue, total int, err error) {
	projects, err := s.Read(ctx).Projects()
	if err != nil {
		return nil, 0, err
	}
	issues = []models.ReadyIssue{}
	for _, p := range projects {
		page, err := s.Issues(ctx, p.ID, models.IssueFilter{Ready: true}, models.Window{Limit: w.Offset + w.Limit})
		if err != nil {
			return nil, 0, err
		}
		total += page.Total
		for _, issue := range page.Issues {
			issues = append(issues, models.ReadyIssue{Issue: issue, Project: p.ID, ProjectName: p.Name})
		}
	}
	slices.SortStableFunc(issues, func(a, b models.ReadyIssue) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), b.UpdatedAt.Compare(a.UpdatedAt))
	})
	return issues[min(w.Offset, len(issues)):min(w.Offset+w.Limit, len(issues))], total, nil
}

func issuePage(found search.Page, rows map[string]*models.Issue) models.IssuePage {
	page := models.IssuePage{Issues: make([]models.Issue, 0, len(found.IDs)), Total: found.Total}
	for _, id := range found.IDs {
		if issue, ok := rows[id]; ok { // unless it was deleted this instant
			page.Issues = append(page.Issues, *issue)
		}
	}
	return page
}
