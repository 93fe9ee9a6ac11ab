package web

import (
	"cmp"
	"slices"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

func (s *Site) consoleRoutes(r gin.IRouter) {
	r.GET("/console", page(s, "console.html", s.console))
	r.GET("/console/projects/:id/tackle-map", dialog(s, "map.html", s.mapDialog(models.OpTackle)))
	r.GET("/console/projects/:id/file-map", dialog(s, "map.html", s.mapDialog(models.OpFile)))
}

type consoleView struct {
	api.Health
	MapsInvalid bool
	Projects    []consoleProject
}

type consoleProject struct {
	api.ConsoleProject
	Ledger api.Project
	Maps   []mapView
}

type mapView struct {
	api.Map
	ProjectID string
	Operation models.Operation
}

func (s *Site) console(c *gin.Context, f *frame) (consoleView, error) {
	f.Title = "Console"
	console, err := s.Commands.Console(c.Request.Context(), s.Caller(c))
	ledgers, ledgersErr := s.Commands.Projects(c.Request.Context(), s.Caller(c))
	v := consoleView{Health: console.Health, MapsInvalid: console.Coverage.MapsInvalid}
	for _, p := range console.Projects {
		if i := slices.IndexFunc(ledgers.Projects, func(l api.Project) bool { return l.ID == p.ID }); i >= 0 {
			maps := []mapView{{p.Tackle, p.ID, models.OpTackle}, {p.File, p.ID, models.OpFile}}
			v.Projects = append(v.Projects, consoleProject{p, ledgers.Projects[i], maps})
		}
	}
	return v, cmp.Or(err, ledgersErr)
}

func (s *Site) mapDialog(op models.Operation) func(*gin.Context) (mapView, error) {
	return func(c *gin.Context) (mapView, error) {
		v, err := s.console(c, &frame{})
		for _, p := range v.Projects {
			for _, m := range p.Maps {
				if p.ID == c.Param("id") && m.Operation == op {
					return m, err
				}
			}
		}
		return mapView{}, cmp.Or(err, noProject(c))
	}
}
