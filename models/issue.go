package models

import (
	"encoding/json"
	"time"
)

// The issue statuses that bd defines. A ledger may add its own.
const (
	IssueOpen       = "open"
	IssueInProgress = "in_progress"
	IssueBlocked    = "blocked"
	IssueDeferred   = "deferred"
	IssueClosed     = "closed"
	IssuePinned     = "pinned"
	IssueHooked     = "hooked"
)

// NotWork lists the issue types that bd ready leaves out.
var NotWork = []string{"gate", "molecule", "message", "merge-request", "agent", "role", "rig"}

// Epic is the type of an issue whose work is that of its children.
const Epic = "epic"

// ParentChild is the type of the link from an issue to its parent.
const ParentChild = "parent-child"

// Issue is the mirror's copy of a ledger's issue. Lists fill in the fields
// down to CommentCount.
type Issue struct {
	ProjectID string    `json:"-" gorm:"primaryKey"`
	ID        string    `json:"id" gorm:"primaryKey"`
	Title     string    `json:"title"`
	Status    string    `json:"status"`
	Priority  int       `json:"priority"`
	IssueType string    `json:"issue_type"`
	Assignee  string    `json:"assignee,omitempty"`
	Owner     string    `json:"owner,omitempty"`
	Labels    []string  `json:"labels" gorm:"serializer:json"`
	CreatedAt time.Time `json:"created_at" gorm:"autoCreateTime:false"`
	UpdatedAt time.Time `json:"updated_at" gorm:"autoUpdateTime:false"`
	// Ready and Blocked are what bd ready and bd blocked would say. A blocked
	// issue keeps its status, which is usually open.
	Ready           bool `json:"ready"`
	Blocked         bool `json:"blocked"`
	DependencyCount int  `json:"dependency_count"`
	DependentCount  int  `json:"dependent_count"`
	CommentCount    int  `json:"comment_count"`

	Description        string          `json:"description,omitempty"`
	AcceptanceCriteria string          `json:"acceptance_criteria,omitempty"`
	Design             string          `json:"design,omitempty"`
	Notes              string          `json:"notes,omitempty"`
	CreatedBy          string          `json:"created_by,omitempty"`
	ExternalRef        string          `json:"external_ref,omitempty"`
	CloseReason        string          `json:"close_reason,omitempty"`
	Estimate           int             `json:"estimate,omitempty"` // minutes
	ClosedAt           time.Time       `json:"closed_at,omitzero"`
	DueAt              time.Time       `json:"due_at,omitzero"`
	DeferUntil         time.Time       `json:"defer_until,omitzero"`
	Metadata           json.RawMessage `json:"metadata,omitempty" gorm:"serializer:json"`
	// The lists below are nil in a list of issues, and otherwise never.
	Dependencies []IssueRef `json:"dependencies,omitzero" gorm:"serializer:json"` // what it depends on
	Dependents   []IssueRef `json:"dependents,omitzero" gorm:"serializer:json"`
	Comments     []Comment  `json:"comments,omitzero" gorm:"serializer:json"`
}

// IssueRef is one end of a link between issues. Only ID and DepType are set
// if the ledger lacks that issue.
type IssueRef struct {
	ID        string `json:"id"`
	DepType   string `json:"dep_type"`
	Title     string `json:"title,omitempty"`
	Status    string `json:"status,omitempty"`
	Priority  *int   `json:"priority,omitempty"`
	IssueType string `json:"issue_type,omitempty"`
}

// Comment is a comment on an issue.
type Comment struct {
	ID        string    `json:"id"`
	Author    string    `json:"author"`
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

// IssueEvent is an entry in a project's activity.
type IssueEvent struct {
	ProjectID   string    `json:"project_id"`
	ProjectName string    `json:"project_name" gorm:"->"`
	IssueID     string    `json:"issue_id"`
	IssueTitle  string    `json:"issue_title,omitempty" gorm:"->"`
	Seq         int       `json:"-"` // orders an issue's events within a second
	EventType   string    `json:"event_type"`
	Actor       string    `json:"actor"`
	CreatedAt   time.Time `json:"created_at" gorm:"autoCreateTime:false"`
}

// ReadyIssue is a ready issue of any project.
type ReadyIssue struct {
	Issue
	Project     string `json:"project_id"`
	ProjectName string `json:"project_name"`
}

// IssueFilter selects issues. Empty fields select everything but closed issues.
type IssueFilter struct {
	Statuses      []string // any of these
	Types         []string // any of these
	Priorities    []int    // any of these
	Labels        []string // all of these
	Assignee      string
	Ready         bool
	Blocked       bool
	IncludeClosed bool // implied by a status of closed
	// Text is words, each of which must start a word of the issue's id, title,
	// description or labels.
	Text string
}

// Window is a stretch of a list.
type Window struct{ Offset, Limit int }

// IssuePage is a stretch of the matching issues, most urgent first and then
// latest first, and how many match in all. Closed issues come last, the latest
// closed first.
type IssuePage struct {
	Issues []Issue `json:"issues"`
	Total  int     `json:"total"`
}

// Column is the issues of one status.
type Column struct {
	Status string
	IssuePage
}
