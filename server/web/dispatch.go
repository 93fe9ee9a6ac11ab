package web

import (
	"cmp"
	"slices"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/server/api"
)

// dispatchView is a dialog that makes a request, and says beforehand what will
// come of it.
type dispatchView struct {
	api.Prospect
	ProjectID string
	Request   models.Request
	Issue     models.Issue // unless it is a File
	// Proposes is set if bdx would push the work and open a pull request.
	Proposes bool
}

type fileView struct {
	dispatchView
	Types, Statuses []string
	// Unfileable is the status that was asked for, if File cannot give it.
	Unfileable string
}

func (s *Site) fileDialog(c *gin.Context) (v fileView, err error) {
	v = fileView{Types: models.IssueTypes, Statuses: models.FileStatuses}
	status := cmp.Or(c.Query("status"), models.IssueOpen)
	if !slices.Contains(models.FileStatuses, status) {
		v.Unfileable, status = status, models.IssueOpen
	}
	v.dispatchView, err = s.prospect(c, models.Request{Operation: models.OpFile, Status: status})
	return v, err
}

func (s *Site) tackleDialog(c *gin.Context) (dispatchView, error) {
	to := c.Query("to")
	if to != "" && !slices.Contains(models.Destinations, to) {
		return dispatchView{}, models.Errorf(models.BadRequest, "an agent cannot move an issue to %.40q", to)
	}
	return s.prospect(c, models.Request{Operation: models.OpTackle, DestinationStatus: to})
}

func (s *Site) discussDialog(c *gin.Context) (dispatchView, error) {
	return s.prospect(c, models.Request{Operation: models.OpDiscuss, Intent: models.IntentDiscuss})
}

func (s *Site) prospect(c *gin.Context, req models.Request) (v dispatchView, err error) {
	ctx, by := c.Request.Context(), s.Caller(c)
	v = dispatchView{ProjectID: c.Param("id"), Request: req}
	if req.Operation != models.OpFile {
		found, err := s.Commands.Issue(ctx, by, v.ProjectID, c.Param("issueId"))
		if err != nil {
			return v, err
		}
		v.Issue, v.Request.IssueID = found.Issue, found.Issue.ID
	}
	v.Prospect, err = s.Commands.Prospect(ctx, by, v.ProjectID, v.Request)
	v.Proposes = v.Provider.Proposes(v.Request, v.Repository, s.Commands.Config.Projects[v.ProjectID].PullRequests)
	return v, err
}
