package api

import "bdx/models"

// Projects lists every project.
type Projects struct {
	Projects []Project `json:"projects"`
}

// Project is a project and the state of its ledger's mirror.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// State is "remote" for a database on the Dolt server, "local" for a folder.
	State        string       `json:"state"`
	Dir          string       `json:"dir,omitempty"` // shown to admins
	DoltDatabase string       `json:"dolt_database"`
	Backend      string       `json:"backend"`
	Readonly     bool         `json:"readonly"`
	Allow        models.Allow `json:"allow"`
	models.LedgerState
}

// Page is the query parameters that choose a stretch of a list.
// A zero Limit is the default.
type Page struct {
	Offset int `form:"offset"`
	Limit  int `form:"limit"`
}

// IssueQuery is the query parameters of a list of issues. Status, Type,
// Priority and Label each take a comma list.
type IssueQuery struct {
	Status        string `form:"status"`
	Type          string `form:"type"`
	Priority      string `form:"priority"`
	Label         string `form:"label"`
	Assignee      string `form:"assignee"`
	Q             string `form:"q"`
	Ready         bool   `form:"ready"`
	Blocked       bool   `form:"blocked"`
	IncludeClosed bool   `form:"include_closed"`
	Offset        int    `form:"offset"`
	Limit         int    `form:"limit"`
}

// Issues is a page of a project's issues.
type Issues struct {
	Issues   []models.Issue      `json:"issues"`
	Total    int                 `json:"total"`
	Offset   int                 `json:"offset"`
	Source   models.LedgerSource `json:"source"`
	Stale    string              `json:"stale,omitempty"`
	Readonly bool                `json:"readonly"`
}

// IssueEnvelope is one issue in full.
type IssueEnvelope struct {
	Issue    models.Issue `json:"issue"`
	Stale    string       `json:"stale,omitempty"`
	Readonly bool         `json:"readonly"`
}

// Ready is a page of the ready issues of every project.
type Ready struct {
	Issues []models.ReadyIssue `json:"issues"`
	Total  int                 `json:"total"`
	Offset int                 `json:"offset"`
	// Source is the one that all projects share, or else "mixed".
	Source   models.LedgerSource `json:"source"`
	Readonly bool                `json:"readonly"`
}

// Activity is a page of a project's events, newest first.
type Activity struct {
	Events []models.IssueEvent `json:"events"`
}

// ActivityQuery is the query parameters of a project's activity.
type ActivityQuery struct {
	IssueID string `form:"issue_id"`
	Offset  int    `form:"offset"`
	Limit   int    `form:"limit"`
}
