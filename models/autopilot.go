package models

import (
	"cmp"
	"strings"
	"time"
)

// AutopilotWorkflow sees one autopilot through. Its id is the row's.
const AutopilotWorkflow = "Autopilot"

// AutopilotState is where an autopilot stands.
type AutopilotState string

// The states. The last two are final.
const (
	AutopilotRunning  AutopilotState = "running"
	AutopilotPaused   AutopilotState = "paused"
	AutopilotStopping AutopilotState = "stopping"
	AutopilotStopped  AutopilotState = "stopped"
	AutopilotFinished AutopilotState = "finished" // nothing is left that it can do
)

// Final reports whether the autopilot is over.
func (s AutopilotState) Final() bool { return s == AutopilotStopped || s == AutopilotFinished }

// The ways in which an autopilot lands work.
const (
	LandOnBranch = "branch"
	LandByPR     = "pr"
)

// Selection picks a project's issues: those that meet every field that is set.
type Selection struct {
	Epic     string   `json:"epic,omitempty"` // its descendants
	Label    string   `json:"label,omitempty"`
	IssueIDs []string `json:"issue_ids,omitempty"`
}

func (s Selection) String() string {
	var parts []string
	if s.Epic != "" {
		parts = append(parts, "epic "+s.Epic)
	}
	if s.Label != "" {
		parts = append(parts, "label "+s.Label)
	}
	if len(s.IssueIDs) > 0 {
		parts = append(parts, "chosen issues")
	}
	return cmp.Or(strings.Join(parts, ", "), "the whole project")
}

// Autopilot works through a project's issues in the order of their dependencies.
type Autopilot struct {
	ID        string         `json:"id"`
	ProjectID string         `json:"project_id"`
	State     AutopilotState `json:"state"`
	// Reason says why it is paused, or who stopped it.
	Reason string `json:"reason,omitempty"`
	Actor  string `json:"actor"` // the admin who started it

	Selection Selection `json:"selection" gorm:"serializer:json"`
	Parallel  int       `json:"parallel"`
	Landing   string    `json:"landing"`
	// Provider runs its missions; Local says whether on a machine of bdx's.
	Provider string `json:"provider"`
	Local    bool   `json:"-" gorm:"column:is_local"`
	// Verify is the shell command that work must pass; "" if it is unchecked.
	Verify string `json:"verify,omitempty"`
	// Base is the ref that its local missions start from, once there is one.
	Base string `json:"base,omitempty"`
	// Failures counts the issues set aside since one last landed.
	Failures int `json:"-"`

	// Summary and Outcome are set when it ends.
	Summary string `json:"summary,omitempty"`
	Outcome []Node `json:"-" gorm:"serializer:json"`

	IdempotencyKey string     `json:"-"`
	CreatedAt      time.Time  `json:"created_at"`
	EndedAt        *time.Time `json:"ended_at,omitempty"`
}

// IsAutopilotID reports whether id has the form of an autopilot's id.
func IsAutopilotID(id string) bool { return isID("au", id) }

// Caller is who its missions are requested by.
func (a *Autopilot) Caller() Caller { return Caller{Name: a.Actor, Role: RoleAdmin} }

// Stop asks it to end, unless it is ending already.
func (a *Autopilot) Stop(by string) {
	if a.State == AutopilotRunning || a.State == AutopilotPaused {
		a.State, a.Reason = AutopilotStopping, "stopped by "+by
	}
}

// Path is the address of its page on the web.
func (a *Autopilot) Path() string { return "/autopilots/" + a.ID }

// Alert returns an alert about the autopilot.
func (a *Autopilot) Alert(key string, kind AlertKind, text string, buttons ...Button) Alert {
	return Alert{
		Key: key, Kind: kind, ProjectID: a.ProjectID, Actor: a.Actor, Path: a.Path(),
		Title: "Autopilot on " + a.Selection.String(), Text: text, Buttons: buttons,
	}
}

// Stage is how far an autopilot has got with an issue.
type Stage string

// The stages.
const (
	StageStarting  Stage = "starting"  // a mission is to be dispatched
	StageWorking   Stage = "working"   // its run is yet to be judged
	StageAsking    Stage = "asking"    // its agent waits for an answer
	StageChecking  Stage = "checking"  // its work is to be verified
	StageReturning Stage = "returning" // a follow-up is to be sent
	StageMerging   Stage = "merging"   // it is in the merge queue
	StageReviewing Stage = "reviewing" // its pull request is open
	StageClosing   Stage = "closing"   // it has landed
	StageFinishing Stage = "finishing" // it is an epic, whose children have all finished
	StageDone      Stage = "done"
	StageSetAside  Stage = "set_aside"
)

// Active reports whether the autopilot still has the issue in hand.
func (s Stage) Active() bool { return s != "" && s != StageDone && s != StageSetAside }

// Task is an issue that an autopilot has taken. It is never taken twice.
type Task struct {
	AutopilotID string `gorm:"primaryKey"`
	IssueID     string `gorm:"primaryKey"`
	Title       string
	Blockers    []string `gorm:"serializer:json"`
	Stage       Stage
	// Reason says why it was last sent back, or set aside.
	Reason string

	// MissionID is its latest mission, and Run the last judged run of that.
	MissionID string
	Run       int
	// Attempts counts its missions, and Fixes the follow-ups sent to them.
	Attempts int
	Fixes    int
	// FollowUp is the text to send while it is returning.
	FollowUp string
	// Answered lists the pull request's feedback that has been sent on.
	Answered []string `gorm:"serializer:json"`

	// Work is the commit to land. Passed is its merge onto Onto, once verified.
	Work   string
	Onto   string
	Passed string

	CreatedAt time.Time
}

// NodeState sums up an issue's place in an autopilot.
type NodeState string

// The states of a node.
const (
	NodeDone    NodeState = "done"
	NodeRunning NodeState = "running"
	NodeWaiting NodeState = "waiting"
	NodeStuck   NodeState = "stuck"
	NodeSkipped NodeState = "skipped"
)

// NodeStates lists them in the order in which they are shown.
var NodeStates = []NodeState{NodeDone, NodeRunning, NodeWaiting, NodeStuck, NodeSkipped}

// Node is an issue in an autopilot's graph.
type Node struct {
	IssueID  string    `json:"issue_id"`
	Title    string    `json:"title"`
	State    NodeState `json:"state"`
	Detail   string    `json:"detail,omitempty"`
	NeedsYou bool      `json:"needs_you,omitempty"`
	Blockers []string  `json:"blockers,omitempty"`
	// MissionID and Usage are those of its latest mission.
	MissionID string `json:"mission_id,omitempty"`
	Usage     Usage  `json:"usage,omitzero"`
}
