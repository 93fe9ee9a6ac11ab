// Package server is bdx's HTTP interface. Its handlers decode a request, call
// package command, and encode the answer.
package server

import (
	"log/slog"
	"net/http"

	"github.com/gin-gonic/gin"

	"bdx/config"
	"bdx/server/auth"
	"bdx/server/command"
)

// Server holds what the routes need.
type Server struct {
	Config   *config.Config
	Commands *command.Service
	Auth     *auth.Authenticator
	// TemporalUI serves everything under /temporal/, to admins.
	TemporalUI http.Handler
	// Ready reports whether the linked folders have been read.
	Ready func() bool
	// Checks decide /readyz, and Metrics serves /metrics to readers.
	Checks  []Check
	Metrics http.Handler
	Log     *slog.Logger

	public    *gin.RouterGroup // the API routes that need no session or token
	endpoints []endpoint
}

// Handler returns every route.
func (s *Server) Handler() *gin.Engine {
	r := s.Probes()
	s.endpoints, s.public = nil, r.Group("/api/auth", s.requireIntent)
	s.signInRoutes(s.public)
	api := r.Group("/api", s.authenticate, s.limitRate())
	s.openAPIRoute(api)
	s.accessRoutes(api)
	s.dispatchRoutes(api)
	s.consoleRoutes(api)
	s.machineRoutes(api)
	s.catalogRoutes(api)
	s.approvalRoutes(api)
	s.integrationRoutes(api)
	s.chatRoutes(api)
	s.needRoutes(api)
	s.outlineRoutes(api)
	s.toolRoutes(api)
	s.autopilotRoutes(api)
	s.pluginRoutes(api)
	s.mcpRoutes(api)
	s.terminalRoutes(api)
	s.pageRoutes(r)
	return r
}
