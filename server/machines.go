package server

import (
	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

func (s *Server) machineRoutes(r *gin.RouterGroup) {
	machines := r.Group("/console/machines", s.requireAdmin)
	route(s, machines, "GET", "List the cluster's machines", func(c *gin.Context) (api.Machines, error) {
		return s.Commands.Machines(c.Request.Context(), caller(c))
	})
	route(s, machines, "POST /:name/give-up", "Give up a machine that is gone, failing its missions", func(c *gin.Context) (api.Machines, error) {
		return s.Commands.GiveUpMachine(c.Request.Context(), caller(c), c.Param("name"))
	})
}
