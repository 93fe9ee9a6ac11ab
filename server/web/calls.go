package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

func (s *Site) callRoutes(r gin.IRouter) {
	r.GET("/calls", page(s, "calls.html", s.calls))
	r.GET("/calls/new", dialog(s, "tools.html", s.toolsDialog))
	r.GET("/calls/:callId", page(s, "call.html", s.call))
}

type callsView struct {
	api.Calls
	Pager pager
}

func (s *Site) calls(c *gin.Context, f *frame) (v callsView, err error) {
	f.Title, f.Topics = "Tool calls", []store.Topic{store.TopicCalls}
	q, queryErr := readQuery[api.CallQuery](c)
	q.Limit = listPage
	v.Calls, err = s.Commands.Calls(c.Request.Context(), s.Caller(c), q)
	v.Pager = newPager(c, q.Offset, q.Limit, v.Total)
	return v, cmp.Or(err, queryErr)
}

func (s *Site) call(c *gin.Context, f *frame) (callView, error) {
	tree, err := s.Commands.Call(c.Request.Context(), s.Caller(c), c.Param("callId"))
	f.Title, f.Topics = tree.Title(), []store.Topic{store.TopicCalls}
	return callView{tree}, err
}

type callView struct{ models.Call }

func viewOfCall(c models.Call) callView { return callView{c} }

// Mark draws the state of the step that the call is at.
func (c callView) Mark() mark {
	return missionMark(models.Record{Status: c.Status, Attention: c.Current().Attention, CancelRequested: c.CancelledBy != "" && !c.Status.Final()})
}

// Asking returns the approval that the call itself waits for, or nil.
func (c callView) Asking() *models.Approval {
	if c.Approval == nil || c.Approval.Standing() != models.Pending {
		return nil
	}
	return c.Approval
}

// Took says how long the call ran, once it has ended.
func (c callView) Took() string {
	if c.ClaimedAt == nil || c.EndedAt == nil {
		return ""
	}
	return duration(c.EndedAt.Sub(*c.ClaimedAt).Milliseconds())
}

// Arguments returns the call's input, laid out for reading.
func (c callView) Arguments() string {
	var out bytes.Buffer
	_ = json.Indent(&out, c.Input, "", "  ") // the store holds only valid JSON
	return out.String()
}

type toolsView struct {
	models.Target
	Tools []api.Tool
	// Text is that of the bullet, which the forms start from.
	Text string
}

// toolsDialog offers the tools that act on the page in the query, or without
// one, those that need none.
func (s *Site) toolsDialog(c *gin.Context) (v toolsView, err error) {
	ctx, by := c.Request.Context(), s.Caller(c)
	v.Target = models.Target{Page: c.Query("page"), Bullet: c.Query("bullet")}
	catalog, err := s.Commands.Tools(ctx, by)
	var o models.Outline
	if err = cmp.Or(by.Require(models.RoleAdmin), err); err == nil && v.Page != "" {
		o, err = s.Commands.Outline(ctx, by, v.Page)
	}
	if i := o.Find(v.Bullet); i >= 0 {
		v.Text = bulletView{Bullet: o.Bullets[i]}.Title()
	}
	for _, tool := range catalog.Tools {
		if onPage := slices.ContainsFunc(tool.Arguments, func(a models.Argument) bool { return a.Name == "page" }); onPage != (v.Page != "") {
			continue
		}
		if unsuited := o.Page.Suits(tool.Name); v.Page != "" && unsuited != nil {
			tool.Unavailable = cmp.Or(tool.Unavailable, unsuited.Error())
		}
		v.Tools = append(v.Tools, tool)
	}
	return v, err
}
