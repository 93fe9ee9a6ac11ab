package models

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// The workflows of tool calls. Each has the id of its call.
const (
	ToolCallWorkflow   = "ToolCall"
	CodingTaskWorkflow = "CodingTask"
)

// Call is one use of a tool. It is Queued until it is claimed, then Running,
// and ends as Succeeded, Failed or Cancelled.
type Call struct {
	ID       string          `json:"id"`
	ParentID string          `json:"parent_id,omitempty"`
	Tool     ToolName        `json:"tool"`
	Input    json.RawMessage `json:"input" gorm:"serializer:json"`
	PageID   string          `json:"page_id,omitempty"`
	Owner    string          `json:"owner"`
	// Machine is the one that took the call and carries it out, in a cluster.
	Machine string `json:"machine,omitempty"`
	// Key makes a repeated request, or a repeated step of a workflow, the same call.
	Key string `json:"-" gorm:"column:idempotency_key"`

	Gate       GateLevel `json:"gate"`
	ApprovedBy string    `json:"approved_by,omitempty"`
	// Plan is what will run. It is fixed before anyone is asked, and never changes.
	Plan *Plan `json:"-" gorm:"serializer:json"`

	Status    Status    `json:"status"`
	Attention Attention `json:"attention,omitempty"`
	// WaitReason says in words why a call is not getting on.
	WaitReason  string     `json:"wait_reason,omitempty"`
	CancelledBy string     `json:"cancelled_by,omitempty"`
	Result      CallResult `json:"result" gorm:"serializer:json"`
	Error       string     `json:"error,omitempty"`

	CreatedAt time.Time  `json:"created_at"`
	ClaimedAt *time.Time `json:"claimed_at,omitempty"`
	EndedAt   *time.Time `json:"ended_at,omitempty"`

	// Approval and Children are filled in when a call is read as a run tree.
	Approval *Approval `json:"approval,omitempty" gorm:"-"`
	Children []Call    `json:"children,omitempty" gorm:"-"`
}

// Plan is everything that a call's effect takes from outside its input.
type Plan struct {
	// Detail is the plan and the input in words, as the approver sees them.
	Detail    string   `json:"detail"`
	ProjectID string   `json:"project_id,omitempty"`
	Folder    Folder   `json:"folder,omitzero"`
	Remote    Remote   `json:"remote,omitzero"`
	Argv      []string `json:"argv,omitempty"`
	Hash      string   `json:"hash,omitempty"` // of a plugin's source
}

// CallResult is what a call has made so far.
type CallResult struct {
	IssueID    string `json:"issue_id,omitempty"`
	BulletID   string `json:"bullet_id,omitempty"`
	TerminalID string `json:"terminal_id,omitempty"`
	MissionID  string `json:"mission_id,omitempty"`
	ExitCode   *int   `json:"exit_code,omitempty"`
	URL        string `json:"url,omitempty"`
	Page       string `json:"page,omitempty"` // the name of a page under code/
	// Text is a scrollback's tail, an agent's summary or a plugin's review.
	Text string `json:"text,omitempty"`
	// Review is a plugin's review, as data.
	Review json.RawMessage `json:"review,omitempty"`
}

// IsCallID reports whether id has the form of a call's id.
func IsCallID(id string) bool { return isID("tc", id) }

// NewCall returns a queued call.
func NewCall(owner string, tool Tool, args ToolArgs, key string) *Call {
	input, _ := json.Marshal(args) // text and booleans always encode
	return &Call{ID: NewID("tc"), Tool: tool.Name, Input: input, Owner: owner, Key: key, Gate: tool.Gate, Status: Queued}
}

// Path is the address of the call's run tree on the web.
func (c Call) Path() string { return "/calls/" + c.ID }

// End gives the call its final status.
func (c *Call) End(outcome Status, why string) {
	c.Status, c.Error, c.Attention, c.WaitReason, c.EndedAt = outcome, why, "", "", new(Now())
}

// Current returns the step that a run tree is at: its last child, or itself.
func (c Call) Current() Call {
	if n := len(c.Children); n > 0 {
		return c.Children[n-1]
	}
	return c
}

// AtRest reports whether a run tree has ended, or waits for a person.
func (c Call) AtRest() bool {
	at := c.Current()
	answered := at.Attention == AttentionApproval && at.Approval != nil && at.Approval.Standing() != Pending
	return c.Status.Final() || at.WaitReason != "" && at.CancelledBy == "" && !answered
}

// ArgsOf returns the arguments of a call, or the part of them that T has.
func ArgsOf[T any](c *Call) (args T) {
	_ = json.Unmarshal(c.Input, &args) // NewCall encoded it
	return args
}

// Topic says in one short line what the call is about.
func (c Call) Topic() string {
	args := ArgsOf[struct{ Title, Task, Path string }](&c)
	line, _, _ := strings.Cut(cmp.Or(args.Title, args.Task, args.Path), "\n")
	return fmt.Sprintf("%.120s", line)
}

// Title names the call to a person.
func (c Call) Title() string { return string(c.Tool) + ": " + c.Topic() }

// Ask returns the approval that a planned call needs.
func (c Call) Ask(expiry time.Duration) *Approval {
	reason := "a call of " + string(c.Tool) + " needs approval"
	if c.Gate == AlwaysGated {
		reason = "a call of " + string(c.Tool) + " always needs approval"
	}
	return &Approval{
		ProjectID: c.Plan.ProjectID, Subject: c.ID, Title: c.Title(), Reason: reason, Detail: c.Plan.Detail,
		RequestedBy: c.Owner, ExpiresAt: Now().Add(expiry),
	}
}

// Alert returns the alert that tells how the call ended.
func (c Call) Alert(kind AlertKind, text string) Alert {
	a := Alert{Key: c.ID, Kind: kind, Actor: c.Owner, Title: c.Title(), Text: text, Path: c.Path()}
	if c.Plan != nil {
		a.ProjectID = c.Plan.ProjectID
	}
	return a
}

// CallPath is the address of the run tree that an approval is for, if any.
func (a Approval) CallPath() string {
	if !IsCallID(a.Subject) {
		return ""
	}
	return Call{ID: a.Subject}.Path()
}
