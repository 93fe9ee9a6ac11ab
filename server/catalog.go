package server

import (
	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

func (s *Server) catalogRoutes(r *gin.RouterGroup) {
	r.GET("/projects", answer(s, func(c *gin.Context) (api.Projects, error) {
		return s.Commands.Projects(c.Request.Context(), caller(c))
	}))
	r.GET("/projects/:id/issues", answerQuery(s, func(c *gin.Context, q api.IssueQuery) (api.Issues, error) {
		return s.Commands.Issues(c.Request.Context(), caller(c), c.Param("id"), q)
	}))
	r.GET("/projects/:id/issues/:issueId", answer(s, func(c *gin.Context) (api.IssueEnvelope, error) {
		return s.Commands.Issue(c.Request.Context(), caller(c), c.Param("id"), c.Param("issueId"))
	}))
	r.GET("/projects/:id/activity", answerQuery(s, func(c *gin.Context, q api.ActivityQuery) (api.Activity, error) {
		return s.Commands.Activity(c.Request.Context(), caller(c), c.Param("id"), q)
	}))
	r.GET("/ready", answerQuery(s, func(c *gin.Context, page api.Page) (api.Ready, error) {
		return s.Commands.Ready(c.Request.Context(), caller(c), page)
	}))
}

// answerQuery is answer, for a route that takes query parameters.
func answerQuery[Q, T any](s *Server, f func(*gin.Context, Q) (T, error)) gin.HandlerFunc {
	return answer(s, func(c *gin.Context) (body T, err error) {
		query, err := readQuery[Q](c)
		if err != nil {
			return body, err
		}
		return f(c, query)
	})
}
