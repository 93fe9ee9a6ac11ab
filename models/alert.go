package models

import "time"

// AlertKind is what an alert tells of. Channels are routed by it.
type AlertKind string

// The kinds of alert.
const (
	TaskFailed   AlertKind = "TASK_FAILED"
	RunComplete  AlertKind = "RUN_COMPLETE"
	NeedsYou     AlertKind = "NEEDS_YOU" // Attention says for what
	WeeklyDigest AlertKind = "WEEKLY_DIGEST"
	TestAlert    AlertKind = "TEST" // sent on request to one channel, and not stored
)

// AlertKinds lists the kinds that a channel can be routed by.
var AlertKinds = []AlertKind{TaskFailed, RunComplete, NeedsYou, WeeklyDigest}

// Alert is the envelope of something that a person should hear of. Its text is
// plain, and holds no secret; each adapter escapes it and cuts it to fit.
type Alert struct {
	ID string `json:"event_id"` // the store assigns it
	// Key names the event. An alert whose key is taken is dropped.
	Key       string    `json:"-" gorm:"column:event_key"`
	Kind      AlertKind `json:"kind"`
	Attention Attention `json:"attention,omitempty"`

	ProjectID string `json:"project_id,omitempty"`
	MissionID string `json:"mission_id,omitempty"`
	IssueID   string `json:"issue_id,omitempty"`
	// Actor is who asked for the work, and so gets the direct message.
	Actor string `json:"actor,omitempty"`

	Title   string   `json:"title"`
	Text    string   `json:"text,omitempty"`
	Buttons []Button `json:"actions,omitempty" gorm:"serializer:json"`
	// Path is the page to link to; by default the mission's, or else the home page.
	Path string `json:"-"`

	CreatedAt time.Time `json:"emitted_at"`
}

// Button offers a chat command, such as "retry dq_…".
type Button struct {
	Label   string `json:"label"`
	Command string `json:"command"`
}

// Alert returns an alert about the mission's latest run.
func (m *Mission) Alert(key string, kind AlertKind, text string, buttons ...Button) Alert {
	return Alert{
		Key: key, Kind: kind, ProjectID: m.ProjectID, MissionID: m.ID, IssueID: m.IssueID,
		Actor: m.Run.Actor, Title: m.Title, Text: text, Buttons: buttons,
	}
}

// Alert returns the alert that asks for the approval.
func (a Approval) Alert() Alert {
	return Alert{
		Key: a.ID, Kind: NeedsYou, Attention: AttentionApproval, ProjectID: a.ProjectID, MissionID: a.MissionID,
		Actor: a.RequestedBy, Title: a.Title, Text: a.RequestedBy + " asks, and " + a.Reason + ".\n\n" + a.Detail,
		Buttons: []Button{{"Approve", "approve " + a.ID}, {"Deny", "deny " + a.ID}}, Path: a.CallPath(),
	}
}

// Heading says in a few words what happened.
func (a Alert) Heading() string {
	switch a.Kind {
	case TaskFailed:
		return "Failed"
	case RunComplete:
		return "Finished"
	case WeeklyDigest:
		return "Digest"
	case TestAlert:
		return "Test"
	}
	switch a.Attention {
	case AttentionQuestion:
		return "Question"
	case AttentionApproval:
		return "Approval needed"
	case AttentionStalled:
		return "Stalled"
	case AttentionUsageLimit:
		return "Usage limit reached"
	case AttentionBudget:
		return "Budget reached"
	}
	return "Needs you"
}
