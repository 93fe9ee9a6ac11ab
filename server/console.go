package server

import (
	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

func (s *Server) consoleRoutes(r *gin.RouterGroup) {
	route(s, r, "GET /status", "Get the service's health", func(c *gin.Context) (api.Status, error) {
		return s.Commands.Status(c.Request.Context(), caller(c))
	})

	console := r.Group("/console", s.requireAdmin)
	route(s, console, "GET", "Get the operator's view", func(c *gin.Context) (api.Console, error) {
		return s.Commands.Console(c.Request.Context(), caller(c))
	})
	routeWith(s, console, "PUT /dispatch", "Arm or disarm dispatch", s.arm)
	routeWith(s, console, "PUT /projects/:id/allow", "Set what a project takes", s.setAllow)
	routeWith(s, console, "PUT /projects/:id/provider", "Pick a project's provider", s.setProvider)
	s.mapRoutes(console, "tackle", s.setTackleMap)
	s.mapRoutes(console, "file", s.setFileMap)
}

func (s *Server) arm(c *gin.Context, body api.Arming) (api.Arming, error) {
	if body.Armed == nil {
		return body, models.Errorf(models.BadRequest, "armed must be true or false")
	}
	return body, s.Commands.Arm(c.Request.Context(), caller(c), *body.Armed)
}

func (s *Server) setAllow(c *gin.Context, body api.AllowInput) (api.ProjectChange, error) {
	if body.File == nil || body.Tackle == nil {
		return api.ProjectChange{}, models.Errorf(models.BadRequest, "file and tackle must each be true or false")
	}
	p, err := s.Commands.SetAllow(c.Request.Context(), caller(c), c.Param("id"), models.Allow{File: *body.File, Tackle: *body.Tackle})
	return api.ProjectChange{ProjectID: p.ID, Allow: &p.Allow}, err
}

func (s *Server) setProvider(c *gin.Context, body api.ProviderInput) (api.ProjectChange, error) {
	p, err := s.Commands.SetProvider(c.Request.Context(), caller(c), c.Param("id"), body.Provider)
	return api.ProjectChange{ProjectID: p.ID, Provider: &p.Provider}, err
}

func (s *Server) setTackleMap(c *gin.Context, in *models.RepositoryInput) (api.ProjectChange, error) {
	p, err := s.Commands.SetTackleMap(c.Request.Context(), caller(c), c.Param("id"), in)
	return api.ProjectChange{ProjectID: p.ID, Tackle: &p.Tackle}, err
}

func (s *Server) setFileMap(c *gin.Context, in *models.RepositoryInput) (api.ProjectChange, error) {
	p, err := s.Commands.SetFileMap(c.Request.Context(), caller(c), c.Param("id"), in)
	return api.ProjectChange{ProjectID: p.ID, File: &p.File}, err
}

// mapRoutes adds the routes that set and clear one kind of map.
func (s *Server) mapRoutes(r *gin.RouterGroup, kind string, set func(*gin.Context, *models.RepositoryInput) (api.ProjectChange, error)) {
	path := " /projects/:id/" + kind + "-map"
	routeWith(s, r, "PUT"+path, "Set a project's "+kind+" map", func(c *gin.Context, in models.RepositoryInput) (api.ProjectChange, error) {
		return set(c, &in)
	})
	route(s, r, "DELETE"+path, "Clear a project's "+kind+" map", func(c *gin.Context) (api.ProjectChange, error) {
		return set(c, nil)
	})
}
