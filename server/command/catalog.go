package command

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"bdx/models"
	"bdx/server/api"
)

const (
	defaultIssues = 200
	maxPage       = 1000
	maxOffset     = 10_000_000
	maxFilter     = 200
	// refreshPatience is how long a caller waits for a ledger to be read again.
	refreshPatience = 5 * time.Second
)

// Projects lists every project.
func (s *Service) Projects(ctx context.Context, by models.Caller) (api.Projects, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return api.Projects{}, err
	}
	r := s.Store.Read(ctx)
	projects, err := r.Projects()
	list := api.Projects{Projects: []api.Project{}}
	for _, p := range projects {
		policy, err := r.Policy(p.ID)
		if err != nil {
			return api.Projects{}, err
		}
		shown := api.Project{
			ID: p.ID, Name: p.Name, State: "local", DoltDatabase: p.DoltDatabase, Backend: backends[p.Ledger.Source],
			Readonly: true, Allow: policy.Allow, LedgerState: p.Ledger,
		}
		if p.Dir == "" {
			shown.State = "remote"
		} else if by.Role >= models.RoleAdmin {
			shown.Dir = p.Dir
		}
		list.Projects = append(list.Projects, shown)
	}
	return list, err
}

var backends = map[models.LedgerSource]string{
	"": "none", models.SourceSQL: "server-sql", models.SourceBd: "bd", models.SourceExport: "jsonl",
}

// Issues returns a page of a project's issues.
func (s *Service) Issues(ctx context.Context, by models.Caller, projectID string, q api.IssueQuery) (api.Issues, error) {
	p, projectErr := s.readProject(ctx, by, projectID)
	filter, filterErr := issueFilter(q)
	w, windowErr := pageWindow(api.Page{Offset: q.Offset, Limit: q.Limit}, defaultIssues)
	if err := cmp.Or(projectErr, filterErr, windowErr); err != nil {
		return api.Issues{}, err
	}
	page, err := s.Store.Issues(ctx, p.ID, filter, w)
	return api.Issues{Issues: page.Issues, Total: page.Total, Offset: w.Offset, Source: p.Ledger.Source, Stale: p.Ledger.Stale, Readonly: true}, err
}

// Issue returns an issue with its comments and the issues it is linked to.
func (s *Service) Issue(ctx context.Context, by models.Caller, projectID, id string) (api.IssueEnvelope, error) {
	p, err := s.readProject(ctx, by, projectID)
	if err != nil {
		return api.IssueEnvelope{}, err
	}
	issue, err := s.findIssue(ctx, p.ID, id)
	if err != nil {
		return api.IssueEnvelope{}, err
	}
	issue, err = s.Store.Read(ctx).IssueDetail(p.ID, issue.ID)
	return api.IssueEnvelope{Issue: issue, Stale: p.Ledger.Stale, Readonly: true}, err
}

// Activity returns a page of a project's events, or of one issue's.
func (s *Service) Activity(ctx context.Context, by models.Caller, projectID string, q api.ActivityQuery) (api.Activity, error) {
	p, err := s.readProject(ctx, by, projectID)
	w, windowErr := pageWindow(api.Page{Offset: q.Offset, Limit: q.Limit}, 50)
	var issue models.Issue
	if err = cmp.Or(err, windowErr); err == nil && q.IssueID != "" {
		issue, err = s.findIssue(ctx, p.ID, q.IssueID)
	}
	if err != nil {
		return api.Activity{}, err
	}
	events, err := s.Store.Read(ctx).Activity(p.ID, issue.ID, w)
	return api.Activity{Events: events}, err
}

// Ready returns a page of the ready issues of every project.
func (s *Service) Ready(ctx context.Context, by models.Caller, page api.Page) (api.Ready, error) {
	w, err := pageWindow(page, defaultIssues)
	if err := cmp.Or(by.Require(models.RoleReader), err); err != nil {
		return api.Ready{}, err
	}
	projects, err := s.Store.Read(ctx).Projects()
	if err != nil {
		return api.Ready{}, err
	}
	ready := api.Ready{Offset: w.Offset, Readonly: true}
	for _, p := range projects {
		if ready.Source = cmp.Or(ready.Source, p.Ledger.Source); p.Ledger.Source != "" && p.Ledger.Source != ready.Source {
			ready.Source = "mixed"
		}
	}
	ready.Issues, ready.Total, err = s.Store.ReadyIssues(ctx, w)
	return ready, err
}

func (s *Service) readProject(ctx context.Context, by models.Caller, id string) (models.Project, error) {
	if err := by.Require(models.RoleReader); err != nil {
		return models.Project{}, err
	}
	return s.Store.Read(ctx).Project(id)
}

// findIssue has the ledger read again before it says NotFound, as the issue
// may have been made a moment ago. It says Unavailable if it cannot tell.
func (s *Service) findIssue(ctx context.Context, projectID, id string) (models.Issue, error) {
	r := s.Store.Read(ctx)
	if _, err := r.Project(projectID); err != nil {
		return models.Issue{}, err
	}
	issue, err := r.IssueAnyCase(projectID, id)
	if models.CodeOf(err) != models.NotFound {
		return issue, err
	}
	if err := models.CheckIssueID(id); err != nil {
		return issue, err
	}
	patience, cancel := context.WithTimeout(ctx, refreshPatience)
	defer cancel()
	refreshErr := s.Workflows.Call(patience, models.RefreshLedgerWorkflow, projectID, nil)
	if issue, err = r.IssueAnyCase(projectID, id); models.CodeOf(err) != models.NotFound {
		return issue, err
	}
	p, projectErr := r.Project(projectID)
	if projectErr != nil || refreshErr != nil || p.Ledger.Stale != "" {
		return issue, models.Errorf(models.Unavailable, "issue %q is not in bdx's copy of the ledger, which cannot be refreshed: %s",
			id, cmp.Or(p.Ledger.Stale, "the worker did not answer in time"))
	}
	if p.Ledger.Source == "" && p.Ledger.Notice != "" { // it has no ledger
		return issue, models.Errorf(models.NotFound, "%v. %s", err, p.Ledger.Notice)
	}
	return issue, err
}

func pageWindow(page api.Page, defaultLimit int) (models.Window, error) {
	w := models.Window{Offset: page.Offset, Limit: cmp.Or(page.Limit, defaultLimit)}
	switch {
	case w.Limit < 1 || w.Limit > maxPage:
		return w, models.Errorf(models.BadRequest, "limit must be from 1 to %d", maxPage)
	case w.Offset < 0 || w.Offset > maxOffset:
		return w, models.Errorf(models.BadRequest, "offset must be from 0 to %d", maxOffset)
	}
	return w, nil
}

func issueFilter(q api.IssueQuery) (models.IssueFilter, error) {
	f := models.IssueFilter{
		Statuses: commaList(q.Status), Types: commaList(q.Type), Labels: commaList(q.Label), Assignee: strings.TrimSpace(q.Assignee),
		Text: q.Q, Ready: q.Ready, Blocked: q.Blocked, IncludeClosed: q.IncludeClosed,
	}
	for _, field := range [][2]string{
		{"status", q.Status}, {"type", q.Type}, {"priority", q.Priority}, {"label", q.Label}, {"assignee", q.Assignee}, {"q", q.Q},
	} {
		if utf8.RuneCountInString(field[1]) > maxFilter {
			return f, models.Errorf(models.BadRequest, "%s is longer than %d characters", field[0], maxFilter)
		}
	}
	for _, text := range commaList(q.Priority) {
		priority, err := strconv.Atoi(strings.TrimPrefix(text, "p"))
		if err != nil || priority < 0 || priority > 4 {
			return f, models.Errorf(models.BadRequest, "priority must be from 0 to 4, not %.40q", text)
		}
		f.Priorities = append(f.Priorities, priority)
	}
	return f, nil
}

// commaList returns the items of a comma list, trimmed and in lower case.
func commaList(text string) (items []string) {
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
