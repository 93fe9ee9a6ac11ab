package web

import (
	"cmp"
	"slices"

	"github.com/gin-gonic/gin"

	"bdx/models"
	"bdx/models/store"
	"bdx/server/api"
)

func (s *Site) missionRoutes(r gin.IRouter) {
	r.GET("/missions", page(s, "missions.html", s.missions))
	r.GET("/missions/:requestId", page(s, "transcript.html", s.transcript))
	r.GET("/missions/:requestId/turns", page(s, "turns.html", s.turns))
	r.GET("/missions/:requestId/diff", page(s, "diff.html", s.diff))
	r.GET("/missions/:requestId/diff/comment", dialog(s, "line.html", s.lineDialog))
}

type missionsView struct {
	api.Missions
	Query           api.MissionQuery
	AllURL, LiveURL string
	Pager           pager
}

func (s *Site) missions(c *gin.Context, f *frame) (missionsView, error) {
	f.Title = "Missions"
	q, queryErr := readQuery[api.MissionQuery](c)
	q.Limit = listPage
	found, err := s.Commands.Missions(c.Request.Context(), s.Caller(c), q)
	return missionsView{
		Missions: found, Query: q, Pager: newPager(c, q.Offset, q.Limit, found.Total),
		AllURL: urlWith(c.Request.URL, "live", "", "offset", ""), LiveURL: urlWith(c.Request.URL, "live", "true", "offset", ""),
	}, cmp.Or(queryErr, err)
}

// missionView is what surrounds each tab of a mission.
type missionView struct {
	api.Mission
	Tab             string
	FollowUp        api.Prospect
	Approval        *approvalView
	SpentBudgets    []models.Allowance
	CanAct, IsAdmin bool
}

func (s *Site) mission(c *gin.Context, f *frame, tab string) (v missionView, err error) {
	ctx, by := c.Request.Context(), s.Caller(c)
	v = missionView{Tab: tab, CanAct: by.Role >= models.RoleMember, IsAdmin: isAdmin(by)}
	if v.Mission, err = s.Commands.Mission(ctx, by, c.Param("requestId")); err != nil {
		return v, err
	}
	f.Title = operation(v.Record) + ": " + v.Title
	if v.Attention == models.AttentionApproval && v.CanAct {
		pending, err := s.Commands.Approvals(ctx, by)
		if err != nil {
			return v, err
		}
		if i := slices.IndexFunc(pending, func(a models.Approval) bool { return a.MissionID == v.ID }); i >= 0 {
			v.Approval = &approvalView{pending[i], v.IsAdmin}
		}
	}
	if v.SpentBudgets, err = s.Commands.SpentBudgets(ctx, by, v.ID); err != nil {
		return v, err
	}
	v.FollowUp, err = s.Commands.FollowUpProspect(ctx, by, v.ID)
	return v, err
}

type turnsView struct {
	missionView
	Turns []models.Turn
}

func (s *Site) turns(c *gin.Context, f *frame) (v turnsView, err error) {
	if v.missionView, err = s.mission(c, f, "turns"); err != nil {
		return v, err
	}
	f.Topics = []store.Topic{store.MissionTopic(v.ID)}
	v.Turns, err = s.Commands.Turns(c.Request.Context(), s.Caller(c), v.ID)
	return v, err
}
