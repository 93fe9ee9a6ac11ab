package server

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

const missionKey = "bdx.mission"

func (s *Server) dispatchRoutes(r *gin.RouterGroup) {
	r.GET("/missions", answer(s, s.listMissions))
	r.GET("/missions/:requestId", answer(s, s.getMission))
	r.POST("/projects/:id/dispatch", answer(s, s.dispatch))

	one := r.Group("/projects/:id/dispatch/:requestId", s.findMission)
	one.GET("", answer(s, getRequest))
	one.GET("/turns", answer(s, s.getTurns))
	one.GET("/diff", answer(s, s.getDiff))
	one.GET("/stream", s.stream)
	one.POST("/cancel", answer(s, s.cancel))
	one.POST("/follow-up", answer(s, s.followUp))
	one.POST("/retry", answer(s, s.retry))
}

func (s *Server) listMissions(c *gin.Context) (api.Missions, error) {
	query, err := readQuery[api.MissionQuery](c)
	if err != nil {
		return api.Missions{}, err
	}
	return s.Commands.Missions(c.Request.Context(), caller(c), query)
}

func (s *Server) getMission(c *gin.Context) (api.MissionEnvelope, error) {
	m, err := s.Commands.Mission(c.Request.Context(), caller(c), c.Param("requestId"))
	return api.MissionEnvelope{Mission: m}, err
}

func (s *Server) dispatch(c *gin.Context) (api.RequestEnvelope, error) {
	req, err := readJSON[models.Request](c)
	if err != nil {
		return api.RequestEnvelope{}, err
	}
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

func (s *Server) followUp(c *gin.Context) (api.RequestEnvelope, error) {
	body, err := readJSON[api.FollowUp](c)
	if err != nil {
		return api.RequestEnvelope{}, err
	}
	m, err := s.Commands.FollowUp(c.Request.Context(), caller(c), c.Param("requestId"), body.Text, body.IdempotencyKey)
	return api.RequestEnvelope{Request: m}, err
}

func (s *Server) retry(c *gin.Context) (api.RequestEnvelope, error) {
	body, err := readJSON[api.Retry](c)
	if err != nil {
		return api.RequestEnvelope{}, err
	}
	m, created, err := s.Commands.Retry(c.Request.Context(), caller(c), c.Param("requestId"), body.IdempotencyKey)
	if created {
		c.Status(http.StatusCreated)
	}
	return api.RequestEnvelope{Request: m}, err
}
