package web

import (
	"html/template"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// frame is what a page says of itself to the layout.
type frame struct {
	Title string
	// Topics are the rows that the page shows, beyond frameTopics. When one
	// changes, open tabs render the page again.
	Topics []store.Topic
	// Scripts are further modules under static, such as "js/board.js".
	Scripts []string
}

// frameTopics are what the navigation shows, so every page follows them.
var frameTopics = []store.Topic{store.TopicMissions, store.TopicApprovals, store.TopicNotices, store.TopicPolicy, store.TopicProjects}

type link struct{ Label, Path string }

// consoleTabs are shown above every page under /console.
var consoleTabs = []link{
	{"Overview", "/console"},
	{"Integrations", models.IntegrationsPage},
	{"Plugins", "/console/plugins"},
	{"People", "/console/users"},
	{"Tokens", "/console/tokens"},
	{"Audit log", "/console/audit"},
}

type layoutView struct {
	*frame
	Content     template.HTML
	Path        string
	Theme       string
	Build       string
	Stylesheets []string

	// The rest is empty for someone who is not signed in.
	Caller      models.Caller
	Projects    []api.Project
	Status      api.Status
	Needs       api.Needs
	Panels      []models.Artifact
	ConsoleTabs []link
}

// Under reports whether the page is at path or below it.
func (l layoutView) Under(path string) bool { return strings.HasPrefix(l.Path+"/", path+"/") }

// need is what a browser notification says, and where it leads.
type need struct {
	Title, Path string
	At          time.Time
}

// LatestNeed returns the newest thing that waits for a person.
func (l layoutView) LatestNeed() (latest need) {
	for _, m := range l.Needs.Missions {
		latest = need{missionMark(m.Record).Label + ": " + m.Title, "/missions/" + m.ID, m.UpdatedAt}
	}
	for _, n := range l.Needs.Notices {
		if n.CreatedAt.After(latest.At) {
			latest = need{n.Title, n.Path, n.CreatedAt}
		}
	}
	for _, a := range l.Needs.Approvals {
		if a.CreatedAt.After(latest.At) {
			latest = need{"Needs approval: " + a.Title, "/#" + a.ID, a.CreatedAt}
		}
	}
	return latest
}

func (s *Site) layout(c *gin.Context, f *frame, content template.HTML) (l layoutView, err error) {
	l = layoutView{frame: f, Content: content, Path: c.Request.URL.Path, Build: build, Stylesheets: stylesheets, Caller: s.Caller(c)}
	l.Theme, _ = c.Cookie("bdx_theme") // without one, the system's
	if l.Caller.Role == 0 {
		return l, nil
	}
	f.Topics = append(f.Topics, frameTopics...)
	if l.Under("/console") && isAdmin(l.Caller) {
		l.ConsoleTabs = consoleTabs
	}
	ctx := c.Request.Context()
	projects, err := s.Commands.Projects(ctx, l.Caller)
	if err != nil {
		return l, err
	}
	l.Projects = projects.Projects
	if l.Status, err = s.Commands.Status(ctx, l.Caller); err != nil {
		return l, err
	}
	if l.Panels, err = s.Commands.PluginPanels(ctx, l.Caller); err != nil {
		return l, err
	}
	l.Needs, err = s.Commands.Needs(ctx, l.Caller, api.Page{Limit: 1})
	return l, err
}

func isAdmin(by models.Caller) bool { return by.Role >= models.RoleAdmin }
