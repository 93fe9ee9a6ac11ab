package server

import (
	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

func (s *Server) pluginRoutes(r *gin.RouterGroup) {
	plugins := r.Group("/console/plugins", s.requireAdmin)
	route(s, plugins, "GET", "List the installed plugins", func(c *gin.Context) (api.Plugins, error) {
		return s.Commands.Plugins(c.Request.Context(), caller(c))
	})
	route(s, plugins, "POST /:name/enable", "Enable a plugin", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.EnablePlugin(c.Request.Context(), caller(c), c.Param("name"), true)
	})
	route(s, plugins, "POST /:name/disable", "Disable a plugin", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.EnablePlugin(c.Request.Context(), caller(c), c.Param("name"), false)
	})
	route(s, plugins, "DELETE /:name", "Remove a plugin", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.RemovePlugin(c.Request.Context(), caller(c), c.Param("name"))
	})
}
