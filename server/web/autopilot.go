package web

import (
	"cmp"
	"slices"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// shownNeeds bounds the list of what needs the user; the list of issues has the rest.
const shownNeeds = 10

func (s *Site) autopilotRoutes(r gin.IRouter) {
	r.GET("/autopilots", page(s, "autopilots.html", s.autopilots))
	r.GET("/autopilots/:autopilotId", page(s, "autopilot.html", s.autopilot))
	r.GET("/projects/:id/autopilot", dialog(s, "autopilot.html", s.autopilotDialog))
}

type autopilotsView struct {
	api.Autopilots
	Projects []api.Project
	IsAdmin  bool
}

func (s *Site) autopilots(c *gin.Context, f *frame) (autopilotsView, error) {
	f.Title, f.Topics = "Autopilot", []store.Topic{store.TopicAutopilots}
	ctx, by := c.Request.Context(), s.Caller(c)
	list, listErr := s.Commands.Autopilots(ctx, by, api.AutopilotQuery{})
	projects, err := s.Commands.Projects(ctx, by)
	return autopilotsView{list, projects.Projects, isAdmin(by)}, cmp.Or(listErr, err)
}

type startView struct {
	Project  api.Project
	Plan     api.Plan
	Defaults api.AutopilotRequest
}

func (s *Site) autopilotDialog(c *gin.Context) (v startView, err error) {
	if v.Project, err = s.project(c); err != nil {
		return v, err
	}
	v.Defaults = s.Commands.AutopilotDefaults(s.Caller(c), v.Project.ID)
	v.Plan, err = s.Commands.PlanAutopilot(c.Request.Context(), s.Caller(c), v.Project.ID, models.Selection{})
	return v, err
}

type autopilotView struct {
	api.Autopilot
	States          []models.NodeState
	Needs           []models.Node
	NeedCount       int
	CanAct, IsAdmin bool

	// Either Graph or Rows is set.
	Graph             *drawing
	Rows              []models.Node
	Pager             pager
	GraphURL, ListURL string
}

func (s *Site) autopilot(c *gin.Context, f *frame) (v autopilotView, err error) {
	by := s.Caller(c)
	at, queryErr := readQuery[api.Page](c)
	v.Autopilot, err = s.Commands.Autopilot(c.Request.Context(), by, c.Param("autopilotId"))
	if err := cmp.Or(queryErr, err); err != nil {
		return v, err
	}
	projectID := v.Autopilot.Autopilot.ProjectID
	f.Title, f.Topics = "Autopilot on "+projectID, []store.Topic{store.TopicAutopilots, store.TopicBudgets, store.IssuesTopic(projectID)}
	v.States, v.CanAct, v.IsAdmin = models.NodeStates, by.Role >= models.RoleMember, isAdmin(by)
	needs := slices.DeleteFunc(slices.Clone(v.Issues), func(n models.Node) bool { return !n.NeedsYou })
	v.Needs, v.NeedCount = needs[:min(len(needs), shownNeeds)], len(needs)
	v.GraphURL, v.ListURL = urlWith(c.Request.URL, "view", "", "offset", ""), urlWith(c.Request.URL, "view", "list", "offset", "")
	if c.Query("view") != "list" {
		v.Graph = draw(v.Issues)
		return v, nil
	}
	from := min(max(at.Offset, 0), len(v.Issues))
	v.Rows, v.Pager = v.Issues[from:min(from+listPage, len(v.Issues))], newPager(c, from, listPage, len(v.Issues))
	return v, nil
}

var nodeMarks = map[models.NodeState]mark{
	models.NodeDone:    {"Done", "circle-check", "success"},
	models.NodeRunning: {"Running", "circle-dot", "accent"},
	models.NodeWaiting: {"Waiting", "clock", ""},
	models.NodeStuck:   {"Stuck", "triangle-alert", "danger"},
	models.NodeSkipped: {"Skipped", "circle-dashed", ""},
}

func nodeMark(state models.NodeState) mark { return nodeMarks[state] }

var autopilotMarks = map[models.AutopilotState]mark{
	models.AutopilotRunning:  {"Running", "circle-dot", "accent working"},
	models.AutopilotPaused:   {"Paused", "circle-pause", "warning"},
	models.AutopilotStopping: {"Stopping", "circle-slash", "warning working"},
	models.AutopilotStopped:  {"Stopped", "circle-slash", ""},
	models.AutopilotFinished: {"Finished", "circle-check", "success"},
}

func autopilotMark(state models.AutopilotState) mark { return autopilotMarks[state] }
