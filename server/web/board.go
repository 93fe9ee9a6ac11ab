package web

import (
	"cmp"
	"slices"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// perColumn is how many cards a column shows before it points to the list.
const perColumn = 25

// asides ranks the statuses that are no stage of work, whose columns come last.
var asides = map[string]int{models.IssueHooked: 1, models.IssuePinned: 2}

func (s *Site) projectRoutes(r gin.IRouter) {
	r.GET("/projects/:id", page(s, "board.html", s.board))
	r.GET("/projects/:id/file", dialog(s, "file.html", s.fileDialog))
	r.GET("/projects/:id/issues/:issueId", page(s, "issue.html", s.issue))
	r.GET("/projects/:id/issues/:issueId/tackle", dialog(s, "tackle.html", s.tackleDialog))
	r.GET("/projects/:id/issues/:issueId/discuss", dialog(s, "discuss.html", s.discussDialog))
}

type boardView struct {
	Project           api.Project
	Query             api.IssueQuery
	Types, Statuses   []string
	Filtered          bool
	CanLaunch         bool
	BoardURL, ListURL string

	List    bool
	Columns []column // unless List
	Rows    []card
	Pager   pager
}

type column struct {
	Status  string
	Cards   []card
	Total   int
	ListURL string
	// Target is set if a card may be dropped here.
	Target bool
}

type card struct {
	models.Issue
	// Mission is the issue's mission that is live or needs a person, if any.
	Mission *models.Record
}

func (s *Site) board(c *gin.Context, f *frame) (boardView, error) {
	p, projectErr := s.project(c)
	q, queryErr := readQuery[api.IssueQuery](c)
	status, statusErr := s.Commands.Status(c.Request.Context(), s.Caller(c))
	if err := cmp.Or(projectErr, queryErr, statusErr); err != nil {
		return boardView{}, err
	}
	f.Title, f.Topics, f.Scripts = p.Name, []store.Topic{store.IssuesTopic(p.ID)}, []string{"js/board.js"}
	v := boardView{
		Project: p, Query: q, Types: including(models.IssueTypes, q.Type), Statuses: including(models.FileStatuses, q.Status),
		Filtered: q != api.IssueQuery{Offset: q.Offset}, CanLaunch: status.Dispatch.ViewerCanLaunch, List: c.Query("view") == "list",
		BoardURL: urlWith(c.Request.URL, "view", "", "status", "", "offset", ""), ListURL: urlWith(c.Request.URL, "view", "list"),
	}
	fill := s.fillColumns
	if v.List {
		fill = s.fillRows
	}
	err := fill(c, &v)
	return v, err
}

func (s *Site) fillColumns(c *gin.Context, v *boardView) error {
	q := v.Query
	q.IncludeClosed, q.Limit = true, perColumn
	board, err := s.Commands.Board(c.Request.Context(), s.Caller(c), v.Project.ID, q)
	slices.SortStableFunc(board.Columns, func(a, b models.Column) int { return cmp.Compare(asides[a.Status], asides[b.Status]) })
	for _, col := range board.Columns {
		v.Columns = append(v.Columns, column{
			Status: col.Status, Cards: cards(col.Issues, board.Missions), Total: col.Total,
			ListURL: urlWith(c.Request.URL, "view", "list", "status", col.Status), Target: slices.Contains(models.Destinations, col.Status),
		})
	}
	return err
}

func (s *Site) fillRows(c *gin.Context, v *boardView) error {
	q := v.Query
	q.Limit = listPage
	found, err := s.Commands.Issues(c.Request.Context(), s.Caller(c), v.Project.ID, q)
	missions, missionsErr := s.Commands.OpenMissions(c.Request.Context(), s.Caller(c), v.Project.ID)
	v.Rows, v.Pager = cards(found.Issues, missions), newPager(c, q.Offset, q.Limit, found.Total)
	return cmp.Or(err, missionsErr)
}

func cards(issues []models.Issue, missions map[string]models.Record) []card {
	all := make([]card, len(issues))
	for i, issue := range issues {
		all[i].Issue = issue
		if m, ok := missions[issue.ID]; ok {
			all[i].Mission = &m
		}
	}
	return all
}

// including returns the choices of a filter, among them the one that is chosen.
func including(choices []string, chosen string) []string {
	if chosen == "" || slices.Contains(choices, chosen) {
		return choices
	}
	return append(slices.Clone(choices), chosen)
}

// project returns the project in the path.
func (s *Site) project(c *gin.Context) (api.Project, error) {
	all, err := s.Commands.Projects(c.Request.Context(), s.Caller(c))
	if i := slices.IndexFunc(all.Projects, func(p api.Project) bool { return p.ID == c.Param("id") }); i >= 0 {
		return all.Projects[i], nil
	}
	return api.Project{}, cmp.Or(err, noProject(c))
}

func noProject(c *gin.Context) error {
	return models.Errorf(models.NotFound, "no project has the id %.80q", c.Param("id"))
}
