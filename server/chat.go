package server

import (
	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

func (s *Server) chatRoutes(r *gin.RouterGroup) {
	routeWith(s, r, "GET /locate", "Find the project and mission that an id means", func(c *gin.Context, q api.LocateQuery) (api.Places, error) {
		return s.Commands.Locate(c.Request.Context(), caller(c), q)
	})
	route(s, r, "POST /chat/codes", "Make a code that links a chat user to your account", func(c *gin.Context) (api.ChatCode, error) {
		return s.Commands.NewChatCode(c.Request.Context(), caller(c))
	})
	route(s, r, "GET /chat/links", "List linked chat users", func(c *gin.Context) (api.ChatLinks, error) {
		return s.Commands.ChatLinks(c.Request.Context(), caller(c))
	})
	route(s, r, "DELETE /chat/links/:linkId", "Unlink a chat user", func(c *gin.Context) (api.Done, error) {
		return done, s.Commands.UnlinkChat(c.Request.Context(), caller(c), c.Param("linkId"))
	})
	route(s, r, "GET /console/inbound", "Show the inbound listener and connections", func(c *gin.Context) (api.Inbound, error) {
		return s.Commands.Inbound(caller(c))
	})
}
