package web

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

// panelPolicy gives a panel an origin of its own, even when it is opened outside
// its frame, and lets it load and call nothing.
const panelPolicy = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; " +
	"img-src data:; font-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"

const policyHeader = "Content-Security-Policy"

func (s *Site) pluginRoutes(signedIn gin.IRouter) {
	signedIn.GET("/console/plugins", page(s, "plugins.html", func(c *gin.Context, f *frame) (api.Plugins, error) {
		f.Title, f.Topics = "Plugins", []store.Topic{store.TopicPlugins}
		return s.Commands.Plugins(c.Request.Context(), s.Caller(c))
	}))
	signedIn.GET("/panels/:name", page(s, "panel.html", s.panel))
	signedIn.GET("/panels/:name/frame", s.panelFrame)
}

func (s *Site) panel(c *gin.Context, f *frame) (models.Artifact, error) {
	panel, _, err := s.Commands.PluginPanel(c.Request.Context(), s.Caller(c), c.Param("name"))
	f.Title = panel.Title()
	// This also keeps the frame from going to another site.
	c.Header(policyHeader, c.Writer.Header().Get(policyHeader)+"; frame-src 'self'")
	return panel, err
}

func (s *Site) panelFrame(c *gin.Context) {
	_, html, err := s.Commands.PluginPanel(c.Request.Context(), s.Caller(c), c.Param("name"))
	if err != nil {
		s.Fail(c, err)
		return
	}
	c.Header(policyHeader, panelPolicy)
	c.Header("X-Frame-Options", "SAMEORIGIN")
	c.Data(http.StatusOK, "text/html; charset=utf-8", html)
}
