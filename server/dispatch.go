package server

import (
	"net/http"
	"reflect"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

const missionKey = "bdx.mission"

type streamQuery struct {
	Follow bool `form:"follow" default:"true"`
}

func (s *Server) dispatchRoutes(r *gin.RouterGroup) {
	routeWith(s, r, "GET /missions", "List missions", s.listMissions)
	route(s, r, "GET /missions/:requestId", "Get a mission", s.getMission)
	routeWith(s, r, "POST /projects/:id/dispatch", "Dispatch a request", s.dispatch)

	one := r.Group("/projects/:id/dispatch/:requestId", s.findMission)
	route(s, one, "GET", "Get a mission's record", getRequest)
	route(s, one, "GET /turns", "Get a mission's conversation", s.getTurns)
	route(s, one, "GET /diff", "Get the work on a mission's branch", s.getDiff)
	s.handle(one, "GET /stream", endpoint{summary: "Follow a mission's events", in: reflect.TypeFor[streamQuery](), mediaType: "text/event-stream"}, s.stream)
	route(s, one, "POST /cancel", "Cancel a mission", s.cancel)
	routeWith(s, one, "POST /follow-up", "Send a follow-up", s.followUp)
	routeWith(s, one, "POST /retry", "Retry a finished mission", s.retry)
}

func (s *Server) listMissions(c *gin.Context, query api.MissionQuery) (api.Missions, error) {
	return s.Commands.Missions(c.Request.Context(), caller(c), query)
}

func (s *Server) getMission(c *gin.Context) (api.MissionEnvelope, error) {
	m, err := s.Commands.Mission(c.Request.Context(), caller(c), c.Param("requestId"))
	return api.MissionEnvelope{Mission: m}, err
}

func (s *Server) dispatch(c *gin.Context, req models.Request) (api.RequestEnvelope, error) {
	m, created, err := s.Commands.Dispatch(c.Request.Context(), caller(c), c.Param("id"), req)
	if created {
		c.Status(http.StatusCreated)
	}
	return api.RequestEnvelope{Request: m}, err
}

// findMission loads the mission in the path, which must belong to the project there.
func (s *Server) findMission(c *gin.Context) {
	m, err := s.Commands.Mission(c.Request.Context(), caller(c), c.Param("requestId"))
	if err == nil && m.ProjectID != c.Param("id") {
		err = models.Errorf(models.NotFound, "project %.80q has no mission %s", c.Param("id"), m.ID)
	}
	if err != nil {
		s.fail(c, err)
		return
	}
	c.Set(missionKey, m.Record)
}

func getRequest(c *gin.Context) (api.RequestEnvelope, error) {
	return api.RequestEnvelope{Request: c.MustGet(missionKey).(models.Record)}, nil
}

func (s *Server) getTurns(c *gin.Context) (api.Turns, error) {
	turns, err := s.Commands.Turns(c.Request.Context(), caller(c), c.Param("requestId"))
	return api.Turns{Turns: turns}, err
}

func (s *Server) getDiff(c *gin.Context) (api.DiffEnvelope, error) {
	diff, err := s.Commands.Diff(c.Request.Context(), caller(c), c.Param("requestId"))
	return api.DiffEnvelope{Diff: diff}, err
}

func (s *Server) cancel(c *gin.Context) (api.RequestEnvelope, error) {
	m, err := s.Commands.Cancel(c.Request.Context(), caller(c), c.Param("requestId"))
	return api.RequestEnvelope{Request: m}, err
}

func (s *Server) followUp(c *gin.Context, body api.FollowUp) (api.RequestEnvelope, error) {
	m, err := s.Commands.FollowUp(c.Request.Context(), caller(c), c.Param("requestId"), body.Text, body.IdempotencyKey)
	return api.RequestEnvelope{Request: m}, err
}

func (s *Server) retry(c *gin.Context, body api.Retry) (api.RequestEnvelope, error) {
	m, created, err := s.Commands.Retry(c.Request.Context(), caller(c), c.Param("requestId"), body.IdempotencyKey)
	if created {
		c.Status(http.StatusCreated)
	}
	return api.RequestEnvelope{Request: m}, err
}
