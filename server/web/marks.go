package web

import (
	"cmp"
	"time"

	"bdx/models"
)

// mark is how a state is drawn. Tone is a class of static/css/0-tokens.css.
type mark struct{ Label, Icon, Tone string }

var issueMarks = map[string]mark{
	models.IssueOpen:       {Icon: "circle"},
	models.IssueInProgress: {Icon: "circle-dot", Tone: "warning"},
	models.IssueBlocked:    {Icon: "circle-slash", Tone: "danger"},
	models.IssueDeferred:   {Icon: "circle-pause"},
	models.IssueClosed:     {Icon: "circle-check", Tone: "success"},
	models.IssuePinned:     {Icon: "pin", Tone: "accent"},
}

func issueMark(status string) mark {
	m := cmp.Or(issueMarks[status], mark{Icon: "circle-dashed", Tone: "accent"})
	m.Label = words(status)
	return m
}

var attentionMarks = map[models.Attention]mark{
	models.AttentionApproval:   {"Needs approval", "shield-check", "warning"},
	models.AttentionQuestion:   {"Question", "circle-help", "warning"},
	models.AttentionStalled:    {"Stalled", "triangle-alert", "warning"},
	models.AttentionCapacity:   {"Waiting its turn", "clock", ""},
	models.AttentionBudget:     {"Over budget", "circle-pause", "warning"},
	models.AttentionUsageLimit: {"At a usage limit", "circle-pause", "warning"},
}

var statusMarks = map[models.Status]mark{
	models.Queued:    {"Queued", "clock", ""},
	models.Launching: {"Launching", "circle-dot", "accent working"},
	models.Launched:  {"Launched", "circle-dot", "accent working"},
	models.Running:   {"Running", "circle-dot", "accent working"},
	models.Succeeded: {"Succeeded", "circle-check", "success"},
	models.Failed:    {"Failed", "circle-x", "danger"},
	models.Cancelled: {"Cancelled", "circle-slash", ""},
}

func missionMark(m models.Record) mark {
	if m.CancelRequested {
		return mark{"Cancelling", "circle-slash", "warning working"}
	}
	return cmp.Or(attentionMarks[m.Attention], statusMarks[m.Status])
}

// operation names what a mission was asked to do.
func operation(m models.Record) string { return words(cmp.Or(string(m.Intent), string(m.Operation))) }

// missionAPI is the path under which the API acts on a mission.
func missionAPI(m models.Record) string { return "/api/projects/" + m.ProjectID + "/dispatch/" + m.ID }

func duration(ms int64) string {
	d := time.Duration(ms) * time.Millisecond
	if d >= time.Second {
		d = d.Round(time.Second)
	}
	return d.String()
}
