package server

import (
	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
	"bdx/server/command"
	"bdx/server/web"
)

// pageRoutes adds the pages, the stream that keeps them live, Temporal's UI,
// and the answer to an address that has no route.
func (s *Server) pageRoutes(r *gin.Engine) {
	site := &web.Site{
		Commands: s.Commands,
		Caller: func(c *gin.Context) models.Caller {
			by, _ := c.Value(callerKey).(models.Caller)
			return by
		},
		Explain:      s.explain,
		SlackInstall: &command.SlackInstall{Commands: s.Commands, APIURL: s.Config.Slack.APIURL},
	}
	site.Mount(r, r.Group("", s.signedIn))
	r.GET("/live", s.authenticate, s.live)
	r.Any("/temporal/*path", s.signedIn, func(c *gin.Context) {
		switch err := caller(c).Require(models.RoleAdmin); {
		case err == nil:
		case opensPage(c):
			site.Fail(c, err)
		default:
			s.fail(c, err)
		}
	}, gin.WrapH(s.TemporalUI))
	r.NoRoute(func(c *gin.Context) {
		if !opensPage(c) {
			s.fail(c, models.Errorf(models.NotFound, "no route matches this method and path"))
		}
	}, s.signedIn, func(c *gin.Context) {
		site.Fail(c, models.Errorf(models.NotFound, "there is no page at this address"))
	})
}

// live tells a tab when any of its topics has changed. Events carry nothing:
// the tab asks for its page again.
func (s *Server) live(c *gin.Context) {
	err := s.Commands.WatchTopics(c.Request.Context(), caller(c), c.QueryArray("topic"), func(changed bool) error {
		if changed {
			return sendEvents(c, frame{event: "change", data: struct{}{}})
		}
		return sendEvents(c, frame{event: "idle", data: struct{}{}})
	})
	if !c.Writer.Written() {
		s.fail(c, err)
	}
}

func (s *Server) needRoutes(r *gin.RouterGroup) {
	routeWith(s, r, "GET /needs", "List what needs a person", func(c *gin.Context, page api.Page) (api.Needs, error) {
		return s.Commands.Needs(c.Request.Context(), caller(c), page)
	})
	route(s, r, "POST /notices/:noticeId/dismiss", "Dismiss a need of a tool call or an autopilot", func(c *gin.Context) (api.NoticeEnvelope, error) {
		n, err := s.Commands.DismissNotice(c.Request.Context(), caller(c), c.Param("noticeId"))
		return api.NoticeEnvelope{Notice: n}, err
	})
	one := r.Group("/projects/:id/dispatch/:requestId", s.findMission)
	route(s, one, "POST /dismiss", "Dismiss a question, failure or stall", func(c *gin.Context) (api.RequestEnvelope, error) {
		m, err := s.Commands.Dismiss(c.Request.Context(), caller(c), c.Param("requestId"))
		return api.RequestEnvelope{Request: m}, err
	})
}
