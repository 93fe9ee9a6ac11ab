package web

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const (
	// glance is how many rows a section of Home shows.
	glance = 8
	// listPage is how many rows a page of a list shows.
	listPage = 50
)

func (s *Site) homeRoutes(r gin.IRouter) {
	r.GET("/", page(s, "home.html", s.home))
	r.GET("/ready", page(s, "ready.html", s.ready))
	r.GET("/search", dialog(s, "search.html", s.search))
}

type homeView struct {
	Approvals   []approvalView
	Needs       []needView
	Notices     []models.Notice
	NeedsTotal  int
	Undelivered int
	Pager       pager
	Live        api.Missions
	Ready       readyView
	Projects    []api.Project
}

type approvalView struct {
	models.Approval
	CanDecide bool
}

type needView struct {
	api.Mission
	CanAct bool
}

type readyView struct {
	api.Ready
	CanLaunch bool
	Pager     pager
}

func (s *Site) home(c *gin.Context, f *frame) (v homeView, err error) {
	f.Title, f.Topics = "Home", []store.Topic{store.TopicIssues, store.TopicDeliveries}
	ctx, by := c.Request.Context(), s.Caller(c)
	at, queryErr := readQuery[api.Page](c)
	needs, needsErr := s.Commands.Needs(ctx, by, api.Page{Offset: at.Offset, Limit: listPage})
	live, liveErr := s.Commands.Missions(ctx, by, api.MissionQuery{Live: true, Limit: glance})
	projects, projectsErr := s.Commands.Projects(ctx, by)
	ready, readyErr := s.readyIssues(c, api.Page{Limit: glance})

	v = homeView{
		NeedsTotal: needs.Total, Pager: newPager(c, at.Offset, listPage, needs.MissionTotal), Notices: needs.Notices,
		Live: live, Ready: ready, Projects: projects.Projects, Undelivered: needs.Undelivered,
	}
	for _, a := range needs.Approvals {
		v.Approvals = append(v.Approvals, approvalView{a, isAdmin(by)})
	}
	for _, m := range needs.Missions {
		v.Needs = append(v.Needs, needView{m, by.Role >= models.RoleMember})
	}
	return v, cmp.Or(queryErr, needsErr, liveErr, projectsErr, readyErr)
}

func (s *Site) ready(c *gin.Context, f *frame) (readyView, error) {
	f.Title, f.Topics = "Ready", []store.Topic{store.TopicIssues}
	at, err := readQuery[api.Page](c)
	if err != nil {
		return readyView{}, err
	}
	return s.readyIssues(c, api.Page{Offset: at.Offset, Limit: listPage})
}

func (s *Site) readyIssues(c *gin.Context, at api.Page) (readyView, error) {
	ready, err := s.Commands.Ready(c.Request.Context(), s.Caller(c), at)
	status, statusErr := s.Commands.Status(c.Request.Context(), s.Caller(c))
	return readyView{ready, status.Dispatch.ViewerCanLaunch, newPager(c, at.Offset, at.Limit, ready.Total)}, cmp.Or(err, statusErr)
}

// searchHits are one project's answers to the command palette.
type searchHits struct {
	Project api.Project
	Query   string
	api.Issues
}

func (s *Site) search(c *gin.Context) (hits []searchHits, err error) {
	ctx, by := c.Request.Context(), s.Caller(c)
	projects, err := s.Commands.Projects(ctx, by)
	for _, p := range projects.Projects {
		found, err := s.Commands.Issues(ctx, by, p.ID, api.IssueQuery{Q: c.Query("q"), IncludeClosed: true, Limit: 6})
		if err != nil {
			return nil, err
		}
		hits = append(hits, searchHits{p, c.Query("q"), found})
	}
	return hits, err
}
