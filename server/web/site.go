// Package web serves bdx's pages. A page is a template over a typed view, read
// through package command. It changes nothing: its forms call the JSON API.
package web

import (
	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/command"
)

// Site holds what the pages need.
type Site struct {
	Commands     *command.Service
	SlackInstall *command.SlackInstall
	// Caller returns who is signed in: nobody, on a public page.
	Caller func(*gin.Context) models.Caller
	// Explain turns an error into an HTTP status and words that are safe to show.
	Explain func(*gin.Context, error) (int, *models.Error)
}

// Mount adds every page, to the routes for anyone or those that need sign-in.
func (s *Site) Mount(public, signedIn gin.IRouter) {
	public.GET("/static/:build/*file", serveAsset)

	s.accessRoutes(public, signedIn)
	s.homeRoutes(signedIn)
	s.integrationRoutes(signedIn)
	s.projectRoutes(signedIn)
	s.missionRoutes(signedIn)
	s.autopilotRoutes(signedIn)
	s.consoleRoutes(signedIn)
	s.outlineRoutes(signedIn)
	s.callRoutes(signedIn)
	s.pluginRoutes(signedIn)
	s.terminalRoutes(signedIn)
}
