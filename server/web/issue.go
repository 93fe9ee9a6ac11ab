package web

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

type issueView struct {
	models.Issue
	Project   api.Project
	Sections  []section
	Links     []links
	Missions  api.Missions
	Activity  []models.IssueEvent
	Older     string // the address of earlier activity, if there is any
	CanLaunch bool
	// Comment is what would come of commenting.
	Comment api.Prospect
}

type section struct{ Title, Text string }

type links struct {
	Title  string
	Issues []models.IssueRef
}

func (s *Site) issue(c *gin.Context, f *frame) (issueView, error) {
	ctx, by := c.Request.Context(), s.Caller(c)
	p, projectErr := s.project(c)
	at, queryErr := readQuery[api.Page](c)
	found, err := s.Commands.Issue(ctx, by, p.ID, c.Param("issueId"))
	if err := cmp.Or(projectErr, queryErr, err); err != nil {
		return issueView{}, err
	}
	i := found.Issue
	f.Title, f.Topics = i.ID+" "+i.Title, []store.Topic{store.IssuesTopic(p.ID)}

	missions, missionsErr := s.Commands.Missions(ctx, by, api.MissionQuery{ProjectID: p.ID, IssueID: i.ID, Limit: glance})
	activity, activityErr := s.Commands.Activity(ctx, by, p.ID, api.ActivityQuery{IssueID: i.ID, Offset: at.Offset, Limit: listPage + 1})
	status, statusErr := s.Commands.Status(ctx, by)
	comment, commentErr := s.Commands.Prospect(ctx, by, p.ID, models.Request{Operation: models.OpComment, IssueID: i.ID})
	return issueView{
		Issue: i, Project: p, Missions: missions, CanLaunch: status.Dispatch.ViewerCanLaunch, Comment: comment,
		Activity: activity.Events[:min(listPage, len(activity.Events))],
		Older:    newPager(c, at.Offset, listPage, at.Offset+len(activity.Events)).Next,
		Sections: []section{{"Acceptance criteria", i.AcceptanceCriteria}, {"Design", i.Design}, {"Notes", i.Notes}, {"Why it was closed", i.CloseReason}},
		Links:    []links{{"Depends on", i.Dependencies}, {"Needed by", i.Dependents}},
	}, cmp.Or(missionsErr, activityErr, statusErr, commentErr)
}
