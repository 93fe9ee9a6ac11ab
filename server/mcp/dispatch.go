package mcp

import (
	"cmp"

	"bdx/models"
	"bdx/server/api"
)

type keyed struct {
	Key string `json:"idempotency_key,omitempty" jsonschema:"8 to 128 letters, digits or ._:- that make a repeat of this call harmless"`
}

type onMission struct {
	inProject
	ID string `json:"id" jsonschema:"a mission's id, or an issue's for its latest mission"`
}

type fileInput struct {
	inProject
	Notes     string   `json:"notes" jsonschema:"what the issue is about"`
	Title     string   `json:"title,omitempty"`
	IssueType string   `json:"issue_type,omitempty" jsonschema:"bug, feature, task, epic or chore"`
	Priority  *int     `json:"priority,omitempty" jsonschema:"0 (highest) to 4"`
	Labels    []string `json:"labels,omitempty"`
	Status    string   `json:"status,omitempty"`
	keyed
}

type tackleInput struct {
	onIssue
	DestinationStatus string `json:"destination_status,omitempty" jsonschema:"the status to leave the issue in"`
	keyed
}

type commentInput struct {
	onIssue
	Text string `json:"text"`
	keyed
}

type discussInput struct {
	onIssue
	Intent  models.Intent `json:"intent,omitempty" jsonschema:"discuss (the default), elaborate or close"`
	Message string        `json:"message,omitempty"`
	keyed
}

type replyInput struct {
	onMission
	Text string `json:"text"`
	keyed
}

type retryInput struct {
	onMission
	keyed
}

type missionsInput struct {
	Project string `json:"project,omitempty"`
	IssueID string `json:"issue_id,omitempty"`
	Live    bool   `json:"live,omitempty" jsonschema:"only those that have not finished"`
	paged
}

func dispatchTools() []tool {
	return []tool{
		action("dispatch.file", "Have an agent write up a new issue from notes.", func(c call, in fileInput) (api.RequestEnvelope, error) {
			return c.dispatch(onIssue{inProject: in.inProject}, in.keyed, models.Request{
				Operation: models.OpFile, Notes: in.Notes, Title: in.Title, IssueType: in.IssueType, Priority: in.Priority, Labels: in.Labels, Status: in.Status,
			})
		}),
		action("dispatch.tackle", "Have an agent work on an issue.", func(c call, in tackleInput) (api.RequestEnvelope, error) {
			return c.dispatch(in.onIssue, in.keyed, models.Request{Operation: models.OpTackle, DestinationStatus: in.DestinationStatus})
		}),
		action("dispatch.comment", "Have an agent add a comment to an issue.", func(c call, in commentInput) (api.RequestEnvelope, error) {
			return c.dispatch(in.onIssue, in.keyed, models.Request{Operation: models.OpComment, Text: in.Text})
		}),
		action("dispatch.discuss", "Talk an issue over with an agent, or have it elaborate or close the issue.", func(c call, in discussInput) (api.RequestEnvelope, error) {
			return c.dispatch(in.onIssue, in.keyed, models.Request{Operation: models.OpDiscuss, Intent: cmp.Or(in.Intent, models.IntentDiscuss), Message: in.Message})
		}),
		read("dispatch.list", "List missions, newest first.", func(c call, in missionsInput) (api.Missions, error) {
			return c.Missions(c.ctx, c.by, api.MissionQuery{ProjectID: models.FoldName(in.Project), IssueID: in.IssueID, Live: in.Live, Offset: in.Offset, Limit: in.Limit})
		}),
		read("dispatch.show", "Get a mission's status, and what it waits for.", withMission(func(_ call, m api.Mission, _ onMission) (api.MissionEnvelope, error) {
			return api.MissionEnvelope{Mission: m}, nil
		})),
		read("dispatch.turns", "Get a mission's conversation.", withMission(func(c call, m api.Mission, _ onMission) (api.Turns, error) {
			turns, err := c.Turns(c.ctx, c.by, m.ID)
			return api.Turns{Turns: turns}, err
		})),
		action("dispatch.reply", "Answer or follow up with a finished mission's agent.", withMission(func(c call, m api.Mission, in replyInput) (api.RequestEnvelope, error) {
			record, err := c.FollowUp(c.ctx, c.by, m.ID, in.Text, in.Key)
			return api.RequestEnvelope{Request: record}, err
		})),
		action("dispatch.cancel", "Stop a mission.", withMission(func(c call, m api.Mission, _ onMission) (api.RequestEnvelope, error) {
			record, err := c.Cancel(c.ctx, c.by, m.ID)
			return api.RequestEnvelope{Request: record}, err
		})),
		action("dispatch.retry", "Run a finished mission again, as a new one.", withMission(func(c call, m api.Mission, in retryInput) (api.RequestEnvelope, error) {
			record, _, err := c.Retry(c.ctx, c.by, m.ID, in.Key)
			return api.RequestEnvelope{Request: record}, err
		})),
	}
}

func (c call) dispatch(on onIssue, k keyed, req models.Request) (api.RequestEnvelope, error) {
	place, err := c.locate(on.inProject, on.IssueID)
	if err != nil {
		return api.RequestEnvelope{}, err
	}
	req.IssueID, req.IdempotencyKey = place.IssueID, cmp.Or(k.Key, models.NewID("mcp"))
	record, _, err := c.Dispatch(c.ctx, c.by, place.ProjectID, req)
	return api.RequestEnvelope{Request: record}, err
}

// withMission gives run the mission that its arguments name.
func withMission[In interface {
	find(call) (api.Mission, error)
}, Out any](run func(call, api.Mission, In) (Out, error)) func(call, In) (Out, error) {
	return func(c call, in In) (out Out, err error) {
		m, err := in.find(c)
		if err != nil {
			return out, err
		}
		return run(c, m, in)
	}
}

func (in onMission) find(c call) (api.Mission, error) {
	place, err := only(c.Locate(c.ctx, c.by, in.query(in.ID)))
	if err != nil {
		return api.Mission{}, err
	}
	return place.NeedMission()
}
