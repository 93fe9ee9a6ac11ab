package server

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"bdx/server/api"
)

func (s *Server) terminalRoutes(r *gin.RouterGroup) {
	r = r.Group("", s.requireAdmin)
	routeWith(s, r, "GET /terminals", "List terminals and connected hosts", func(c *gin.Context, page api.Page) (api.Terminals, error) {
		return s.Commands.Terminals(c.Request.Context(), caller(c), page)
	})
	routeWith(s, r, "POST /terminals", "Ask for a shell", func(c *gin.Context, in api.TerminalInput) (api.TerminalEnvelope, error) {
		c.Status(http.StatusCreated)
		return s.Commands.OpenTerminal(c.Request.Context(), caller(c), in)
	})
	route(s, r, "GET /terminals/:terminalId", "Describe a terminal, or its latest respawn", func(c *gin.Context) (api.TerminalEnvelope, error) {
		return s.Commands.Terminal(c.Request.Context(), caller(c), c.Param("terminalId"))
	})
	route(s, r, "POST /terminals/:terminalId/kill", "End a terminal's processes", func(c *gin.Context) (api.TerminalEnvelope, error) {
		return s.Commands.KillTerminal(c.Request.Context(), caller(c), c.Param("terminalId"))
	})
	route(s, r, "POST /terminals/:terminalId/respawn", "Ask for a new shell in place of one that ended", func(c *gin.Context) (api.TerminalEnvelope, error) {
		return s.Commands.RespawnTerminal(c.Request.Context(), caller(c), c.Param("terminalId"))
	})
	s.socket(r, "GET /terminals/:terminalId/socket", "Attach to a terminal (WebSocket)", s.viewTerminal)
	s.socket(r, "GET /hosts/:name/relay", "Connect as a bdx host (WebSocket)", s.relayHost)
}
