package server

import (
	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

func (s *Server) catalogRoutes(r *gin.RouterGroup) {
	route(s, r, "GET /projects", "List projects", func(c *gin.Context) (api.Projects, error) {
		return s.Commands.Projects(c.Request.Context(), caller(c))
	})
	routeWith(s, r, "GET /projects/:id/issues", "List a project's issues", func(c *gin.Context, q api.IssueQuery) (api.Issues, error) {
		return s.Commands.Issues(c.Request.Context(), caller(c), c.Param("id"), q)
	})
	route(s, r, "GET /projects/:id/issues/:issueId", "Get an issue", func(c *gin.Context) (api.IssueEnvelope, error) {
		return s.Commands.Issue(c.Request.Context(), caller(c), c.Param("id"), c.Param("issueId"))
	})
	routeWith(s, r, "GET /projects/:id/activity", "List a ledger's events", func(c *gin.Context, q api.ActivityQuery) (api.Activity, error) {
		return s.Commands.Activity(c.Request.Context(), caller(c), c.Param("id"), q)
	})
	routeWith(s, r, "GET /ready", "List the ready issues of every project", func(c *gin.Context, page api.Page) (api.Ready, error) {
		return s.Commands.Ready(c.Request.Context(), caller(c), page)
	})
}
