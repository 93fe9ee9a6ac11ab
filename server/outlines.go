package server

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

func (s *Server) outlineRoutes(r *gin.RouterGroup) {
	routeWith(s, r, "GET /pages", "List pages", func(c *gin.Context, q api.PageQuery) (api.Pages, error) {
		return s.Commands.Pages(c.Request.Context(), caller(c), q)
	})
	routeWith(s, r, "POST /pages", "Make a page", func(c *gin.Context, in api.PageInput) (api.PageEnvelope, error) {
		page, err := s.Commands.CreatePage(c.Request.Context(), caller(c), in)
		c.Status(http.StatusCreated)
		return api.PageEnvelope{Page: page}, err
	})
	one := r.Group("/pages/:pageId")
	route(s, one, "GET", "Get a page and its bullets", func(c *gin.Context) (models.Outline, error) {
		return s.Commands.Outline(c.Request.Context(), caller(c), c.Param("pageId"))
	})
	route(s, one, "DELETE", "Delete a page", func(c *gin.Context) (api.PageEnvelope, error) {
		page, err := s.Commands.DeletePage(c.Request.Context(), caller(c), c.Param("pageId"))
		return api.PageEnvelope{Page: page}, err
	})
	routeWith(s, one, "PUT /metadata", "Link a page to code", func(c *gin.Context, in models.Metadata) (api.PageEnvelope, error) {
		page, err := s.Commands.SetMetadata(c.Request.Context(), caller(c), c.Param("pageId"), in)
		return api.PageEnvelope{Page: page}, err
	})
	routeWith(s, one, "POST /edits", "Edit a bullet", func(c *gin.Context, e models.Edit) (api.Edited, error) {
		return s.Commands.EditPage(c.Request.Context(), caller(c), c.Param("pageId"), e)
	})
	routeWith(s, one, "GET /history", "List a page's revisions", func(c *gin.Context, at api.Page) (api.PageHistory, error) {
		return s.Commands.PageHistory(c.Request.Context(), caller(c), c.Param("pageId"), at)
	})
}
