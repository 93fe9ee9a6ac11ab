package web

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

const terminalsShown = 50

func (s *Site) terminalRoutes(r gin.IRouter) {
	r.GET("/terminals", page(s, "terminals.html", s.terminals))
	r.GET("/terminals/:terminalId", page(s, "terminal.html", s.terminal))
}

type terminalsView struct {
	api.Terminals
	Pager pager
}

func (s *Site) terminals(c *gin.Context, f *frame) (v terminalsView, err error) {
	f.Title, f.Topics = "Terminals", []store.Topic{store.TopicTerminals}
	query, queryErr := readQuery[api.Page](c)
	v.Terminals, err = s.Commands.Terminals(c.Request.Context(), s.Caller(c), api.Page{Offset: query.Offset, Limit: terminalsShown})
	v.Pager = newPager(c, v.Offset, terminalsShown, v.Total)
	return v, cmp.Or(err, queryErr)
}

func (s *Site) terminal(c *gin.Context, f *frame) (api.TerminalEnvelope, error) {
	f.Title, f.Topics, f.Scripts = "Terminal", []store.Topic{store.TopicTerminals}, []string{"js/terminal.js"}
	return s.Commands.Terminal(c.Request.Context(), s.Caller(c), c.Param("terminalId"))
}

// forAdmin readies an approval for the "approval" template, on an admin's page.
func forAdmin(a *models.Approval) approvalView { return approvalView{*a, true} }
