package server

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

func (s *Server) autopilotRoutes(r *gin.RouterGroup) {
	routeWith(s, r, "POST /projects/:id/autopilot/plan", "Show the order in which an autopilot would take issues", func(c *gin.Context, in models.Selection) (api.Plan, error) {
		return s.Commands.PlanAutopilot(c.Request.Context(), caller(c), c.Param("id"), in)
	})
	routeWith(s, r, "POST /projects/:id/autopilot", "Start an autopilot", func(c *gin.Context, in api.AutopilotRequest) (api.Autopilot, error) {
		a, created, err := s.Commands.StartAutopilot(c.Request.Context(), caller(c), c.Param("id"), in)
		if created {
			c.Status(http.StatusCreated)
		}
		return a, err
	})
	routeWith(s, r, "GET /autopilots", "List the latest autopilots", func(c *gin.Context, q api.AutopilotQuery) (api.Autopilots, error) {
		return s.Commands.Autopilots(c.Request.Context(), caller(c), q)
	})
	route(s, r, "GET /autopilots/:autopilotId", "Get an autopilot, or a project's latest", func(c *gin.Context) (api.Autopilot, error) {
		return s.Commands.Autopilot(c.Request.Context(), caller(c), c.Param("autopilotId"))
	})
	for _, action := range api.AutopilotActions {
		route(s, r, "POST /autopilots/:autopilotId/"+action, "Steer an autopilot: "+action, func(c *gin.Context) (api.Autopilot, error) {
			return s.Commands.SteerAutopilot(c.Request.Context(), caller(c), c.Param("autopilotId"), action)
		})
	}

	route(s, r, "GET /budgets/:id", "Get the budget of a mission, an autopilot, or a project today", func(c *gin.Context) (api.AllowanceEnvelope, error) {
		budget, err := s.Commands.Budget(c.Request.Context(), caller(c), c.Param("id"))
		return api.AllowanceEnvelope{Budget: budget}, err
	})
	routeWith(s, r, "PUT /budgets/:id", "Change a budget's limits", func(c *gin.Context, in models.Budget) (api.AllowanceEnvelope, error) {
		budget, err := s.Commands.SetBudget(c.Request.Context(), caller(c), c.Param("id"), in)
		return api.AllowanceEnvelope{Budget: budget}, err
	})
}
