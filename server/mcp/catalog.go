package mcp

import (
	"bdx/models"
	"bdx/server/api"
)

type inProject struct {
	Project string `json:"project,omitempty" jsonschema:"the project's id; needed only where more than one could be meant"`
}

type onIssue struct {
	inProject
	IssueID string `json:"issue_id"`
}

type paged struct {
	Offset int `json:"offset,omitempty"`
	Limit  int `json:"limit,omitempty"`
}

type issuesInput struct {
	inProject
	Status        string `json:"status,omitempty" jsonschema:"a comma list, such as open,in_progress"`
	Type          string `json:"type,omitempty" jsonschema:"a comma list, such as bug,task"`
	Priority      string `json:"priority,omitempty" jsonschema:"a comma list of 0 (highest) to 4"`
	Label         string `json:"label,omitempty" jsonschema:"a comma list"`
	Assignee      string `json:"assignee,omitempty"`
	Q             string `json:"q,omitempty" jsonschema:"words to search for"`
	Ready         bool   `json:"ready,omitempty" jsonschema:"only open issues that nothing blocks"`
	Blocked       bool   `json:"blocked,omitempty"`
	IncludeClosed bool   `json:"include_closed,omitempty"`
	paged
}

type activityInput struct {
	inProject
	IssueID string `json:"issue_id,omitempty"`
	paged
}

func catalogTools() []tool {
	return []tool{
		read("status", "Report bdx's health, its providers, and whether you can dispatch.", func(c call, _ struct{}) (api.Status, error) {
			return c.Status(c.ctx, c.by)
		}),
		read("projects.list", "List the projects.", func(c call, _ struct{}) (api.Projects, error) {
			return c.Projects(c.ctx, c.by)
		}),
		read("issues.list", "List or search one project's issues.", listIssues),
		read("issues.ready", "List the issues of every project that are ready to be worked on.", func(c call, in paged) (api.Ready, error) {
			return c.Ready(c.ctx, c.by, api.Page(in))
		}),
		read("issues.show", "Get an issue in full, with its comments and dependencies.", func(c call, in onIssue) (api.IssueEnvelope, error) {
			place, err := c.locate(in.inProject, in.IssueID)
			if err != nil {
				return api.IssueEnvelope{}, err
			}
			return c.Issue(c.ctx, c.by, place.ProjectID, place.IssueID)
		}),
		read("issues.activity", "List what has happened in a project's ledger, newest first.", func(c call, in activityInput) (api.Activity, error) {
			place, err := c.locate(in.inProject, in.IssueID)
			if err != nil {
				return api.Activity{}, err
			}
			return c.Activity(c.ctx, c.by, place.ProjectID, api.ActivityQuery{IssueID: place.IssueID, Offset: in.Offset, Limit: in.Limit})
		}),
	}
}

func listIssues(c call, in issuesInput) (api.Issues, error) {
	place, err := c.locate(in.inProject, "")
	if err != nil {
		return api.Issues{}, err
	}
	return c.Issues(c.ctx, c.by, place.ProjectID, api.IssueQuery{
		Status: in.Status, Type: in.Type, Priority: in.Priority, Label: in.Label, Assignee: in.Assignee, Q: in.Q,
		Ready: in.Ready, Blocked: in.Blocked, IncludeClosed: in.IncludeClosed, Offset: in.Offset, Limit: in.Limit,
	})
}

// locate finds what an id means as the CLI and chat do, or with none, the project.
func (c call) locate(in inProject, id string) (api.Place, error) {
	return only(c.LocateIssue(c.ctx, c.by, in.query(id)))
}

func (in inProject) query(id string) api.LocateQuery {
	return api.LocateQuery{ProjectID: models.FoldName(in.Project), ID: id}
}

func only(places api.Places, err error) (api.Place, error) {
	if err != nil {
		return api.Place{}, err
	}
	return places.Only()
}
