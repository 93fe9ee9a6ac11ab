package server

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

func (s *Server) consoleRoutes(r *gin.RouterGroup) {
	r.GET("/status", answer(s, func(c *gin.Context) (api.Status, error) {
		return s.Commands.Status(c.Request.Context(), caller(c))
	}))

	console := r.Group("/console", s.requireAdmin)
	console.GET("", answer(s, func(c *gin.Context) (api.Console, error) {
		return s.Commands.Console(c.Request.Context(), caller(c))
	}))
	console.PUT("/dispatch", answer(s, s.arm))
	console.PUT("/projects/:id/allow", answer(s, s.setAllow))
	console.PUT("/projects/:id/provider", answer(s, s.setProvider))
	setOrClear := []string{http.MethodPut, http.MethodDelete}
	console.Match(setOrClear, "/projects/:id/tackle-map", answer(s, s.setTackleMap))
	console.Match(setOrClear, "/projects/:id/file-map", answer(s, s.setFileMap))
}

func (s *Server) arm(c *gin.Context) (api.Arming, error) {
	body, err := readJSON[api.Arming](c)
	if err != nil {
		return body, err
	}
	if body.Armed == nil {
		return body, models.Errorf(models.BadRequest, "armed must be true or false")
	}
	return body, s.Commands.Arm(c.Request.Context(), caller(c), *body.Armed)
}

func (s *Server) setAllow(c *gin.Context) (api.ProjectChange, error) {
	body, err := readJSON[api.AllowInput](c)
	if err != nil {
		return api.ProjectChange{}, err
	}
	if body.File == nil || body.Tackle == nil {
		return api.ProjectChange{}, models.Errorf(models.BadRequest, "file and tackle must each be true or false")
	}
	p, err := s.Commands.SetAllow(c.Request.Context(), caller(c), c.Param("id"), models.Allow{File: *body.File, Tackle: *body.Tackle})
	return api.ProjectChange{ProjectID: p.ID, Allow: &p.Allow}, err
}

func (s *Server) setProvider(c *gin.Context) (api.ProjectChange, error) {
	body, err := readJSON[api.ProviderInput](c)
	if err != nil {
		return api.ProjectChange{}, err
	}
	p, err := s.Commands.SetProvider(c.Request.Context(), caller(c), c.Param("id"), body.Provider)
	return api.ProjectChange{ProjectID: p.ID, Provider: &p.Provider}, err
}

func (s *Server) setTackleMap(c *gin.Context) (api.ProjectChange, error) {
	in, err := readMap(c)
	if err != nil {
		return api.ProjectChange{}, err
	}
	p, err := s.Commands.SetTackleMap(c.Request.Context(), caller(c), c.Param("id"), in)
	return api.ProjectChange{ProjectID: p.ID, Tackle: &p.Tackle}, err
}

func (s *Server) setFileMap(c *gin.Context) (api.ProjectChange, error) {
	in, err := readMap(c)
	if err != nil {
		return api.ProjectChange{}, err
	}
	p, err := s.Commands.SetFileMap(c.Request.Context(), caller(c), c.Param("id"), in)
	return api.ProjectChange{ProjectID: p.ID, File: &p.File}, err
}

// readMap returns the map that a PUT sets, or nil for a DELETE.
func readMap(c *gin.Context) (*models.RepositoryInput, error) {
	if c.Request.Method == http.MethodDelete {
		return nil, nil
	}
	in, err := readJSON[models.RepositoryInput](c)
	return &in, err
}
