package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// embeddedTerminals is how many of a page's latest terminals can be used in
// place. The others, and those that have ended, are links.
const embeddedTerminals = 4

func (s *Site) outlineRoutes(r gin.IRouter) {
	r.GET("/pages", page(s, "pages.html", s.pages))
	r.GET("/pages/*page", page(s, "outline.html", s.outline))
	r.GET("/history/:pageId", page(s, "history.html", s.history))
}

type pagesView struct {
	api.Pages
	CanEdit, IsAdmin bool
}

func (s *Site) pages(c *gin.Context, f *frame) (v pagesView, err error) {
	by := s.Caller(c)
	f.Title, f.Topics = "Pages", []store.Topic{store.TopicPages}
	v.CanEdit, v.IsAdmin = by.Role >= models.RoleMember, isAdmin(by)
	v.Pages, err = s.Commands.Pages(c.Request.Context(), by, api.PageQuery{})
	return v, err
}

type outlineView struct {
	models.Page
	Rows             []bulletView
	Blank            bulletView // what the editor makes new rows from
	Calls            api.Calls
	CanEdit, IsAdmin bool
}

type bulletView struct {
	models.Bullet
	IssueURL string
	Terminal *api.TerminalEnvelope
	// CanEdit and IsAdmin are the viewer's rights.
	CanEdit, IsAdmin bool
}

// Title is the text of an issue's bullet, without the id.
func (b bulletView) Title() string { return strings.TrimPrefix(b.Text, b.Props.Code.ID+" - ") }

func (s *Site) outline(c *gin.Context, f *frame) (v outlineView, err error) {
	ctx, by := c.Request.Context(), s.Caller(c)
	o, err := s.Commands.Outline(ctx, by, strings.Trim(c.Param("page"), "/"))
	if err != nil {
		return v, err
	}
	f.Title, f.Topics = o.Page.Name, []store.Topic{store.PageTopic(o.Page.ID)}
	v = outlineView{Page: o.Page, CanEdit: by.Role >= models.RoleMember, IsAdmin: isAdmin(by)}
	v.Blank = bulletView{Bullet: models.Bullet{Kind: models.TextBullet, Version: 1}, CanEdit: true}
	for _, b := range o.Bullets {
		row := bulletView{Bullet: b, CanEdit: v.CanEdit, IsAdmin: v.IsAdmin}
		if issue := b.Props.Code; o.Page.ProjectID != "" && issue.Dir == o.Page.Metadata.FS.Path {
			row.IssueURL = issueURL(o.Page.ProjectID, issue.ID)
		}
		v.Rows = append(v.Rows, row)
	}
	if v.CanEdit {
		f.Scripts = []string{"js/outline.js"}
	}
	if !v.IsAdmin {
		return v, nil
	}
	f.Topics, f.Scripts = append(f.Topics, store.TopicCalls, store.TopicTerminals), append(f.Scripts, "js/terminal.js")
	v.Calls, err = s.Commands.Calls(ctx, by, api.CallQuery{Page: o.Page.ID, Limit: glance})
	return v, cmp.Or(err, s.embedTerminals(c, v.Rows))
}

func (s *Site) embedTerminals(c *gin.Context, rows []bulletView) error {
	room := embeddedTerminals
	for i, row := range slices.Backward(rows) {
		if row.Kind != models.TerminalBullet || room == 0 {
			continue
		}
		t, err := s.Commands.Terminal(c.Request.Context(), s.Caller(c), row.Props.TerminalID)
		if err != nil && models.CodeOf(err) != models.NotFound {
			return err
		}
		if err == nil && !t.Terminal.Ended() {
			rows[i].Terminal = &t
			room--
		}
	}
	return nil
}

type historyView struct {
	api.PageHistory
	Page  models.Page
	Pager pager
}

func (s *Site) history(c *gin.Context, f *frame) (v historyView, err error) {
	ctx, by := c.Request.Context(), s.Caller(c)
	at, queryErr := readQuery[api.Page](c)
	found, err := s.Commands.Pages(ctx, by, api.PageQuery{Name: c.Param("pageId")})
	if err := cmp.Or(queryErr, err); err != nil {
		return v, err
	}
	v.Page = found.Pages[0]
	f.Title, f.Topics = "History of "+v.Page.Name, []store.Topic{store.PageTopic(v.Page.ID)}
	v.PageHistory, err = s.Commands.PageHistory(ctx, by, v.Page.ID, api.Page{Offset: at.Offset, Limit: listPage})
	v.Pager = newPager(c, at.Offset, listPage, v.Total)
	return v, err
}
